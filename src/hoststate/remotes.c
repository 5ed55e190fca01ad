/* How the sandbox reaches a repository's remotes. gh serves the tokens; and with no key inside, ssh remotes go
 * over HTTPS. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/base/url.h"
#include "sagent/sys/places.h"

enum { SSH_TIMEOUT_MS = 3000, MOST_SERVERS = 20 /* each may cost a call of ssh */ };

/* The accounts under which servers that also speak HTTPS offer git. */
static const char *const forge_users[] = {"git", "gitlab", "gitea", "forgejo", "gogs", NULL};

/* Second names, for ssh on port 443. */
static const struct {
    const char *ssh, *https;
} alternate_names[] = {{"ssh.github.com", "github.com"},
                       {"altssh.gitlab.com", "gitlab.com"},
                       {"altssh.bitbucket.org", "bitbucket.org"}};

/* `start` is all that comes before the repository's path, and NULL unless the URL is one for ssh. */
typedef struct {
    const char *start, *name, *user, *host, *port;
} SshServer;

static SshServer server_in(const char *url)
{
    const bool has_scheme = strstr(url, "://") != NULL;
    const Url parts = url_parse(has_scheme ? url : str_before(url, ":/"));
    const size_t len = has_scheme ? strlen(url) - strlen(parts.path) : strcspn(url, ":/");
    if ((has_scheme && !strings_have(STRINGS("ssh", "git+ssh", "ssh+git"), parts.scheme)) ||
        url[len] != (has_scheme ? '/' : ':') || url[len + 1] == ':' || *parts.host == '-' ||
        !str_only(parts.host, LETTERS DIGITS "._-"))
        return (SshServer){0};
    /* ssh's patterns mind the case of the name. */
    const char *name = str_copy(url + len - strlen(parts.host) - (*parts.port ? strlen(parts.port) + 1 : 0),
                                strlen(parts.host));
    return (SshServer){str_copy(url, len + 1), str_eq(str_lower(name), parts.host) ? name : parts.host,
                       parts.userinfo, parts.host, parts.port};
}

/* The name may be the agent's choice, so ssh neither looks it up nor has a shell for a `Match exec`. */
static void apply_ssh_config(SshServer *server)
{
    const char *config = trusted_path(path_join(place_home(), ".ssh/config"));
    if (!config || !file_exists(config))
        return;
    Child ssh = child_of("ssh", "-G", "-F", config, "-o", "CanonicalizeHostname=no", "--", server->name);
    vec_add(&ssh.env, "SHELL=/usr/bin/false", strf("HOME=%s", place_home()));
    ssh.folder = "/";
    ssh.timeout_ms = SSH_TIMEOUT_MS;
    const StrVec lines = str_split(child_run(&ssh, NULL) ? buf_text(&ssh.out) : "", "\n");
    EACH (line, &lines) {
        const char *option = str_before(*line, " "), *value = str_trim(*line + strlen(option));
        if (!str_only(value, LETTERS DIGITS "._-"))
            continue;
        server->host = str_eq(option, "hostname") ? value : server->host;
        server->user = str_eq(option, "user") && !*server->user ? value : server->user;
        server->port = str_eq(option, "port") ? value : server->port;
    }
}

static const char *https_host(const SshServer *server)
{
    EACH_IN_ARRAY (alternate, alternate_names)
        if (str_eq(server->host, alternate->ssh))
            return alternate->https;
    /* A certificate is for the name, not for the address or the tunnel that ssh takes. */
    const bool is_address = str_only(server->host, DIGITS ".") || host_is_loopback(server->host);
    return is_address && strchr(server->name, '.') ? server->name : server->host;
}

/* The same URL for HTTPS, or NULL for a server that may well have none. */
static const char *over_https(const char *url, SshServer server, const StrVec *known_hosts)
{
    if (!strings_have(known_hosts->items, server.host))
        apply_ssh_config(&server);
    const char *host = https_host(&server);
    return strings_have(known_hosts->items, host) || strings_have(forge_users, server.user)
               ? strf("https://%s/%s", host, url + strlen(server.start))
               : NULL;
}

static void write_rewrite(Buf *config, const char *from, const char *to)
{
    git_entry_write(config, strf("url.%s.insteadOf", to), from);
}

/* What url.BASE.insteadOf or pushInsteadOf leads to, or NULL for another key. */
static const char *rewrite_base(const char *key)
{
    return str_starts(key, "url.") && str_ends(key, "insteadof")
               ? str_copy(key + strlen("url."), (size_t)(strrchr(key, '.') - key) - strlen("url."))
               : NULL;
}

bool git_key_rewrites_to_ssh(const char *key)
{
    return strchr(key, '.') != strrchr(key, '.') && str_starts(key, "url.") && !str_starts(key, "url.http") &&
           (strchr(key, '@') || str_starts(key, "url.ssh:") ||
            (rewrite_base(key) && server_in(rewrite_base(key)).start));
}

