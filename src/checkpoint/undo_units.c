/* Finding out what an undo needs to know about units, from the disk and from git. */
#include "repository.h"
#include "sagent/base/path.h"

static void add_part(Undo *all, const Undo *part)
{
    EACH (change, &part->changes)
        PUSH(&all->changes, *change);
    vec_extend(&all->refs, part->refs.items);
    vec_extend(&all->of_others, part->of_others.items);
    vec_extend(&all->left, part->left.items);
}

/* `git status` alone rewrites an index, and that is no use of the repository. */
static void overlook_refreshed_index(Store *store, const Tree *tree, const UndoInput *in, Unit *unit)
{
    const Changes since = unit_changes(unit, in->after, in->now);
    if (since.len == 1 && str_eq(since.items[0].path, path_join(unit->path, "index")) &&
        !staging_differs(store, tree, &since))
        unit->scratch = since.items[0].path;
}

/* The unit that stays, and keeps this one from going back; or NULL. */
static const Unit *staying_partner(const UndoInput *in, const Unit *unit)
{
    EACH (other, &in->units)
        if (str_eq(other->tied_to, unit->path) && why_unit_stays(in, other))
            return other;
    return NULL;
}

/* A worktree or a submodule whose git folder stays keeps the file that leads there. */
static void keep_pointers(const Tree *tree, const StrVec *staying, Undo *undo)
{
    size_t kept = 0;
    EACH (change, &undo->changes) {
        const bool is_pointer =
            !change->after && entry_is(change->before, ENTRY_FILE) && str_eq(path_name(change->path), ".git");
        const char *target =
            is_pointer ? git_pointer_in(path_parent(tree_path(tree, change->path)), ".git", "gitdir: ") : NULL;
        const char *name = target ? tree_name_of(tree, target) : NULL;
        if (!name || !strings_have(staying->items, name))
            undo->changes.items[kept++] = *change;
    }
    undo->changes.len = kept;
}

Undo undo_prepare(Store *store, const Tree *tree, UndoInput in)
{
    const Changes by_run = manifest_compare(in.before, in.after);
    AUTO_READER reader = {0};
    Undo of_git = {0};
    StrVec staying = {0};
    in.units = units_find(tree, VERSIONS(in.before, in.after, in.now), &by_run);
    units_note_open(tree, in.now, &in.units);
    EACH (unit, &in.units) {
        if (unit->is_new_repository)
            overlook_refreshed_index(store, tree, &in, unit);
        const Unit *partner = staying_partner(&in, unit);
        if (partner)
            unit->stays_with = partner->path;
        if (!unit->is_repository || !unit_is_selected(unit, &in.only)) {
            vec_add(&staying, why_unit_stays(&in, unit) ? unit->path : NULL);
            continue;
        }
        Error err = {0};
        Undo part = {0};
        Intake intake = intake_open(store);
        const RepositoryJob job = {store, tree, &in, &reader, &intake};
        const bool planned = (!partner || fail(&err, "%s", why_unit_stays(&in, unit))) &&
                             (reader.store || reader_open(store, &reader, &err)) &&
                             repository_plan(&job, unit, &part, &staying, &err);
        if (intake_close(&intake, planned ? &err : NULL) && planned)
            add_part(&of_git, &part);
        else
            vec_push(&of_git.left, unit_text(unit, err.cause));
    }
    Undo undo = undo_plan(&in, &of_git);
    keep_pointers(tree, &staying, &undo);
    return undo;
}
