/* Stacking the layers: defaults, the file's sections, the environment, options. */
#include <string.h>

#include "conf.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "values.h"

StrVec settings_projects(void)
{
    Conf conf = {0};
    StrVec projects = approval_folders();
    conf_read(settings_path(), &conf, NULL);
    EACH (line, &conf.lines)
        if (line->kind == LINE_SECTION && line->section.project && !line->section.unknown)
            vec_push_once(&projects, path_resolve(line->section.project).physical);
    return projects;
}

static bool apply(Settings *settings, const Override *entry, Error *err)
{
    SettingId id = 0;
    if (!setting_find(entry->key, &id, err))
        return false;
    Value *value = &settings->values[id];
    if (!(entry->is_item ? setting_add_item : setting_apply)(id, entry->value, value, err))
        return false;
    value->origin = entry->origin;
    return true;
}

/* Higher wins. A [project] section adds the length of its path. */
enum { RANK_ELSEWHERE = -1, RANK_TOP, RANK_AGENT, RANK_PROJECT_FILE, RANK_PROJECT_SECTION };

static long rank_of(const Section *section, const Agent *agent, const char *workspace)
{
    if (section->project)
        return section_covers(section, workspace, false)
                   ? RANK_PROJECT_SECTION + (long)strlen(path_resolve(section->project).physical)
                   : RANK_ELSEWHERE;
    if (!section->agent)
        return RANK_TOP;
    return agent && str_eq(section->agent, agent->section) ? RANK_AGENT : RANK_ELSEWHERE;
}

typedef struct {
    Override entry;
    long rank;
} Ranked;
typedef LIST_OF(Ranked) RankedList;

/* Every line is checked, in the sections for other runs too. */
static bool check_line(const ConfLine *line, Error *err)
{
    SettingId id = 0;
    Value scratch = {0};
    if (line->problem.cause) {
        *err = line->problem;
        return false;
    }
    return line->kind != LINE_ENTRY || setting_is_retired(line->key) ||
           (setting_find(line->key, &id, err) && setting_apply(id, line->value, &scratch, err));
}

static bool apply_in_rank_order(Settings *settings, const RankedList *entries, Error *err)
{
    for (long rank = 0, next = 0; next >= 0; rank = next) {
        next = -1;
        EACH (ranked, entries) {
            if (ranked->rank == rank && !apply(settings, &ranked->entry, err))
                return false;
            if (ranked->rank > rank && (next < 0 || ranked->rank < next))
                next = ranked->rank;
        }
    }
    return true;
}

static bool apply_file(Settings *settings, const Agent *agent, const char *workspace, RankedList entries,
                       Error *err)
{
    Conf conf = {0};
    if (!conf_read(settings->file, &conf, err))
        return false;
    const char *shown = path_shown(settings->file, place_home());
    long rank = RANK_TOP;
    EACH (line, &conf.lines) {
        if (line->kind == LINE_OTHER && !line->problem.cause)
            continue;
        const char *origin = strf("%s:%td", shown, line - conf.lines.items + 1);
        if (!check_line(line, err))
            return fail_within(err, "%s", origin);
        if (line->kind == LINE_SECTION)
            rank = rank_of(&line->section, agent, workspace);
        else if (setting_is_retired(line->key))
            vec_push(&settings->warnings,
                     strf("%s: %s has no effect: only the shell wrappers knew it", origin, line->key));
        else
            PUSH(&entries, (Ranked){{.key = line->key, .value = line->value, .origin = origin}, rank});
    }
    return apply_in_rank_order(settings, &entries, err);
}

static bool apply_environment(Settings *settings, Error *err)
{
    EACH_STRING (entry, env_all()) {
        if (!str_starts(*entry, "SAGENT_"))
            continue;
        const char *name = str_before(*entry, "="), *value = env_or(name, NULL);
        SettingId id = 0;
        Error unknown = {0};
        if (!value)
            continue;
        if (setting_find(name, &id, &unknown)) {
            if (!apply(settings, &(Override){.key = name, .value = value, .origin = "environment"}, err))
                return fail_within(err, "environment");
        } else if (str_starts(unknown.fix, "did you mean")) {
            vec_push(&settings->warnings,
                     strf("the variable %s has no effect\n%s%s", text_excerpt(name), unknown.fix,
                          strstr(unknown.fix, "SAGENT_") ? "" : " Use --set or `config set` for that one"));
        }
    }
    return true;
}

