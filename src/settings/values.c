#include "values.h"

#include <string.h>

#include "sagent/base/netrule.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

enum { SMALLEST_MEMORY = 6 << 20 /* Docker's minimum */, LARGEST_COUNT = 4194304 /* Linux's most tasks */ };

static bool reject(const char *text, const char *problem, const char *fix, Error *err)
{
    return fail(err, "\"%s\" %s\n%s", text_excerpt(text), problem, fix);
}

/* "1.5" or "1,5", in thousandths. Done by hand so that the locale has no say. */
static bool read_decimal(const char *text, int64_t *thousandths)
{
    const char *whole = str_before(text, ".,");
    const char *fraction = text[strlen(whole)] ? text + strlen(whole) + 1 : "0";
    int64_t units = 0, part = 0;
    if (text[strlen(whole)] == ',' && strlen(fraction) == 3) /* 1,024 could be either */
        return false;
    if ((*whole && !str_to_number(whole, INT64_MAX / 2000, &units)) || !*text || !str_only(fraction, DIGITS) ||
        !str_to_number(strf("%.3s", strf("%s00", fraction)), 999, &part))
        return false;
    *thousandths = units * 1000 + part;
    return true;
}

static const char *decimal_text(int64_t thousandths)
{
    const long long whole = thousandths / 1000;
    return thousandths % 1000 ? strf("%lld%s", whole, strf("%g", (double)(thousandths % 1000) / 1000) + 1)
                              : strf("%lld", whole);
}

/* The power of 1024 that a unit stands for, or -1. */
static int unit_power(const char *unit)
{
    static const char letters[] = "kmgt";
    if (!*unit || str_eq(unit, "b"))
        return 0;
    const char *letter = strchr(letters, *unit);
    return letter && strings_have(STRINGS("", "b", "i", "ib"), unit + 1) ? (int)(letter - letters) + 1 : -1;
}

bool parse_size(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    static const char fix[] = "use a number and a unit, such as 8g or 512m";
    const size_t digits = strspn(text, DIGITS ".,");
    const char *unit = str_lower(str_trim(text + digits));
    const int power = unit_power(unit);
    int64_t thousandths = 0, scaled = 0;
    if (text[0] == '-')
        return reject(text, "is not a size: it must be positive", fix, err);
    if (power < 0 || !read_decimal(str_copy(text, digits), &thousandths) ||
        __builtin_mul_overflow(thousandths, (int64_t)1 << (10 * power), &scaled))
        return reject(text, "is not a size", fix, err);
    value->number = scaled / 1000;
    if (value->number < SMALLEST_MEMORY)
        return reject(text, *unit || scaled == 0 ? "is too small: the least is 6m" : "needs a unit", fix, err);
    value->text = strf("%s%.*s", decimal_text(thousandths), power > 0, unit);
    return true;
}

bool parse_cpus(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    static const char fix[] = "use a number of CPUs, such as 4 or 1.5";
    if (text[0] != '-' && !read_decimal(text, &value->number))
        return reject(text, "is not a number", fix, err);
    if (text[0] == '-' || value->number < 10)
        return reject(text, "must be positive, and at least 0.01", fix, err);
    value->text = decimal_text(value->number);
    return true;
}

bool parse_count(const Setting *setting, const char *text, Value *value, Error *err)
{
    const char *fix = strf("use a whole number from 1 to %d, such as %s", LARGEST_COUNT, setting->fallback);
    if (text[0] == '-' || str_only(text, "0"))
        return reject(text, "must be positive", fix, err);
    if (!str_to_number(text, LARGEST_COUNT, &value->number))
        return reject(text, str_only(text, DIGITS) ? "is too large" : "is not a whole number", fix, err);
    value->text = strf("%lld", (long long)value->number);
    return true;
}

/* "1" or "0" for any spelling of a switch; other text is returned as it is. */
static const char *as_switch(const char *lower)
{
    if (strings_have(STRINGS("true", "yes", "on"), lower))
        return "1";
    return strings_have(STRINGS("false", "no", "off"), lower) ? "0" : lower;
}

