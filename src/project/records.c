/* The record of each folder in which an agent has been able to write. No sandbox can reach these. */
#include <errno.h>
#include <unistd.h>

#include "internal.h"
#include "sagent/base/hash.h"
#include "sagent/base/json.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

#define RECORDS_FOLDER "projects-1"

static const char *record_path(const char *identity)
{
    const Buf text = buf_of(identity);
    return place_state(strf(RECORDS_FOLDER "/%s.json", hash_bytes(text.data, text.len)));
}

static bool read_file(const char *path, ProjectFolder *folder)
{
    const Json *record = json_parse(file_text(path));
    const ProjectFolder read = {json_string(record, "path", NULL),    json_string(record, "identity", NULL),
                                json_string(record, "project", NULL), json_string(record, "origin", NULL),
                                json_true(record, "in_repository"),   json_strings(record, "moves"),
                                json_number(record, "since_ms", 0)};
    if (!read.path || !read.identity || !read.project || !read.origin)
        return false;
    *folder = read;
    return true;
}

bool record_read(const char *identity, ProjectFolder *folder)
{
    return read_file(record_path(identity), folder);
}

bool record_write(const ProjectFolder *folder, Error *err)
{
    Json *record = json_object();
    json_set_string(record, "path", folder->path);
    json_set_string(record, "identity", folder->identity);
    json_set_string(record, "project", folder->project);
    json_set_string(record, "origin", folder->origin);
    json_set_bool(record, "in_repository", folder->in_repository);
    json_set_strings(record, "moves", folder->moves.items);
    json_set_number(record, "since_ms", folder->since_ms);
    const Buf text = buf_of(json_print(record));
    return file_write_durable(record_path(folder->identity), &text, 0600, err);
}

bool record_remove(const char *identity)
{
    return unlink(record_path(identity)) == 0 || errno == ENOENT;
}

ProjectFolders records_all(void)
{
    ProjectFolders all = {0};
    ProjectFolder folder;
    const StrVec names = folder_list(place_state(RECORDS_FOLDER));
    EACH (name, &names)
        if (str_ends(*name, ".json") && read_file(place_state(path_join(RECORDS_FOLDER, *name)), &folder))
            PUSH(&all, folder);
    return all;
}

bool records_begun(void)
{
    return file_exists(place_state(RECORDS_FOLDER));
}

/* A snapshot of a file system holds folders with the very same identity. Each is then known with its path. */
const char *identity_of_twin(const char *identity, const char *path)
{
    return strf("%s %s", identity, path);
}

bool folder_is_at(const ProjectFolder *folder, const char *path)
{
    const char *identity = folder_identity(path);
    return identity &&
           (str_eq(identity, folder->identity) || str_eq(identity_of_twin(identity, path), folder->identity));
}

bool project_folder_exists(const ProjectFolder *folder)
{
    return folder_is_at(folder, folder->path);
}
