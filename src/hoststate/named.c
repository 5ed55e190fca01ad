/* The files that the set-up names, wherever they are. Each that may come along is added to the copy, and the
 * guest is told where it is expected. */
#include <fcntl.h>
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"
#include "survey.h"

enum { DEEPEST_IMPORT = 5, DEEPEST_NEIGHBOUR = 4, FOLDERS_UP = 3, MOST_WORDS = 2000 };
#define LARGEST_TEXT MIB
#define LARGEST_NAMED ((int64_t)(256 * MIB))

/* Places of secrets, below the home folder. They are never copied, even if a setting names them. */
static const char *const secret_folders[] = {
    ".ssh",   ".gnupg",           ".aws",       ".azure",         ".kube",           ".docker",
    ".netrc", ".git-credentials", ".config/gh", ".config/gcloud", ".password-store", "Library/Keychains",
    NULL};

/* The image has its own. */
static const char *const system_folders[] = {"/bin",     "/sbin",   "/lib",          "/dev",
                                             "/proc",    "/sys",    "/usr/bin",      "/usr/sbin",
                                             "/usr/lib", "/System", "/opt/homebrew", NULL};

/* A file in one of these does not work without the rest of its package. */
static const char *const package_folders[] = {"/node_modules/", "/site-packages/", "/shims/", "/Cellar/", NULL};

static const Agent *agent_of(const Walk *walk)
{
    return walk->plan->request.agent;
}

static const char *config_folder(const Agent *agent)
{
    return path_resolve(agent_host_folder(agent)).physical;
}

static StrVec host_folders(const Plan *plan)
{
    StrVec folders = {0};
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_FOLDER)
            vec_push(&folders, mount->target);
    return folders;
}

static const char *text_of(const char *physical)
{
    Buf content = {0};
    return file_read_physical(physical, LARGEST_TEXT, &content) ? buf_text(&content) : "";
}

static const char *name_in_volume(const Walk *walk, const char *path, const char *physical)
{
    const char *below = path_below(path, agent_host_folder(agent_of(walk)));
    if (!below || !path_stays_inside(below))
        below = path_below(physical, config_folder(agent_of(walk)));
    return below ? below : strf(ELSEWHERE "%s", physical);
}

static bool overlaps(const char *a, const char *b)
{
    return path_within(a, b) || path_within(b, a);
}

/* Adds every agent's sign-in and conversations to those: settings of their own decide whether
 * they are shared. */
static void find_secret_places(const Walk *walk)
{
    const Facts *facts = walk->in->facts;
    const Agents agents = agents_all(settings_agents_folder());
    StrVec places = {0};
    vec_add(&places, facts->config_folder, facts->state_folder, facts->cache_folder);
    EACH_STRING (name, secret_folders)
        vec_push(&places, path_join(facts->home, *name));
    EACH (agent, &agents) {
        const char *folder = agent_host_folder(agent);
        const bool is_this_ones = str_eq(folder, agent_host_folder(agent_of(walk)));
        EACH_STRING (name, STRINGS(agent->transcripts, agent->file_history))
            vec_push(&places, path_join(folder, *name));
        vec_push(&places, path_join(folder, PROJECTS_CONVERSATIONS));
        EACH_STRING (name, is_this_ones ? NULL : agent->setup.settings)
            vec_push(&places, path_join(folder, *name));
        vec_add(&places, agent_sign_in_file(agent));
        vec_add(&places, agent_state_file(agent));
    }
    EACH (place, &places)
        vec_push(walk->secret_places, path_resolve(*place).physical);
}

static bool overlaps_secrets(const Walk *walk, const char *physical)
{
    if (walk->secret_places->len == 0)
        find_secret_places(walk);
    EACH (place, walk->secret_places)
        if (overlaps(physical, *place))
            return true;
    return false;
}

