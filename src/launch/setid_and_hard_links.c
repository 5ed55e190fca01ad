/* After a run: disarming the set-id files that it left, and warning of hard links that it edited. */
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/base/text.h"
#include "sagent/guard/guard.h"
#include "session.h"

/* A rootless engine needs no root helper: its root is an unprivileged user on the host. */
StrVec traces_helper_options(const PlanInput *in, const Plan *plan)
{
    const Helper helper = {.workspace = plan->workspace,
                           .root_with = STRINGS("CHOWN", "DAC_OVERRIDE", "FOWNER")};
    return !in->engine->rootless && plan->image ? engine_helper_options(in->engine, &helper) : (StrVec){0};
}

static bool run_root_helper(const Run *run, const char *folder, int64_t since_ms, StrVec *changed, Error *err)
{
    const User user = user_current();
    Child helper = engine_folder_helper(
        &run->record.root_helper, folder, run->record.image,
        STRINGS("/opt/sagent/bin/drop-set-id", HELPER_FOLDER, strf("%u", (unsigned)user.uid),
                strf("%u", (unsigned)user.gid),
                strf("%lld.%03lld", (long long)since_ms / 1000, (long long)since_ms % 1000)));
    const bool ran = child_run(&helper, err);
    *changed = buf_split_nul(&helper.out);
    return ran;
}

static void drop_set_id(const Run *run, const char *folder, const StrVec *suspects, int64_t since_ms)
{
    const char *workspace = run->record.workspace;
    StrVec changed = {0};
    Error err = {0};
    if (!run_root_helper(run, folder, since_ms, &changed, &err))
        notice_add(
            workspace, NOTICE_VITAL,
            strf(
                "COULD NOT take the set-id bit from what this run left in %s: %s%s\nremove those, or anyone on this computer may become root",
                text_escape(folder), err.cause, text_list(suspects)));
    else if (changed.len > 0)
        notice_add(
            workspace, NOTICE_VITAL,
            strf(
                "this run left files in %s that would run as another user; they are now yours, without the set-id bit:%s",
                text_escape(folder), text_list(&changed)));
}

void traces_check(const Run *run, const Manifest *recorded)
{
    const char *workspace = run->record.workspace;
    const int64_t since_ms = run->record.started_ms;
    const bool had_root = run->record.root_helper.len > 0;
    const StrVec folders = since_ms ? run->record.writable : (StrVec){0};
    EACH (folder, &folders) {
        bool is_covered = false;
        EACH (other, &folders)
            is_covered |= path_within(*folder, *other) && (!str_eq(*folder, *other) || other < folder);
        const Manifest *known = str_eq(*folder, workspace) ? recorded : NULL;
        /* The run folder is closed to others, and is about to go. */
        if (is_covered || path_within(*folder, run->folder) || (!had_root && !known))
            continue;
        const Traces traces = traces_find(*folder, known, since_ms);
        if (had_root && traces.set_id.len > 0)
            drop_set_id(run, *folder, &traces.set_id, since_ms);
        if (traces.linked_outside.len > 0)
            notice_add(
                workspace, NOTICE_VITAL,
                strf(
                    "this run edited files that are hard links to files outside the folder, and undo does not cover them:%s\n"
                    "those have changed too; if they are pnpm's, `pnpm install --force` repairs them",
                    text_list(&traces.linked_outside)));
    }
}
