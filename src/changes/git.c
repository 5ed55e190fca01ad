/* git as a tool of our own: it reads no configuration that the user or the agent wrote. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "sagent/os.h"
#include "sagent/path.h"
#include "sagent/places.h"

enum { INDEX_TIMEOUT_MS = 5000 /* it may be a FIFO */ };

Child plain_git_from(const char *git_folder, const char *const *args)
{
    Child git = child_of("git", "-c", "safe.bareRepository=all", "-c", "core.attributesFile=/dev/null");
    vec_extend(&git.argv, args);
    EACH_STRING (entry, env_all())
        if (str_starts(*entry, "GIT_") && !str_starts(*entry, "GIT_EXEC_PATH="))
            vec_push(&git.env, str_before(*entry, "="));
    vec_add(&git.env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ATTR_NOSYSTEM=1",
            "GIT_NO_REPLACE_OBJECTS=1", strf("GIT_DIR=%s", git_folder ? git_folder : "/dev/null"));
    git.folder = "/";
    git.output_limit = SIZE_MAX;
    git.is_cleanup = true; /* a run that a signal ended is still recorded */
    return git;
}

bool git_folder_make(const char *folder, bool sha256, Error *err)
{
    const char *config =
        sha256 ? "[core]\nbare = true\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
               : "[core]\nbare = true\ncompression = 1\nbigFileThreshold = 8m\n[fastimport]\nunpackLimit = 0\n";
    return folder_make(path_join(folder, "objects/pack"), err) && folder_make(path_join(folder, "refs"), err) &&
           file_ensure(path_join(folder, "config"), config, err) &&
           file_ensure(path_join(folder, "HEAD"), "ref: refs/heads/none\n", err);
}

StrVec tracked_paths(const char *root)
{
    const char *pointer = str_after(file_text(path_join(root, ".git")), "gitdir: ");
    const char *own = !pointer            ? path_join(root, ".git")
                      : pointer[0] == '/' ? str_before(pointer, "\r\n")
                                          : path_join(root, str_before(pointer, "\r\n"));
    const char *config =
        file_text(path_join(own, file_exists(path_join(own, "commondir")) ? "../../config" : "config"));
    const bool sha256 = strstr(str_lower(config), "objectformat = sha256") != NULL;
    const char *empty = place_state(sha256 ? "empty-sha256.git" : "empty-sha1.git");
    Child git = plain_git(empty, "ls-files", "-z");
    vec_push(&git.env, strf("GIT_INDEX_FILE=%s/index", own));
    git.timeout_ms = INDEX_TIMEOUT_MS;
    StrVec paths = {0};
    if (file_exists(path_join(own, "index")) && git_folder_make(empty, sha256, NULL) && child_run(&git, NULL))
        paths = buf_split_nul(&git.out);
    vec_sort(&paths);
    return paths;
}

static int compare_start(const void *prefix, const void *item)
{
    return strncmp(prefix, *(const char *const *)item, strlen(prefix));
}

static int compare_whole(const void *path, const void *item)
{
    return strcmp(path, *(const char *const *)item);
}

bool sorted_covers(const StrVec *sorted, const char *path)
{
    return sorted->items &&
           (bsearch(path, sorted->items, sorted->len, sizeof(const char *), compare_whole) ||
            bsearch(strf("%s/", path), sorted->items, sorted->len, sizeof(const char *), compare_start));
}