static bool apply_overrides(Settings *settings, const Overrides *overrides, Error *err)
{
    EACH (entry, overrides)
        if (!apply(settings, entry, err))
            return fail_within(err, "%s", entry->origin);
    return true;
}

static bool load_layers(const Agent *agent, const char *workspace, const Overrides *overrides,
                        RankedList projects, Settings *settings, Error *err)
{
    Settings loaded = settings_defaults();
    *settings = settings_defaults();
    settings->file = loaded.file = settings_path();
    if (!apply_file(&loaded, agent, workspace, projects, err) || !apply_environment(&loaded, err) ||
        !apply_overrides(&loaded, overrides, err))
        return false;
    *settings = loaded;
    return true;
}

bool settings_load_users(const Agent *agent, const char *workspace, const Overrides *overrides,
                         Settings *settings, Error *err)
{
    return load_layers(agent, workspace, overrides, (RankedList){0}, settings, err);
}

/* The entries of an approved project, less what would loosen the user's settings in any layer. */
static RankedList allowed_entries(const ProjectConf *project, const char *workspace,
                                  const Settings *user_settings, StrVec *warnings)
{
    RankedList entries = {0};
    EACH (entry, &project->entries) {
        const Setting *setting = &settings_table[entry->id];
        const Ruling ruling = project_ruling(entry, user_settings);
        const char *origin = strf("%s:%zu", project_shown(project->folder), entry->line);
        const ProjectFile *file =
            setting->project == PROJECT_BUILD_FILE ? project_file(project, entry->value) : NULL;
        const char *value = file ? approval_copy(project, file) : ruling.value;
        if (ruling.blocker)
            vec_push(warnings, strf("%s: %s is held back where it would loosen your %s", origin, setting->name,
                                    ruling.blocker));
        if (value && (setting->project != PROJECT_COMMAND || str_eq(workspace, project->folder)))
            PUSH(&entries,
                 (Ranked){{.key = setting->name, .value = value, .origin = origin}, RANK_PROJECT_FILE});
    }
    return entries;
}

static void compare_with_folder(const ProjectConf *approved, Settings *settings)
{
    ProjectConf current;
    Error problem = {0};
    if (!project_read(approved->folder, &current, &problem)) {
        vec_push(&settings->warnings, strf("%s\nthe version that you approved stays in force; "
                                           "`sagent trust --revoke` drops it",
                                           problem.cause));
    } else if (!project_equal(&current, approved)) {
        settings->project_changed = true;
        vec_push(&settings->warnings,
                 strf("%s, or a file that it names, has changed\nthe version that you approved "
                      "stays in force; review the new one with `sagent trust`",
                      project_shown(approved->folder)));
    }
}

/* `settings` holds the user's own, and is loaded again with the project's layer in its place. */
static bool add_project(const Agent *agent, const char *workspace, const Overrides *overrides,
                        const char *folder, Settings *settings, Error *err)
{
    const Settings user_settings = *settings;
    ProjectConf project;
    StrVec warnings = {0};
    if (!approval_read(folder, &project, err) ||
        !load_layers(agent, workspace, overrides,
                     allowed_entries(&project, workspace, &user_settings, &warnings), settings, err))
        return false;
    settings->project = folder;
    EACH (item, setting_list(settings, SET_ENV))
        if (!strings_have(setting_list(&user_settings, SET_ENV)->items, *item))
            vec_push(&settings->project_variables, *item);
    vec_extend(&settings->warnings, warnings.items);
    compare_with_folder(&project, settings);
    return true;
}

bool settings_load(const Agent *agent, const char *workspace, const Overrides *overrides, Settings *settings,
                   Error *err)
{
    const char *approved = approval_find(workspace), *found = project_conf_find(workspace);
    if (!settings_load_users(agent, workspace, overrides, settings, err) ||
        (approved && !add_project(agent, workspace, overrides, approved, settings, err)))
        return false;
    if (found && !(approved && path_within(approved, found)))
        vec_push(&settings->warnings,
                 strf("%s has no effect until you approve it with `sagent trust`", project_shown(found)));
    return true;
}
