/* Making the volumes ready for a run, with a root helper that sees them and nothing else: no host folder and no
 * network. A list of what has been made ready spares later launches the helper. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sagent/base/hash.h"
#include "sagent/base/path.h"
#include "sagent/base/sandbox.h"
#include "sagent/sys/places.h"
#include "sagent/sys/report.h"
#include "sagent/sys/signals.h"
#include "session.h"

#define READY_FOLDER "ready-1"
#define OLDER_STORES HELPER_VOLUMES "/older"

bool mount_is_file(const Mount *mount)
{
    return mount->kind != MOUNT_VOLUME && file_exists(mount->source) && !file_is_folder(mount->source);
}

static const char *place_in_helper(const char *volume, const char *below)
{
    return path_tidy(strf(HELPER_VOLUMES "/%s/%s", volume, below));
}

/* The helper's orders, as pairs of a word and a path. */
static StrVec orders_for(const Plan *plan)
{
    StrVec orders = {0};
    const VolumeKinds kinds = volume_kinds(plan->request.agent, &plan->volumes);
    EACH (kind, &kinds)
        vec_add(&orders,
                kind->has_other_owners ? "top"
                : kind->target         ? "whole"
                                       : "agent",
                place_in_helper(volume_name(kind->name, &plan->volumes), ""));
    EACH (mount, &plan->mounts) {
        const Mount *volume = plan_volume_around(plan, mount);
        if (volume)
            vec_add(&orders, mount_is_file(mount) ? "file" : "folder",
                    place_in_helper(volume->source, path_below(mount->target, volume->target)));
    }
    return orders;
}

static Helper helper_for(const Launch *launch, const StrVec *orders, StrVec *command)
{
    const Plan *plan = &launch->plan;
    const User user = launch->facts.user;
    static const char *const capabilities[] = {"CHOWN", "DAC_OVERRIDE", NULL};
    Helper helper = {.image = plan->image, .workspace = plan->workspace, .root_with = capabilities};
    EACH (mount, &plan->mounts)
        if (mount->kind == MOUNT_VOLUME && mount->writable && !mount->is_internal)
            PUSH(&helper.volumes, (HelperVolume){mount->source, place_in_helper(mount->source, ""), true});
    vec_add(command, HELPER_PROGRAM, "prepare", strf("%u:%u", (unsigned)user.uid, (unsigned)user.gid));
    vec_extend(command, orders->items);
    return helper;
}

bool give_volumes_to_agent(const Launch *launch, Error *err)
{
    StrVec command = {0};
    const StrVec orders = orders_for(&launch->plan);
    Helper helper = helper_for(launch, &orders, &command);
    helper.command = command.items;
    Child ended;
    return engine_run_helper(&launch->engine, &helper, &ended, err);
}

static const char *list_of_ready(const Launch *launch)
{
    const char *home = volume_name(HOME_VOLUME, &launch->plan.volumes);
    return place_cache(path_join(READY_FOLDER, hash_short(strf("%s\n%s", launch->engine.program, home))));
}

void volumes_distrust(const Launch *launch)
{
    unlink(list_of_ready(launch));
}

void volumes_distrust_all(void)
{
    tree_remove(place_cache(READY_FOLDER));
}

static const char *stores_line(const Plan *plan)
{
    return strf("stores %s\n", plan->volumes.folder);
}

/* A line for each order that the list lacks. */
static const char *not_ready(const Launch *launch, const StrVec *orders)
{
    const char *ready = file_text(list_of_ready(launch));
    Buf missing = buf_of(strstr(ready, stores_line(&launch->plan)) ? "" : stores_line(&launch->plan));
    for (size_t i = 0; i + 1 < orders->len; i += 2) {
        const char *line = strf("%s\n", hash_short(strf("%s %s", orders->items[i], orders->items[i + 1])));
        buf_puts(&missing, strstr(ready, line) ? "" : line);
    }
    return missing.data;
}

/* Mounting a volume would make it, so the engine is asked first. */
static bool find_shared_set(const Launch *launch, bool *has_stores, Error *err)
{
    const VolumeSet shared = volume_set_shared(launch->plan.volumes);
    StrVec names = {0}, notices = {0};
    if (!engine_volumes(&launch->engine, &names, err))
        return false;
    *has_stores = strings_have(names.items, volume_name(NESTED_VOLUME, &shared));
    if (strings_have(names.items, strf(HOME_VOLUME "%s", shared.suffix)))
        vec_push(&notices,
                 strf("each project now has a home folder of its own; the one that they shared is kept "
                      "in the volume " HOME_VOLUME "%s\n"
                      "`sclaude --set SAGENT_HOME=shared shell` opens it, and that setting goes on using it",
                      shared.suffix));
    once_report("", &notices, &(StrVec){0});
    once_remember("", &notices);
    return true;
}

/* Owners, modes and capabilities in the nested images must stay as they are. */
static void order_carrying_over(const Launch *launch, Helper *helper, StrVec *command)
{
    static const char *const capabilities[] = {"CHOWN",   "DAC_OVERRIDE", "FOWNER", "FSETID",
                                               "SETFCAP", "MKNOD",        NULL};
    const VolumeSet *set = &launch->plan.volumes, shared = volume_set_shared(*set);
    const char *store = strf("sagent-1/%u-%s", (unsigned)launch->facts.user.uid, set->folder);
    helper->root_with = capabilities;
    PUSH(&helper->volumes, (HelperVolume){volume_name(NESTED_VOLUME, &shared), OLDER_STORES, false});
    vec_add(command, "from", path_join(OLDER_STORES, store), "stores",
            place_in_helper(volume_name(HOME_VOLUME, set), path_join(NESTED_STORES, store)));
}

bool volumes_make_ready(const Launch *launch, Error *err)
{
    const StrVec orders = orders_for(&launch->plan);
    if (!*not_ready(launch, &orders))
        return true;
    /* Launches at the same moment take turns, so that one helper serves them all. */
    AUTO_FD turn = file_open(strf("%s.lock", list_of_ready(launch)), O_RDWR, NULL);
    lock_wait(turn);
    const char *missing = not_ready(launch, &orders);
    bool has_stores = false;
    if (!*missing)
        return true;
    if (launch->plan.volumes.project && strstr(missing, stores_line(&launch->plan)) &&
        !find_shared_set(launch, &has_stores, err))
        return false;
    StrVec command = {0};
    Helper helper = helper_for(launch, &orders, &command);
    if (has_stores)
        order_carrying_over(launch, &helper, &command);
    helper.command = command.items;
    Child ended = {0};
    if (engine_run_helper(&launch->engine, &helper, &ended, err)) {
        file_append(list_of_ready(launch), missing, strlen(missing));
        return true;
    }
    if (!has_stores) /* the sandbox's own start then fails too, and is explained there */
        return !signals_stop();
    engine_forget_all();
    return fail(err,
                "this folder's nested containers were not copied to the project's own home: %s\n"
                "mend that and start again, or use them where they are with SAGENT_HOME=shared",
                ended.err.len > 0 ? str_before(buf_text(&ended.err), "\n") : err->cause);
}
