/* What a sandbox is lent: the host's sign-in and the volume's, less their lasting tokens. */
#include "internal.h"
#include "sagent/base/path.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"

static void add_part(LentSignIn *lent, Json *parts, const Json *offer, const Json *part, SignInOwner owner)
{
    const double expires = cJSON_GetNumberValue(json_member(json_at(offer, "expires"), part->string));
    json_set(parts, part->string, json_copy(part));
    if (expires > 0 && (lent->expires_ms == 0 || (int64_t)expires < lent->expires_ms)) {
        lent->expires_ms = (int64_t)expires;
        lent->renewer = owner;
    }
}

/* True only until the host's own part changes. */
static bool is_superseded(const Agent *agent, const Json *volume, const Json *on_host)
{
    const SignInLayout layout = layout_of(agent);
    return json_member(json_at(volume, "parts"), on_host->string) &&
           str_eq(cJSON_GetStringValue(json_member(json_at(volume, "supersedes"), on_host->string)),
                  sign_in_mark(&layout, on_host));
}

static Json *account_with_key(const Agent *agent, const char *key)
{
    Json *account = json_object();
    json_set_string(account, agent->sign_in.state_key, str_trim(key));
    return account;
}

LentSignIn sign_in_lent(const Owners *owners)
{
    const Agent *agent = owners->agent;
    const HostSignIn host = owners->uses_host ? host_read(owners) : (HostSignIn){0};
    const Json *from_host = offer_of(agent, host.content), *volume = volume_recall(owners);
    Json *parts = json_object();
    LentSignIn lent = {.parts = parts, .is_unsure = host.is_unsure};
    EACH_JSON (part, json_at(from_host, "parts")) {
        if (is_superseded(agent, volume, part))
            continue;
        add_part(&lent, parts, from_host, part, OWNER_HOST);
        if (sign_in_is_agents(part))
            lent.source = host.keychain ? "the keychain" : path_shown(owners->host_file, place_home());
    }
    const bool may_have_key = owners->uses_host && !offer_signs_in(agent, from_host);
    const char *key = may_have_key ? host_keychain_key(agent) : NULL;
    if (key) {
        lent.account = account_with_key(agent, key);
        lent.source = "the keychain";
    }
    /* The state file may be large, so it is read only when it decides something. */
    const bool host_has_key = key || (may_have_key && offer_signs_in(agent, volume) && host_key(owners));
    EACH_JSON (part, json_at(volume, "parts"))
        if (!json_member(parts, part->string) && !(host_has_key && sign_in_is_agents(part)))
            add_part(&lent, parts, volume, part, OWNER_VOLUME);
    if (!lent.source && !host_has_key && offer_signs_in(agent, volume)) {
        lent.source = strf("the volume %s", volume_of_owner(owners));
        lent.account = json_at(volume, "account");
        lent.owner = OWNER_VOLUME;
    }
    return lent;
}

bool sign_in_is_on_host(const Owners *owners)
{
    const LentSignIn lent = sign_in_lent(owners);
    return lent.source ? lent.owner == OWNER_HOST : owners->uses_host && host_key(owners);
}

bool sign_in_is_due(const Agent *agent, const LentSignIn *lent)
{
    return lent->expires_ms > 0 &&
           lent->expires_ms - (int64_t)agent->sign_in.renew.seconds_before * 1000 <= clock_now_ms();
}

Json *sign_in_for_guest(const Agent *agent, const LentSignIn *lent, bool with_other_servers)
{
    const SignIn *sign_in = &agent->sign_in;
    Json *handed = json_object();
    json_set_string(handed, "file", sign_in->file);
    json_set_strings(handed, "tokens", sign_in->tokens);
    json_set_string(handed, "stamp", sign_in->stamp);
    json_set_string(handed, "kept", sign_in->kept);
    json_set_bool(handed, "by_provider", sign_in->by_provider);
    json_set_bool(handed, "from_host", lent->owner == OWNER_HOST);
    json_set_bool(handed, "withdraws", !lent->is_unsure);
    Json *parts = json_child(handed, "parts");
    EACH_JSON (part, lent->parts)
        if (with_other_servers || sign_in_is_agents(part))
            json_set(parts, part->string, json_copy(part));
    return handed;
}
