/* The approved copies. A project's folder in the store has each content under its hash, and a record that
 * lists them. The record is written last and removed first, so an approval is whole or absent. */
#include "sagent/file.h"
#include "sagent/hash.h"
#include "sagent/json.h"
#include "sagent/path.h"
#include "sagent/places.h"
#include "sagent/project.h"

#define STORE "trusted-1"
#define RECORD "approved.json"

static const char *hash_of(const Buf *content)
{
    return hash_bytes(buf_text(content), content->len);
}

/* The whole hash, because whoever wrote a repository picks the names of its folders. */
static const char *stored(const char *folder, const char *name)
{
    const Buf path = buf_of(folder);
    return path_tidy(place_state(strf(STORE "/%s/%s", hash_of(&path), name)));
}

const char *approval_copy(const Project *project, const ProjectFile *file)
{
    return stored(project->folder, hash_of(&file->content));
}

const char *approval_find(const char *workspace)
{
    if (!file_exists(place_state(STORE)))
        return NULL;
    for (const char *folder = workspace; folder && !str_eq(folder, "/"); folder = path_parent(folder))
        if (file_exists(stored(folder, RECORD)))
            return folder;
    return NULL;
}

static bool read_copies(Project *project)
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

bool approval_read(const char *folder, Project *project, Error *err)
{
    *project = (Project){.folder = folder};
    return (read_copies(project) && project_parse(&project->files.items[0].content, project, err)) ||
           fail(err,
                "the approved copy of %s cannot be read\n"
                "approve it again with `sagent trust`, or drop it with `sagent trust --revoke`",
                project_shown(folder));
}

bool approval_write(const Project *project, Error *err)
{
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
    const StrVec names = folder_list(place_state(STORE));
    StrVec folders = {0};
    EACH (name, &names) {
        const Json *record = json_parse(file_text(place_state(strf(STORE "/%s/" RECORD, *name))));
        const char *folder = json_string(record, "folder", "");
        if (file_is_folder(folder))
            vec_push(&folders, folder);
    }
    return folders;
}
