#include "doctor.h"

#include "sagent/base/text.h"
#include "sagent/sys/signals.h"

static const struct {
    const char *name;
    Check *run;
} checks[] = {
    {"settings", check_settings},   {"engine", check_engine},       {"id mapping", check_mapping},
    {"limits", check_limits},       {"workspace", check_workspace}, {"disk", check_disk},
    {"image", check_image},         {"sandbox", check_sandbox},     {"confinement", check_confinement},
    {"seccomp", check_seccomp},     {"agents", check_agents},       {"network", check_network},
    {"nested", check_nested},       {"sign-in", check_sign_in},     {"git identity", check_git_identity},
    {"clipboard", check_clipboard},
};

static const struct {
    const char *word;
    Style style;
} verdicts[] = {[PASS] = {"PASS", STYLE_GREEN}, [WARN] = {"WARN", STYLE_YELLOW}, [FAIL] = {"FAIL", STYLE_RED}};

static void print_finding(const char *name, Verdict verdict, const Error *finding)
{
    printf("%s  %-12s %s\n", styled(stdout, verdicts[verdict].style, verdicts[verdict].word), name,
           text_escape(finding->cause));
    const StrVec lines = str_split(finding->fix ? finding->fix : "", "\n");
    EACH (line, &lines)
        printf("%18s %s\n", "", text_escape(*line));
    fflush(stdout);
}

int command_doctor(const Invocation *call)
{
    Exam exam = {.call = call, .launch = launch_new(call->agent)};
    Json *json = json_object(), *results = json_set(json, "checks", json_array());
    bool healthy = true;
    EACH_IN_ARRAY (check, checks) {
        Error finding = {0};
        const Verdict verdict = check->run(&exam, &finding);
        if (signals_stop())
            return EXIT_SIGNAL_BASE + signals_stop();
        if (verdict == SKIPPED)
            continue;
        healthy &= verdict != FAIL;
        Json *result = json_append_object(results);
        json_set_string(result, "name", check->name);
        json_set_string(result, "status", verdicts[verdict].word);
        json_set_string(result, "message", finding.cause);
        json_set_string(result, "fix", finding.fix);
        if (!has_flag(call, "--json"))
            print_finding(check->name, verdict, &finding);
    }
    json_set_bool(json, "ok", healthy);
    if (has_flag(call, "--json"))
        print_json(json);
    return healthy ? 0 : EXIT_CHECK_FAILED;
}
