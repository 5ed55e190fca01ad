/* What is kept for each project. */
#include "changes.h"
#include "kept.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/places.h"

static Json *size_json(int64_t bytes)
{
    return bytes >= 0 ? cJSON_CreateNumber((double)bytes) : cJSON_CreateNull();
}

static StrVec unapplied_copies(const KeptFolder *own)
{
    StrVec names = {0};
    EACH (copy, &own->copies)
        vec_add(&names, copy->retired ? NULL : copy->name);
    return names;
}

static void add_json(Json *list, const KeptProject *project)
{
    Json *json = json_append_object(list);
    json_set_string(json, "id", project->id);
    json_set_number(json, "size", kept_project_size(project));
    Json *folders = json_set(json, "folders", json_array()), *volumes = json_set(json, "volumes", json_array());
    EACH (own, &project->folders) {
        Json *folder = json_append_object(folders);
        json_set_string(folder, "id", project_folder_key(&own->folder));
        json_set_string(folder, "path", own->folder.path);
        json_set_bool(folder, "exists", own->exists);
        json_set_number(folder, "size", own->size);
        json_set_strings(folder, "copies", unapplied_copies(own).items);
        json_set_strings(folder, "nested_volumes", own->nested_volumes.items);
    }
    EACH (each, &project->volumes) {
        Json *volume = json_append_object(volumes);
        json_set_string(volume, "name", each->volume.name);
        json_set(volume, "size", size_json(each->size));
        json_set_string(volume, "holds", each->volume.kind.holds);
    }
}

static const char *contents_text(const KeptFolder *own)
{
    const StrVec copies = unapplied_copies(own);
    StrVec parts = {0};
    vec_add(&parts, file_exists(project_store(&own->folder, STORE_CHECKPOINTS)) ? "checkpoints" : NULL);
    vec_add(&parts, copies.len > 0 ? strf("unapplied copies: %s", strings_join(copies.items, ", ")) : NULL);
    vec_add(&parts, own->store_volumes.len > 0 ? "nested containers" : NULL);
    vec_add(&parts, own->nested_volumes.len > 0 ? text_count(own->nested_volumes.len, "nested volume") : NULL);
    return strings_join(parts.items, "; ");
}

static void add_rows(Table *table, const KeptProject *project)
{
    int64_t in_volumes = kept_project_size(project);
    EACH (own, &project->folders) {
        const char *path = path_shown(own->folder.path, place_home());
        table_row(table, own == project->folders.items ? path : strf("  %s", path), own->exists ? "yes" : "no",
                  text_bytes(own->size), project_folder_key(&own->folder), contents_text(own));
        in_volumes -= own->size;
    }
    if (project->volumes.len > 0)
        table_row(table, strf("  %s", text_count(project->volumes.len, "volume")), "",
                  project->volumes.items[0].size >= 0 ? text_bytes(in_volumes) : "?", "",
                  "the home folder, and the agents' own");
}

/* A folder that was only ever mounted beside a workspace has a record, and nothing else. */
static bool holds_anything(const KeptProject *project)
{
    return project->volumes.len > 0 || kept_project_size(project) > 0;
}

static int load_kept(const Invocation *call, Launch *launch, Kept *kept)
{
    Error err = {0};
    const int status = load_with_engine(call, launch);
    return status != 0 || kept_find(launch, KEPT_MEASURED, kept, &err) ? status : exit_with(EXIT_REFUSED, &err);
}

static int projects_list(const Invocation *call)
{
    Launch launch;
    Kept kept;
    const int status = load_kept(call, &launch, &kept);
    if (status != 0)
        return status;
    Json *json = json_object(), *list = json_set(json, "projects", json_array());
    Table table = {0};
    table_row(&table, "FOLDER", "EXISTS", "SIZE", "ID", "HOLDS");
    EACH (project, &kept.projects) {
        if (holds_anything(project)) {
            add_json(list, project);
            add_rows(&table, project);
        }
    }
    if (has_flag(call, "--json"))
        return print_json(json);
    if (table.len > 1)
        table_print(&table, TABLE_HEADED);
    else
        report_notice("nothing is kept for any project");
    return 0;
}

