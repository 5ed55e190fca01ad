/* The approved copies. A project's folder in the store has each content under its hash, and a record that
 * lists them. The record is written last and removed first, so an approval is whole or absent. */
#include "sagent/base/hash.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/project/project.h"
#include "sagent/settings/project_conf.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define RECORD "approved.json"

static const char *hash_of(const Buf *content)
{
    return hash_bytes(buf_text(content), content->len);
}

static const char *stored(const char *folder, const char *name)
{
    return path_tidy(path_join(project_store_at(folder, STORE_APPROVAL), name));
}

const char *approval_copy(const ProjectConf *project, const ProjectFile *file)
{
    return stored(project->folder, hash_of(&file->content));
}

const char *approval_find(const char *workspace)
{
    if (!file_exists(project_stores_folder(STORE_APPROVAL)))
        return NULL;
    for (const char *folder = workspace; folder && !str_eq(folder, "/"); folder = path_parent(folder))
        if (file_exists(stored(folder, RECORD)))
            return folder;
    return NULL;
}

static bool read_copies(ProjectConf *project)
{
    Buf record = {0};
    if (!file_read(stored(project->folder, RECORD), MIB, &record, NULL))
        return false;
    EACH_JSON (entry, json_at(json_parse(buf_text(&record)), "files")) {
        ProjectFile file = {.name = json_string(entry, "name", "")};
        const char *hash = json_string(entry, "sha256", "");
        if (!file_read(stored(project->folder, hash), LARGEST_PROJECT_FILE, &file.content, NULL) ||
            !str_eq(hash_of(&file.content), hash))
            return false;
        PUSH(&project->files, file);
    }
    return project->files.len > 0;
}

bool approval_read(const char *folder, ProjectConf *project, Error *err)
{
    *project = (ProjectConf){.folder = folder};
    return (read_copies(project) && project_parse(&project->files.items[0].content, project, err)) ||
           fail(err,
                "the approved copy of %s cannot be read\n"
                "approve it again with `sagent trust`, or drop it with `sagent trust --revoke`",
                project_shown(folder));
}

bool approval_write(const ProjectConf *project, Error *err)
{
    if (!project_keep(project->folder, err))
        return false;
    Json *record = json_object();
    json_set_string(record, "folder", project->folder);
    Json *files = json_set(record, "files", json_array());
    EACH (file, &project->files) {
        if (!file_write_durable(approval_copy(project, file), &file->content, 0600, err))
            return false;
        Json *entry = json_append_object(files);
        json_set_string(entry, "name", file->name);
        json_set_string(entry, "sha256", hash_of(&file->content));
    }
    const Buf text = buf_of(json_print(record));
    return file_write_durable(stored(project->folder, RECORD), &text, 0600, err);
}

bool approval_revoke(const char *folder, Error *err)
{
    return (tree_remove(stored(folder, RECORD)) && tree_remove(stored(folder, ""))) ||
           fail_errno(err, "cannot remove %s", path_shown(stored(folder, ""), place_home()));
}

StrVec approval_folders(void)
{
    const ProjectFolders all = project_folders();
    StrVec folders = {0};
    EACH (folder, &all)
        if (project_folder_exists(folder) && file_exists(stored(folder->path, RECORD)))
            vec_push(&folders, folder->path);
    return folders;
}
