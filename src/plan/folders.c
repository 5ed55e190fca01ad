/* The reasons for refusing to mount a host folder. Each rule returns its objection, or NULL. */
#include "folders.h"

#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"

typedef struct {
    const Facts *facts;
    const Settings *settings;
    const Folder *folder;
    const Folders *all;
    const char *path;
    bool masked;
} Candidate;

typedef const char *Rule(const Candidate *c);

static const char *shown(const Candidate *c, const char *path)
{
    return path_shown(path, c->facts->home);
}

static const char *must_be_a_folder(const Candidate *c)
{
    const ResolvedPath *path = c->folder->path;
    if (path->is_folder || (c->folder->may_be_file && path->is_file))
        return NULL;
    return !path->exists            ? "it does not exist"
           : c->folder->may_be_file ? "it is not a file or a folder"
                                    : "it is not a folder";
}

static const char *not_everything(const Candidate *c)
{
    return str_eq(c->path, "/") ? "it is the root folder, which holds the whole computer" : NULL;
}

static const char *not_home(const Candidate *c)
{
    if (!folder_holds_home(c->facts, c->path) || setting_on(c->settings, SET_ALLOW_HOME))
        return NULL;
    return strf("it %s your home folder, with your keys and sign-ins\nSAGENT_ALLOW_HOME=1 lifts this refusal",
                str_eq(c->path, c->facts->home) ? "is" : "holds");
}

static bool could_be_planted(const Candidate *c, const char *link)
{
    EACH (other, c->all)
        /* The workspace counts even when read-only: another run may have written there. */
        if ((other->writable || other->path == &c->facts->workspace) && other != c->folder &&
            path_within(link, other->path->physical))
            return true;
    return strings_have(c->facts->planted_links.items, link);
}

/* The agent could have made such a link, to choose what the next run mounts. */
static const char *no_planted_link(const Candidate *c)
{
    EACH (link, &c->folder->path->links)
        if (could_be_planted(c, *link))
            return strf("it is reached through the symlink %s, which lies where an agent could write\n"
                        "if you trust where it leads, name that folder itself: %s",
                        shown(c, *link), shown(c, c->path));
    return NULL;
}

static const char *no_engine_socket(const Candidate *c)
{
    EACH (socket, &c->facts->engine_sockets)
        if (path_within(*socket, c->path) && !c->masked)
            return strf("it holds the engine's socket %s, which gives control of this computer",
                        shown(c, *socket));
    return NULL;
}

static const char *not_our_state(const Candidate *c)
{
    EACH_STRING (ours, STRINGS(c->facts->state_folder, c->facts->cache_folder))
        if (path_within(c->path, *ours) || (path_within(*ours, c->path) && !c->masked))
            return strf("it would show sagent's own state in %s", shown(c, *ours));
    return NULL;
}

static bool can_replace(const Candidate *c, const ResolvedPath *file)
{
    bool reachable = path_within(file->physical, c->path);
    EACH (link, &file->links)
        reachable |= path_within(*link, c->path);
    return reachable;
}

static const char *settings_stay_read_only(const Candidate *c)
{
    const ResolvedPath *file = &c->facts->settings_file;
    if (!c->folder->writable || c->masked)
        return NULL;
    if (can_replace(c, file) || path_within(c->facts->config_folder, c->path))
        return strf("the agent could rewrite sagent's settings in %s\nmount it read-only",
                    shown(c, file->given));
    EACH (description, &c->facts->descriptions)
        if (can_replace(c, description))
            return strf("the agent could rewrite how an agent is described in %s\nmount it read-only",
                        shown(c, description->given));
    return NULL;
}

