/* What is said when a run has ended. */
#include <string.h>
#include <unistd.h>

#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "session.h"

static bool can_restrict(const Setting *setting)
{
    return setting->confinement != NOT_CONFINING || setting->project == PROJECT_AT_MOST;
}

/* Everything that confined this run is repeated, so that pasting the line cannot loosen the next one. */
const char *resume_command(const Launch *launch, const char *conversation)
{
    const Request *request = &launch->request;
    Buf line = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (can_restrict(&settings_table[id]) && str_eq(launch->settings.values[id].origin, "environment"))
            buf_printf(&line, "%s=%s ", settings_table[id].name,
                       shell_quote(env_or(settings_table[id].name, "")));
    StrVec words = {0};
    vec_add(&words, report_name(), str_eq(report_name(), "sagent") ? request->agent->name : NULL);
    vec_extend(&words, request->options.items);
    vec_extend(&words, agent_resume_args(request->agent, &request->args, conversation).items);
    buf_puts(&line, shell_join(words.items));
    return buf_text(&line);
}

/* `config set` replaces the project's list, so what that has already is repeated. */
static const char *keeping_command(const StrVec *packages)
{
    const SettingEdit edit = {.key = settings_table[SET_APT_PACKAGES].name, .project = place_working()};
    StrVec all = {0};
    Error ignored = {0};
    settings_written_items(&edit, &all, &ignored);
    EACH (package, packages)
        vec_push_once(&all, *package);
    return shell_join(STRINGS("sagent", "config", "set", "--project", edit.key, strings_join(all.items, ",")));
}

void farewell_report(const Session *session, const Outcome *outcome)
{
    const Launch *launch = session->launch;
    const char *summary = session->run.summary;
    if (!isatty(STDERR_FILENO) && launch->request.detaching == DETACH_NEVER)
        return;
    if (*summary)
        report_notice("%s; review with `%s changes diff`, or take it back with `%s changes undo`", summary,
                      report_name(), report_name());
    if (agent_has_run(session) && launch->request.copy)
        report_notice("the work is in a copy; review with `%s changes diff %s`, then `apply` or `discard` it",
                      report_name(), launch->request.copy);
    if (outcome->conversation && !outcome->engine_lost && !launch->request.shell &&
        (launch->plan.terminal || launch->plan.keeps_terminal))
        report_notice("resume this conversation with:\n%s", resume_command(launch, outcome->conversation));
    if (outcome->packages.len > 0)
        report_notice("what apt installed is gone; keep it with: %s", keeping_command(&outcome->packages));
}

enum { UUID_LENGTH = 36 };

/* It is written inside, so it is checked before it goes on a command line. */
const char *conversation_id(const Session *session)
{
    Buf content = {0};
    const char *id =
        file_read_at(session->shared, CONVERSATION_FILE, KIB, &content) ? str_trim(buf_text(&content)) : "";
    const Agent *agent = session->launch->request.agent;
    const bool is_id = agent->resume_leads
                           ? strlen(id) <= LONGEST_CONVERSATION_ID && str_only(id, CONVERSATION_ID)
                           : strlen(id) == UUID_LENGTH && str_only(id, HEX_DIGITS "-");
    return agent->resume_word && is_id && id[0] != '-' ? id : NULL;
}