/* The folder of the project that a script belongs to, if that has packages installed for it. */
static const char *project_with_packages(const Walk *walk, const char *script)
{
    const char *packages = str_ends(script, ".py") ? ".venv" : str_ends(script, "sh") ? NULL : "node_modules";
    const char *folder = path_parent(script);
    for (int up = 0; packages && up < FOLDERS_UP && !path_within(walk->in->facts->home, folder); up++) {
        if (file_is_folder(path_join(folder, packages)))
            return folder;
        folder = path_parent(folder);
    }
    return NULL;
}

static bool is_installed_program(const Mention *mention, const char *physical)
{
    if (mention->use != AS_PROGRAM)
        return false;
    EACH_STRING (part, package_folders)
        if (strstr(physical, *part))
            return true;
    const char *text = text_of(physical);
    return !str_starts(text, "#!") || strstr(text, "sys.argv[0] = "); /* as pip writes its launchers */
}

static const char *mount_fix(const Walk *walk, const char *why, const char *path)
{
    const char *home = walk->in->facts->home, *shown = path_shown(path, home);
    if (path_within(home, path))
        return strf("%sname a smaller folder, and add that with --mount", why);
    const bool needs_quotes = !str_eq(shell_quote(path), path);
    return strf("%sadd `--mount %s`", why, needs_quotes ? shell_quote(path) : shown);
}

/* A script may need the files beside it. */
static const char *path_to_mount(const Walk *walk, const Mention *mention, const char *path)
{
    const bool is_code = mention->use == AS_PROGRAM || mention->use == AS_SCRIPT;
    return is_code && !overlaps_secrets(walk, path_parent(path)) ? path_parent(path) : path;
}

static bool runs_in_sandbox(const char *physical)
{
    enum { MACHINE_AT = 18 };
    unsigned char start[MACHINE_AT + 1];
    AUTO_FD file = open(physical, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd_read_full(file, start, sizeof start) == sizeof start && memcmp(start, "\177ELF", 4) == 0 &&
           start[MACHINE_AT] == os_processor().elf_machine;
}

static const char *advice_for_program(const Walk *walk, const Mention *mention, const char *physical)
{
    if (mention->referrer.allowed_folder)
        return "";
    if (runs_in_sandbox(physical))
        return mount_fix(walk, "", physical);
    return mention->server
               ? strf("install it in the sandbox, or let it run on this computer with SAGENT_HOST_MCP=%s",
                      text_excerpt(mention->server))
               : "";
}

/* NULL if the file may be copied. Otherwise the advice for the user, or "" if the guest should give its own. */
static const char *why_not_copy(const Walk *walk, const Mention *mention, const char *physical, bool in_config)
{
    const char *allowed_folder = mention->referrer.allowed_folder;
    const bool is_folder = file_is_folder(physical),
               is_code = mention->use == AS_PROGRAM || mention->use == AS_SCRIPT;
    const char *wanted = path_to_mount(walk, mention, physical);
    if (path_within_any(physical, system_folders))
        return "";
    if (!in_config && is_installed_program(mention, physical))
        return advice_for_program(walk, mention, physical);
    if (allowed_folder && !(*allowed_folder && path_within(physical, allowed_folder)))
        return mount_fix(walk, "an agent could have written that setting, so if it is yours ", wanted);
    if (overlaps_secrets(walk, physical))
        return "sagent does not copy keys, sign-ins or conversations that a setting names, so name another file";
    if (walk->drop_secrets && !is_folder &&
        (mention->use == AS_ARGUMENT || (mention->use == AS_IMPORT && !str_ends(physical, ".md"))))
        return mount_fix(walk, "it may hold a secret, which SAGENT_CREDENTIALS keeps out, so if it has none ",
                         wanted);
    if (is_code && !in_config && project_with_packages(walk, physical))
        return mount_fix(walk, "", project_with_packages(walk, physical));
    if (is_folder ? mention->use != AS_FILE : tree_size(physical) > LARGEST_NAMED)
        return mount_fix(walk, "", wanted);
    return NULL;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *c = text; *word && (c = strstr(c, word)); c++)
        if ((c == text || strchr(" /.\"'", c[-1])) &&
            !str_only(str_copy(c + strlen(word), 1), LETTERS DIGITS "_-"))
            return true;
    return false;
}

