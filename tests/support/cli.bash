# shellcheck shell=bash disable=SC2034,SC2154 # the tests read these variables, and bats sets its own
# The real sagent with stub engines. Its PATH holds no real engine, and its environment is emptied.

bats_require_minimum_version 1.5.0
# shellcheck source=scratch.bash
source "${BASH_SOURCE[0]%/*}/scratch.bash"
# shellcheck source=assert.bash
source "${BASH_SOURCE[0]%/*}/assert.bash"

setup() {
    local tool
    TEST_DIR=$(cd "$BATS_TEST_TMPDIR" && pwd -P)
    HOME=$TEST_DIR/home STUB=$TEST_DIR/stub
    WORKSPACE=$HOME/project CONF=$HOME/.config/sagent/sagent.conf
    mkdir -p "$WORKSPACE" "$STUB/bin"
    for tool in bash cat sleep; do
        ln -s "$(command -v "$tool")" "$STUB/bin/"
    done
    ADDED_ENV=()
    stub_docker .
    cd "$WORKSPACE" || return
}

# Replaces the one in scratch.bash, which leads to a real engine.
scratch_env() {
    SCRATCH_ENV=("HOME=$HOME" "PATH=$BUILD_DIR:$STUB/bin" "STUB=$STUB" "PWD=$PWD" ${ADDED_ENV[@]+"${ADDED_ENV[@]}"})
}

# cli [NAME=VALUE...] sagent|sclaude|scodex ARGS...: sets status, output and stderr.
cli() { run --separate-stderr isolated "$@" </dev/null; }

# ok: the same, and it must succeed.
ok() {
    cli "$@"
    assert_status 0
}

# stub NAME REPLY: installs an engine whose `info` prints REPLY.
stub() {
    ln -sf "$SUPPORT/stub-engine.sh" "$STUB/bin/$1"
    printf '%s\n' "$2" >"$STUB/$1.info"
}

# stub_docker [JQ FILTER] and stub_podman [JQ FILTER] [NAME]: a large, healthy engine, changed by the
# filter. This Docker runs in a VM, so that the devices of the computer under test have no say.
stub_docker() {
    stub docker "$(jq -c "${1:-.}" <<<'{"ServerVersion": "28.1.0", "Name": "stub", "NCPU": 16,
        "MemTotal": 68719476736, "MemoryLimit": true, "SwapLimit": true, "CpuCfsQuota": true, "PidsLimit": true,
        "OperatingSystem": "Docker Desktop", "DockerRootDir": "/var/lib/docker", "Runtimes": {"runc": {}},
        "SecurityOptions": ["name=seccomp,profile=builtin"]}')"
}

stub_podman() {
    stub "${2:-podman}" "$(jq -c "${1:-.}" <<<'{"version": {"Version": "5.4.0"}, "host": {"hostname": "stub",
        "cpus": 16, "memTotal": 68719476736, "cgroupVersion": "v2", "cgroupControllers": ["cpu", "memory", "pids"],
        "ociRuntime": {"name": "crun"}, "security": {"rootless": true}}}')"
}

uninstall() { rm "$STUB/bin/$1"; }
stub_fails() { printf '%s\n' "$3" >"$STUB/$1.fails-on-$2"; }
stub_hangs() { : >"$STUB/$1.hangs-on-$2"; }
calls() { [[ ! -f $STUB/calls ]] || cat "$STUB/calls"; }
# variable_of COMMAND NAME: its value in the engine's last such call.
variable_of() { sed -n "s/^declare -x $2=\"\(.*\)\"$/\1/p" "$STUB/environment-of-$1"; }
assert_only_looked() { assert_equal "$(calls | grep -vE '^[a-z]+ (info|image inspect|image ls) ')" ""; }

# settings LINE...: the whole settings file.
settings() {
    mkdir -p "${CONF%/*}"
    printf '%s\n' "$@" >"$CONF"
}

# assert_setting KEY VALUE [NAME [OPTIONS...]]
assert_setting() {
    ok "${3:-sclaude}" "${@:4}" config get "$1" && assert_equal "$output" "$2"
}

assert_json() { assert_equal "$(jq -r "$1" <<<"$output")" "$2"; }

assert_usage_error() {
    assert_status 2 && assert_matches "$stderr" "$1" && assert_equal "$output" ""
}

# assert_starts WORD...: after --dry-run, what would run inside the sandbox.
assert_starts() {
    local words=() word got=
    eval "words=($output)"
    for word in "${words[@]}"; do
        got+="<$word>"
    done
    assert_equal "${got#*sagent-guest><start>}" "$(printf '<%s>' "$@")"
}