static const char *path_meant(const char *word)
{
    const char *path = path_expand_home(word, place_home());
    return path_resolve(*path == '/' || !place_working() ? path : path_join(place_working(), path)).physical;
}

static bool is_named(const ProjectFolder *folder, const char *word)
{
    return str_eq(project_folder_key(folder), word) || str_eq(folder->path, path_meant(word));
}

/* A folder that exists stands for its whole project, and one that is gone for itself alone. */
static size_t choose(Kept *kept, const char *word)
{
    const bool exists = file_is_folder(path_meant(word));
    const char *whole = exists ? project_folder(path_meant(word)).project : NULL;
    size_t chosen = 0;
    EACH (project, &kept->projects)
        EACH (own, &project->folders)
            whole = !exists && own->exists && is_named(&own->folder, word) ? project->id : whole;
    EACH (project, &kept->projects)
        EACH (own, &project->folders)
            chosen += own->is_chosen = whole ? str_eq(project->id, whole) : is_named(&own->folder, word);
    return chosen;
}

static bool check_one_folder(const Kept *kept, const char *word, Error *err)
{
    StrVec folders = {0};
    EACH (project, &kept->projects)
        EACH (own, &project->folders)
            if (is_named(&own->folder, word) && !own->exists)
                vec_push(&folders, project_folder_key(&own->folder));
    return folders.len == 0 || !file_is_folder(path_meant(word)) ||
           fail(err,
                "another folder was at that path before, so it is not clear which you mean\n"
                "name the one that is gone by its id, %s; or run `sagent projects remove` in the present one",
                strings_join(folders.items, " or "));
}

static int projects_remove(const Invocation *call)
{
    Launch launch;
    Kept kept;
    Error err = {0};
    const char *word = call->args.len > 1 ? call->args.items[1] : ".";
    const int status = load_kept(call, &launch, &kept);
    if (status != 0)
        return status;
    if (call->args.len > 1 && !check_one_folder(&kept, word, &err))
        return exit_with(EXIT_USAGE, &err);
    if (choose(&kept, word) == 0) {
        error_set(&err, "nothing is kept for %s\n`sagent projects` lists what is",
                  path_shown(path_meant(word), place_home()));
        return exit_with(EXIT_USAGE, &err);
    }
    report_notice("this deletes what sagent keeps for these folders, and none of their own files:\n%s",
                  strings_join(kept_describe_chosen(&kept).items, "\n"));
    if (!report_confirm("Delete it?", &err))
        return exit_with(EXIT_USAGE, &err);
    if (!kept_remove_chosen(&kept, &err))
        return exit_with(EXIT_REFUSED, &err);
    puts("deleted");
    return 0;
}

static bool find_gone(const char *word, ProjectFolder *gone, Error *err)
{
    const ProjectFolders all = project_folders();
    StrVec keys = {0};
    EACH (folder, &all) {
        if (is_named(folder, word) && !project_folder_exists(folder)) {
            vec_push(&keys, project_folder_key(folder));
            *gone = *folder;
        }
    }
    if (keys.len > 1)
        return fail(err, "several folders have been at that path\nname one by its id: %s",
                    strings_join(keys.items, ", "));
    return keys.len == 1 ||
           fail(err, "no folder that is gone has the path or the id \"%s\"\n`sagent projects` lists them",
                text_excerpt(word));
}

static int projects_adopt(const Invocation *call)
{
    Launch launch;
    ProjectFolder gone = {0};
    Error err = {0};
    if (!load(call, &launch, &err) || !launch_gather_facts(&launch, &err) ||
        !find_gone(call->args.items[1], &gone, &err))
        return exit_with(EXIT_USAGE, &err);
    const char *here = launch.facts.workspace.physical;
    if (!check_no_writer(here, "this folder", &err) || !project_adopt(here, &gone, &err))
        return exit_with(EXIT_REFUSED, &err);
    printf("this folder now has what was kept for %s\n", path_shown(gone.path, place_home()));
    return 0;
}

int command_projects(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"list", projects_list, 0, 0, "[--json]"},
        {"remove", projects_remove, 0, 1, "[PATH | ID]"},
        {"adopt", projects_adopt, 1, 1, "PATH | ID"},
        {0},
    };
    return run_subcommand(call, "projects", subcommands);
}
