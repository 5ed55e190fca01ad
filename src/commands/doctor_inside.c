/* The checks that look from inside a real sandbox, started just as a launch would start it. */
#include <stdlib.h>
#include <string.h>

#include "doctor.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/plan/run_folder.h"

#define THE_EIGHT_CAPABILITIES "00000000000404db"

enum { PAGE_BYTES = 65536 /* the kernel rounds a memory limit down to pages */, SLOW_STEP_PER_CALL = 6 };

static StrVec all_seen(const Exam *exam, const char *name)
{
    StrVec values = {0};
    EACH (line, &exam->inside)
        vec_add(&values, str_after(*line, strf("%s ", name)));
    return values;
}

const char *seen_inside(const Exam *exam, const char *name)
{
    const StrVec values = all_seen(exam, name);
    return values.len > 0 && *values.items[0] ? values.items[0] : NULL;
}

static const char *server_url(const Launch *launch)
{
    const Agent *agent = launch->request.agent;
    const char *url = plan_variable(&launch->plan, agent->server_variable);
    return setting_network(&launch->settings) == NETWORK_NONE || !agent->server ? ""
           : url                                                                ? url_without_password(url)
                                                                                : agent->server;
}

/* Those in the shared image, and the launch's own. */
static Agents agents_inside(const Launch *launch)
{
    Agents inside = {0};
    EACH (agent, agents_in_use())
        if (agent->in_image || str_eq(agent->name, launch->request.agent->name))
            PUSH(&inside, *agent);
    return inside;
}

Verdict check_sandbox(Exam *exam, Error *finding)
{
    Launch launch = exam->launch;
    Outcome outcome = {0};
    if (!exam->has_plan || !launch.image.present)
        return SKIPPED;
    const Agent *own = launch.request.agent;
    const Agents inside = agents_inside(&launch);
    StrVec names = {0};
    EACH (agent, &inside)
        vec_push(&names, agent->name);
    launch.request.shell = launch.request.captured = true;
    vec_add(&launch.request.args, "/opt/sagent/libexec/probe", server_url(&launch),
            strf("%lld", (long long)setting_number(&launch.settings, SET_ENGINE_TIMEOUT) * SLOW_STEP_PER_CALL),
            strings_join(names.items, " "),
            own->sign_in.file ? path_join(launch.plan.config_folder, own->sign_in.file) : "",
            path_join(launch.request.run_folder, RUN_EMPTY_FILE));
    const bool planned = launch_read_setup(&launch, finding) && launch_plan(&launch, finding);
    if (planned)
        launch_ready_sign_in(&launch);
    const int64_t started = clock_ms();
    const bool ran = planned && launch_run(&launch, &outcome, finding);
    exam->inside = str_split(buf_text(&outcome.output), "\n");
    if (ran && seen_inside(exam, "end"))
        return found(PASS, finding, "one started and was examined in %.1f s",
                     (double)(clock_ms() - started) / 1000);
    exam->inside.len = 0;
    return outcome.complaints.len > 0 || ran
               ? found(FAIL, finding, "a sandbox does not start\n%s", buf_text(&outcome.complaints))
               : FAIL;
}

static bool is_planned_mount(const Plan *plan, const char *point)
{
    EACH_STRING (system, STRINGS("/proc", "/sys", "/dev"))
        if (path_within(point, *system))
            return true;
    /* A folder brings along whatever is mounted under it on the host. */
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_FOLDER ? path_within(point, mount->target) : str_eq(point, mount->target))
            return true;
    return strings_have(STRINGS("/", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/run/.containerenv",
                                "/run/secrets", plan->tmp_is_tmpfs ? "/tmp" : NULL),
                        point);
}

static bool limit_is_enforced(const Exam *exam, const char *name, const Limit *limit, int64_t slack)
{
    int64_t seen = 0;
    return !limit->effective ||
           (seen_inside(exam, name) && str_to_number(seen_inside(exam, name), limit->effective, &seen) &&
            limit->effective - seen <= slack);
}

static const char *find_breach(const Exam *exam)
{
    const Plan *plan = &exam->launch.plan;
    if (!str_eq(seen_inside(exam, "CapBnd"), THE_EIGHT_CAPABILITIES))
        return strf("the sandbox's capabilities are %s, not the expected eight", seen_inside(exam, "CapBnd"));
    if (exam->launch.facts.user.uid != 0 && !str_eq(seen_inside(exam, "CapEff"), "0000000000000000"))
        return "the agent holds capabilities";
    if (seen_inside(exam, "socket"))
        return strf("a socket of the host is mounted at %s", seen_inside(exam, "socket"));
    if (seen_inside(exam, "visible"))
        return strf("the host's %s is visible inside", seen_inside(exam, "visible"));
    const StrVec points = all_seen(exam, "mount");
    EACH (point, &points)
        if (!is_planned_mount(plan, *point))
            return strf("%s is mounted, and sagent did not ask for it", *point);
    /* Under gVisor the limits are outside the kernel that the sandbox sees. */
    if (!*plan->runtime &&
        !(limit_is_enforced(exam, "memory", &plan->memory, PAGE_BYTES) &&
          limit_is_enforced(exam, "cpus", &plan->cpus, 1) && limit_is_enforced(exam, "pids", &plan->pids, 0)))
        return strf("the limits are not in force: %s", plan_limits_text(plan));
    return NULL;
}