/* git rewrites a URL only once, so a short form such as `gh:` must lead straight to HTTPS. Returns them all. */
static StrVec add_short_forms(const Gathering *g, const GitEntries *entries, const StrVec *known_hosts,
                              Buf *config)
{
    StrVec forms = {0};
    EACH (entry, entries) {
        if (!entry->value || !str_ends(entry->key, ".insteadof") || !git_entry_is_users_own(entry))
            continue;
        vec_push(&forms, entry->value);
        const char *base =
            !g->git_over_ssh && git_key_rewrites_to_ssh(entry->key) ? rewrite_base(entry->key) : "";
        const SshServer server = server_in(base);
        const char *https =
            server.start && !str_starts(entry->value, "http") ? over_https(base, server, known_hosts) : NULL;
        if (https)
            write_rewrite(config, entry->value, https);
    }
    return forms;
}

static bool starts_with_any(const char *text, const StrVec *prefixes)
{
    EACH (prefix, prefixes)
        if (str_starts(text, *prefix))
            return true;
    return false;
}

/* The host's ssh configuration may include files that the sandbox lacks, so it is given the resolved values. */
static void describe_alias(Gathering *g, SshServer server)
{
    server.user = server.port = "";
    apply_ssh_config(&server);
    if (!str_eq(server.host, str_lower(server.name)) && *server.user && *server.port)
        buf_printf(&g->ssh_aliases, "Host %s\nHostName %s\nUser %s\nPort %s\n", server.name, server.host,
                   server.user, server.port);
}

static void add_server(Gathering *g, SshServer server, const StrVec *known_hosts, Buf *config)
{
    const char *https = g->git_over_ssh ? NULL : over_https(server.start, server, known_hosts);
    if (g->git_over_ssh) {
        describe_alias(g, server);
    } else if (https) {
        write_rewrite(config, server.start, https);
    } else {
        vec_push(&g->state.said_once,
                 strf("git reaches %s over ssh, and your keys stay out of the sandbox; %s",
                      text_escape(server.start),
                      g->secrets_allowed ? "SAGENT_GIT_PROTOCOL=ssh lets them in" : "see SAGENT_CREDENTIALS"));
    }
}

static void explain_local_remote(Gathering *g, const char *url)
{
    const char *root = g->facts->repository.root,
               *path = str_starts(url, "file://") ? url + strlen("file://") : url;
    if (!root || g->facts->repository.out_of_reach || !*path || !strchr("/.", *path))
        return;
    const char *folder = path_resolve(*path == '/' ? path : path_join(root, path)).physical;
    if (!plan_shares_path(g->plan, folder) &&
        (file_exists(path_join(folder, ".git")) || file_exists(path_join(folder, "HEAD"))))
        vec_push_once(
            &g->state.said_once,
            strf("the remote %s is a folder that git cannot reach in the sandbox; to fetch from it, add %s",
                 path_shown(folder, g->facts->home), mount_advice(folder, false)));
}

void git_add_remotes(Gathering *g, const GitEntries *entries, Buf *config)
{
    StrVec hosts = {0}, urls = {0}, seen = {0};
    Buf helpers = {0};
    vec_push(&hosts, "github.com");
    EACH (host, &g->gh_hosts)
        vec_push_once(&hosts, host->name);
    EACH (host, &hosts) {
        git_entry_write(&helpers, strf("credential.https://%s.helper", *host), "!gh auth git-credential");
        if (!g->git_over_ssh) /* package managers fetch from these too */
            vec_add(&urls, strf("git@%s:", *host), strf("ssh://git@%s/", *host));
    }
    g->credential_helpers = helpers.data;
    buf_puts(config, helpers.data);
    const StrVec short_forms = add_short_forms(g, entries, &hosts, config);
    EACH (entry, entries) {
        if (!entry->value || !git_key_matches(entry->key, STRINGS("remote.*url", "submodule.*.url")) ||
            starts_with_any(entry->value, &short_forms))
            continue;
        const SshServer server = server_in(entry->value);
        vec_push(&urls, entry->value);
        if (server.start && str_eq(server.user, "git")) /* submodules may spell it the other way */
            vec_add(&urls, strf("git@%s:", server.name), strf("ssh://git@%s/", server.name));
        if (str_starts(entry->key, "remote."))
            explain_local_remote(g, entry->value);
    }
    EACH (url, &urls) {
        const SshServer server = server_in(*url);
        if (!server.start || strings_have(seen.items, server.start) || seen.len >= MOST_SERVERS + 2 * hosts.len)
            continue;
        vec_push(&seen, server.start);
        add_server(g, server, &hosts, config);
    }
}