static bool is_script(const char *physical)
{
    return has_script_suffix(physical) || str_starts(text_of(physical), "#!");
}

/* Copies the code next to a script whose name occurs in it, with or without its suffix. Data stays out. */
static void add_neighbours(Walk *walk, const char *script, const char *name, StrVec *seen, int depth)
{
    const char *folder = path_parent(script), *text = text_of(script), *allowed_folder = writable_root(script);
    const char *home = walk->in->facts->home;
    const bool among_others = path_within(home, folder) || str_eq(path_name(folder), "bin") ||
                              str_eq(folder, config_folder(agent_of(walk)));
    const StrVec entries = folder_list(folder);
    vec_push(seen, script);
    EACH (entry, &entries) {
        const bool is_manifest =
            !among_others && str_eq(*entry, "package.json"); /* how Node.js reads a script */
        const bool mentioned = has_word(text, has_script_suffix(*entry) ? str_before(*entry, ".") : *entry);
        const char *physical = mentioned || is_manifest ? trusted_path(path_join(folder, *entry)) : NULL;
        if (!physical || (allowed_folder && !path_within(physical, allowed_folder)) ||
            strings_have(seen->items, physical) || overlaps_secrets(walk, physical))
            continue;
        const char *as = strchr(name, '/') ? path_join(path_parent(name), *entry) : *entry;
        const bool is_folder = file_is_folder(physical), is_code = **entry != '.' && is_script(physical);
        if (is_code || is_manifest || (is_folder && !among_others))
            walk_add(walk, physical, as, !is_code);
        else if (!among_others)
            vec_push_once(&walk->said_once, strf("%s mentions %s, but data beside a script stays out; %s",
                                                 path_shown(script, home), text_excerpt(*entry),
                                                 mount_fix(walk, "if it needs that, ", folder)));
        if (is_code && depth < DEEPEST_NEIGHBOUR)
            add_neighbours(walk, physical, as, seen, depth + 1);
    }
}

static void follow(Walk *walk, const Mention *mention, StrVec *seen, int depth);

static Mention import_in(Referrer file, const char *import)
{
    const char *text = str_starts(import, "~/") ? path_expand_home(import, place_home()) : import;
    return (Mention){file, "an import", text, AS_IMPORT, .guard = NULL};
}

static void follow_imports(Walk *walk, Referrer file, StrVec *seen, int depth)
{
    if (depth == DEEPEST_IMPORT || strings_have(seen->items, file.physical))
        return;
    vec_push(seen, file.physical);
    const StrVec imports = imports_of(text_of(file.physical));
    EACH (import, &imports) {
        const Mention mention = import_in(file, *import);
        follow(walk, &mention, seen, depth + 1);
    }
}

/* The programs and scripts that a guard's own shell script spells out come along too. */
static void follow_script(Walk *walk, const Mention *mention, Referrer file, StrVec *seen)
{
    const char *text = mention->guard && mention->use != AS_ARGUMENT ? text_of(file.physical) : "";
    if (!str_ends(file.physical, ".sh") && !(str_starts(text, "#!") && strstr(str_before(text, "\n"), "sh")))
        return;
    const Words words = words_of_script(text, STRINGS(strf("HOME=%s", place_home())));
    EACH (word, &words) {
        if (word->role == WORD_ARGUMENT || walk->script_words.len == MOST_WORDS ||
            strings_have(walk->script_words.items, strf("%s %s", file.physical, word->text)))
            continue;
        vec_push(&walk->script_words, strf("%s %s", file.physical, word->text));
        follow(walk,
               &(Mention){file, mention->what, word->text, word->role == WORD_PROGRAM ? AS_PROGRAM : AS_SCRIPT,
                          .in_script = true},
               seen, 0);
    }
}

