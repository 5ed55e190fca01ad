/* The plan as an engine's command line. What every container gets is in engine_begin_run. */
#include "sagent/plan/argv.h"
#include "sagent/base/sandbox.h"
#include "sagent/plan/steps.h"

const char *mount_option(const Mount *mount)
{
    return engine_bind_option(mount->source, mount->target, mount->writable);
}

static void add_mounts(const Plan *plan, StrVec *argv)
{
    EACH (mount, &plan->mounts) {
        /* nocopy: filling a new volume from the image races when two sandboxes start at once. */
        if (mount->kind == MOUNT_VOLUME || mount->kind == MOUNT_GATE_VOLUME)
            vec_add(argv, "--volume",
                    strf("%s:%s:%snocopy", mount->source, mount->target, mount->writable ? "" : "ro,"));
        else
            vec_add(argv, "--mount", mount_option(mount));
    }
    if (plan->tmp_is_tmpfs) /* exec, because builds and test runners start programs from there */
        vec_add(argv, "--tmpfs",
                strf("/tmp:rw,exec,nosuid,nodev,mode=1777,size=%lld", (long long)plan->memory.requested));
    /* Browsers crash in the default 64 MiB. What is used counts against the memory limit. */
    vec_push(argv, "--shm-size=2g");
}

static void add_limits(const Plan *plan, const Engine *engine, StrVec *argv)
{
    if (plan->memory.effective)
        vec_push(argv, strf("--memory=%lld", (long long)plan->memory.effective));
    if (plan->memory.effective && engine->limits_swap) /* memory and swap together */
        vec_push(argv, strf("--memory-swap=%lld", (long long)plan->memory.effective));
    if (plan->cpus.effective)
        vec_push(argv, strf("--cpus=%s", cpus_text(plan->cpus.effective)));
    if (plan->pids.effective)
        vec_push(argv, strf("--pids-limit=%lld", (long long)plan->pids.effective));
}

/* There is no no-new-privileges: it would stop sudo, and so apt. */
static void add_confinement(const Plan *plan, const Engine *engine, StrVec *argv)
{
    EACH_STRING (capability, sandbox_capabilities)
        vec_push(argv, strf("--cap-add=%s", *capability));
    EACH (option, &plan->security_options)
        vec_add(argv, "--security-opt", *option);
    EACH_IN_ARRAY (device, nested_devices)
        if (plan->nested)
            engine_add_device(engine, device, argv);
    EACH (gpu, &plan->gpus)
        vec_add(argv, "--device", *gpu);
    vec_add(argv, "--network", plan->network);
    EACH (name, &plan->host_names)
        vec_add(argv, "--add-host", *name);
    engine_open_low_ports(engine, argv);
    if (!plan->unrouted) /* otherwise the gate publishes them */
        engine_ports_publish(plan, argv);
}

static bool affects_engine_cli(const char *name)
{
    EACH_STRING (start, STRINGS("PATH", "HOME", "TMPDIR", "USER", "DOCKER", "CONTAINER", "PODMAN", "REGISTR",
                                "STORAGE", "XDG_", "DBUS_", "LD_", "DYLD_", "SSL_", "SSH_", "GO"))
        if (str_starts(name, *start))
            return true;
    return str_ends(str_upper(name), "_PROXY");
}

/* A value from the host travels in the engine's environment, never in its arguments. */
static void add_environment(const Plan *plan, const char *const *host_env, Child *child)
{
    EACH (variable, &plan->env) {
        const char *name = variable->name;
        if (variable->ours) {
            vec_add(&child->argv, "--env", strf("%s=%s", name, variable->value));
            continue;
        }
        if (!str_eq(env_lookup(host_env, name), variable->value) || env_lookup(child->env.items, name)) {
            name = variable->from_project || affects_engine_cli(name) ? strf(VARIABLE_PREFIX "%s", name) : name;
            vec_push(&child->env, strf("%s=%s", name, variable->value));
        }
        vec_add(&child->argv, "--env", name);
    }
}

static void add_session(const Plan *plan, const Engine *engine, const char *const *host_env, Child *child)
{
    child->streams = plan->request.captured ? STREAMS_CAPTURED
                     : plan->reads_terminal ? STREAMS_TERMINAL
                                            : STREAMS_SHARED;
    if (plan->attach_stdin)
        vec_push(&child->argv, "--interactive");
    if (plan->terminal)
        vec_push(&child->argv, "--tty");
    vec_add(&child->argv, engine_detach_option(engine), "--user", "agent", "--workdir", plan->working_folder);
    add_environment(plan, host_env, child);
}

Child plan_run_command(const Plan *plan, const Engine *engine, const char *const *host_env)
{
    Child run = engine_begin_run(engine, plan->runtime);
    vec_add(&run.argv, "--name", plan->container, "--label", strf(LABEL_WORKSPACE "=%s", plan->workspace));
    vec_add(&run.argv, "--label", LABEL_ROLE "=sandbox", "--label",
            strf(LABEL_AGENT "=%s", plan->request.agent->name));
    add_confinement(plan, engine, &run.argv);
    add_limits(plan, engine, &run.argv);
    add_mounts(plan, &run.argv);
    add_session(plan, engine, host_env, &run);
    vec_add(&run.argv, plan->sandbox_image, SANDBOX_GUEST, "start");
    vec_extend(&run.argv, plan->command.items);
    return run;
}

Child plan_exec_command(const Plan *plan, const Engine *engine, const char *const *host_env,
                        const char *container)
{
    Child enter = engine_begin_exec(engine);
    add_session(plan, engine, host_env, &enter);
    vec_add(&enter.argv, container, SANDBOX_GUEST, "enter");
    vec_extend(&enter.argv, plan->command.items);
    return enter;
}
