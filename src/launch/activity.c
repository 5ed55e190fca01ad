/* Following what the agent does, by its hooks and its screen. All of it is the sandbox's word: it decides when
 * a step is taken and what that is called, and never what is in one. */
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/sandbox.h"
#include "session.h"

enum { MOST_CALLS_BYTES = 16384, LARGEST_EVENT = 16384 };

typedef struct {
    const char *text;
    const char *session, *call; /* as they start, and make up, a line of `calls` */
    bool follows_question;
} Event;

static void set_text(Buf *buf, const char *text)
{
    const char *copy = strf("%s", text); /* it may be the buffer's own */
    buf->len = 0;
    buf_puts(buf, copy);
}

/* True if that is news. */
static bool become(Session *session, ActivityKind kind, const char *doing)
{
    Doings *now = &session->doings;
    const bool is_news = kind != now->kind || !str_eq(doing, now->doing.data);
    now->since_ms = is_news ? clock_now_ms() : now->since_ms;
    now->kind = kind;
    set_text(&now->doing, doing);
    const bool is_between_calls = now->has_hooks && now->calls.len == 0 && !session->stepper.is_behind;
    run_save_activity(&session->run, &(Activity){kind, now->doing.data, now->since_ms, is_between_calls});
    return is_news;
}

static bool is_unwatched(const Session *session)
{
    return session->run.record.detached && !run_is_attached(&session->run);
}

static void wait_for_user(Session *session, const char *question)
{
    const bool was_waiting = session->doings.kind == ACTIVITY_WAITING;
    if (!become(session, ACTIVITY_WAITING, question) || was_waiting)
        return;
    journal_add(&session->run, SAID_QUESTION, question);
    if (is_unwatched(session))
        notify_user(session, "is waiting for you", question);
}

static void forget_calls(Doings *doings, const char *start, bool only_one)
{
    const StrVec lines = str_split(doings->calls.data, "\n");
    bool is_done = false;
    set_text(&doings->calls, "");
    EACH (line, &lines) {
        const bool goes = !is_done && str_starts(strf("%s\n", *line), start);
        is_done |= goes && only_one;
        if (!goes)
            buf_printf(&doings->calls, "%s\n", *line);
    }
}

/* A call that was refused or interrupted has no end of its own. The first kind never ran. */
static void end_turn(Session *session, const Event *event, const char *whose)
{
    Doings *doings = &session->doings;
    const size_t before = doings->calls.len;
    forget_calls(doings, whose, false);
    if (doings->calls.len < before && !(event->follows_question && doings->calls.len == 0))
        stepper_take(session, STEP_BY_BOTH, doings->command.data);
}

static void note_conversation(const Session *session)
{
    Run run = session->run;
    run.record.conversation = conversation_id(session);
    run_report_save(&run);
}

static void on_start(Session *session, const Event *event)
{
    /* Any other start may be that of a second agent, which a tool call has run. */
    if (event->follows_question || strings_have(STRINGS("clear", "resume"), event->text))
        end_turn(session, event, "");
    if (session->doings.calls.len == 0)
        become(session, ACTIVITY_IDLE, "");
}

static void on_prompt(Session *session, const Event *event)
{
    end_turn(session, event, event->session);
    note_conversation(session);
    journal_add(&session->run, SAID_PROMPT, event->text);
    become(session, ACTIVITY_WORKING, "");
}

static void on_call_begin(Session *session, const Event *event)
{
    Doings *doings = &session->doings;
    if (doings->calls.len == 0)
        stepper_take(session, STEP_BY_OTHER, "");
    if (doings->calls.len < MOST_CALLS_BYTES)
        buf_puts(&doings->calls, event->call);
    set_text(&doings->command, event->text);
    journal_add(&session->run, SAID_COMMAND, event->text);
    become(session, ACTIVITY_WORKING, event->text);
}

