/* Naming what a project links to, or depends on, outside the sandbox. */
#include <fcntl.h>
#include <string.h>

#include "sagent/base/path.h"
#include "session.h"

enum { MOST_LINKS = 2000, MOST_NAMED = 5 };

typedef struct {
    const Launch *launch;
    StrVec places, lines;
} Search;

/* The image has its own system folders. */
static void check_target(Search *search, const char *source, const char *verb, const char *target)
{
    const Launch *launch = search->launch;
    const PlanInput input = launch_plan_input(launch);
    const ResolvedPath path = path_resolve(target);
    if (!path.exists || search->lines.len == MOST_NAMED || plan_shares_path(&launch->plan, path.physical) ||
        path_within_any(path.physical, search->places.items) ||
        path_within_any(path.physical, STRINGS("/usr", "/bin", "/lib", "/etc", "/dev", "/proc", "/opt",
                                               "/System", "/Library", "/nix")))
        return;
    vec_push(&search->places, path.physical);
    vec_push(&search->lines,
             strf("%s %s %s, which is not in the sandbox%s", path_shown(source, launch->facts.home), verb,
                  path_shown(path.physical, launch->facts.home),
                  plan_offer_mount(&input, &launch->plan, &path, false)));
}

void outside_links_report(const Launch *launch, const Manifest *files)
{
    const char *top = launch->plan.workspace;
    Search search = {.launch = launch};
    size_t links = 0;
    EACH_STRING (name, STRINGS("package.json", "go.mod", "go.work", "Cargo.toml", "pyproject.toml",
                               "requirements.txt", "Gemfile", "composer.json")) {
        Buf text = {0};
        const StrVec words = str_split(
            file_read_physical(path_join(top, *name), MIB, &text) ? buf_text(&text) : "", " \t\r\n\"':=");
        EACH (word, &words)
            if (str_starts(*word, "../") && links++ < MOST_LINKS)
                check_target(&search, *name, "names", path_join(top, *word));
    }
    EACH (entry, files)
        if (entry->kind == ENTRY_LINK && *entry->path != '/' && !path_in_git(entry->path) &&
            links++ < MOST_LINKS)
            check_target(&search, entry->path, "links to", path_join(top, entry->path));
    once_report(launch->facts.folder.origin, &search.lines, &(StrVec){0});
    once_remember(launch->facts.folder.origin, &search.lines);
}
