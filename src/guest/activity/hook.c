/* sagent's own hook. It tells the host what the agent is doing, and gives the agent the host's news. It never
 * stands in the agent's way. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../guest.h"
#include "sagent/base/path.h"
#include "sagent/sys/os.h"
#include "sagent/sys/spool.h"

enum { ANSWER_MS = 55000 /* the agents give a hook a minute or more */, LONGEST_TEXT = 2000 };

void activity_tell(const char *event, const char *text, const char *session, const char *call)
{
    POOL_SCOPE;
    Json *json = json_object();
    Buf answer = {0};
    json_set_string(json, "event", event);
    json_set_string(json, "text", text ? str_copy(text, strnlen(text, LONGEST_TEXT)) : NULL);
    json_set_string(json, "session", session);
    json_set_string(json, "call", call);
    const Buf body = buf_of(json_print_compact(json));
    spool_ask(SANDBOX_SPOOL, VERB_ACTIVITY, &body, ANSWER_MS, &answer, NULL);
}

static const char *first_text(const Json *json, const char *const *keys)
{
    EACH_STRING (key, keys)
        if (json_string(json, *key, NULL))
            return json_string(json, *key, NULL);
    return NULL;
}

/* A shell's command as it is, and any other tool with what it works on. */
static const char *call_text(const Json *input)
{
    const Json *arguments = json_at(input, "tool_input");
    const char *tool = json_string(input, "tool_name", NULL),
               *command = json_string(arguments, "command", NULL);
    const char *patched = command && str_starts(command, "*** Begin Patch") ? strstr(command, "File: ") : NULL;
    const char *subject = patched ? str_before(patched + strlen("File: "), "\n")
                                  : first_text(arguments, STRINGS("file_path", "notebook_path", "url",
                                                                  "pattern", "query", "description"));
    if (!tool || (command && !patched))
        return command;
    const char *inside = subject ? path_below(subject, json_string(input, "cwd", "/")) : NULL;
    return subject ? strf("%s %s", tool, inside && *inside && *subject == '/' ? inside : subject) : tool;
}

void tell_of_limits(void)
{
    for (LimitKind kind = 0; kind < LIMIT_KIND_COUNT; kind++) {
        AUTO_FD counter = limit_counter_open(getpid(), kind);
        Buf number = buf_of(strf("%d", (int)kind)), answer = {0};
        if (counter >= 0 && limit_counter_read(counter, kind) > 0)
            spool_ask(SANDBOX_SPOOL, VERB_LIMIT, &number, ANSWER_MS, &answer, NULL);
    }
}

/* Several hooks may run at once, and one of them gets it. */
static const char *take_text(const char *path)
{
    const char *taken = strf("%s.%d", path, getpid());
    const char *text = rename(path, taken) == 0 ? file_text(taken) : "";
    unlink(taken);
    return text;
}

static void pass_news_on(const char *event, const char *hook)
{
    const char *for_user = strings_have(STRINGS(EVENT_STARTS, EVENT_PROMPTED, EVENT_FINISHES), event)
                               ? take_text(SANDBOX_WARNINGS)
                               : "";
    const char *for_agent = strings_have(STRINGS(EVENT_PROMPTED, EVENT_CALL_ENDS), event)
                                ? take_text(SANDBOX_RUN "/" NEWS_FILE)
                                : "";
    Json *answer = json_object();
    if (*for_user)
        json_set_string(answer, "systemMessage", for_user);
    if (*for_agent) {
        Json *output = json_child(answer, "hookSpecificOutput");
        json_set_string(output, "hookEventName", hook);
        json_set_string(output, "additionalContext", for_agent);
    }
    if (answer->child)
        puts(json_print_compact(answer));
}

/* Takes the event that the hook means. */
int guest_activity(const char *const *args)
{
    Buf text = {0};
    fd_read(STDIN_FILENO, SIZE_MAX, &text);
    const Json *input = json_parse(buf_text(&text));
    const char *event = args[0] ? args[0] : "", *session = json_string(input, "session_id", "");
    const char *question = json_string(json_first(json_at(input, "tool_input.questions")), "question", NULL);
    const char *call = call_text(input), *id = json_string(input, "tool_use_id", call);
    /* A conversation that has had no prompt cannot be resumed. */
    if (str_eq(event, EVENT_PROMPTED) || str_eq(json_string(input, "source", NULL), "resume"))
        file_ensure(SANDBOX_RUN "/" CONVERSATION_FILE, session, NULL);
    if (question && !str_eq(event, EVENT_CALL_ENDS))
        activity_tell(EVENT_ASKS, question, session, id);
    else if (call && str_eq(event, EVENT_ASKS))
        activity_tell(event, strf("may it run %s?", call), session, id);
    else
        activity_tell(event,
                      call ? call
                           : first_text(input, STRINGS("last_assistant_message", "prompt_response", "prompt",
                                                       "message", "source")),
                      session, id);
    if (str_eq(event, EVENT_CALL_ENDS))
        tell_of_limits();
    if (str_eq(event, EVENT_PROMPTED))
        name_dragged_file(json_string(input, "prompt", ""));
    pass_news_on(event, json_string(input, "hook_event_name", ""));
    return 0;
}
