/* What a run may put on the user's desktop, and how often. */
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/desktop/desktop.h"
#include "session.h"

enum { EVERY_MS = 10000, BURST_MS = 3 * EVERY_MS - EVERY_MS / 2 /* three at once */ };

static bool is_wanted(const Session *session)
{
    return setting_shares(&session->launch->settings, DESKTOP_NOTIFY);
}

bool desktop_take_turn(Rate *rate)
{
    const bool may = rate_allows(rate, BURST_MS);
    rate->debt_ms += may ? EVERY_MS : 0;
    return may;
}

/* The title is always sagent's, so the sandbox cannot pass for another program. */
static const char *title_for(const Session *session, const char *what)
{
    const RunRecord *record = &session->run.record;
    return strf("Sandbox: %s in %s%s%s %s", record->is_shell ? "the shell" : record->agent,
                text_excerpt(path_name(record->workspace)), record->copy ? ", copy " : "",
                record->copy ? strf("%s,", record->copy) : "", what);
}

void notify_user(Session *session, const char *what, const char *text)
{
    if (is_wanted(session) && desktop_take_turn(&session->notifications))
        desktop_notify(title_for(session, what), text, NULL);
}

void notify_of_refusal(Session *session, const char *target)
{
    if (is_wanted(session) && desktop_take_turn(&session->refusal_notifications))
        desktop_notify(title_for(session, "was refused a host"),
                       strf("To allow it: sagent network allow %s", target), NULL);
}

bool notify_for_sandbox(Session *session, const char *message, Error *err)
{
    const char *text =
        label_of(str_replace(str_trim(str_copy(message, strnlen(message, 4 * KIB))), "\n", ": "));
    if (!is_wanted(session))
        return fail(
            err, "notifications do not reach the host's desktop\nSAGENT_DESKTOP=notify on the host lets them");
    journal_add(&session->run, SAID_NOTIFICATION, text);
    /* One that is dropped is no failure: a hook would show that to the agent. */
    return !desktop_take_turn(&session->said_notifications) ||
           desktop_notify(title_for(session, "says"), text, err);
}

void notify_of_end(Session *session, bool has_failed)
{
    const RunRecord *record = &session->run.record;
    const char *changed = *record->summary ? strf("; %s", record->summary) : "";
    if (is_wanted(session))
        desktop_notify(title_for(session, has_failed ? "has failed" : "has finished"),
                       strf("%s%s. See `sagent report %s`", record->ending, changed, record->container), NULL);
}
