/* A run's commits and pushes. */
#include <string.h>

#include "repository.h"
#include "sagent/base/path.h"

/* Only git's own reflog tells a push from a fetch. */
static void find_pushes(const Replica *replicas, const Refs *earlier, const Ref *ref, StrVec *pushes)
{
    const char *name = str_after(ref->name, "refs/remotes/");
    if (!name || str_eq(refs_value(earlier, ref->name), ref->value))
        return;
    const StrVec old = replica_log(&replicas[0], "", ref->name), log = replica_log(&replicas[1], "", ref->name);
    for (size_t i = log.len > old.len ? log.len - old.len : 0; i-- > 0;)
        if (str_ends(log.items[i], " update by push"))
            vec_push(pushes, strf("%s, to %.7s", name, log.items[i]));
}

void repository_story(Store *store, const Tree *tree, const Manifest *before, const Manifest *after,
                      StrVec *commits, StrVec *pushes)
{
    const Checkout *checkout = &tree->checkout;
    const char *path = checkout->own ? tree_name_of(tree, checkout->common) : ".git",
               *scratch = store_scratch(store);
    const char *worktree = checkout->own ? path_below(checkout->own, checkout->common) : "";
    AUTO_READER reader = {0};
    if (!path || !worktree || !reader_open(store, &reader, NULL) ||
        !replicas_prepare(&reader, scratch, tree_path(tree, path), path, &(Manifest){0}))
        return;
    const Manifest versions[] = {manifest_within(before, path), manifest_within(after, path)};
    Replica replicas[COUNT(versions)];
    Refs refs[COUNT(versions)];
    Buf range = buf_of("");
    for (size_t i = 0; i < COUNT(versions); i++) {
        const char *sign = i == 0 ? "^" : "";
        replicas[i] = replica_write(&reader, strf("%s/%zu", scratch, i), path, &versions[i]);
        const Head head = replica_head(&replicas[i], worktree);
        replica_refs(&replicas[i], &refs[i]);
        if (head.commit)
            buf_printf(&range, "%s%s\n", sign, head.commit);
        EACH (ref, &refs[i])
            if (!strchr(ref->value, ' ') && (i == 0 || str_starts(ref->name, "refs/heads/")))
                buf_printf(&range, "%s%s\n", sign, ref->value);
    }
    EACH (ref, &refs[1])
        find_pushes(replicas, &refs[0], ref, pushes);
    *commits = replica_commits(&replicas[1], &range);
}
