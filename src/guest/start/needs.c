/* The programs and files that hooks, servers and settings name by the host's paths. Each such path
 * that is not here already becomes a link to its equivalent. One that has none gets a warning at every
 * start, or stops the launch if a hook that can block the agent cannot do without it. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "../hooks/hooks.h"
#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "start.h"

/* Agents share the home folder, so links there point through this, which leads to the
 * running agent's volume. */
#define OWN_VOLUME SANDBOX_PRIVATE "/config"
#define HOME_LINKS_FILE ".sagent/home-links"

enum { FIRST_LINE = 256 };

typedef struct {
    const char *path, *shown; /* a bare name is looked for on PATH */
    const char *by;           /* what needs it, for the warning; NULL for no warning */
    const char *stand_in, *fix;
    const char *guard; /* the command of a hook that can block, and cannot start without it */
    bool runs, is_interpreter;
} Need;
typedef LIST_OF(Need) Needs;

static const char *found(const char *path)
{
    if (path[0] == '/')
        return access(path, F_OK) == 0 ? path : NULL;
    return access(path_join(PRIVATE_BIN, path), F_OK) == 0 ? path_join(PRIVATE_BIN, path) : program_find(path);
}

/* The image's program of the same name. A virtual environment's Python has packages that the image's lacks. */
static const char *program_in_image(const char *path)
{
    EACH_STRING (part, STRINGS("venv", "virtualenv", "/envs/", "/uv/tools/"))
        if (strstr(path, *part))
            return NULL;
    if (!strings_have(STRINGS("bin", "sbin", "shims"), path_name(path_parent(path))))
        return NULL;
    return program_find(str_starts(path_name(path), "python3.") ? "python3" : path_name(path));
}

static Buf start_of(const char *path)
{
    Buf start = {0};
    char bytes[FIRST_LINE];
    AUTO_FD file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const ssize_t len = read(file, bytes, sizeof bytes);
    buf_add(&start, bytes, len > 0 ? (size_t)len : 0);
    return start;
}

static const char *interpreter_of(const char *script)
{
    const Buf start = start_of(script);
    const char *line = str_after(buf_text(&start), "#!");
    const StrVec words = str_split(line ? str_before(line, "\n") : "", " \t");
    EACH (word, &words)
        if (!str_eq(*word, "/usr/bin/env") && **word != '-' && !strchr(*word, '='))
            return *word;
    return NULL;
}

static bool is_for_another_system(const char *program)
{
    const Buf start = start_of(program);
    return strlen(buf_text(&start)) < start.len && !str_starts(start.data, "\177ELF") &&
           !str_starts(start.data, "#!");
}

static void add_need(Needs *needs, Need need)
{
    if (need.runs && !need.stand_in && !found(need.path))
        need.stand_in = program_in_image(need.path);
    PUSH(needs, need);
    const char *program = found(need.path) ? found(need.path) : need.stand_in;
    const char *interpreter = program && need.runs && !need.is_interpreter ? interpreter_of(program) : NULL;
    if (interpreter)
        add_need(needs, (Need){interpreter, strf("%s (named in the first line of %s)", interpreter, need.shown),
                               need.by, .guard = need.guard, .runs = true, .is_interpreter = true});
}

static Needs read_needs(const Handover *handover)
{
    Needs needs = {0};
    EACH_JSON (need, handover->needs) {
        const char *copy = json_string(need, "copy", NULL);
        const char *stand_in = copy ? path_join(OWN_VOLUME, copy) : json_string(need, "mounted_at", NULL);
        add_need(&needs, (Need){json_string(need, "path", ""), json_string(need, "shown", ""),
                                json_true(need, "quiet") ? NULL : json_string(need, "by", NULL),
                                stand_in && found(stand_in) ? stand_in : NULL, json_string(need, "fix", NULL),
                                json_string(need, "guard", NULL), .runs = json_true(need, "runs")});
    }
    return needs;
}

/* Links in the home folder outlive the run. Those that have come to lead nowhere go, and the
 * rest is returned. */
static StrVec tidy_home_links(const char *record)
{
    const StrVec links = str_split(record, "\n");
    StrVec kept = {0};
    EACH (link, &links) {
        const char *target = link_target_at(AT_FDCWD, *link);
        if (target && path_within(target, OWN_VOLUME) && (found(target) || unlink(*link) != 0))
            vec_push(&kept, *link);
    }
    return kept;
}

static bool link_needs(const Handover *handover, const Needs *needs, StrVec *home_links, Error *err)
{
    const StrVec host_folders = handover->host_folders;
    StrVec for_root = {0};
    EACH (need, needs) {
        if (!need->stand_in || found(need->path))
            continue;
        const char *place =
            need->path[0] == '/' ? path_resolve(need->path).physical : path_join(PRIVATE_BIN, need->path);
        if (path_within_any(place, host_folders.items))
            continue;
        if (!link_make(need->stand_in, place))
            vec_add(&for_root, need->stand_in, place);
        else if (path_within(place, place_home()))
            vec_push_once(home_links, place);
    }
    return links_make_as_root(&for_root, err);
}

/* A bare name may be the shell's own, or belong to a pinned version. */
static bool shell_knows(const char *name)
{
    return name[0] != '/' &&
           process_run_aside(STRINGS("bash", "-c", "command -v -- \"$0\" >/dev/null", name)) == 0;
}

static const char *warning_for(const Need *need)
{
    const char *program = found(need->path);
    if (program ? !(need->runs && is_for_another_system(program)) : shell_knows(need->path))
        return NULL;
    const char *fix =
        need->stand_in && !program ? "move it into your home folder"
        : need->fix && !program
            ? need->fix
            : strf("install %s in `%s shell` or with SAGENT_APT_PACKAGES, and call it by that name",
                   path_name(need->path), report_name());
    return strf("%s will not work: %s %s; %s", need->by, need->shown,
                program ? "is built for another system" : "is not in the sandbox", fix);
}

static bool stops_launch(const Handover *handover, const Need *need)
{
    return need->guard && json_true(handover->hooks, "stop_launch");
}

bool needs_check_guards(const Handover *handover, Error *err)
{
    const Needs needs = read_needs(handover);
    EACH (need, &needs) {
        const char *problem = stops_launch(handover, need) ? warning_for(need) : NULL;
        if (problem)
            return fail(err, "%s\n%s", problem, hook_skip_advice(need->guard));
    }
    return true;
}

bool needs_provide(const Handover *handover, Error *err)
{
    if (symlink(config_path(handover, ""), OWN_VOLUME) != 0)
        return fail_errno(err, "cannot make " OWN_VOLUME);
    const char *record = config_path(handover, HOME_LINKS_FILE), *before = file_text(record);
    StrVec home_links = tidy_home_links(before), said = {0};
    const Needs needs = read_needs(handover);
    const bool linked = link_needs(handover, &needs, &home_links, err);
    const Buf after = buf_of(strings_join(home_links.items, "\n"));
    if (!str_eq(before, buf_text(&after)))
        file_write(record, &after, 0600, NULL);
    EACH (need, &needs) {
        const char *warning = need->by && !stops_launch(handover, need) ? warning_for(need) : NULL;
        if (warning)
            vec_push_once(&said, warning);
    }
    EACH (complaint, &said)
        report_warning("%s", *complaint);
    return linked;
}
