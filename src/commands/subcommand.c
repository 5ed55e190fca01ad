#include <string.h>

#include "common.h"
#include "sagent/base/text.h"

static bool fits(const Invocation *call, const Subcommand *subcommand)
{
    const size_t count = call->args.len > 0 ? call->args.len - 1 : 0;
    EACH (flag, &call->flags)
        if (!strstr(subcommand->usage, str_before(*flag, "=")))
            return false;
    return count >= subcommand->fewest && count <= subcommand->most;
}

int run_subcommand(const Invocation *call, const char *command, const Subcommand *subcommands)
{
    const char *wanted = call->args.len > 0 ? call->args.items[0] : subcommands[0].name;
    Error err = {0};
    StrVec names = {0};
    for (const Subcommand *subcommand = subcommands; subcommand->name; subcommand++) {
        vec_push(&names, subcommand->name);
        if (!str_eq(subcommand->name, wanted))
            continue;
        if (fits(call, subcommand))
            return subcommand->run(call);
        error_set(&err, "wrong arguments for `%s %s`\nusage: %s %s %s %s", command, wanted, report_name(),
                  command, wanted, subcommand->usage);
        return exit_with(EXIT_USAGE, &err);
    }
    const char *near = text_nearest(wanted, names.items);
    error_set(&err, "`%s` has no subcommand \"%s\"\n%s", command, text_excerpt(wanted),
              near ? strf("did you mean %s?", near) : strf("`%s help %s` lists them", report_name(), command));
    return exit_with(EXIT_USAGE, &err);
}
