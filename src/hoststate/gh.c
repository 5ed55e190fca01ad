/* gh's token for each host, and the protocol that it uses for git. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/plan/broker.h"
#include "sagent/sys/places.h"

enum { KEYRING_TIMEOUT_MS = 10000 };

/* gh writes plain `key: value` YAML, so a line at a time is enough. */
static const char *value_of(const char *line, const char *key)
{
    const char *value = str_after(str_trim(line), strf("%s:", key));
    return value ? str_trim(str_before(value + strspn(value, " \"'"), "\"'#")) : NULL;
}

static void read_hosts(Gathering *g, const char *text)
{
    const StrVec lines = str_split(text ? text : "", "\r\n");
    size_t indent = 0;
    EACH (line, &lines) {
        const size_t blanks = strspn(*line, " ");
        const char *name = str_before(*line, ":");
        if (blanks == 0 && str_only(name, LETTERS DIGITS ".-") && strchr(*line, ':')) {
            PUSH(&g->gh_hosts, (GhHost){.name = name});
            indent = 0;
        }
        if (blanks == 0 || g->gh_hosts.len == 0 || (indent && blanks != indent)) /* deeper are other accounts */
            continue;
        indent = blanks;
        GhHost *host = &g->gh_hosts.items[g->gh_hosts.len - 1];
        host->user = host->user ? host->user : value_of(*line, "user");
        host->token = host->token ? host->token : value_of(*line, "oauth_token");
        host->protocol = host->protocol ? host->protocol : value_of(*line, "git_protocol");
    }
}

/* The setting decides. Without it, gh's choice for a host does, and then its general one. */
static bool prefers_ssh(const Gathering *g, const char *config)
{
    if (setting_git_protocol(g->settings) != GIT_PROTOCOL_UNSET)
        return setting_git_protocol(g->settings) == GIT_PROTOCOL_SSH;
    const char *protocol = "";
    EACH (host, &g->gh_hosts)
        if (!*protocol && host->protocol)
            protocol = host->protocol;
    const StrVec lines = str_split(config ? config : "", "\r\n");
    EACH (line, &lines)
        if (!*protocol && value_of(*line, "git_protocol"))
            protocol = value_of(*line, "git_protocol");
    return str_eq(protocol, "ssh");
}

static const char *token_from_keyring(const char *host)
{
    Child gh = child_of("gh", "auth", "token", "--hostname", host);
    vec_add(&gh.env, "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN");
    gh.timeout_ms = KEYRING_TIMEOUT_MS;
    gh.folder = "/";
    return child_run(&gh, NULL) ? str_trim(buf_text(&gh.out)) : "";
}

void gather_gh(Gathering *g)
{
    const char *folder = env_or("GH_CONFIG_DIR", path_join(place_xdg("XDG_CONFIG_HOME", ".config"), "gh"));
    read_hosts(g, trusted_text(path_join(folder, "hosts.yml")));
    const bool has_agent = g->plan->has_ssh_agent;
    const bool gh_uses_ssh = (g->secrets_allowed || (has_agent && !g->plan->brokered)) &&
                             prefers_ssh(g, trusted_text(path_join(folder, "config.yml")));
    g->git_over_ssh = gh_uses_ssh || (has_agent && !g->plan->brokered &&
                                      setting_git_protocol(g->settings) != GIT_PROTOCOL_HTTPS);
    if (!g->secrets_allowed && !g->plan->brokered) {
        note_left_out(g, "gh token", NO_CREDENTIALS);
        return;
    }
    Json *hosts = json_object();
    StrVec names = {0};
    EACH (host, &g->gh_hosts) {
        if (!host->token || !*host->token)
            host->token = token_from_keyring(host->name);
        if (!*host->token)
            continue;
        if (g->plan->brokered) {
            PUSH(&g->state.gh_tokens, (HostToken){host->name, str_before(host->token, "\r\n")});
            host->token = BROKER_PLACEHOLDER;
        }
        Json *entry = json_child(hosts, host->name);
        const char *user = host->user ? host->user : "x-access-token";
        json_set_string(entry, "user", user);
        json_set_string(entry, "oauth_token", host->token);
        json_set_string(json_child(json_child(entry, "users"), user), "oauth_token", host->token);
        vec_push(&names, host->name);
    }
    if (names.len == 0) {
        note_left_out(g, "gh token", "gh is not signed in");
        return;
    }
    hand_over_file(g, "gh/hosts.yml", json_print_compact(hosts)); /* JSON is YAML */
    hand_over_file(g, "gh/config.yml",
                   strf("version: \"1\"\ngit_protocol: %s\n", gh_uses_ssh ? "ssh" : "https"));
    note_shared(g, "gh token",
                strf("%s%s", strings_join(names.items, ", "), g->plan->brokered ? ", through the broker" : ""),
                !g->plan->brokered);
}
