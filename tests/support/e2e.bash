# shellcheck shell=bash disable=SC2034,SC2154 # variables shared with the tests and with bats
# Loaded by every end-to-end file. Each test starts in an empty $WORKSPACE with its own $HOME, both
# under $TEST_DIR. So each is a project, with a home volume of its own. The other volumes are shared by the file,
# unless a test calls `use_own_volumes`.

bats_require_minimum_version 1.7.0

# shellcheck source=scratch.bash
source "$(dirname "${BASH_SOURCE[0]}")/scratch.bash"
# shellcheck source=assert.bash
source "$SUPPORT/assert.bash"
# shellcheck source=model.bash
source "$SUPPORT/model.bash"
# shellcheck source=terminal.bash
source "$SUPPORT/terminal.bash"

e2e_setup() {
    TEST_DIR=$(mktemp -d "$SCRATCH/t.XXXXXX")
    WORKSPACE=$TEST_DIR/project
    ENGINE_LOG=$TEST_DIR/engine.log
    STARTED_PIDS=()
    export HOME=$TEST_DIR/home
    mkdir "$HOME" "$WORKSPACE"
    : >"$ENGINE_LOG"
    cd "$WORKSPACE" || return
}

e2e_teardown() {
    local pid
    terminal_stop
    for pid in ${STARTED_PIDS[@]+"${STARTED_PIDS[@]}"}; do
        kill "$pid" 2>/dev/null || continue
        wait_for 30 is_gone "$pid" || kill -KILL "$pid"
    done
    remove_containers_under "$TEST_DIR"
}

setup() { e2e_setup; }
teardown() { e2e_teardown; }

# launch [NAME=VALUE...] sclaude|scodex|sagent ARG...: sets $status, $output and $stderr.
launch() {
    local BATS_TEST_TMPDIR=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR} # where `run` keeps stderr; setup_file has none
    run --separate-stderr isolated "$@" </dev/null 3>&-
}

# inside [NAME=VALUE...] [sclaude|scodex OPTION...] <<SCRIPT: runs the script in a sandbox, under
# `set -e`, and requires that it succeeds. It can call `report`.
inside() {
    [[ " $* " =~ \ (sclaude|scodex|sagent)\  ]] || set -- "$@" sclaude
    launch "$@" shell -ec "$(declare -f report)"$'\n'"$(cat)"
    assert_status 0
}

# report NAME COMMAND...: prints "NAME: yes" if the command succeeds, else "NAME: no".
report() {
    if "${@:2}" >&2; then echo "$1: yes"; else echo "$1: no"; fi
}

# as_root SCRIPT: a command that has apt run a script of the workspace as root, and fetch nothing.
as_root() {
    echo "sudo apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts=- -o APT::Get::List-Cleanup=0 \
        -o APT::Update::Pre-Invoke::=$PWD/$1 update"
}

# root_runs SCRIPT: a command that does so with this text.
root_runs() {
    printf '#!/bin/sh\ncd %q\n%s\n' "$PWD" "$1" >root-script && chmod +x root-script
    as_root root-script
}

# start_sandbox [NAME=VALUE...] sclaude|scodex OPTION...: leaves one running in the background.
# Sets SANDBOX_PID (the wrapper's) and SANDBOX_HOSTNAME.
start_sandbox() {
    local out
    out=$(mktemp "$TEST_DIR/sandbox.XXXXXX")
    # Without job control, bash would start it with SIGINT ignored.
    set -m
    exec_isolated "$@" shell -c 'uname -n; exec sleep 300' </dev/null >"$out" 2>"$out.err" 3>&- &
    SANDBOX_PID=$!
    set +m
    STARTED_PIDS+=("$SANDBOX_PID")
    wait_for 60 test -s "$out" || fail "$(<"$out.err")"
    SANDBOX_HOSTNAME=$(<"$out")
}

# Prints the container of this folder's gate, which may start later than its sandbox.
gate_here() { wait_for 60 running_gate; }
running_gate() { engine ps --quiet --filter "label=sagent.workspace=$PWD" --filter label=sagent.role=gate | grep .; }

# intercept PROGRAM SCRIPT: later launches run the script in place of the engine or git. `real` is the real one.
intercept() {
    local real=$SCRATCH/bin/$1
    [[ -e $real ]] || real=$(command -v "$1" || echo "$1")
    mkdir -p "$TEST_DIR/intercepted"
    printf '#!/usr/bin/env bash\nreal() { %q "$@"; }\n%s\n' "$real" "$2" >"$TEST_DIR/intercepted/new"
    chmod +x "$TEST_DIR/intercepted/new"
    mv "$TEST_DIR/intercepted/new" "$TEST_DIR/intercepted/$1"
    with_env "PATH=$BUILD_DIR:$TEST_DIR/intercepted:$SCRATCH/bin:$PATH"
}

# in_background [NAME=VALUE...] COMMAND...: sets SANDBOX_PID. The output goes to $TEST_DIR/out and err.
in_background() {
    set -m
    exec_isolated "$@" </dev/null >"$TEST_DIR/out" 2>"$TEST_DIR/err" 3>&- &
    SANDBOX_PID=$!
    set +m
    STARTED_PIDS+=("$SANDBOX_PID")
}

# Sets $status, $output and $stderr, as `launch` does.
wait_for_background() {
    status=0
    wait "$SANDBOX_PID" || status=$?
    output=$(<"$TEST_DIR/out") stderr=$(<"$TEST_DIR/err")
}

# settings LINE...: writes the settings file.
settings() {
    mkdir -p "$HOME/.config/sagent"
    printf '%s\n' "$@" >"$HOME/.config/sagent/sagent.conf"
}

# Later launches take the real engine for one in a VM.
pose_as_desktop() {
    [[ $ENGINE == docker ]] || skip "only Docker can pose as Docker Desktop"
    with_env POSE_AS_DESKTOP=1
}

why_not_nested() {
    if ((EUID == 0)); then
        echo "nested containers need an ordinary user: set TEST_USER"
    elif [[ $(uname -s) == Linux && ! (-w /dev/fuse && -w /dev/net/tun) ]]; then
        echo "nested containers need /dev/fuse and /dev/net/tun"
    fi
}

use_own_volumes() { VOLUME_SUFFIX=$VOLUME_SUFFIX-${TEST_DIR##*.}; }

# engine_calls VERB_REGEX: how often sagent has called the engine with that verb in this test.
engine_calls() {
    grep -cE "^(--[a-z-]+[= ][^ ]+ )*(container |image )?($1) " "$ENGINE_LOG" || true
}

engine_info() { engine info --format '{{json .}}' 2>/dev/null | jq -r "$1"; }

# Asks the engine, not sagent.
limits_are_enforced() {
    [[ $(engine_info 'if .host then (.host.security.rootless | not) or any(.host.cgroupControllers[]?; . == "memory")
                      else .MemoryLimit and .PidsLimit end') == true ]]
}

# remove_image TAG: with the image of its tools.
remove_image() { engine rmi "$1" "${1/sandbox/tools}" >/dev/null 2>&1 || true; }

# image_tag [NAME=VALUE...]
image_tag() { isolated "$@" sagent version --json | jq -er .image; }

owner_of() { stat -c %u:%g "$1" 2>/dev/null || stat -f %u:%g "$1"; }
mode_of() { stat -c %a "$1" 2>/dev/null || stat -f %Lp "$1"; }

# model_requests JQ_FILTER: applied to each request that the scripted model has logged.
model_requests() { jq -r "$1" "$MODEL_LOG"; }

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