bool parse_switch(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    value->text = as_switch(str_lower(text));
    value->number = str_eq(value->text, "1");
    return value->number || str_eq(value->text, "0") ||
           reject(text, "is not a switch", "use 1 or 0 (or true/false, yes/no, on/off)", err);
}

bool parse_choice(const Setting *setting, const char *text, Value *value, Error *err)
{
    EACH_STRING (choice, setting->choices) {
        if (str_eq(*choice, as_switch(str_lower(text)))) {
            value->text = *choice;
            value->number = choice - setting->choices;
            return true;
        }
    }
    return reject(text, "is not one of the choices",
                  strf("use one of: %s", strings_join(setting->choices, ", ")), err);
}

bool parse_path(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    value->text = path_tidy(path_expand_home(text, place_home()));
    return value->text[0] == '/' ||
           reject(text, "is a relative path", "use an absolute path, or one that starts with ~/", err);
}

bool parse_path_or_none(const Setting *setting, const char *text, Value *value, Error *err)
{
    value->text = "none";
    return str_eq(str_lower(text), "none") || parse_path(setting, text, value, err);
}

MountSpec mount_spec(const char *text)
{
    const bool writable = str_ends(str_lower(text), ":rw");
    const size_t len = strlen(text) - (writable || str_ends(str_lower(text), ":ro") ? 3 : 0);
    return (MountSpec){str_copy(text, len), writable};
}

bool parse_mount(const Setting *setting, const char *text, Value *value, Error *err)
{
    const MountSpec spec = mount_spec(text);
    if (!parse_path(setting, spec.path, value, err))
        return false;
    /* A folder whose own name ends like a mode keeps its mode spelt out. */
    const bool ambiguous = !str_eq(mount_spec(value->text).path, value->text);
    value->text = strf("%s%s", value->text, spec.writable ? ":rw" : ambiguous ? ":ro" : "");
    return true;
}

bool parse_engine(const Setting *setting, const char *text, Value *value, Error *err)
{
    if (strchr(text, '/'))
        return parse_path(setting, text, value, err);
    value->text = str_lower(text);
    return strings_have(STRINGS("docker", "podman"), value->text) ||
           reject(text, "is not an engine", "use docker, podman, or the path to either", err);
}

bool parse_port(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    int64_t on_host = 0, inside = 0;
    if (!str_to_number(str_before(text, ":"), UINT16_MAX, &on_host) ||
        !str_to_number(strchr(text, ':') ? strchr(text, ':') + 1 : text, UINT16_MAX, &inside) || !on_host ||
        !inside)
        return reject(text, "is not a port", "use PORT or HOSTPORT:PORT, each from 1 to 65535", err);
    value->text = on_host == inside ? strf("%d", (int)inside) : strf("%d:%d", (int)on_host, (int)inside);
    return true;
}

bool parse_port_or_auto(const Setting *setting, const char *text, Value *value, Error *err)
{
    value->text = str_lower(text);
    return str_eq(value->text, "auto") || parse_port(setting, text, value, err);
}

bool parse_netrule(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    NetRule rule;
    if (!netrule_parse(text, &rule, err))
        return false;
    value->text = netrule_text(&rule);
    return true;
}

bool parse_secret(const Setting *setting, const char *text, Value *value, Error *err)
{
    const char *name = str_before(text, "@="), *server = str_after(text, strf("%s@", name));
    NetRule rule;
    if (!server ||
        !str_only(name, LETTERS DIGITS "_")) /* it may be the secret itself, so it is not quoted back */
        return fail(err, "an item is not VARIABLE@HOST\nname the variable and not its value, as in %s",
                    setting->example);
    if (!netrule_parse(server, &rule, err))
        return false;
    value->text =
        strf("%s@%s%s", name, str_starts(str_lower(server), "http://") ? "http://" : "", netrule_text(&rule));
    return rule.kind == RULE_NAME || (rule.kind == RULE_NETWORK && !strchr(rule.host, '/')) ||
           reject(server, "stands for many hosts", "name the one that is to get the secret", err);
}

