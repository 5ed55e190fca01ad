# shellcheck shell=bash
# A scratch world for the real sagent on a real engine: its own HOME, volumes and fake keys.
# Shared by the end-to-end tests and the demo.

SUPPORT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# All that sagent needs, to use the engine, from the caller's environment.
ENGINE_VARIABLES=(ENGINE ENGINE_PATH ENGINE_HOME ENGINE_CONFIG_HOME ENGINE_DATA_HOME
    DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY CONTAINER_HOST CONTAINER_CONNECTION
    CONTAINERS_CONF CONTAINERS_STORAGE_CONF XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SAGENT_SHARED_NETWORK)

# Sets ENGINE_ENV to NAME=VALUE words for `env -i`.
collect_engine_env() {
    local name
    ENGINE_ENV=()
    for name in "${ENGINE_VARIABLES[@]}"; do
        [[ ! ${!name:-} ]] || ENGINE_ENV+=("$name=${!name}")
    done
}

# choose_engine docker|podman|auto: call it while HOME is still the real one.
choose_engine() {
    local candidates=${1/auto/docker podman}
    for ENGINE in $candidates; do
        ENGINE_PATH=$(command -v "$ENGINE") || continue
        "$ENGINE_PATH" info >/dev/null 2>&1 || continue
        export ENGINE ENGINE_PATH ENGINE_HOME=$HOME
        export ENGINE_CONFIG_HOME=${XDG_CONFIG_HOME:-$HOME/.config} ENGINE_DATA_HOME=${XDG_DATA_HOME:-$HOME/.local/share}
        collect_engine_env
        return 0
    done
    echo "no container engine answers (tried: $candidates)" >&2
    return 1
}

# Calls the engine directly, past the log. As sagent's commands do, it waits for what a run has left the engine to finish.
engine() {
    local tidying=${XDG_STATE_HOME:-$HOME/.local/state}/sagent/tidying
    [[ ! -e $tidying ]] || flock --timeout 60 "$tidying" true || true
    ENGINE_LOG='' "$SUPPORT/engine-shim.sh" "$@"
}

# Makes SCRATCH and picks VOLUME_SUFFIX. It is not under /tmp, where a mount costs the sandbox its
# tmpfs, and on macOS it is under the home folder, which the engine's VM shares.
make_scratch() {
    local parent=/var/tmp
    [[ $(uname -s) != Darwin ]] || parent=$ENGINE_HOME/Library/Caches
    SCRATCH=$(mktemp -d "$parent/sagent-test.XXXXXX")
    SCRATCH=$(cd "$SCRATCH" && pwd -P)
    VOLUME_SUFFIX=-test-$(tr '[:upper:]' '[:lower:]' <<<"${SCRATCH##*.}")
    export SCRATCH VOLUME_SUFFIX HOME=$SCRATCH/home
    mkdir "$HOME" "$SCRATCH/bin"
    ln -s "$SUPPORT/engine-shim.sh" "$SCRATCH/bin/$ENGINE"
}

# containers_under FOLDER: ids of the containers, stopped ones too, whose workspace is FOLDER or below.
containers_under() {
    local id workspace
    for id in $(engine ps --all --quiet --filter label=sagent.workspace); do
        workspace=$(engine inspect --format '{{index .Config.Labels "sagent.workspace"}}' "$id" 2>/dev/null) || continue
        [[ $workspace/ != "$1"/* ]] || echo "$id"
    done
}

remove_containers_under() {
    local id
    for id in $(containers_under "$1"); do
        engine kill "$id" >/dev/null 2>&1 || true
        engine rm --force "$id" >/dev/null 2>&1 || true
    done
}

volumes_with_suffix() {
    engine volume ls --quiet | grep -F -e "$1" | sort
}

remove_scratch() {
    local volume
    [[ ${SCRATCH:-} ]] || return 0
    remove_containers_under "$SCRATCH"
    for volume in $(volumes_with_suffix "$VOLUME_SUFFIX"); do
        engine volume rm "$volume" >/dev/null
    done
    rm -rf "$SCRATCH"
}

# Sets SCRATCH_ENV to the whole environment that sagent gets, plus what `with_env` has added.
scratch_env() {
    collect_engine_env
    SCRATCH_ENV=("${ENGINE_ENV[@]}" "ENGINE_LOG=${ENGINE_LOG:-}" "HOME=$HOME" "PATH=$BUILD_DIR:$SCRATCH/bin:$PATH"
        TERM=xterm-256color "SAGENT_CONTAINER_ENGINE=$ENGINE" "SAGENT_VOLUME_SUFFIX=$VOLUME_SUFFIX"
        ${ENGINE_SECONDS:+"SAGENT_ENGINE_TIMEOUT_SECONDS=$ENGINE_SECONDS"} ${ADDED_ENV[@]+"${ADDED_ENV[@]}"})
}

# with_env NAME=VALUE...: for every later launch from this shell.
with_env() {
    ADDED_ENV+=("$@")
}

# exec_isolated [NAME=VALUE...] COMMAND...: replaces this shell, so that in the background $! is COMMAND.
exec_isolated() {
    scratch_env
    exec env -i "${SCRATCH_ENV[@]}" "$@"
}

isolated() { (exec_isolated "$@"); }

# wait_for SECONDS COMMAND...: on a slow computer, PATIENCE multiplies every time limit.
wait_for() {
    local deadline=$((SECONDS + $1 * ${PATIENCE:-1}))
    shift
    until "$@"; do
        if ((SECONDS >= deadline)); then
            echo "timed out waiting for: $*" >&2
            return 1
        fi
        sleep 0.1
    done
}

is_gone() { ! kill -0 "$1" 2>/dev/null; }
