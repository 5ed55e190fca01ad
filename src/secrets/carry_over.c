/* The volume that all projects used to share may hold a sign-in: one made inside, or a copy of the host's. The
 * first moves to the owner's volume. The second is deleted, since redeeming it would sign the host out. */
#include "internal.h"
#include "sagent/sys/fd.h"

#define SET_ASIDE                                                                              \
    ".earlier" /* added to the file's name, for what may have been made inside but is not used \
                */

typedef struct {
    Json *carried, *set_aside; /* parts */
    Json *supersedes;
} Sorting;

static bool shares_token(const Agent *agent, const Json *part, const Json *on_host)
{
    const SignInLayout layout = layout_of(agent);
    const StrVec tokens = lasting_tokens(agent, part), hosts = lasting_tokens(agent, on_host);
    EACH (token, &tokens)
        if (strings_have(hosts.items, *token))
            return true;
    return str_eq(sign_in_mark(&layout, part), sign_in_mark(&layout, on_host));
}

/* A sandbox used the newer of the two, so an older one is most likely a copy that the host has used up since.
 * A newer one may have used up the host's. */
static Sorting sort_parts(const Owners *owners, const Json *content, const Json *host_content)
{
    const SignInLayout layout = layout_of(owners->agent);
    const Json *host_parts = sign_in_split(&layout, host_content);
    Sorting sorting = {json_object(), json_object(), json_object()};
    EACH_JSON (part, sign_in_split(&layout, content)) {
        const Json *on_host = json_member(host_parts, part->string);
        if (!sign_in_mark(&layout, part) || shares_token(owners->agent, part, on_host))
            continue;
        const char *rival = owners->uses_host ? sign_in_mark(&layout, on_host) : NULL;
        const bool wins = !rival || sign_in_time(part, layout.stamp) > sign_in_time(on_host, layout.stamp);
        json_set(wins ? sorting.carried : sorting.set_aside, part->string, json_copy(part));
        if (wins && rival)
            json_set_string(sorting.supersedes, part->string, rival);
    }
    return sorting;
}

static Json *account_made_inside(const Owners *owners, const Json *earlier)
{
    const char *name = owners->agent->sign_in.state_key;
    Json *account =
        cJSON_IsObject(json_at(earlier, "account")) ? json_copy(json_at(earlier, "account")) : json_object();
    if (name && str_eq(json_string(account, name, ""), host_key(owners)))
        cJSON_DeleteItemFromObjectCaseSensitive(account, name);
    return account;
}

static bool holds_sign_in(const Agent *agent, const Json *holding)
{
    Json *offer = offer_of(agent, json_at(holding, "content"));
    if (json_at(holding, "account"))
        json_set(offer, "account", json_copy(json_at(holding, "account")));
    return json_first(json_at(offer, "parts")) || offer_signs_in(agent, offer);
}

static bool check_movable(const Owners *owners, const char *volume, const HostSignIn *host, Error *err)
{
    StrVec volumes = {0}, holders = {0};
    vec_push(&volumes, volume);
    if (host->is_unsure)
        return fail(err,
                    "this computer's own sign-in cannot be read, and it may be a copy of that\n"
                    "unlock the keychain, or repair or delete %s",
                    owners->host_file);
    return engine_volume_holders(owners->engine, &volumes, &holders, err) &&
           (holders.len == 0 ||
            fail(err, "%s still uses it\nit moves at the first launch after that has ended", holders.items[0]));
}

/* `own` is what the owner's volume holds, which is never replaced. */
static bool move(const Owners *owners, const char *volume, const Json *earlier, const Json *own, Error *err)
{
    const Agent *agent = owners->agent;
    const SignInLayout layout = layout_of(agent);
    const HostSignIn host = host_read(owners);
    if (!check_movable(owners, volume, &host, err))
        return false;
    const Sorting sorting = sort_parts(owners, json_at(earlier, "content"), host.content);
    Json *holding = json_object(), *files = json_object();
    json_set(holding, "content", sign_in_join(&layout, sorting.carried));
    json_set(holding, "account", account_made_inside(owners, earlier));
    const bool carries = holds_sign_in(agent, holding) && !holds_sign_in(agent, own);
    if (carries) {
        json_set(files, agent->sign_in.file, json_copy(json_at(holding, "content")));
        if (agent->setup.state)
            json_set(files, agent->setup.state, json_copy(json_at(holding, "account")));
    }
    EACH_JSON (part, carries ? NULL : sorting.carried)
        json_set(sorting.set_aside, part->string, json_copy(part));
    if (json_first(sorting.set_aside))
        json_set(files, strf("%s" SET_ASIDE, agent->sign_in.file), sign_in_join(&layout, sorting.set_aside));
    return volume_store(owners, files, volume, err) &&
           volume_remember(owners, carries ? holding : own, carries ? sorting.supersedes : NULL, err);
}

bool sign_in_carry_over(const Owners *owners, Error *err)
{
    const char *shared = strf("%s%s", owners->agent->config_volume, owners->volume_suffix);
    AUTO_FD lock = -1;
    StrVec volumes = {0};
    /* An engine that does not answer is for the launch to report. */
    if (volume_recall(owners) || !owner_lock(owners, OWNER_VOLUME, &lock, NULL) || volume_recall(owners) ||
        !engine_volumes(owners->engine, &volumes, NULL))
        return true;
    const Json *own = NULL, *earlier = NULL;
    if ((strings_have(volumes.items, volume_of_owner(owners)) &&
         !volume_read(owners, volume_of_owner(owners), &own, err)) ||
        (strings_have(volumes.items, shared) && !volume_read(owners, shared, &earlier, err)))
        return fail_within(err, "cannot look for a sign-in in the volumes");
    /* Once something has been lent to that volume, a sign-in there is its own. */
    if (json_true(earlier, "has_borrowed") || !holds_sign_in(owners->agent, earlier))
        return volume_remember(owners, own, NULL, err);
    return move(owners, shared, earlier, own, err) || fail_within(err, "the sign-in in %s stays there", shared);
}
