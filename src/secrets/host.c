/* The sign-in of the host's own agent: a file, or an item in the macOS keychain. */
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/signals.h"

enum {
    KEYCHAIN_TIMEOUT_MS = 60000, /* macOS may ask the user first */
    REWRITE_MS = 50,
    KEYCHAIN_NOT_FOUND = 44,
    KEYCHAIN_LINE = 4000, /* the longest command that `security -i` reads, with room for a longer token */
};

static const char *keychain_service(const Agent *agent, const char *name)
{
    if (!name || !program_find("security"))
        return NULL;
    const char *folder = agent->config_variable ? env_or(agent->config_variable, NULL) : NULL;
    return folder ? strf("%s-%.8s", name, hash_short(folder)) : name;
}

static const char *keychain_read(const char *service, bool *is_unsure)
{
    Child security = child_of("security", "find-generic-password", "-s", service, "-w");
    security.timeout_ms = KEYCHAIN_TIMEOUT_MS;
    if (service && child_run(&security, NULL))
        return str_trim(buf_text(&security.out));
    *is_unsure = service && security.status != KEYCHAIN_NOT_FOUND;
    return NULL;
}

bool sign_in_asks_keychain(const Owners *owners)
{
    return owners->uses_host && keychain_service(owners->agent, owners->agent->sign_in.keychain_service);
}

static const Json *read_json(const Owners *owners, const char *path)
{
    const char *physical = path ? owners->trusted_path(path) : NULL;
    Buf text = {0};
    return physical && file_read_physical(physical, 64 * MIB, &text) ? json_parse(buf_text(&text)) : NULL;
}

HostSignIn host_read(const Owners *owners)
{
    const Agent *agent = owners->agent;
    HostSignIn host = {.keychain = keychain_service(agent, agent->sign_in.keychain_service)};
    const char *text = keychain_read(host.keychain, &host.is_unsure);
    host.content = text ? json_parse(text) : NULL;
    if (offer_signs_in(agent, offer_of(agent, host.content)))
        return host;
    const Json *in_file = read_json(owners, owners->host_file);
    if (!in_file && file_modified(owners->host_file) >= clock_now() - 1) {
        signals_sleep(REWRITE_MS); /* Codex empties its file before it writes it */
        in_file = read_json(owners, owners->host_file);
    }
    if (in_file)
        return (HostSignIn){in_file,
                            .is_unsure = host.is_unsure && !offer_signs_in(agent, offer_of(agent, in_file))};
    host.is_unsure |= file_exists(owners->host_file);
    return host;
}

const char *host_keychain_key(const Agent *agent)
{
    bool is_unsure = false;
    const char *key = keychain_read(keychain_service(agent, agent->sign_in.key_service), &is_unsure);
    return key && *key ? key : NULL;
}

const char *host_key(const Owners *owners)
{
    const char *name = owners->agent->sign_in.state_key;
    const char *key = name ? json_string(read_json(owners, owners->host_state), name, "") : "";
    return *key ? key : host_keychain_key(owners->agent);
}

/* On stdin, since other processes can read a command line. */
static const char *keychain_order(const char *service, const Json *content)
{
    Buf order = {0};
    buf_printf(&order, "add-generic-password -U -a \"%s\" -s \"%s\" -X ", env_or("USER", ""), service);
    for (const char *c = json_print_compact(content); *c; c++)
        buf_printf(&order, "%02x", (unsigned char)*c);
    buf_putc(&order, '\n');
    return order.data;
}

static bool keychain_write(const char *service, const Json *content, Error *err)
{
    Child security = child_of("security", "-i");
    security.input = buf_of(keychain_order(service, content));
    security.timeout_ms = KEYCHAIN_TIMEOUT_MS;
    bool is_unsure = false;
    if (!child_run(&security, err))
        return fail_within(err, "cannot write to the keychain");
    return str_eq(keychain_read(service, &is_unsure), json_print_compact(content)) ||
           fail(err, "the keychain did not take the sign-in");
}

bool host_check_writable(const Owners *owners, const HostSignIn *before, Error *err)
{
    if (before->keychain && buf_of(keychain_order(before->keychain, before->content)).len > KEYCHAIN_LINE)
        return fail(
            err, "this computer has no %s on PATH, and the sign-in is too long to put back into the keychain",
            owners->agent->name);
    if (before->keychain)
        return keychain_write(before->keychain, before->content, err);
    const char *folder = path_parent(path_resolve(owners->host_file).physical);
    return access(folder, W_OK) == 0 || fail_errno(err, "cannot write to %s", path_shown(folder, place_home()));
}

bool host_replace(const Owners *owners, const HostSignIn *before, const Json *content, Error *err)
{
    if (!cJSON_Compare(host_read(owners).content, before->content, true))
        return true;
    if (before->keychain)
        return keychain_write(before->keychain, content, err);
    const Buf text = buf_of(json_print(content));
    const char *physical = owners->trusted_path(owners->host_file);
    return physical ? file_write_durable(physical, &text, 0600, err)
                    : fail(err, "%s has become a link", path_shown(owners->host_file, place_home()));
}
