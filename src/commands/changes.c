/* The subcommands of `changes`. */

#include "changes.h"

int command_changes(const Invocation *call)
{
    const Subcommand subcommands[] = {
        {"show", changes_show, 0, SIZE_MAX, "[--step N | --since N] [RUN | COPY] [-- PATH...]"},
        {"diff", changes_diff, 0, SIZE_MAX, "[--stat] [--step N | --since N] [RUN | COPY] [-- PATH...]"},
        {"list", changes_list, 0, 0, "[--json]"},
        {"steps", changes_steps, 0, 1, "[--json] [RUN]"},
        {"save", changes_save, 0, 1, "[NAME]"},
        {"undo", changes_undo, 0, SIZE_MAX, "[--step N | --since N] [RUN] [-- PATH...]"},
        {"extract", changes_extract, 0, SIZE_MAX, "[RUN] -- PATH..."},
        {"accept", changes_accept, 0, 0, ""},
        {"apply", changes_apply, 0, SIZE_MAX, "[--commits] [COPY] [-- PATH...]"},
        {"discard", changes_discard, 0, 1, "[COPY]"},
        {"restore", changes_restore, 0, 1, "[COPY]"},
        {0},
    };
    return run_subcommand(call, "changes", subcommands);
}
