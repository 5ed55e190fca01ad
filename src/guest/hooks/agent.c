/* The agent's name leads to the guest, which starts it with the library that watches its hooks. */
#include <stdlib.h>
#include <unistd.h>

#include "hooks.h"
#include "sagent/base/path.h"
#include "sagent/sys/child.h"
#include "sagent/sys/file.h"
#include "sagent/sys/os.h"
#include "sagent/sys/places.h"
#include "watch.h"

void exec_as(const char *path, const char *const *argv)
{
    const union {
        const char *const *given;
        char *const *wanted;
    } words = {argv};
    if (words.wanted)
        execv(path, words.wanted);
}

bool hooks_prepare(const Handover *handover, Error *err)
{
    Json *hooks = handover->hooks;
    if (!hooks)
        return true;
    const char *name = json_string(hooks, "agent", ""), *link = path_join(PRIVATE_BIN, name);
    const char *program = file_exists(link) ? path_resolve(link).physical : program_find(name);
    if (!program)
        return true;
    json_set_string(hooks, "program", program);
    json_set_string(hooks, "command", handover->name);
    const Buf text = buf_of(json_print_compact(hooks));
    unlink(link);
    return file_write(HOOKS_FILE, &text, 0600, err) && folder_make(PRIVATE_BIN, err) &&
           (symlink(SANDBOX_GUEST, link) == 0 || fail_errno(err, "cannot make %s", link));
}

int hooks_start_agent(const char *const *argv)
{
    const Json *hooks = json_parse(file_text(HOOKS_FILE));
    if (!str_eq(json_string(hooks, "agent", NULL), path_name(argv[0])))
        return -1;
    const char *others = env_or("LD_PRELOAD", NULL), *mark = json_string(hooks, "mark", NULL);
    const char *program = json_string(hooks, "program", "");
    setenv("LD_PRELOAD", others ? strf(WATCH_LIBRARY ":%s", others) : WATCH_LIBRARY, 1);
    setenv(WATCH_AGENT_VARIABLE, strf("%d", getpid()), 1);
    if (mark)
        setenv(WATCH_MARK_VARIABLE, mark, 1);
    exec_as(program, argv);
    return process_refuse(strf("cannot run %s", program));
}
