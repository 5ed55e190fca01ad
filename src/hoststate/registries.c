/* The user's package registries. Only the keys that name one come along, so no token does. */
#include <string.h>

#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/url.h"

enum { SHORTEST_TOKEN = 16 };

typedef struct {
    const char *name;             /* below the home folder */
    const char *const *elsewhere; /* other places that it may have on the host */
    const char *separator;        /* between a key and its value */
    const char *const *keys;      /* patterns */
} RegistryFile;

static const RegistryFile files[] = {
    {".npmrc", NULL, "=", STRINGS("registry", "@*:registry")},
    {".yarnrc", NULL, " ", STRINGS("registry", "@*:registry")},
    {".yarnrc.yml", NULL, ":", STRINGS("npmRegistryServer")},
    {".bunfig.toml", NULL, "=", STRINGS("registry")},
    {".config/pip/pip.conf", STRINGS("Library/Application Support/pip/pip.conf", ".pip/pip.conf"), "=",
     STRINGS("index[-_]url", "extra[-_]index[-_]url", "trusted[-_]host")},
    {".config/uv/uv.toml", NULL, "=",
     STRINGS("index-url", "extra-index-url", "index-strategy", "name", "url", "default", "explicit")},
    {".cargo/config.toml", NULL, "=",
     STRINGS("replace-with", "registry", "index", "default", "directory", "local-registry")},
    {".config/go/env", STRINGS("Library/Application Support/go/env"), "=",
     STRINGS("GOPROXY", "GOPRIVATE", "GONOPROXY", "GONOSUMDB")},
};

static const char *const variables[] = {"NPM_CONFIG_REGISTRY", "npm_config_registry",
                                        "YARN_REGISTRY",       "YARN_NPM_REGISTRY_SERVER",
                                        "BUN_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY",
                                        "PIP_INDEX_URL",       "PIP_EXTRA_INDEX_URL",
                                        "PIP_TRUSTED_HOST",    "UV_INDEX",
                                        "UV_DEFAULT_INDEX",    "UV_INDEX_URL",
                                        "UV_EXTRA_INDEX_URL",  "GOPROXY",
                                        "GOPRIVATE",           "GONOPROXY",
                                        "GONOSUMDB",           NULL};

/* None of these comes along. */
static const char *const other_files[] = {".pypirc",
                                          ".condarc",
                                          ".netrc",
                                          ".cargo/credentials.toml",
                                          ".m2/settings.xml",
                                          ".gradle/gradle.properties",
                                          ".gem/credentials",
                                          ".bundle/config",
                                          ".config/composer/auth.json",
                                          ".nuget/NuGet/NuGet.Config",
                                          ".docker/config.json",
                                          NULL};

/* One file or variable, while it is read. */
typedef struct {
    const Plan *plan;
    Buf kept;
    StrVec headings; /* above the current line; each is kept only with a line below it */
    StrVec urls;
    const char *problem;    /* why none of it comes along, since a part could do harm */
    const char *token_host; /* one whose token was left out */
} Reading;

static bool is_forwarded(const Plan *plan, int inside)
{
    const Ports *const lists[] = {&plan->forwarding.ports, &plan->gate_forwarding.ports};
    EACH_IN_ARRAY (ports, lists)
        EACH (port, *ports)
            if (port->kind == PORT_OF_HOST && port->inside == inside)
                return true;
    return false;
}

/* Some registries take a token as a part of the path: a long word in hexadecimal, or with capitals within. */
static bool may_hold_token(const char *word)
{
    const StrVec parts = str_split(word, "/");
    EACH (part, &parts)
        if (strlen(*part) >= SHORTEST_TOKEN && !strchr(*part, '.') &&
            (str_only(*part, DIGITS "abcdef-") || !str_eq(*part + 1, str_lower(*part + 1))))
            return true;
    return strchr(word, '@') && !strstr(word, "ssh://");
}

static void check_value(Reading *r, const char *value)
{
    const StrVec words = str_split(value, " \t\"',|[]");
    if (!str_only(value, LETTERS DIGITS " \t\"',|[]-._:/@*+=%") || (strchr(value, '[') && !strchr(value, ']')))
        r->problem = "it names a registry by more than a plain URL";
    EACH (word, &words) {
        const char *url = strstr(*word, "http");
        const int port = url ? loopback_port(url) : 0;
        if (**word == '/' || **word == '.' || str_starts(*word, "file:"))
            r->problem = "it names a folder on this computer";
        else if (may_hold_token(*word))
            r->problem = "an address in it may hold a token";
        else if (port && !is_forwarded(r->plan, port))
            r->problem =
                strf("it names this computer's loopback; --host-port %d lets the sandbox reach that", port);
        else if (url && !port && strstr(url, "://"))
            vec_push(&r->urls, url);
    }
}

static void keep(Reading *r, const char *line, const char *value)
{
    check_value(r, url_without_password(value));
    EACH (heading, &r->headings)
        buf_printf(&r->kept, "%s\n", *heading);
    r->headings = (StrVec){0};
    buf_printf(&r->kept, "%s\n", url_without_password(line));
}