Verdict check_confinement(Exam *exam, Error *finding)
{
    if (exam->inside.len == 0)
        return SKIPPED;
    if (find_breach(exam))
        return found(FAIL, finding,
                     "%s\nlook for defaults in daemon.json or containers.conf, or a wrapper around %s",
                     find_breach(exam), exam->launch.engine.program);
    const Plan *plan = &exam->launch.plan;
    return found(PASS, finding, "eight capabilities, no host socket, no other mounts%s",
                 plan->memory.effective && plan->cpus.effective && plan->pids.effective && !*plan->runtime
                     ? ", limits in force"
                     : "");
}

Verdict check_seccomp(Exam *exam, Error *finding)
{
    const Plan *plan = &exam->launch.plan;
    if (exam->inside.len == 0)
        return SKIPPED;
    if (plan->filter == FILTER_NONE)
        return found(WARN, finding,
                     "off, because SAGENT_SYSCALLS has `all`\nname only the calls that you need there");
    if (!seen_inside(exam, "calls-tried"))
        return found(
            FAIL, finding,
            "the filter could not be tried, because Python failed in the sandbox\n%s update --force-rebuild",
            report_name());
    const StrVec unfiltered = all_seen(exam, "unfiltered");
    StrVec unasked = {0};
    EACH (word, &unfiltered)
        vec_add(&unasked, plan_allows_syscalls(plan, *word) ? NULL : *word);
    const bool has_filter = str_eq(seen_inside(exam, "Seccomp"), "2");
    const char *problem = !has_filter ? "no filter is in force"
                          : unasked.len > 0
                              ? strf("the filter lets through %s", strings_join(unasked.items, ", "))
                              : NULL;
    if (problem && *plan->runtime)
        return found(WARN, finding,
                     "%s under %s\nthat is harmless if the runtime has a kernel of its own, as gVisor does",
                     problem, plan->runtime);
    if (problem && plan->filter == FILTER_ENGINES)
        return found(has_filter ? WARN : FAIL, finding,
                     "%s\nset SAGENT_CONTAINER_ENGINE=podman to get sagent's own filter", problem);
    if (problem)
        return found(FAIL, finding,
                     "%s\nlook for a wrapper around %s, or a runtime that was built without seccomp", problem,
                     exam->launch.engine.program);
    return found(PASS, finding, "a filter is in force%s",
                 plan->syscalls.len > 0 ? strf(", and also allows %s", strings_join(plan->syscalls.items, ", "))
                                        : "");
}

Verdict check_agents(Exam *exam, Error *finding)
{
    StrVec versions = {0};
    if (exam->inside.len == 0)
        return SKIPPED;
    const Agents inside = agents_inside(&exam->launch);
    EACH (agent, &inside) {
        const char *version = seen_inside(exam, strf("version-of-%s", agent->name));
        if (!version)
            return found(FAIL, finding, "%s does not start\n%s update --force-rebuild", agent->title,
                         agent->in_image ? report_name() : agent->command);
        vec_push(&versions, strchr(version, ' ') ? version : strf("%s (%s)", version, agent->title));
    }
    return found(PASS, finding, "%s", strings_join(versions.items, ", "));
}

Verdict check_network(Exam *exam, Error *finding)
{
    const struct {
        const char *const *statuses; /* curl's */
        const char *problem, *fix;
    } troubles[] = {
        {STRINGS("5", "6"), "DNS fails for", "check the network, a VPN, and the engine's DNS settings"},
        {STRINGS("35", "60", "77"), "TLS is not trusted for",
         "sagent config set SAGENT_CA_BUNDLE ~/your-company-ca.pem"},
    };
    if (exam->inside.len == 0)
        return SKIPPED;
    const char *status = seen_inside(exam, "curl");
    const Url url = url_parse(server_url(&exam->launch));
    if (!status)
        return found(PASS, finding, "none, as requested");
    if (str_eq(status, "0"))
        return found(PASS, finding, "a container reaches %s%s", url.host,
                     str_eq(url.scheme, "https") ? ", and trusts its certificate" : "");
    EACH_IN_ARRAY (trouble, troubles)
        if (strings_have(trouble->statuses, status))
            return found(FAIL, finding, "%s %s from a container\n%s", trouble->problem, url.host, trouble->fix);
    return found(
        FAIL, finding,
        "a container cannot reach %s (curl's status %s)\ncheck the firewall, and HTTPS_PROXY if your network needs one",
        url.host, status);
}

Verdict check_nested(Exam *exam, Error *finding)
{
    if (exam->inside.len == 0)
        return SKIPPED;
    if (!setting_on(&exam->launch.settings, SET_DOCKER))
        return found(PASS, finding, "turned off");
    const StrVec problem = all_seen(exam, "nested-problem");
    const char *slow = seen_inside(exam, "nested-slow"), *buildkit = seen_inside(exam, "buildkit");
    if (slow)
        return found(WARN, finding,
                     "a container had neither started nor failed after %s s\n"
                     "on a slow or busy computer, raise SAGENT_ENGINE_TIMEOUT_SECONDS and try again",
                     slow);
    if (!seen_inside(exam, "nested"))
        return found(WARN, finding, "%s\nif you do not need them: sagent config set SAGENT_DOCKER 0",
                     strings_join(problem.items, "\n"));
    const char *success = strf("a container ran on a bridge network in %s s", seen_inside(exam, "nested"));
    if (!buildkit || str_eq(buildkit, "none"))
        return found(WARN, finding,
                     "%s, but the image has no BuildKit, so builds use Podman's builder\n"
                     "sagent config set SAGENT_BUILDKIT_ARCHIVE ~/Downloads/buildkit.tar.gz",
                     success);
    return found(PASS, finding, "%s; BuildKit is %s", success, buildkit);
}
