#include "sagent/volumes.h"

#include <string.h>

#include "sagent/hash.h"
#include "sagent/sandbox.h"

static const VolumeKind shared_kinds[] = {
    {"sagent-rootfs", SANDBOX_HOME, "the home folder", .is_cache = false},
    {"sagent-npm", SANDBOX_HOME "/.npm-global", "npm -g packages", .is_cache = true},
    {"sagent-pip", SANDBOX_HOME "/.local", "pip --user packages", .is_cache = true},
    {"sagent-share", SANDBOX_HOME "/.local/share", "application data", .is_cache = false},
    {"sagent-containers", SANDBOX_HOME "/.local/share/containers", "nested images and volumes",
     .has_other_owners = true},
    {"sagent-apt-cache", "/var/cache/apt", "downloaded Debian packages", .is_cache = true,
     .has_other_owners = true},
    {"sagent-apt-lists", "/var/lib/apt/lists", "Debian package lists", .is_cache = true,
     .has_other_owners = true},
};

static VolumeKind kind_for(const char *volume, const char *mount, const char *title)
{
    return (VolumeKind){volume, mount, strf("%s's sign-in and configuration", title), .is_cache = false};
}

VolumeKinds volume_kinds(const Agent *agent)
{
    VolumeKinds kinds = {0};
    if (agent)
        PUSH(&kinds, kind_for(agent->config_volume, agent->config_mount, agent->title));
    else
        EACH (each, agents_built_in())
            PUSH(&kinds, kind_for(each->config_volume, each->config_mount, each->title));
    EACH_IN_ARRAY (kind, shared_kinds)
        PUSH(&kinds, *kind);
    return kinds;
}

const char *volume_name(const VolumeKind *kind, const Settings *settings, const char *workspace)
{
    const char *network = setting_text(settings, SET_NETWORK),
               *credentials = setting_text(settings, SET_CREDENTIALS);
    const bool restricted =
        setting_network(settings) != NETWORK_OPEN || setting_credentials(settings) != CREDENTIALS_COPY;
    const char *set = restricted ? strf("-%s-%s-%s", network, credentials, hash_short(workspace)) : "";
    return strf("%s%s%s", kind->name, set, setting_text(settings, SET_VOLUME_SUFFIX));
}

/* "", or -NETWORK-CREDENTIALS-PROJECT */
static bool is_set_name(const char *set)
{
    const StrVec parts = str_split(set, "-");
    return !*set || (parts.len == 3 && *set == '-' &&
                     strings_have(settings_table[SET_NETWORK].choices, parts.items[0]) &&
                     strings_have(settings_table[SET_CREDENTIALS].choices, parts.items[1]) &&
                     strlen(parts.items[2]) == SHORT_HASH_DIGITS && str_only(parts.items[2], HEX_DIGITS) &&
                     !str_ends(set, "-"));
}

const VolumeKind *volume_kind_of(const char *name, const char *suffix)
{
    VolumeKinds kinds = volume_kinds(NULL);
    /* The volume of a user's own agent outlives its description, so the name alone must tell. */
    const char *own =
        str_starts(name, AGENT_VOLUME_START) ? str_before(name + strlen(AGENT_VOLUME_START), ".") : NULL;
    if (agent_name_is_valid(own))
        PUSH(&kinds, kind_for(strf(AGENT_VOLUME_START "%s" AGENT_VOLUME_END, own), AGENT_MOUNTS, own));
    EACH (kind, &kinds) {
        const char *rest = str_after(name, kind->name);
        if (rest && str_ends(rest, suffix) && is_set_name(str_copy(rest, strlen(rest) - strlen(suffix))))
            return kind;
    }
    return NULL;
}
