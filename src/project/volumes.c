#include "sagent/project/volumes.h"

#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/sandbox.h"

#define PROJECT_WORD "-project-"

/* Outer ones first. Those that a project's set lacks are folders in the volume above them. */
static const VolumeKind kinds_of_home[] = {
    {HOME_VOLUME, "the home folder", "", .is_per_project = true},
    {"sagent-npm", "npm -g packages", ".npm-global", .is_cache = true},
    {"sagent-pip", "pip --user packages", ".local", .is_cache = true},
    {"sagent-share", "application data", ".local/share", .is_cache = false},
    {NESTED_VOLUME, "nested images and volumes", NESTED_STORES, .has_other_owners = true},
    {"sagent-apt-cache", "downloaded Debian packages", "/var/cache/apt", .is_cache = true,
     .is_per_project = true, .has_other_owners = true},
    {"sagent-apt-lists", "Debian package lists", "/var/cache/apt/lists", .is_cache = true,
     .has_other_owners = true},
};

static VolumeKind kind_for(const char *volume, const char *title)
{
    return (VolumeKind){volume, strf("%s's configuration and history", title), .is_per_project = true};
}

VolumeKinds volume_kinds(const Agent *agent, const VolumeSet *set)
{
    VolumeKinds kinds = {0};
    PUSH(&kinds, kind_for(agent->config_volume, agent->title));
    EACH_IN_ARRAY (kind, kinds_of_home)
        if (kind->is_per_project || !set->project)
            PUSH(&kinds, *kind);
    return kinds;
}

const char *volume_name(const char *kind, const VolumeSet *set)
{
    if (set->project)
        return strf("%s" PROJECT_WORD "%s%s%s", kind, set->project, set->mode, set->suffix);
    return *set->mode ? strf("%s%s-%s%s", kind, set->mode, set->folder, set->suffix)
                      : strf("%s%s", kind, set->suffix);
}

VolumeSet volume_set_shared(VolumeSet set)
{
    set.project = NULL;
    return set;
}

static void add_agents_kinds(VolumeKinds *kinds, const char *volume, const char *title)
{
    PUSH(kinds, kind_for(volume, title));
    PUSH(kinds, (VolumeKind){strf("%s" SIGN_IN_VOLUME_END, volume), .holds = strf("%s's sign-in", title)});
}

/* The volume of a user's own agent outlives its description, so the name alone must tell. */
static VolumeKinds kinds_that_may_be(const char *name)
{
    VolumeKinds kinds = {0};
    const char *rest = str_after(name, AGENT_VOLUME_START), *own = rest ? str_before(rest, ".") : NULL;
    if (agent_name_is_valid(own))
        add_agents_kinds(&kinds, strf(AGENT_VOLUME_START "%s" AGENT_VOLUME_END, own), own);
    EACH (agent, agents_built_in())
        add_agents_kinds(&kinds, agent->config_volume, agent->title);
    EACH_IN_ARRAY (kind, kinds_of_home)
        PUSH(&kinds, *kind);
    PUSH(&kinds, (VolumeKind){TOOLCHAINS_VOLUME, .holds = "the toolchains that projects pin"});
    return kinds;
}

/* These take a part off the start of the text, if it is there. */
static const char *take_hash(const char **text, const char *lead)
{
    const char *hash = str_after(*text, lead);
    if (!hash || strspn(hash, HEX_DIGITS) < SHORT_HASH_DIGITS)
        return NULL;
    *text = hash + SHORT_HASH_DIGITS;
    return str_copy(hash, SHORT_HASH_DIGITS);
}

static bool take_mode(const char **text)
{
    EACH_STRING (network, STRINGS("open", "internet", "allowlist", "none")) {
        EACH_STRING (credentials, STRINGS("copy", "agent", "broker", "none")) {
            const char *rest = str_after(*text, strf("-%s-%s", *network, *credentials));
            if (rest) {
                *text = rest;
                return true;
            }
        }
    }
    return false;
}

static bool read_set(const char *set, const char *suffix, KnownVolume *volume)
{
    if (!str_eq(set, suffix)) {
        volume->project = take_hash(&set, PROJECT_WORD);
        if (take_mode(&set) && !volume->project && !(volume->folder = take_hash(&set, "-")))
            return false;
    }
    volume->has_suffix = str_eq(set, suffix);
    return volume->has_suffix || volume->project;
}

KnownVolumes volumes_known(const StrVec *names, const char *suffix)
{
    KnownVolumes known = {0};
    StrVec sorted = {0};
    vec_extend(&sorted, names->items);
    vec_sort(&sorted);
    EACH (name, &sorted) {
        const VolumeKinds kinds = kinds_that_may_be(*name);
        EACH (kind, &kinds) {
            KnownVolume volume = {*name, .kind = *kind};
            if (str_starts(*name, kind->name) && read_set(*name + strlen(kind->name), suffix, &volume)) {
                PUSH(&known, volume);
                break;
            }
        }
    }
    return known;
}