static void on_call_end(Session *session, const Event *event)
{
    Doings *doings = &session->doings;
    if (doings->calls.len > 0) /* a call that only asks the user has no beginning */
        stepper_take(session, STEP_BY_AGENT, event->text);
    forget_calls(doings, event->call, true);
    become(session, ACTIVITY_WORKING, doings->calls.len > 0 ? doings->command.data : "");
}

static void on_question(Session *session, const Event *event)
{
    session->doings.is_asking = true;
    wait_for_user(session, event->text);
}

static void on_finish(Session *session, const Event *event)
{
    end_turn(session, event, event->session);
    if (session->doings.calls.len > 0 || session->doings.kind == ACTIVITY_IDLE)
        return;
    journal_add(&session->run, SAID_ANSWER, event->text);
    become(session, ACTIVITY_IDLE, "");
    if (session->run.record.keeps_terminal && is_unwatched(session)) /* any other run now ends, which is told */
        notify_user(session, "has finished", event->text);
}

/* No hook tells that a question has been answered, or asked before the agent's start. */
static void on_screen_moves(Session *session, const Event *event)
{
    const Doings *doings = &session->doings;
    (void)event;
    if (!doings->has_hooks || doings->is_asking)
        become(session, ACTIVITY_WORKING, doings->has_hooks ? doings->command.data : "");
}

static void on_screen_rests(Session *session, const Event *event)
{
    const Doings *doings = &session->doings;
    if (doings->has_hooks ? doings->is_asking && doings->kind != ACTIVITY_WAITING : *event->text)
        wait_for_user(session, event->text);
    else if (!doings->has_hooks)
        become(session, ACTIVITY_IDLE, "");
}

static const struct {
    const char *name;
    void (*handle)(Session *session, const Event *event);
    bool is_from_hook;
    bool holds_agent; /* it must not go on until this is done */
} events[] = {
    {EVENT_STARTS, on_start, true, false},
    {EVENT_PROMPTED, on_prompt, true, false},
    {EVENT_CALL_BEGINS, on_call_begin, true, true},
    {EVENT_CALL_ENDS, on_call_end, true, false},
    {EVENT_ASKS, on_question, true, false},
    {EVENT_FINISHES, on_finish, true, false},
    {EVENT_SCREEN_MOVES, on_screen_moves, false, false},
    {EVENT_SCREEN_RESTS, on_screen_rests, false, false},
};

static const char *id_in(const Json *json, const char *key)
{
    return hash_short(json_string(json, key, ""));
}

void activity_hear(Session *session, const SpoolRequest *request)
{
    const Json *json = request->body.len < LARGEST_EVENT ? json_parse(buf_text(&request->body)) : NULL;
    const Event event = {label_of(json_string(json, "text", "")), id_in(json, "session"),
                         strf("%s %s\n", id_in(json, "session"), id_in(json, "call")),
                         session->doings.is_asking};
    EACH_IN_ARRAY (known, events) {
        if (!str_eq(known->name, json_string(json, "event", NULL)))
            continue;
        if (!known->holds_agent)
            spool_answer(session->spool, request, &(Buf){0});
        if (known->is_from_hook) {
            if (!session->doings.has_hooks && !session->run.record.is_shell)
                stepper_disown(session);
            session->doings.has_hooks = true;
            session->doings.is_asking = false;
            stepper_stop_settling(session);
        }
        known->handle(session, &event);
        if (known->holds_agent)
            spool_answer(session->spool, request, &(Buf){0});
        return;
    }
    spool_refuse(session->spool, request, "the host knows no such event");
}

void activity_begin(Session *session)
{
    const Plan *plan = &session->launch->plan;
    session->doings = (Doings){.calls = buf_of(""), .command = buf_of(""), .doing = buf_of("")};
    session->hosts = buf_of("\n");
    /* Nothing tells what goes on in the user's own terminal, until a hook does. */
    if (!plan->terminal)
        become(session, ACTIVITY_WORKING, plan->request.shell ? session->run.record.command : "");
}
