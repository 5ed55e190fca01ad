/* Having the agent's own program renew a sign-in on its owner's side. sagent never redeems a token itself. */
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/signals.h"

#define ATTEMPT_FILE "attempt.json"

enum {
    PROGRAM_TIMEOUT_MS = 60000,
    LONGEST_WAIT_MS = 90000,
    FIRST_PAUSE_MS = 4000,
    LONGEST_PAUSE_MS = 2 * 60 * 1000,
    EXIT_CANNOT_RUN = 126,
};

static bool is_trusted(const Owners *owners, const char *path)
{
    const char *physical = owners->trusted_path(path);
    return physical && !owners->was_writable(physical);
}

/* PATH may lead into a workspace, such as to its node_modules/.bin. False when no trusted folder has the agent.
 */
static bool host_program(const Owners *owners, Child *program)
{
    const Agent *agent = owners->agent;
    const StrVec folders = str_split(env_or("PATH", ""), ":");
    StrVec trusted = {0};
    const char *found = NULL;
    EACH (folder, &folders) {
        if (**folder != '/' || !is_trusted(owners, *folder))
            continue;
        vec_push(&trusted, *folder);
        if (!found && is_trusted(owners, path_join(*folder, agent->name)))
            found = program_find(path_join(*folder, agent->name));
    }
    *program = child_from(renewal_command(agent).items);
    program->argv.items[0] = found;
    program->folder = "/";
    program->keeps_input_open = true;
    vec_add(&program->env, strf("PATH=%s", strings_join(trusted.items, ":")), RENEWING_VARIABLE "=1");
    /* With one of these it would not look at its sign-in. */
    vec_extend(&program->env, agent->key_variables);
    for (const Cloud *cloud = agent->clouds; cloud && cloud->selector; cloud++)
        vec_push(&program->env, cloud->selector);
    return found != NULL;
}

/* A server ends with its input, so that stays open until it has answered. */
static bool converse(const Agent *agent, Child *program, Error *err)
{
    const char *input = renewal_input(agent), *done = agent->sign_in.renew.done;
    const int64_t deadline = clock_ms() + PROGRAM_TIMEOUT_MS;
    if (!child_start(program, err))
        return false;
    child_send(program, input, strlen(input));
    while (done && !strstr(buf_text(&program->out), done) && !child_poll(program) && clock_ms() < deadline) {
        signals_sleep(20);
        child_collect(program);
    }
    child_close_input(program, PROGRAM_TIMEOUT_MS);
    return child_finish(program, err);
}

static bool renew_on_host(const Owners *owners, Error *err)
{
    Child program;
    if (host_program(owners, &program)) {
        const bool ran = converse(owners->agent, &program, err);
        if (ran || (program.status != EXIT_NO_PROGRAM && program.status != EXIT_CANNOT_RUN))
            return ran;
    }
    const HostSignIn before = host_read(owners);
    const Json *holding = NULL;
    if (!before.content || !host_check_writable(owners, &before, err) ||
        !image_renew(owners, before.content, &holding, err))
        return false;
    const Json *after = json_at(holding, "content");
    /* Signing the host out is left to the host's own agent. */
    return cJSON_Compare(after, before.content, true) ||
           !offer_signs_in(owners->agent, offer_of(owners->agent, after)) ||
           host_replace(owners, &before, after, err);
}

static bool renew_in_volume(const Owners *owners, Error *err)
{
    StrVec volumes = {0};
    const Json *holding = NULL;
    return engine_volumes(owners->engine, &volumes, err) &&
           (!strings_have(volumes.items, volume_of_owner(owners)) ||
            image_renew(owners, NULL, &holding, err)) &&
           volume_remember(owners, holding, json_at(volume_recall(owners), "supersedes"), err);
}

static const char *attempt_path(const Owners *owners, const LentSignIn *lent)
{
    return path_join(owner_folder(owners, lent->renewer), ATTEMPT_FILE);
}

/* The last attempt that left this same token due, or NULL. */
static const Json *last_attempt(const Owners *owners, const LentSignIn *lent)
{
    const Json *attempt = json_parse(file_text(attempt_path(owners, lent)));
    return json_number(attempt, "expires", 0) == lent->expires_ms ? attempt : NULL;
}

static bool is_in_pause(const Json *attempt)
{
    const int64_t age = clock_now_ms() - json_number(attempt, "time", 0);
    return attempt && age >= 0 && age < json_number(attempt, "pause", 0);
}

