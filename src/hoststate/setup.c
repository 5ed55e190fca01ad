/* The user's instructions, skills, plugins and settings. A warm start hands over one digest of their
 * stamps, and nothing is read or copied unless the volume's digest differs. */
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "internal.h"
#include "sagent/hash.h"
#include "sagent/path.h"
#include "sagent/text.h"

enum { DEEPEST = 24, MOST_FILES = 200000 };
#define LARGEST_FILE (256 * MIB)

typedef struct {
    LIST_OF(SetupFile) files;
    StrVec skipped;
    StrVec entered; /* the physical folders on the way here, against link loops */
} Walk;

static void visit(Walk *walk, int folder, const char *entry, const char *source, const char *name);

static void visit_folder(Walk *walk, const char *source, const char *name)
{
    if (strings_have(walk->entered.items, source) || walk->entered.len >= DEEPEST)
        return;
    AUTO_FD folder = folder_open(source);
    const StrVec entries = folder_list_fd(folder);
    vec_push(&walk->entered, source);
    EACH (entry, &entries)
        if (!str_eq(*entry, ".git") &&
            walk->files.len < MOST_FILES) /* large, and its remotes may hold tokens */
            visit(walk, folder, *entry, path_join(source, *entry), path_join(name, *entry));
    walk->entered.items[--walk->entered.len] = NULL;
}

static void visit(Walk *walk, int folder, const char *entry, const char *source, const char *name)
{
    struct stat info;
    if (fstatat(folder, entry, &info, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    if (S_ISLNK(info.st_mode) && !(source = trusted_path(source))) {
        vec_push(&walk->skipped, name);
        return;
    }
    if (S_ISLNK(info.st_mode) && stat(source, &info) != 0)
        return;
    if (S_ISDIR(info.st_mode))
        visit_folder(walk, source, name);
    else if (S_ISREG(info.st_mode))
        PUSH(&walk->files, (SetupFile){name, source, file_stamp(&info), .executable = info.st_mode & S_IXUSR});
}

static Walk walk_setup(const Settings *settings, const Agent *agent)
{
    Walk walk = {0};
    const char *root = setting_on(settings, SET_AGENT_CONFIG) ? trusted_path(agent_host_folder(agent)) : NULL;
    AUTO_FD folder = root ? folder_open(root) : -1;
    const StrVec entries = folder_list_fd(folder);
    EACH (entry, &entries)
        EACH_STRING (pattern, agent->setup)
            if (fnmatch(*pattern, *entry, FNM_PERIOD) == 0)
                visit(&walk, folder, *entry, path_join(root, *entry), *entry);
    return walk;
}

static const char *digest_of(const Walk *walk)
{
    Buf stamps = {0};
    EACH (file, &walk->files) {
        buf_add(&stamps, file->name, strlen(file->name) + 1);
        buf_add(&stamps, file->stamp, strlen(file->stamp) + 1);
    }
    return stamps.len ? hash_bytes(stamps.data, stamps.len) : "";
}

void gather_setup(Gathering *g)
{
    const Walk walk = walk_setup(g->settings, g->agent);
    const char *folder = path_shown(agent_host_folder(g->agent), g->facts->home);
    json_set_string(g->state.handover, "setup_digest", digest_of(&walk));
    if (walk.files.len > 0)
        note_shared(g, "set-up", strf("%s from %s", text_count(walk.files.len, "file"), folder), false);
    else
        note_left_out(g, "set-up",
                      setting_on(g->settings, SET_AGENT_CONFIG) ? strf("there is none in %s", folder)
                                                                : "SAGENT_AGENT_CONFIG is 0");
    if (walk.skipped.len > 0)
        vec_push(
            &g->state.warnings,
            strf(
                "left out %s/%s: it is a link out of a folder that an agent could write\nreplace the link with a copy",
                folder, text_excerpt(walk.skipped.items[0])));
}

static bool is_text(const Buf *content)
{
    return content->len < 4 * MIB && strlen(buf_text(content)) == content->len;
}

static Buf adapted(const SetupFile *file, Buf content, const Agent *agent, bool drop_secrets)
{
    const char *name = path_name(file->name), *folder = agent_host_folder(agent);
    const bool is_toml = str_eq(name, file->name) && str_ends(name, ".toml");
    const bool is_json =
        str_eq(file->name, "settings.json") ||
        (drop_secrets && strings_have(STRINGS(".mcp.json", "plugin.json", "known_marketplaces.json"), name));
    if (!is_text(&content))
        return is_toml || is_json ? buf_of("") : content; /* it cannot be checked */
    const char *text = buf_text(&content);
    text = is_toml ? scrub_toml(text, drop_secrets) : is_json ? scrub_json(text, drop_secrets) : text;
    EACH_STRING (spelling, STRINGS(folder, path_resolve(folder).physical))
        text = str_replace(text, strf("%s/", *spelling), strf("%s/", agent->config_mount));
    return buf_of(text);
}

static bool stage(const SetupFile *file, const char *as, const Agent *agent, bool drop_secrets, int staging)
{
    POOL_SCOPE;
    Buf content = {0};
    if (!file_read_physical(file->source, LARGEST_FILE, &content))
        return false;
    content = adapted(file, content, agent, drop_secrets);
    return file_write_at(staging, as, &content, file->executable ? 0700 : 0600);
}

Json *setup_stage(const PlanInput *in, const Agent *agent, const Json *known, int staging)
{
    const Walk walk = walk_setup(in->settings, agent);
    const JsonIndex known_stamps = json_index(known);
    Json *answer = json_object(), *stamps = json_child(answer, "stamps"),
         *staged = json_child(answer, "staged");
    json_set_string(answer, "digest", digest_of(&walk));
    EACH (file, &walk.files) {
        const char *as = strf("%td", file - walk.files.items);
        if (!str_eq(cJSON_GetStringValue(json_index_find(&known_stamps, file->name)), file->stamp)) {
            if (!stage(file, as, agent, !setting_is(in->settings, SET_CREDENTIALS, "copy"), staging))
                continue;
            cJSON_AddStringToObject(staged, file->name, as);
        }
        cJSON_AddStringToObject(stamps, file->name, file->stamp);
    }
    return answer;
}
