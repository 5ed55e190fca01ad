/* A link that the agent opens. The user's browser is outside the sandbox, so it gets only what the sandbox
 * could reach itself. Any other link is shown to the user. */
#include <string.h>
#include <unistd.h>

#include "sagent/base/url.h"
#include "sagent/desktop/desktop.h"
#include "sagent/launch/channel.h"
#include "sagent/sys/net.h"
#include "sagent/sys/report.h"
#include "session.h"

enum { LONGEST_LINK = 8000, LOWEST_USER_PORT = 1024, SPARE_PORTS = 8000, PORTS_TO_TRY = 20 };

/* Browsers read a backslash as a slash, and a user's name can pass for the host. */
static bool parse_link(const char *text, Url *url, NetRule *host, Error *err)
{
    *url = url_parse(text);
    if (strlen(text) > LONGEST_LINK || !strings_have(STRINGS("http", "https"), url->scheme) || *url->userinfo ||
        !str_only(text, LETTERS DIGITS "-._~:/?#[]@!$&'()*+,;=%") || !netrule_parse(text, host, NULL) ||
        host->kind == RULE_SUBDOMAINS || host->kind == RULE_PRESET)
        return fail(err, "it is not a plain http or https link");
    host->port = host->port ? host->port : str_eq(url->scheme, "http") ? 80 : 443;
    return true;
}

/* A page from the sandbox could make the browser fetch anything, so behind a gate only the user publishes one.
 */
static bool forward_port(const Session *session, int inside, int *on_host, Error *err)
{
    const Ports ports = channel_ports(&session->run);
    EACH (port, &ports) {
        *on_host = port->on_host;
        if (port->inside == inside)
            return port->kind != PORT_OF_HOST || fail(err, "it leads to a server on this computer");
    }
    if (setting_network(&session->launch->settings) != NETWORK_OPEN)
        return fail(
            err,
            "a page from the sandbox could get round the network policy; `sagent ports add %d` publishes it",
            inside);
    *on_host = inside < LOWEST_USER_PORT ? inside + SPARE_PORTS : inside;
    for (int tries = 0; tries < PORTS_TO_TRY && *on_host <= UINT16_MAX; tries++, ++*on_host) {
        Forwarding forwarding = {0};
        PUSH(&forwarding.ports, (Port){*on_host, inside, PORT_LINKED});
        if (channel_start(&session->run, session->run.record.container, &forwarding, err))
            return true;
    }
    return false;
}

/* The name is looked up only once it is allowed, since a look-up can carry data too. */
static bool check_policy(const Launch *launch, const NetRule *host, Error *err)
{
    const PlanInput input = launch_plan_input(launch);
    const char *reason = "there is no network";
    Policy policy = policy_make(&input, &launch->plan);
    policy.any_address = false;
    if (launch->plan.offline || !policy_allows(&policy, host, &reason))
        return fail(err, "%s", reason);
    const StrVec addresses = host_addresses(host->host);
    policy.any_name = true;
    EACH (text, &addresses) {
        NetRule address;
        const bool is_parsed = netrule_parse(*text, &address, NULL);
        address.port = host->port;
        if (!is_parsed || host_is_loopback(address.host) || !policy_allows(&policy, &address, &reason))
            return fail(err, "it leads to %s, which is not a public address", *text);
    }
    return addresses.len > 0 || fail(err, "its host has no address");
}

static bool open_link(const Session *session, const char *text, Error *err)
{
    Url url;
    NetRule host;
    if (!parse_link(text, &url, &host, err))
        return false;
    if (!host_is_loopback(host.host))
        return check_policy(session->launch, &host, err) &&
               desktop_open_link(strf("%s://%s%s%s%s", url.scheme,
                                      strchr(host.host, ':') ? strf("[%s]", host.host) : host.host,
                                      *url.port ? ":" : "", *url.port ? strf("%d", host.port) : "", url.path),
                                 err);
    int on_host = 0;
    const bool is_name = host.kind == RULE_NAME; /* a site may need its cookies there */
    return forward_port(session, host.port, &on_host, err) &&
           desktop_open_link(
               strf("%s://%s:%d%s", url.scheme, is_name ? "localhost" : LOOPBACK, on_host, url.path), err);
}

static void answer(const Session *session, const SpoolRequest *request, const char *text)
{
    const Buf body = buf_of(text);
    spool_answer(session->spool, request, &body);
}

void link_hear(Session *session, const SpoolRequest *request)
{
    const Launch *launch = session->launch;
    const char *text = str_copy(buf_text(&request->body), strnlen(buf_text(&request->body), LONGEST_LINK + 1));
    const bool has_turn = desktop_take_turn(&session->links),
               is_wanted = setting_shares(&launch->settings, DESKTOP_LINKS);
    journal_add(&session->run, SAID_NOTIFICATION, label_of(strf("a link: %s", text)));
    if (has_turn && !launch->request.shell && !launch->plan.terminal) /* otherwise the guest shows it */
        report_notice("the agent has a link for you: %s", str_before(text, "\n"));
    if (!is_wanted && !launch->request.shell)
        notify_user(session, "has a link for you", label_of(text));
    const pid_t opener = has_turn && is_wanted ? fork() : -1;
    if (opener < 0)
        answer(session, request,
               is_wanted ? "too many links came at once" : "SAGENT_DESKTOP=links would open it");
    if (opener != 0)
        return;
    Error err = {0};
    session->spool = process_leave_parent("sagent-helper", session->spool);
    answer(session, request, open_link(session, text, &err) ? "" : err.cause);
    _exit(0);
}
