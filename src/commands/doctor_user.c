/* The checks of what the user brings along. */
#include "doctor.h"
#include "sagent/desktop/clipboard.h"

static const HostItem *host_item(const Exam *exam, const char *name)
{
    EACH (item, &exam->host.items)
        if (str_eq(item->name, name))
            return item;
    return NULL;
}

Verdict check_sign_in(Exam *exam, Error *finding)
{
    const Agent *agent = exam->launch.request.agent;
    const HostItem *item = host_item(exam, "sign-in");
    if (!item)
        return SKIPPED;
    if (item->shared)
        return found(PASS, finding, "from %s", item->detail);
    if (plan_agent_key(&exam->launch.plan))
        return found(PASS, finding, "through %s", plan_agent_key(&exam->launch.plan));
    if (seen_inside(exam, "signed-in"))
        return found(PASS, finding, "kept in the sandbox's volume");
    return found(WARN, finding, "%s is not signed in: %s\n%s", agent->title, item->detail,
                 strings_join(STRINGS(agent->command, agent->sign_in.command), " "));
}

Verdict check_git_identity(Exam *exam, Error *finding)
{
    const HostItem *item = host_item(exam, "git identity");
    if (!item)
        return SKIPPED;
    if (item->shared)
        return found(PASS, finding, "%s", item->detail);
    return found(
        WARN, finding,
        "%s, so the agent cannot commit\ngit config --global user.name 'Your Name' && git config --global user.email you@example.com",
        item->detail);
}

Verdict check_clipboard(Exam *exam, Error *finding)
{
    if (!setting_on(&exam->launch.settings, SET_CLIPBOARD))
        return found(PASS, finding, "turned off");
    if (clipboard_can_paste())
        return found(PASS, finding, "through %s", clipboard_name());
    if (clipboard_name())
        return found(
            WARN, finding,
            "%s cannot tell a password from other text, so the sandbox can only copy\nsudo apt install xclip",
            clipboard_name());
    return found(
        WARN, finding,
        "this computer has no clipboard to share, so pasting images will not work\nsudo apt install wl-clipboard xclip");
}
