#!/usr/bin/env bats
# The engine stops under a run. The dockerd that is restarted is this file's own, in a network namespace
# that holds nothing else.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

in_namespace() { nsenter --net="/proc/$NAMESPACE_PID/ns/net" "$@"; }
own_docker() { DOCKER_HOST=unix://$DAEMON/sock "$ENGINE_PATH" "$@"; }
own_docker_answers() { own_docker ps >/dev/null 2>&1; }

start_daemon() {
    in_namespace setsid --fork dockerd --config-file "$DAEMON/config.json" --host "unix://$DAEMON/sock" \
        --data-root "$DAEMON/data" --exec-root "$DAEMON/exec" --pidfile "$DAEMON/pid" \
        --containerd-namespace restart-test --bip 172.30.0.1/24 "$@" </dev/null >>"$DAEMON/log" 2>&1 3>&-
    wait_for 60 own_docker_answers
}

stop_daemon() {
    local pid
    pid=$(cat "$DAEMON/pid" 2>/dev/null) || return 0
    kill "$pid"
    wait_for 60 test ! -e "$DAEMON/pid"
}

can_run() { ((EUID == 0)) && [[ $ENGINE == docker ]] && command -v dockerd >/dev/null; }

setup_file() {
    can_run || return 0
    export DAEMON=$SCRATCH/d NAMESPACE_PID
    mkdir "$DAEMON"
    echo '{}' >"$DAEMON/config.json"
    unshare --net sh -c "ip link set lo up; touch $DAEMON/made; exec sleep 3600" </dev/null >/dev/null 2>&1 3>&- &
    NAMESPACE_PID=$!
    wait_for 10 test -e "$DAEMON/made"
    start_daemon
    engine save "$(image_tag)" | own_docker load >/dev/null
    start_model
}

teardown_file() {
    [[ ${NAMESPACE_PID:-} ]] || return 0
    stop_daemon
    stop_model
    kill "$NAMESPACE_PID"
    umount "$DAEMON/exec/netns/default" "$DAEMON/data" 2>/dev/null || true
    rm -rf "$DAEMON/data"
}

setup() {
    e2e_setup
    can_run || skip "needs root and dockerd"
    own_docker_answers || start_daemon
    export DOCKER_HOST=unix://$DAEMON/sock
    use_model
    : >"$MODEL_LOG"
}

# Codex puts the command's output on a line of its own.
answer() { echo "(The command said:|^ +) ?$1 *\$"; }

# assert_resumes: an agent is at its prompt, and has answered "aardvark".
assert_resumes() {
    stop_daemon
    terminal_wait 'stopped while the sandbox was running; waiting'
    refute terminal_shows 'error waiting|EOF'
    : >"$MODEL_LOG"
    terminal_keys -R
    start_daemon
    terminal_wait "$(answer aardvark)"
    sleep 3
    refute grep -q aardvark "$MODEL_LOG"
    terminal_type '<run>echo badger</run>'
    terminal_wait "$(answer badger)"
    assert_contains "$(grep -F 'echo badger' "$MODEL_LOG")" aardvark
    refute grep -q intruder "$MODEL_LOG"
}

@test "Claude resumes its own conversation after a restart, without repeating the prompt" {
    jq -n --arg here "$WORKSPACE" --arg key "${FAKE_ANTHROPIC_KEY: -20}" '{hasCompletedOnboarding: true,
        customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude '<run>echo aardvark</run>'
    terminal_wait "$(answer aardvark)"
    launch sclaude -p intruder
    assert_resumes
}

@test "Codex does too" {
    mkdir "$HOME/.codex"
    printf '[projects."%s"]\ntrust_level = "trusted"\n' "$WORKSPACE" >"$HOME/.codex/config.toml"
    terminal_start scodex "${CODEX_MODEL_ARGS[@]}" '<run>echo aardvark</run>'
    terminal_wait "$(answer aardvark)"
    assert_resumes
}

@test "without a terminal it exits with 125, and an agent cannot fake that" {
    launch sclaude shell -c 'echo "error waiting for container: EOF" >&2; exit 125'
    assert_contains "$stderr" 'error waiting for container'
    refute_contains "$stderr" 'stopped while'
    start_sandbox sclaude
    stop_daemon
    status=0
    wait "$SANDBOX_PID" || status=$?
    assert_status 125
    assert_matches "$(cat "$TEST_DIR"/sandbox.*.err)" 'stopped while the sandbox was running'
}

@test "a daemon that stops keeping containers apart is refused, until the user does without" {
    inside <<<true
    stop_daemon
    in_namespace sh -c 'iptables --flush && iptables --policy FORWARD ACCEPT'
    start_daemon --iptables=false
    launch sclaude shell -c 'touch ran'
    assert_refused 'does not keep sandboxes apart'
    [ ! -e ran ]
    inside sclaude --network none <<<true
    inside SAGENT_SHARED_NETWORK=1 <<<true
    stop_daemon
}

@test "the network has the daemon's MTU, is made again after a prune, and is not taken on its name" {
    local round pid
    stop_daemon
    start_daemon --mtu 1300
    inside <<<'cat /sys/class/net/eth0/mtu'
    assert_equal "$output" 1300

    own_docker network prune --force
    for round in 1 2 3 4; do
        mkdir "$round"
        (cd "$round" && exec_isolated sclaude shell -c 'touch ran') </dev/null 3>&- &
        STARTED_PIDS+=($!)
    done
    for pid in "${STARTED_PIDS[@]}"; do wait "$pid"; done
    assert_equal "$(echo ./*/ran | wc -w) $(own_docker network ls --quiet --filter name=sagent | wc -l)" '4 1'

    own_docker network prune --force
    assert_equal "$(echo piped | isolated sclaude shell -c cat)" piped

    # An engine in a VM gives no sign of a prune before it refuses a container.
    pose_as_desktop
    rm -r "$HOME/.cache/sagent"
    inside <<<true
    for round in open allowlist; do
        own_docker network prune --force
        inside sclaude --network $round <<<'echo ran'
        assert_equal "$output" ran
        refute_contains "$stderr" network
    done
    own_docker network prune --force
    run isolated sclaude shell -c cat <<<piped
    assert_status 125
    assert_contains "$output" 'may have read some of the input'

    own_docker network prune --force
    own_docker network create sagent
    launch sclaude shell -c true
    assert_refused 'cannot use the network sagent, because it lacks .*enable_icc=false'
    own_docker network rm sagent
}
