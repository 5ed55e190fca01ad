/* What the texts of a description must look like. */
#include <string.h>

#include "format.h"
#include "sagent/base/netrule.h"
#include "sagent/base/path.h"
#include "sagent/base/url.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum { LONGEST_NAME = 32, LONGEST_PACKAGE = 214 };

/* The sandbox and other programs use these, so neither they nor a folder around them can be an agent's. */
static const char *const shared_folders[] = {".bashrc",
                                             ".cache/sagent",
                                             ".cargo",
                                             ".config/sagent",
                                             ".local/bin",
                                             ".local/share/containers",
                                             ".local/share/mise",
                                             ".local/state/sagent",
                                             ".npm-global",
                                             ".profile",
                                             ".rustup",
                                             ".ssh",
                                             NULL};

static bool is_word(const char *text, const char *first, const char *rest)
{
    return str_only(text, rest) && strchr(first, text[0]);
}

bool agent_name_is_valid(const char *name)
{
    return name && is_word(name, LOWER_CASE, LOWER_CASE DIGITS "-") && strlen(name) <= LONGEST_NAME;
}

static bool is_package_part(const char *text)
{
    return is_word(text, LOWER_CASE DIGITS, LOWER_CASE DIGITS "._-");
}

/* npm would take a name that ends like an archive's for a file. */
static bool is_package(const char *text)
{
    const char *slash = strchr(text, '/');
    if (strlen(text) > LONGEST_PACKAGE || name_matches(STRINGS("*.tgz", "*.tar", "*.tar.gz"), text))
        return false;
    return text[0] == '@' ? slash && is_package_part(str_before(text + 1, "/")) && is_package_part(slash + 1)
                          : is_package_part(text);
}

static bool is_version(const char *text)
{
    return is_word(text, LETTERS DIGITS, LETTERS DIGITS ".-");
}

static bool is_variable(const char *text)
{
    return is_word(text, LETTERS "_", LETTERS DIGITS "_");
}

static bool is_assignment(const char *text)
{
    return strchr(text, '=') && is_variable(str_before(text, "="));
}

static bool is_pattern(const char *text)
{
    const StrVec parts = str_split(text, "/");
    return parts.len > 0 && str_eq(strings_join(parts.items, "/"), text) && !strings_have(parts.items, ".") &&
           !strings_have(parts.items, "..");
}

static bool is_path(const char *text)
{
    return is_pattern(text) && str_only(text, LETTERS DIGITS "._-/");
}

static bool is_folder(const char *text)
{
    EACH_STRING (shared, shared_folders)
        if (path_within(strf("/%s", *shared), strf("/%s", text)) || path_within(text, *shared))
            return false;
    return is_path(text);
}

/* Agents keep the skills that they have in common in .agents. */
static bool is_own_folder(const char *text)
{
    return is_folder(text) && !path_within(text, ".agents");
}

static bool is_host(const char *text)
{
    NetRule rule;
    return netrule_parse(text, &rule, NULL) && rule.kind != RULE_PRESET;
}

static bool is_server(const char *text)
{
    const Url url = url_parse(text);
    return is_host(text) && strings_have(STRINGS("https", "http"), url.scheme) && !*url.userinfo &&
           !strchr(text, '*') && url.host[0] != '.';
}

static bool is_header(const char *text)
{
    return is_word(text, LETTERS, LETTERS DIGITS "-");
}

static bool is_scheme(const char *text)
{
    return str_only(text, LETTERS DIGITS " =-");
}

/* What the sandbox can find in an agent's output. */
static bool is_printable_ascii(const char *text)
{
    for (const char *c = text; *c; c++)
        if (*c < ' ' || *c > '~')
            return false;
    return *str_trim(text) != '\0';
}

const Shape package_shape = {is_package, "the name of an npm package",
                             "write NAME or @SCOPE/NAME, and put a version in \"version\""};
const Shape version_shape = {is_version, "a version", "write one such as 1.2.3, or a tag such as latest"};
const Shape variable_shape = {is_variable, "the name of a variable", "use letters, digits and _"};
const Shape assignment_shape = {is_assignment, "a variable with its value", "write NAME=VALUE"};
const Shape pattern_shape = {is_pattern, "a relative path", "write it with no . or .. and no / at either end"};
const Shape path_shape = {is_path, "a plain relative path",
                          "use letters, digits and ._-/ with no . or .. as a part and no / at either end"};
const Shape folder_shape = {is_own_folder, "a folder of the agent's own below the home folder",
                            "write it without ~/, in letters, digits and ._-/, such as .tool or .config/tool"};
const Shape shared_folder_shape = {is_folder, "a folder of set-up below the home folder",
                                   "write it without ~/, in letters, digits and ._-/, such as .agents/skills"};
const Shape host_shape = {is_host, "a host", "use host, *.domain or host:port"};
const Shape server_shape = {is_server, "a server's URL", "write one such as https://api.example.com"};
const Shape header_shape = {is_header, "the name of a header", "write one such as Authorization"};
const Shape scheme_shape = {is_scheme, "what a header has before a key", "write one such as \"Bearer \""};
const Shape lead_shape = {is_printable_ascii, "words in ASCII",
                          "write what comes just before the id, such as tool --resume"};