/* A server may hand out tokens that are due at once, so a success can start a pause too. */
static void record_attempt(const Owners *owners, const LentSignIn *lent, const Json *last, const char *cause)
{
    const int64_t pause = last ? 2 * json_number(last, "pause", FIRST_PAUSE_MS) : FIRST_PAUSE_MS;
    Json *attempt = json_object();
    json_set_number(attempt, "format", SIGN_IN_FORMAT);
    json_set_number(attempt, "expires", lent->expires_ms);
    json_set_number(attempt, "time", clock_now_ms());
    json_set_number(attempt, "pause", cause && pause < LONGEST_PAUSE_MS ? pause : LONGEST_PAUSE_MS);
    json_set_string(attempt, "cause", cause);
    file_ensure(attempt_path(owners, lent), json_print_compact(attempt), NULL);
}

static bool outcome_of(const Json *attempt, Error *err)
{
    return !json_string(attempt, "cause", NULL) || fail(err, "%s", json_string(attempt, "cause", ""));
}

static bool renew_in_turn(const Owners *owners, SignInOwner owner, int64_t asked_ms, Error *err)
{
    const Agent *agent = owners->agent;
    AUTO_FD lock = -1;
    if (!owner_lock(owners, owner, &lock, err))
        return false;
    const LentSignIn before = sign_in_lent(owners);
    if (!sign_in_is_due(agent, &before) || before.renewer != owner)
        return true;
    const Json *last = last_attempt(owners, &before);
    if (is_in_pause(last) && json_number(last, "time", 0) >= asked_ms) /* made while we waited */
        return outcome_of(last, err);
    Error problem = {0};
    const bool ran = (owner == OWNER_HOST ? renew_on_host : renew_in_volume)(owners, &problem);
    const LentSignIn after = sign_in_lent(owners);
    const char *cause = !after.source                           ? "it is no longer signed in"
                        : after.expires_ms != before.expires_ms ? NULL
                        : !ran && problem.cause                 ? problem.cause
                                                                : strf("%s got no new token", agent->title);
    if (sign_in_is_due(agent, &after))
        record_attempt(owners, &after, last, cause);
    return !cause || fail(err, "%s", cause);
}

/* A renewal that is cut short loses the only token. So it has a process of its own, which outlives this one
 * and reports "ok" or a cause. */
static bool renew_apart(const Owners *owners, SignInOwner owner, Error *err)
{
    int ends[2] = {-1, -1};
    const int64_t asked_ms = clock_now_ms(), deadline = clock_ms() + LONGEST_WAIT_MS;
    const pid_t pid = pipe_open(ends) ? fork() : -1;
    if (pid == 0) {
        const int result = process_leave_parent("sign-in-renewal", ends[1]);
        signals_catch_stop();
        const char *text = renew_in_turn(owners, owner, asked_ms, err) ? "ok" : err->cause;
        fd_write(result, text, strlen(text));
        _exit(0);
    }
    fd_close(&ends[1]);
    AUTO_FD result = ends[0];
    if (pid < 0)
        return fail_errno(err, "cannot start a process");
    while (poll(&(struct pollfd){.fd = result, .events = POLLIN}, 1, 1000) <= 0)
        if (signals_stop() || clock_ms() > deadline)
            return fail(err, "the renewal has not finished");
    Buf said = {0};
    fd_read(result, MIB, &said);
    waitpid(pid, NULL, 0);
    return str_eq(buf_text(&said), "ok") || fail(err, "%s", said.len ? said.data : "the renewal was ended");
}

static const char *fix_for(const Agent *agent, SignInOwner owner)
{
    const char *command = agent->sign_in.command;
    const char *again = !command ? "sign in again"
                                 : strf("sign in again with `%s %s`",
                                        owner == OWNER_HOST ? agent->name : agent->command, command);
    if (agent->sign_in.renew.arguments)
        return strf("check this computer's network, or %s", again);
    return owner == OWNER_HOST ? strf("use %s on this computer once, or %s", agent->title, again) : again;
}

bool sign_in_renew(const Owners *owners, RenewalTime when, LentSignIn *lent, Error *err)
{
    const Agent *agent = owners->agent;
    const SignInOwner owner = lent->renewer;
    if (!sign_in_is_due(agent, lent))
        return true;
    const Json *last = last_attempt(owners, lent);
    bool renewed = false;
    if (!agent->sign_in.renew.arguments) {
        renewed = fail(err, "it has expired, and %s has no command that renews it", agent->title);
    } else if (is_in_pause(last) && (when == RENEW_AFTER_PAUSE || !json_string(last, "cause", NULL))) {
        renewed = outcome_of(last, err);
    } else {
        renewed = renew_apart(owners, owner, err);
        *lent = sign_in_lent(owners);
    }
    return renewed ||
           fail(err, "%s's sign-in was not renewed: %s\n%s", agent->title, err->cause, fix_for(agent, owner));
}
