/* Looking at this computer, so that planning need not. Nothing is created or changed here. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sagent/base/path.h"
#include "sagent/copies/copies.h"
#include "sagent/dependencies/dependencies.h"
#include "sagent/desktop/desktop.h"
#include "sagent/guard/guard.h"
#include "sagent/hoststate/hoststate.h"
#include "sagent/launch/launch.h"
#include "sagent/plan/steps.h"
#include "sagent/sys/places.h"
#include "session.h"

/* By way of $PWD when that is how the user got here, so that the symlinks on the way are known. */
static ResolvedPath find_workspace(const char *working)
{
    const ResolvedPath logical = path_resolve(env_or("PWD", working));
    ResolvedPath workspace = str_eq(logical.physical, working) ? logical : path_resolve(working);
    workspace.given = working;
    return workspace;
}

static ResolvedPath find_drop_folder(const Settings *settings)
{
    if (setting_is_none(settings, SET_DROP_DIR))
        return (ResolvedPath){0};
    ResolvedPath drop = path_resolve(setting_text(settings, SET_DROP_DIR));
    const bool is_default =
        str_eq(drop.given, path_expand_home(settings_table[SET_DROP_DIR].fallback, place_home()));
    if (is_default && !drop.exists && access(path_parent(drop.physical), W_OK) == 0)
        drop.is_folder = true; /* it will be, by the time it is mounted */
    return drop;
}

static void find_extra_mounts(const Settings *settings, Facts *facts)
{
    EACH (item, setting_list(settings, SET_EXTRA_MOUNTS)) {
        const MountSpec spec = mount_spec(*item);
        PUSH(&facts->extra_mounts, (WantedFolder){path_resolve(spec.path), spec.writable});
    }
}

static void find_descriptions(Facts *facts)
{
    const char *folder = settings_agents_folder();
    const StrVec names = agents_described_in(folder);
    PUSH(&facts->descriptions, path_resolve(folder));
    EACH (name, &names)
        PUSH(&facts->descriptions, path_resolve(agent_file(folder, *name)));
}

/* An engine in a VM has devices of its own, which cannot be seen from here. */
static const char *find_missing_device(const Engine *engine)
{
    EACH_IN_ARRAY (device, nested_devices)
        if (engine->shares_kernel && !file_exists(device->path))
            return device->path;
    return NULL;
}

static const char *find_umask(void)
{
    const mode_t mask = umask(S_IWGRP | S_IWOTH);
    return umask(mask) != mask ? strf("%o", (unsigned)mask) : NULL;
}

static void find_editor(Launch *launch)
{
    const Agent *agent = launch->request.agent;
    Facts *facts = &launch->facts;
    Editor editor;
    if (agent->editor.locks && setting_shares(&launch->settings, DESKTOP_IDE) &&
        editor_find(path_join(facts->agent_folder.physical, agent->editor.locks), facts->workspace.physical,
                    env_or(agent->editor.port_variable, NULL), &editor))
        facts->editor = editor.name;
}

void launch_complete_facts(Launch *launch)
{
    Facts *facts = &launch->facts;
    facts->image = launch->image.own_tag;
    facts->sandbox_image = launch->image.tag;
    if (setting_on(&launch->settings, SET_GUARD) && !facts->copy_tree)
        guard_find_hooks(facts);
    guard_find_matches(&launch->settings, facts);
    private_folders_find(&launch->settings, facts);
}

bool launch_gather_facts(Launch *launch, Error *err)
{
    const char *working = place_working(), *file = launch->settings.file;
    if (!working)
        return fail(err, "the current folder no longer exists\nchange to a project's folder");
    launch->facts = (Facts){
        .user = user_current(),
        .home = path_resolve(place_home()).physical,
        .home_as_spelled = path_tidy(place_home()),
        .agent_folder = path_resolve(agent_host_folder(launch->request.agent)),
        .env = env_all(),
        .stdin_is_terminal = isatty(STDIN_FILENO),
        .stdout_is_terminal = isatty(STDOUT_FILENO),
        .time_zone = host_time_zone(),
        .umask = find_umask(),
        .has_server_settings = host_has_server_settings(launch->request.agent),
        .working_folder = working,
        .workspace = find_workspace(working),
        .drop = find_drop_folder(&launch->settings),
        .config_folder = path_resolve(place_config("")).physical,
        .state_folder = path_resolve(place_state("")).physical,
        .cache_folder = path_resolve(place_cache("")).physical,
        .settings_file = path_resolve(file[0] == '/' ? file : path_join(working, file)),
        .engine_sockets = engine_sockets(&launch->engine),
        .shares = engine_shares(&launch->engine),
        .gpu_kind =
            setting_list(&launch->settings, SET_GPUS)->len > 0 ? engine_gpu_kind(&launch->engine) : NULL,
        .missing_device = find_missing_device(&launch->engine),
    };
    find_descriptions(&launch->facts);
    find_extra_mounts(&launch->settings, &launch->facts);
    repository_find(&launch->settings, &launch->facts);
    launch->facts.folder = project_folder(launch->facts.workspace.physical);
    if (launch->request.copy)
        copy_find(launch->request.copy, &launch->facts);
    arguments_find(&launch->request, &launch->facts);
    transcripts_find(&launch->settings, &launch->request, &launch->facts);
    planted_links_find(&launch->facts);
    find_editor(launch);
    other_names_find(&launch->facts);
    setup_find(&launch->settings, launch->request.agent, &launch->facts);
    return true;
}