bool parse_gpu(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    value->text = str_eq(str_lower(text), "all") ? "all" : text;
    return str_only(text, LETTERS DIGITS "_-.:") ||
           reject(text, "is not a GPU", "use all, or numbers such as 0,1", err);
}

static bool check_inner(const Setting *setting, const char *text, const char *path, Error *err)
{
    return (path_stays_inside(path) && !strchr("~$#", *text) && !str_eq(str_before(path, "/"), ".git")) ||
           reject(text, "is not a path within the workspace",
                  strf("write it from the workspace's top, outside .git, such as %s", setting->example), err);
}

bool parse_inner_path(const Setting *setting, const char *text, Value *value, Error *err)
{
    value->text = path_tidy(text);
    return check_inner(setting, text, strpbrk(text, "*?") ? "" : value->text, err);
}

bool parse_inner_pattern(const Setting *setting, const char *text, Value *value, Error *err)
{
    const char *path = path_tidy(text);
    value->text = str_starts(text, "./") ? text + 1 : text;
    return check_inner(setting, text, path + (*path == '/'), err);
}

bool parse_variable(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting;
    const char *name = str_before(text, "="); /* the value may be a secret, so it is never quoted back */
    value->text = text;
    return (str_only(name, LETTERS DIGITS "_") && !strchr(DIGITS, name[0])) ||
           reject(name, "is not a variable name", "use NAME or NAME=VALUE; write a comma in a value as \\,",
                  err);
}

/* These go into engine arguments and the Dockerfile, so each has a closed set of characters. */
static bool accept_only(const char *punctuation, const char *kind, const Setting *setting, const char *text,
                        Value *value, Error *err)
{
    value->text = text;
    return str_only(text, strf(LETTERS DIGITS "%s", punctuation)) ||
           reject(text, strf("is not %s", kind),
                  strf("use letters, digits and any of %s, such as %s", punctuation,
                       setting->example ? setting->example : setting->fallback),
                  err);
}

bool parse_name(const Setting *setting, const char *text, Value *value, Error *err)
{
    const bool names_a_volume = str_eq(setting->name, "SAGENT_VOLUME_SUFFIX");
    return accept_only(names_a_volume ? "-_." : "-_./", "a name", setting, text, value, err);
}

bool parse_image(const Setting *setting, const char *text, Value *value, Error *err)
{
    if (text[0] == '-')
        return reject(text, "is not an image name", "start it with a letter or a digit", err);
    return accept_only("-_./:@", "an image name", setting, text, value, err);
}

bool parse_url(const Setting *setting, const char *text, Value *value, Error *err)
{
    if (!str_starts(text, "http://") && !str_starts(text, "https://"))
        return reject(text, "is not a URL", strf("use one such as %s", setting->example), err);
    const char *bare = str_ends(text, "/") ? str_copy(text, strlen(text) - 1) : text;
    return accept_only("-_./:~%+", "a plain URL", setting, bare, value, err);
}

bool parse_package(const Setting *setting, const char *text, Value *value, Error *err)
{
    if (text[0] == '-')
        return reject(text, "is not a package name", "list packages alone, without options", err);
    return accept_only("-+.:=~/", "a package name", setting, text, value, err);
}

/* Any text will do: only the shell in the sandbox reads it. */
bool parse_command(const Setting *setting, const char *text, Value *value, Error *err)
{
    (void)setting, (void)err;
    value->text = text;
    return true;
}

bool parse_release(const Setting *setting, const char *text, Value *value, Error *err)
{
    return accept_only("-+.", "a version", setting, text, value, err);
}

bool parse_version(const Setting *setting, const char *text, Value *value, Error *err)
{
    value->text = text + (text[0] == 'v');
    if (strings_have(setting->choices, str_lower(text)))
        value->text = str_lower(text);
    else if (!str_only(value->text, DIGITS ".") || value->text[0] == '.' || str_ends(text, "."))
        return reject(text, "is not a version number",
                      strf("use one such as %s%s%s", setting->example ? setting->example : setting->fallback,
                           setting->choices ? ", or " : "", strings_join(setting->choices, " or ")),
                      err);
    return true;
}
