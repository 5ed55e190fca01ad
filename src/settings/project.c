/* Finding and reading a project's .sagent.conf and the files that it names, all of which are hostile input. */
#include "sagent/settings/project_conf.h"

#include <errno.h>
#include <string.h>

#include "conf.h"
#include "sagent/base/path.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

const char *project_shown(const char *folder)
{
    return path_shown(path_join(folder, PROJECT_FILE), place_home());
}

static bool exists_in(const char *folder, const char *name)
{
    struct stat info;
    return lstat(path_join(folder, name), &info) == 0;
}

const char *project_conf_find(const char *workspace)
{
    const char *nearest = NULL;
    for (const char *folder = workspace; folder && !str_eq(folder, "/"); folder = path_parent(folder)) {
        if (!nearest && exists_in(folder, PROJECT_FILE))
            nearest = folder;
        if (str_eq(nearest, workspace) || exists_in(folder, ".git"))
            return nearest;
    }
    return NULL;
}

static bool names_a_file(const ProjectEntry *entry)
{
    return settings_table[entry->id].project == PROJECT_BUILD_FILE && *entry->value;
}

static bool read_file_name(ProjectEntry *entry, Error *err)
{
    const char *given = str_trim(entry->value);
    entry->value = !*given || str_eq(str_lower(given), "none") ? "" : path_tidy(given);
    return !*entry->value || (path_stays_inside(entry->value) && !strchr("~$/", *given)) ||
           fail(err,
                "%s: \"%s\" is not a path within the project\n"
                "write it from the folder of " PROJECT_FILE ", such as tools/sandbox.Dockerfile",
                settings_table[entry->id].name, text_excerpt(given));
}

static bool read_entry(const ConfLine *line, ProjectEntry *entry, Error *err)
{
    if (line->kind == LINE_SECTION)
        return fail(err,
                    "a project's file has no sections\n"
                    "remove this line; sections belong in your own file, which `sagent config path` names");
    if (line->problem.cause) {
        *err = line->problem;
        return false;
    }
    if (!setting_find(line->key, &entry->id, err))
        return false;
    const Setting *setting = &settings_table[entry->id];
    if (setting->project == PROJECT_NEVER || setting->project == PROJECT_UNSTATED)
        return fail(err,
                    "a project cannot set %s\n"
                    "remove this line; each user can run `sagent config set --project %s VALUE`",
                    setting->name, setting->name);
    entry->value = line->value;
    return setting->project == PROJECT_BUILD_FILE ? read_file_name(entry, err)
                                                  : setting_apply(entry->id, line->value, &(Value){0}, err);
}

bool project_parse(const Buf *content, ProjectConf *project, Error *err)
{
    const Conf conf = conf_parse(content);
    EACH (line, &conf.lines) {
        if (line->kind == LINE_OTHER && !line->problem.cause)
            continue;
        ProjectEntry entry = {.line = (size_t)(line - conf.lines.items) + 1};
        if (!read_entry(line, &entry, err))
            return fail_within(err, "%s:%zu", project_shown(project->folder), entry.line);
        PUSH(&project->entries, entry);
    }
    return true;
}

bool project_read_file(const char *folder, const char *name, Buf *content, Error *err)
{
    const char *path = path_join(folder, name), *shown = path_shown(path, place_home());
    if (file_read_physical(path, LARGEST_PROJECT_FILE, content))
        return strlen(buf_text(content)) == content->len ||
               fail(err, "%s: the file has NUL bytes, as UTF-16 does\nsave it as plain UTF-8 text", shown);
    if (errno == EFBIG)
        return fail(err, "%s: the file is larger than 64 KiB\nshorten it, so that it can be reviewed", shown);
    if (errno == ENOENT)
        return fail(err, "%s: there is no such file\ncreate it, or correct the name", shown);
    return fail(err,
                "%s: this cannot be read as a plain file\n"
                "make it a readable, regular file, with no symlink on the way to it",
                shown);
}

const ProjectFile *project_file(const ProjectConf *project, const char *name)
{
    EACH (file, &project->files)
        if (str_eq(file->name, name))
            return file;
    return NULL;
}

bool project_read(const char *folder, ProjectConf *project, Error *err)
{
    *project = (ProjectConf){.folder = folder};
    ProjectFile own = {.name = PROJECT_FILE};
    if (!project_read_file(folder, own.name, &own.content, err) || !project_parse(&own.content, project, err))
        return false;
    PUSH(&project->files, own);
    bool named[SETTING_COUNT] = {0};
    EACH (entry, &project->entries) {
        if (!names_a_file(entry))
            continue;
        ProjectFile file = {.name = entry->value};
        const char *origin = strf("%s:%zu", project_shown(folder), entry->line);
        if (named[entry->id])
            return fail(err, "%s: %s names a second file\nkeep one", origin, settings_table[entry->id].name);
        named[entry->id] = true;
        if (!project_read_file(folder, file.name, &file.content, err))
            return fail_within(err, "%s", origin);
        PUSH(&project->files, file);
    }
    return true;
}

bool project_equal(const ProjectConf *a, const ProjectConf *b)
{
    EACH (file, &a->files) {
        const ProjectFile *other = project_file(b, file->name);
        if (!other || !buf_equal(&file->content, &other->content))
            return false;
    }
    return true;
}