static void copy_mentioned(Walk *walk, const Mention *mention, Referrer file, const char *name, StrVec *seen,
                           int depth)
{
    const bool is_code = mention->use == AS_PROGRAM || mention->use == AS_SCRIPT;
    const char *top = str_before(name, "/");
    const bool elsewhere = str_starts(name, ELSEWHERE),
               is_copied_already = name_matches(agent_of(walk)->setup.files, top);
    if (!is_copied_already)
        walk_add(walk, file.physical, name, false);
    if (mention->use == AS_IMPORT)
        follow_imports(walk, file, seen, depth);
    follow_script(walk, mention, file, seen);
    if (is_code && (elsewhere || str_eq(top, name))) {
        add_neighbours(walk, file.physical, name, seen, 0);
    } else if (is_code && !is_copied_already) { /* a tool's own folder */
        const char *folder = trusted_path(path_join(agent_host_folder(agent_of(walk)), top));
        if (folder && !overlaps_secrets(walk, folder))
            walk_add(walk, folder, top, true);
    }
}

static Json *add_need(Walk *walk, const char *inside, const char *shown, const Mention *mention)
{
    Json *need = json_append_object(walk->needs);
    json_set_string(need, "path", inside);
    json_set_string(need, "shown", shown);
    json_set_bool(need, "runs", mention && mention->use == AS_PROGRAM);
    if (mention)
        json_set_string(
            need, "by",
            strf("%s in %s", mention->what, path_shown(mention->referrer.path, walk->in->facts->home)));
    if (mention && mention->in_script)
        json_set_bool(need, "quiet", true);
    if (mention && mention->is_certain)
        json_set_string(need, "guard", mention->guard);
    return need;
}

/* The agent can write a project's settings, so no path that they name is looked at on the host. */
static void follow_project_mention(Walk *walk, const Mention *mention, const char *path)
{
    const Agent *agent = agent_of(walk);
    const char *shown = path ? path_shown(path, walk->in->facts->home) : text_excerpt(mention->text);
    const char *below = path ? path_below(path, agent_host_folder(agent)) : NULL;
    if (mention->use == AS_ARGUMENT ||
        (!path && (mention->use != AS_PROGRAM || strchr(mention->text, '/') || !program_find(mention->text))))
        return;
    Json *need = add_need(walk, path ? path : mention->text, shown, mention);
    if (below && path_stays_inside(below))
        json_set_string(need, "copy", below);
    if (path && path_within_any(path, host_folders(walk->plan).items)) {
        json_set_string(need, "mounted_at", path);
        json_set_string(need, "fix", "create it, or correct the setting");
    } else if (path && (mention->use != AS_PROGRAM || has_script_suffix(path))) {
        json_set_string(need, "fix",
                        mount_fix(walk, "a project's settings bring no file along, so ",
                                  path_to_mount(walk, mention, path)));
    }
}

static void follow(Walk *walk, const Mention *mention, StrVec *seen, int depth)
{
    const char *path = mention_path(mention), *inside = path;
    const char *home = walk->in->facts->home;
    if (mention->referrer.of_project) {
        follow_project_mention(walk, mention, path);
        if (path && path_within(path, walk->plan->workspace) && path_stays_inside(path + 1))
            follow_script(walk, mention, (Referrer){path, path, "", .of_project = true}, seen);
        return;
    }
    if (!path && mention->use == AS_PROGRAM && !strchr(mention->text, '/'))
        path = program_find(inside = mention->text);
    if (!path || !file_exists(path)) /* it is missing on the host too */
        return;
    const char *physical = trusted_path(path), *resolved = path_resolve(path).physical;
    const char *shown = inside[0] == '/' ? path_shown(strstr(path, "/../") ? resolved : path, home) : inside;
    Json *need = add_need(walk, inside, shown, mention);
    if (path_within_any(resolved, host_folders(walk->plan).items)) {
        json_set_string(need, "mounted_at", resolved);
        return;
    }
    const char *name = physical ? name_in_volume(walk, path, physical) : NULL;
    const bool in_config = name && !str_starts(name, ELSEWHERE);
    const char *objection =
        !physical ? "it is a link out of a folder that an agent could write, so replace it with a copy"
                  : why_not_copy(walk, mention, physical, in_config);
    if (objection && *objection)
        json_set_string(need, "fix", objection);
    json_set_bool(need, "from_elsewhere", !in_config && (!objection || *objection));
    if (!objection || in_config) /* a file in the agent's folder may have been copied already */
        json_set_string(need, "copy", name);
    if (!objection)
        copy_mentioned(walk, mention, referrer_of(path, physical), name, seen, depth);
}

