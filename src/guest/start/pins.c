/* The versions that a project pins, or the settings name. A script reads the files, and asks the host to
 * install them. Its answer is kept for a day, so that most launches only compare a hash. */
#include <stdlib.h>
#include <string.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/spool.h"
#include "start.h"

#define ANSWER PINS_FILE
#define KEPT_ANSWERS SANDBOX_HOME "/.local/share/sagent/pins-1"

enum { DAY_SECONDS = 24 * 60 * 60, INSTALL_WAIT_MS = 30 * 60 * 1000 };

/* In order of precedence. docker/rootfs/opt/sagent/python/version_files.py reads them. */
static const char *const *const file_names =
    STRINGS(".nvmrc", ".node-version", ".python-version", ".go-version", ".java-version", "rust-toolchain",
            "rust-toolchain.toml", "mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml",
            "mise/config.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml",
            ".tool-versions", "go.work", "go.mod", "package.json");

/* Most projects have these two without a pin in them. */
static bool may_pin(const char *path)
{
    const char *text = file_text(path);
    return str_ends(path, "/package.json") ? strstr(text, "\"packageManager\"") != NULL
           : str_ends(path, "/go.mod")     ? strstr(text, "toolchain") != NULL
                                           : *text;
}

/* From the working folder up to the workspace's top. */
static StrVec find_files(const char *top)
{
    StrVec files = {0};
    for (const char *folder = place_working(); folder && path_within(folder, top);
         folder = path_parent(folder)) {
        EACH_STRING (name, file_names)
            if (may_pin(path_join(folder, *name)))
                vec_push(&files, path_join(folder, *name));
        if (str_eq(folder, top))
            break;
    }
    return files;
}

/* Everything that the answer depends on. */
static const char *question_of(const StrVec *files, const char *network)
{
    Buf text = buf_of(
        strf("%lld %s %s", (long long)(clock_now() / DAY_SECONDS), network, file_text("/opt/sagent/versions")));
    EACH_STRING (name, STRINGS("PATH", "NPM_CONFIG_PREFIX", "PYTHONUSERBASE", "JAVA_HOME", "RUSTUP_TOOLCHAIN",
                               TOOLCHAINS_VARIABLE))
        buf_printf(&text, "%s\n", env_or(*name, ""));
    buf_puts(&text, strings_join(folder_list(SANDBOX_TOOLCHAINS).items, " "));
    EACH (file, files) {
        buf_printf(&text, "%s\n", *file);
        Buf content = {0};
        file_read(*file, MIB, &content, NULL);
        buf_puts(&text, hash_bytes(buf_text(&content), content.len));
    }
    return hash_bytes(text.data, text.len);
}

static bool find_answer(const StrVec *files, const char *network, Error *err)
{
    const char *kept = path_join(KEPT_ANSWERS, hash_short(files->len ? files->items[0] : "")),
               *question = question_of(files, network);
    const char *answer = str_after(file_text(kept), question);
    if (answer)
        return file_ensure(ANSWER, strf("%s\n", answer), err);
    StrVec script = {0};
    vec_add(&script, SANDBOX_TOOLCHAINS_PROGRAM, "pins", ANSWER, network, report_name());
    vec_extend(&script, files->items);
    const int status = process_run_aside(script.items);
    if (!file_exists(ANSWER))
        return fail(err, "%s ended with status %d", script.items[0], status);
    if (status == 0)
        file_ensure(kept, strf("%s%s", question_of(files, network), file_text(ANSWER)), NULL);
    return true;
}

bool pins_provide(const Handover *handover, Error *err)
{
    if (!handover->has_project)
        return true;
    const StrVec files = find_files(handover->workspace);
    if (files.len == 0 && !getenv(TOOLCHAINS_VARIABLE))
        return true;
    if (!find_answer(&files, handover->project_offline ? "offline" : "online", err))
        return false;
    const StrVec lines = str_split(file_text(ANSWER), "\n");
    EACH (line, &lines) {
        const char *node = str_after(*line, "SAGENT_PINNED_NODE="); /* its version and its folder */
        if (**line == '#') {
            report_warning("%s", *line + 1);
        } else if (node && strchr(node, ' ')) {
            node_offer_headers(handover, str_before(node, " "), strchr(node, ' ') + 1);
            file_ensure(SANDBOX_RUN "/" PINNED_NODE_FILE, str_before(node, " "), NULL);
        }
    }
    return true;
}

int guest_ask_toolchain(const char *const *args)
{
    Error err = {0};
    Buf answer = {0};
    const Buf request = buf_of(strings_join(args, " "));
    const bool served = spool_ask(SANDBOX_SPOOL, VERB_TOOLCHAIN, &request, INSTALL_WAIT_MS, &answer, &err);
    fputs(served ? buf_text(&answer) : err.cause, stdout);
    return !served;
}
