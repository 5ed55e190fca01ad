/* The lender: a process beside a run that has its sign-in renewed in time, and gives the sandbox each new
 * token. It looks on a timer and goes by the wall clock, so it also notices a sleep, or a renewal by anyone
 * else. It takes nothing from the sandbox. */
#include <poll.h>
#include <unistd.h>

#include "sagent/base/sandbox.h"
#include "sagent/checkpoint/checkpoint.h"
#include "sagent/sys/signals.h"
#include "session.h"

/* Each look at the keychain starts a program, so those are fewer until the token is due. */
enum { TICK_MS = 2000, KEYCHAIN_MS = 30000, RETRY_MS = 10000 };

typedef struct {
    const Launch *launch;
    Owners owners;
    bool began_unsure;
    Buf given;                   /* what the sandbox has */
    int64_t reported;            /* the expiry of the token whose failure the user has been told of */
    int64_t looked_ms, pause_ms; /* the last look, and how long after it the next one comes */
} Lender;

static const char *handover_of(const Launch *launch, const LentSignIn *lent)
{
    Handover *handover = handover_from(NULL);
    handover->config_folder = launch->plan.config_folder;
    handover->sign_in =
        sign_in_for_guest(launch->request.agent, lent, launch->plan.credentials == CREDENTIALS_COPY);
    return handover_print(handover);
}

/* Through `exec`, which also crosses into a VM and needs no network in the sandbox. */
static bool give(Lender *lender, const LentSignIn *lent)
{
    const Launch *launch = lender->launch;
    const Buf handover = buf_of(handover_of(launch, lent));
    if (buf_equal(&handover, &lender->given) || (lent->is_unsure && !lender->began_unsure))
        return true;
    if (!engine_exec(&launch->engine, launch->plan.container, STRINGS(SANDBOX_GUEST, "sign-in"), &handover,
                     NULL))
        return false;
    lender->given.len = 0;
    buf_puts(&lender->given, handover.data);
    return true;
}

static void look(Lender *lender)
{
    POOL_SCOPE;
    const Plan *plan = &lender->launch->plan;
    LentSignIn lent = sign_in_lent(&lender->owners);
    const int64_t expires_ms = lent.expires_ms;
    Error err = {0};
    /* While the token lasts, a later try may still work. */
    if (!plan->offline && !sign_in_renew(&lender->owners, RENEW_AFTER_PAUSE, &lent, &err) &&
        (expires_ms <= clock_now_ms() || !lent.source) && lender->reported != expires_ms &&
        !plan_agent_key(plan)) {
        notice_add(plan->workspace, NOTICE_VITAL, error_text(&err));
        lender->reported = expires_ms;
    }
    const bool has_given = give(lender, &lent);
    const int64_t early_ms = (int64_t)plan->request.agent->sign_in.renew.seconds_before * 1000;
    const bool is_far_off = lent.expires_ms == 0 || lent.expires_ms - early_ms - clock_now_ms() > KEYCHAIN_MS;
    lender->looked_ms = clock_now_ms();
    lender->pause_ms = !has_given                                ? RETRY_MS
                       : !sign_in_asks_keychain(&lender->owners) ? 0
                       : is_far_off                              ? KEYCHAIN_MS
                                                                 : 2 * TICK_MS;
}

/* It leaves when the other end of `lifeline` closes, however sagent ends. */
static _Noreturn void lend(Lender *lender, int lifeline)
{
    lifeline = process_leave_parent("sign-in-lender", lifeline);
    signals_catch_stop();
    os_return_memory();
    while (!signals_stop() && poll(&(struct pollfd){.fd = lifeline, .events = POLLIN}, 1, TICK_MS) <= 0) {
        const int64_t since_ms = clock_now_ms() - lender->looked_ms;
        if (since_ms < 0 || since_ms >= lender->pause_ms)
            look(lender);
    }
    _exit(0);
}

int lender_start(const Launch *launch)
{
    POOL_SCOPE;
    Lender lender = {.launch = launch};
    if (launch->request.captured || !launch_owners(launch, &lender.owners) ||
        !launch->request.agent->sign_in.lasting)
        return -1;
    const LentSignIn *handed = launch->facts.sign_in;
    const LentSignIn lent = handed ? *handed : sign_in_lent(&lender.owners);
    if (!json_first(lent.parts) && !file_exists(lender.owners.host_file))
        return -1;
    lender.began_unsure = lent.is_unsure;
    lender.given = buf_of(handed ? handover_of(launch, handed) : "");
    int ends[2] = {-1, -1};
    const pid_t pid = pipe_open(ends) ? fork() : -1;
    if (pid == 0)
        lend(&lender, ends[0]);
    if (pid < 0)
        notice_add(launch->plan.workspace, NOTICE_VITAL,
                   "the sandbox got no new tokens for its sign-in: sagent could not start a process");
    fd_close(&ends[0]);
    return ends[1];
}