const char *folder_covers_system(const char *path)
{
    const char *const *needed =
        STRINGS("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/include",
                "/usr/local/bin", "/etc/ssl", "/etc/apt", "/etc/sudoers.d", "/etc/containers", "/var/lib/dpkg",
                "/var/lib/apt/lists", "/var/cache/apt", "/var/tmp", "/var/run", "/tmp", SANDBOX_HOME);
    StrVec closed = {0};
    vec_add(&closed, "/bin", "/sbin", "/lib", "/lib64", "/proc", "/sys", "/dev", "/opt/sagent", SANDBOX_RUN,
            SANDBOX_CONFIG_VIEW, SANDBOX_GATE, AGENT_MOUNTS);
    EACH (agent, agents_built_in())
        vec_push(&closed, agent->config_mount);
    EACH_STRING (system, needed)
        if (path_within(*system, path))
            return path;
    EACH (system, &closed)
        if (path_within(*system, path) || path_within(path, *system))
            return *system;
    return NULL;
}

static const char *not_over_the_system(const Candidate *c)
{
    const char *system = c->folder->in_config ? NULL : folder_covers_system(c->path);
    return system ? strf("it would cover the sandbox's own system folder %s", system) : NULL;
}

static const char *not_repeated(const Candidate *c)
{
    for (const Folder *earlier = c->all->items; earlier < c->folder; earlier++)
        if (str_eq(earlier->path->physical, c->path))
            return strf("it is repeated: the %s is the same folder", earlier->purpose);
    return NULL;
}

static const char *visible_to_the_engine(const Candidate *c)
{
    const EngineShares *shares = &c->facts->shares;
    if (!shares->restricted || setting_on(c->settings, SET_SKIP_SHARE_CHECK))
        return NULL;
    EACH (shared, &shares->folders)
        if (path_within(c->path, *shared))
            return NULL;
    return strf(
        "%s cannot see it%s, so the agent would find an empty folder\n%s\nif it can, SAGENT_SKIP_SHARE_CHECK=1 lifts this refusal",
        shares->who,
        shares->folders.len ? strf(" (it shares %s)", strings_join(shares->folders.items, ", ")) : "",
        shares->fix);
}

static bool check(const Candidate *c, Rule *const *rules, Error *err)
{
    for (; *rules; rules++) {
        const char *objection = (*rules)(c);
        if (objection)
            return fail(err, "refusing the %s %s: %s\n%s", c->folder->purpose,
                        path_shown(c->folder->path->given, NULL), objection, c->folder->otherwise);
    }
    return true;
}

/* The masks go by the usual names, so they are no help under another. */
static bool check_other_names(Candidate c, Error *err)
{
    static Rule *const rules[] = {not_everything,          not_home, no_engine_socket, not_our_state,
                                  settings_stay_read_only, NULL};
    const StrVec *names = &c.facts->other_names;
    const char *path = c.path;
    c.masked = false;
    for (size_t i = 0; i + 1 < names->len; i += 2) {
        c.path = path_rebase(path, names->items[i], names->items[i + 1]);
        if (path_within(path, names->items[i]) && !check(&c, rules, err))
            return false;
    }
    return true;
}

bool folder_check(const PlanInput *in, const Folder *folder, const Folders *all, Error *err)
{
    static Rule *const rules[] = {no_planted_link,
                                  must_be_a_folder,
                                  not_everything,
                                  not_home,
                                  no_engine_socket,
                                  not_our_state,
                                  settings_stay_read_only,
                                  not_over_the_system,
                                  not_repeated,
                                  visible_to_the_engine,
                                  NULL};
    const char *path = folder->path->physical;
    const Candidate c = {in->facts, in->settings, folder,
                         all,       path,         .masked = folder_holds_home(in->facts, path)};
    return check(&c, rules, err) && check_other_names(c, err);
}

bool carried_file_check(const PlanInput *in, const NamedPath *named, Error *err)
{
    static Rule *const rules[] = {no_planted_link, no_engine_socket, not_our_state, settings_stay_read_only,
                                  NULL};
    const Folders all = folders_wanted(in);
    const Folder file = {&named->path, strf("%s file", named->use.name),
                         named->use.option->path == PATH_WRITTEN, .otherwise = "name another file"};
    const Candidate c = {in->facts, in->settings, &file, &all, .path = named->path.physical};
    return check(&c, rules, err) && check_other_names(c, err);
}