/* npm's line for a registry's token comes along if the sandbox has a variable for it, or a placeholder. */
static void keep_token_line(Reading *r, const char *key, const char *value)
{
    const Url registry = url_parse(key + strlen("//"));
    const char *named = str_starts(value, "${") ? str_before(value + strlen("${"), "}?") : NULL;
    const char *variable = named && plan_variable(r->plan, named) ? named : NULL;
    EACH (secret, &r->plan->secrets)
        if (!variable && str_eq(url_parse(secret->url).host, registry.host) &&
            str_eq(url_parse(secret->url).port, registry.port))
            variable = secret->name;
    if (variable)
        buf_printf(&r->kept, "%s=${%s}\n", key, variable);
    else
        r->token_host = str_before(key + strlen("//"), "/");
}

static void enter_heading(Reading *r, const char *line)
{
    const bool is_section = *str_trim(line) == '[';
    while (r->headings.len > 0) {
        const char **last = &r->headings.items[r->headings.len - 1];
        if (!is_section && (**last == '[' || strspn(*last, " \t") < strspn(line, " \t")))
            break;
        *last = NULL;
        r->headings.len--;
    }
}

static void read_lines(Reading *r, const RegistryFile *file, const char *text)
{
    const StrVec lines = str_split(str_starts(text, "\xef\xbb\xbf") ? text + 3 : text, "\r\n");
    bool follows_wanted_key = false;
    EACH (whole, &lines) {
        const char *comment = strstr(*whole, " #"),
                   *line = comment ? str_copy(*whole, (size_t)(comment - *whole)) : *whole;
        const char *bare = str_trim(line), *split = strstr(bare, file->separator);
        const char *key = str_replace(str_trim(str_before(bare, file->separator)), "\"", ""),
                   *value = split ? str_trim(split + 1) : "";
        if (!*bare || strchr("#;", *bare))
            continue;
        if (follows_wanted_key && strchr(" \t", *line) &&
            str_starts(bare, "http")) { /* a further value of pip's */
            keep(r, line, bare);
            continue;
        }
        enter_heading(r, line);
        follows_wanted_key = name_matches(file->keys, key);
        if (follows_wanted_key && *value)
            keep(r, line, value);
        else if (*bare == '[' || (split && !*value))
            vec_push(&r->headings, *bare == '[' ? bare : line);
        else if (str_starts(key, "//") && (str_ends(key, ":_authToken") || str_ends(key, ":_auth")))
            keep_token_line(r, key, str_replace(value, "\"", ""));
    }
}

/* NULL if it stays out. */
static const char *finish(Gathering *g, const Reading *r, const char *source)
{
    if (r->problem) {
        vec_push(&g->state.said_once, strf("the registries in %s stay out, because %s", source, r->problem));
        return NULL;
    }
    if (r->token_host)
        vec_push(
            &g->state.said_once,
            strf(
                "the token for %s in %s stays out; export it as NPM_TOKEN, and SAGENT_SECRETS=NPM_TOKEN@%s lets the sandbox use it unseen",
                r->token_host, source, r->token_host));
    if (r->kept.len > 0)
        note_shared(g, "registries", strf("from %s, without tokens", source), false);
    vec_extend(&g->state.registries, r->urls.items);
    return buf_text(&r->kept);
}

/* What an agent could have written must not widen the allowlist. */
static const char *adapted_file(Gathering *g, const RegistryFile *file)
{
    StrVec names = {0};
    vec_push(&names, file->name);
    vec_extend(&names, file->elsewhere);
    EACH (name, &names) {
        const char *path = path_join(g->facts->home, *name), *text = trusted_text(path);
        Reading r = {.plan = g->plan};
        if (!text || plan_shares_path(g->plan, path))
            continue;
        read_lines(&r, file, text);
        if (was_writable(trusted_path(path)))
            r.urls = (StrVec){0};
        return finish(g, &r, strf("~/%s", *name));
    }
    return NULL;
}

void gather_registries(Gathering *g)
{
    Buf defaults = {0};
    EACH_IN_ARRAY (file, files) {
        const char *text = adapted_file(g, file);
        json_set_string(g->state.handover->home_defaults, file->name, text ? text : "");
    }
    EACH_STRING (name, variables) {
        const char *value = plan_variable(g->plan, *name) ? NULL : env_or(*name, NULL);
        Reading r = {.plan = g->plan};
        if (!value)
            continue;
        keep(&r, strf("%s=%s", *name, value), value);
        buf_puts(&defaults, finish(g, &r, *name) ? r.kept.data : "");
    }
    if (defaults.len > 0)
        hand_over_file(g, DEFAULTS_FILE, defaults.data);
}

void registries_note_mounted(const PlanInput *in, const Plan *plan, HostState *state)
{
    StrVec names = {0};
    EACH_IN_ARRAY (file, files) {
        vec_push(&names, file->name);
        vec_extend(&names, file->elsewhere);
    }
    vec_extend(&names, other_files);
    EACH (name, &names) {
        const char *path = path_join(in->facts->home, *name), *shown = strf("~/%s", *name);
        const bool is_mounted = plan_covers(plan, path_resolve(path).physical, MOUNT_FOLDER);
        if (is_mounted && *file_text(path))
            PUSH(&state->items, (HostItem){shown, "mounted, with any token in it", true, true});
        else if (!is_mounted && file_exists(path))
            PUSH(&state->items, (HostItem){shown, .detail = strf("--mount %s brings it in whole", shown)});
    }
}