/* Each entry is linked by itself, so that those made inside stay beside them. */
static void add_home_folder(Walk *walk, const char *below)
{
    const char *folder = path_join(place_home(), below);
    const StrVec entries = folder_list(folder);
    EACH (entry, &entries) {
        const char *physical = trusted_path(path_join(folder, *entry));
        const char *name = strf(ELSEWHERE "%s/%s", folder, *entry);
        if (!physical) {
            vec_push(&walk->skipped, name);
            continue;
        }
        walk_add(walk, physical, name, false);
        json_set_string(add_need(walk, path_join(folder, *entry), "", NULL), "copy", name);
    }
}

/* The host's files may be looked at here, because only the user is told the result, and not the agent. */
static void follow_project_imports(Walk *walk, const char *name)
{
    const Agent *agent = agent_of(walk);
    const char *file = path_join(walk->plan->working_folder, name), *home = walk->in->facts->home;
    const StrVec imports = imports_of(text_of(file));
    EACH (import, &imports) {
        const Mention mention = import_in((Referrer){file, file, "", .of_project = true}, *import);
        const char *path = mention_path(&mention), *below = path_below(path, agent_host_folder(agent));
        const ResolvedPath resolved = path_resolve(path);
        if (below && name_matches(agent->setup.files, str_before(below, "/")))
            json_set_string(add_need(walk, path, "", NULL), "copy", below);
        else if (path_within_any(path, host_folders(walk->plan).items))
            json_set_string(add_need(walk, path, "", NULL), "mounted_at", path);
        else if (resolved.exists && !resolved.is_folder)
            vec_push_once(&walk->said_once,
                          strf("%s imports %s, but a project brings no file along; %s", name,
                               path_shown(path, home), mount_fix(walk, "", resolved.physical)));
    }
}

/* For a sandbox whose home is not at the host's path. Nothing tells whether a setting spelled a path with ~. */
static void repeat_needs_in_home(Walk *walk)
{
    EACH_JSON (need, json_copy(walk->needs)) {
        const char *path = json_string(need, "path", ""), *copy = json_string(need, "copy", NULL);
        if (!path_within(path, place_home()))
            continue;
        Json *again = add_need(walk, path_rebase(path, place_home(), walk->plan->home), "", NULL);
        json_set_string(again, copy ? "copy" : "mounted_at", copy ? copy : path);
    }
}

void walk_named(Walk *walk)
{
    const Agent *agent = agent_of(walk);
    const SetupSurvey *survey = walk->in->facts->setup.survey;
    StrVec seen = {0};
    for (size_t i = 0, count = walk->files.len; i < count; i++) {
        const SetupFile file = walk->files.items[i];
        if (name_matches(agent->setup.instructions, file.name))
            follow_imports(walk, referrer_of(path_join(agent_host_folder(agent), file.name), file.source),
                           &seen, 0);
    }
    EACH_STRING (folder, setting_on(walk->in->settings, SET_AGENT_CONFIG) ? agent->setup.home_folders : NULL)
        add_home_folder(walk, *folder);
    EACH_STRING (name, agent->setup.project_instructions)
        follow_project_imports(walk, *name);
    EACH (mention, &survey->mentions)
        follow(walk, mention, &seen, 0);
    if (!str_eq(walk->plan->home, walk->in->facts->home))
        repeat_needs_in_home(walk);
}

void gather_host_folders(Gathering *g)
{
    g->state.handover->host_folders = host_folders(g->plan);
}
