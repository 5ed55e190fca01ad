/* Nested mode, the runtime, seccomp, AppArmor, GPUs and the network. */
#include "sagent/base/path.h"
#include "sagent/plan/steps.h"

/* What apt and a rootless Podman need. The agent itself holds none of them. */
const char *const sandbox_capabilities[] = {
    "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "SETGID", "SETUID", "SYS_CHROOT", "NET_BIND_SERVICE", NULL,
};

const Device nested_devices[] = {{"/dev/fuse", "10:229"}, {"/dev/net/tun", "10:200"}};

static void plan_nested(const PlanInput *in, Plan *plan)
{
    plan->nested = setting_on(in->settings, SET_DOCKER);
    if (plan->nested && in->facts->missing_device) {
        plan->nested = false;
        vec_push(&plan->warnings, strf("nested containers are off: this computer has no %s\n"
                                       "run `sudo modprobe -a fuse tun`, or set SAGENT_DOCKER=0",
                                       in->facts->missing_device));
    }
}

static bool plan_filter(const PlanInput *in, Plan *plan, Error *err)
{
    const char *const *words = settings_table[SET_SYSCALLS].choices;
    const StrVec *wanted = setting_list(in->settings, SET_SYSCALLS);
    vec_add(&plan->syscalls, plan->nested ? words[SYSCALLS_NAMESPACES] : NULL);
    EACH (word, wanted)
        vec_push_once(&plan->syscalls, *word);
    if (plan_allows_syscalls(plan, words[SYSCALLS_ALL])) {
        plan->filter = FILTER_NONE;
        vec_push(&plan->security_options, "seccomp=unconfined");
    } else if (engine_takes_filter(in->engine)) {
        /* Beside what the sandbox mounts: an engine in a VM sees it there, and the agent does not. */
        plan->filter_file = path_join(plan->request.run_folder, "seccomp.json");
        vec_push(&plan->security_options, engine_filter_option(plan->filter_file));
    } else {
        plan->filter = FILTER_ENGINES; /* Podman's allows namespaces and mounts */
    }
    return plan->filter != FILTER_ENGINES || wanted->len == 0 ||
           fail(err,
                "SAGENT_SYSCALLS is set, but %s cannot be given a seccomp filter\n"
                "set SAGENT_CONTAINER_ENGINE=podman, or run `sagent config unset SAGENT_SYSCALLS`",
                in->engine->title);
}

static bool plan_apparmor(const PlanInput *in, Plan *plan, Error *err)
{
    const char *profile = setting_text(in->settings, SET_APPARMOR);
    if (*profile && !in->engine->has_apparmor)
        return fail(err,
                    "SAGENT_APPARMOR is set, but %s does not enforce AppArmor here\n"
                    "turn AppArmor on, or run `sagent config unset SAGENT_APPARMOR`",
                    in->engine->title);
    if (*profile || (plan->nested && in->engine->has_apparmor))
        vec_push(&plan->security_options, strf("apparmor=%s", *profile ? profile : "unconfined"));
    return true;
}

static bool check_runtime(const Engine *engine, const char *runtime, Error *err)
{
    return !*runtime || engine->runtimes.len == 0 || strings_have(engine->runtimes.items, runtime) ||
           fail(
               err,
               "SAGENT_RUNTIME is %s, but %s has no such runtime\nregister it in daemon.json, or use one of: %s",
               runtime, engine->title, strings_join(engine->runtimes.items, ", "));
}

static bool plan_gpus(const PlanInput *in, Plan *plan, Error *err)
{
    EACH (gpu, setting_list(in->settings, SET_GPUS)) {
        if (in->engine->cdi_folders.len == 0)
            return fail(err,
                        "%s cannot pass GPUs in, because it has CDI off\n"
                        "set \"features\": {\"cdi\": true} in daemon.json and restart it, or leave out --gpus",
                        in->engine->title);
        if (!in->facts->gpu_kind)
            return fail(
                err,
                "no GPU is described in %s\n"
                "for NVIDIA's, run `sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`; or leave out --gpus",
                strings_join(in->engine->cdi_folders.items, " or "));
        vec_push_once(&plan->gpus, strf("%s=%s", in->facts->gpu_kind, *gpu));
    }
    return true;
}

static void plan_network(const PlanInput *in, Plan *plan)
{
    plan->offline = setting_network(in->settings) == NETWORK_NONE;
    plan->network = setting_network(in->settings) == NETWORK_OPEN ? engine_network(in->engine) : "none";
}

bool plan_security(const PlanInput *in, Plan *plan, Error *err)
{
    plan_network(in, plan);
    plan->runtime = setting_text(in->settings, SET_RUNTIME);
    plan_nested(in, plan);
    if (in->facts->user.uid == 0)
        vec_push(&plan->notices,
                 "running as root: the agent is root in the sandbox, and its files will belong to root");
    return plan_filter(in, plan, err) && plan_apparmor(in, plan, err) && plan_gpus(in, plan, err) &&
           check_runtime(in->engine, plan->runtime, err);
}
