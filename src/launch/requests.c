/* The closed table of what the sandbox may ask of the host. */
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/sandbox.h"
#include "sagent/desktop/clipboard.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/channel.h"
#include "sagent/sys/spool.h"
#include "session.h"

enum { MOST_SLOW_REQUESTS = 20 };

typedef bool Handler(Session *session, const SpoolRequest *request, Buf *answer, Error *err);

static bool on_here(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)request, (void)answer, (void)err;
    if (session->exit_watch < 0)
        session->exit_watch = pidns_watch(session->shared, &session->first_process);
    reaper_note(&session->reaper, ORDER_NOTE_SANDBOX, session->first_process);
    limits_watch(session);
    return true;
}

static bool on_volumes(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)request, (void)answer;
    return give_volumes_to_agent(session->launch, err);
}

static bool on_toolchain(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    return toolchain_install(session->launch, buf_text(&request->body), answer, err);
}

static bool on_setup(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    const PlanInput input = launch_plan_input(session->launch);
    mkdirat(session->shared, STAGING_FOLDER, 0700);
    user_chown(session->shared, STAGING_FOLDER);
    AUTO_FD staging = folder_open_at(session->shared, STAGING_FOLDER);
    if (staging < 0)
        return fail_errno(err, "cannot write to %s", session->run.folder);
    *answer = buf_of(json_print_compact(
        setup_stage(&input, &session->launch->plan, json_parse(buf_text(&request->body)), staging)));
    return true;
}

static bool on_channel(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)request, (void)answer;
    const Plan *plan = &session->launch->plan;
    return (!forwarding_any(&plan->forwarding) ||
            channel_start(&session->run, plan->container, &plan->forwarding, err)) &&
           (!forwarding_any(&plan->gate_forwarding) ||
            channel_start(&session->run, plan->gate, &plan->gate_forwarding, err));
}

static bool on_outcome(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)answer, (void)err;
    if (str_eq(request->verb, VERB_READY)) {
        run_advance(&session->run, RUN_RUNNING);
        stepper_start_settling(session);
    } else {
        session->ending = ENDS_REFUSED;
    }
    return true;
}

static bool on_clipboard(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    if (!setting_on(&session->launch->settings, SET_CLIPBOARD))
        return fail(err, "the host's clipboard is not shared\nSAGENT_CLIPBOARD=1 on the host shares it");
    if (child_poll(&session->engine)) /* do not go on serving queued requests after the end */
        return fail(err, "the sandbox has ended");
    if (str_eq(request->verb, VERB_COPY))
        return clipboard_copy(&request->body, err);
    if (str_eq(request->verb, VERB_TYPES))
        return clipboard_types(answer, err);
    return str_eq(request->verb, VERB_PASTE_PNG) ? clipboard_paste_png(answer, err)
                                                 : clipboard_paste_text(answer, err);
}

static bool on_notify(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)answer;
    return notify_for_sandbox(session, buf_text(&request->body), err);
}

static bool on_limit(Session *session, const SpoolRequest *request, Buf *answer, Error *err)
{
    (void)answer;
    int64_t kind = 0;
    if (!str_to_number(buf_text(&request->body), LIMIT_KIND_COUNT - 1, &kind))
        return fail(err, "the host knows no such limit");
    limit_report(session, (LimitKind)kind);
    return true;
}

typedef struct {
    const char *verb;
    Handler *handle;
    bool from_agent; /* false: refused once the agent runs, since it could then forge the request */
    bool is_slow;    /* a process of its own serves it, so that the user can end the run meanwhile */
    void (*serve)(Session *session,
                  const SpoolRequest *request); /* in place of `handle`; it answers by itself */
} Verb;

static const Verb verbs[] = {
    {VERB_HERE, on_here, .from_agent = false},
    {VERB_VOLUMES, on_volumes, .from_agent = false},
    {VERB_SETUP, on_setup, .from_agent = false},
    {VERB_CHANNEL, on_channel, .from_agent = false},
    {VERB_READY, on_outcome, .from_agent = false},
    {VERB_FAILED, on_outcome, .from_agent = false},
    {VERB_COPY, on_clipboard, .from_agent = true},
    {VERB_PASTE_TEXT, on_clipboard, .from_agent = true},
    {VERB_PASTE_PNG, on_clipboard, .from_agent = true},
    {VERB_TYPES, on_clipboard, .from_agent = true},
    {VERB_ACTIVITY, .from_agent = true, .serve = activity_hear},
    {VERB_NOTIFY, on_notify, .from_agent = true},
    {VERB_LINK, .from_agent = true, .serve = link_hear},
    {VERB_LIMIT, on_limit, .from_agent = true},
    {VERB_TOOLCHAIN, on_toolchain, .from_agent = true, .is_slow = true},
};

static const Verb *verb_named(Session *session, const char *verb)
{
    EACH_IN_ARRAY (known, verbs)
        if (str_eq(known->verb, verb) && (known->from_agent || !agent_has_run(session)))
            return !known->is_slow || session->slow_requests++ < MOST_SLOW_REQUESTS ? known : NULL;
    return NULL;
}

/* Requests are taken in order of name, so the guest's own "ready" must be looked for first. */
static StrVec pending(const Session *session)
{
    const StrVec names = folder_list_fd(session->spool);
    StrVec first = {0}, rest = {0};
    EACH (name, &names)
        vec_push(str_starts(*name, VERB_READY ".") ? &first : &rest, *name);
    vec_extend(&first, rest.items);
    return first;
}

static void answer_with(const Verb *known, Session *session, const SpoolRequest *request)
{
    Buf answer = {0};
    Error err = {0};
    if (known->serve)
        known->serve(session, request);
    else if (known->handle(session, request, &answer, &err))
        spool_answer(session->spool, request, &answer);
    else
        spool_refuse(session->spool, request, error_text(&err));
}

static void serve(Session *session, const char *name)
{
    POOL_SCOPE;
    SpoolRequest request = {0};
    if (!spool_take(session->spool, name, &request))
        return;
    fd_close(&session->create_lock);
    const Verb *known = verb_named(session, request.verb);
    const pid_t server = known && known->is_slow ? fork() : -1;
    if (server == 0) {
        session->spool = process_leave_parent("sagent-helper", session->spool);
        answer_with(known, session, &request);
        _exit(0);
    }
    if (!known)
        spool_refuse(session->spool, &request, "the host does not serve that request");
    else if (server < 0)
        answer_with(known, session, &request);
}

void serve_requests(Session *session)
{
    POOL_SCOPE;
    const StrVec names = pending(session);
    EACH (name, &names)
        serve(session, *name);
}
