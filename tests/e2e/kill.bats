#!/usr/bin/env bats
# kill -9 of the wrapper, at each phase of a launch.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

run_folders() { ls "$HOME/.local/state/sagent/runs" 2>/dev/null; }
nothing_runs() { [[ ! $(containers_under "$WORKSPACE") ]]; }
is_cleared_away() { nothing_runs && [[ ! $(run_folders) ]]; }

setup() {
    e2e_setup
    echo precious >work
}

# kill_at PROGRAM PATTERN COMMAND [OPTION...]: kills a launch as it makes the call whose arguments match. The
# call goes ahead a moment later.
kill_at() {
    rm -f "$TEST_DIR/reached"
    intercept "$1" "if [[ \$* == $2 && ! -e $TEST_DIR/reached ]]; then
        : >$TEST_DIR/reached; sleep 1; real \"\$@\"; : >$TEST_DIR/went-ahead; else real \"\$@\"; fi"
    in_background sclaude "${@:4}" shell -c "$3"
    wait_for 60 test -e "$TEST_DIR/reached"
    kill -KILL "$SANDBOX_PID"
    wait_for 60 rm "$TEST_DIR/went-ahead" 2>/dev/null
}

assert_recovers() {
    local gate
    wait_for 60 is_cleared_away
    inside <<<'cat work'
    assert_equal "$output" precious
    is_cleared_away
    grep -oE 'sagent-gate-[0-9a-f]+' "$ENGINE_LOG" | sort -u | while read -r gate; do
        refute engine volume inspect "$gate"
    done
}

@test "while the engine is asked" {
    kill_at "$ENGINE" 'info*' 'rm work'
    assert_recovers
    rm -r "$HOME/.cache"
    kill_at "$ENGINE" 'image\ inspect*' 'rm work'
    assert_recovers
}

@test "before the container exists: the command never runs" {
    kill_at "$ENGINE" '*role=sandbox*' 'rm work'
    assert_recovers
}

@test "while the gate is started" {
    kill_at "$ENGINE" '*gate/gate\ run' 'rm work' --network allowlist
    assert_recovers
}

@test "while the gate's volume is made, or in use" {
    pose_as_desktop
    kill_at "$ENGINE" 'volume\ create*' 'rm work' --network allowlist
    assert_recovers
    start_sandbox sclaude --network allowlist
    kill -KILL "$SANDBOX_PID"
    assert_recovers
}

@test "during the checkpoint: the command never runs, and the next checkpoint is whole" {
    kill_at git '*fast-import*' 'rm work'
    assert_recovers
    inside <<<'rm work'
    launch SAGENT_ASSUME_YES=1 sclaude changes undo
    assert_equal "$(<work)" precious
}

@test "while new volumes are prepared" {
    ((EUID != 0)) || skip "new volumes are root's already"
    [[ $ENGINE == docker ]] || skip "Podman gives new volumes to the user"
    use_own_volumes
    kill_at "$ENGINE" '*role=helper*' 'rm work'
    assert_recovers
}

@test "while the command runs: it does not run on, and its changes can be undone" {
    in_background sclaude --network allowlist shell -c 'rm work; while sleep 0.1; do echo >>beat; done'
    wait_for 60 test -e beat
    kill -KILL "$SANDBOX_PID"
    wait_for 60 is_cleared_away
    launch SAGENT_ASSUME_YES=1 sclaude changes undo
    sleep 0.5
    [ ! -e beat ]
    assert_recovers
}

@test "while the run is closed" {
    pose_as_desktop
    kill_at "$ENGINE" 'volume\ rm*' 'touch made' --network allowlist
    assert_recovers
    [ -e made ]
}

@test "with its reaper: the next launch removes the sandbox" {
    start_sandbox sclaude --network allowlist
    kill -STOP "$SANDBOX_PID"
    kill -KILL "$(pgrep -P "$SANDBOX_PID" -x sandbox-reaper)" "$SANDBOX_PID"
    wait_for 10 is_gone "$SANDBOX_PID"
    refute is_cleared_away
    inside <<<true
    assert_recovers
}

state_is() { [[ $(isolated sagent ps --json | jq -r ".sandboxes[] | select(.workspace == \"$WORKSPACE\").state") == "$1" ]]; }

@test "while preparing, with a port open: the port comes free, and the command never runs" {
    local port
    port=$(free_port)
    kill_at "$ENGINE" 'exec*channel' 'rm work' --publish "$port"
    assert_recovers
    wait_for 10 refute socat -u /dev/null "TCP:127.0.0.1:$port"
}

@test "while stopping: ps says so, and undo waits for the end" {
    in_background sclaude shell -c 'trap "" TERM; rm work; touch started; sleep 300'
    wait_for 60 test -e started
    kill -TERM "$SANDBOX_PID"
    wait_for 3 test -e "$HOME/.local/state/sagent/runs/$(run_folders)/stopping"
    kill -STOP "$SANDBOX_PID"
    state_is stopping
    kill -KILL "$SANDBOX_PID"
    launch SAGENT_ASSUME_YES=1 sclaude changes undo
    assert_status 0
    assert_recovers
}

@test "stop ends a run that has no container yet" {
    intercept "$ENGINE" '[[ $* != *--name*role=sandbox* ]] || sleep 60; real "$@"'
    in_background sclaude shell -c 'rm work'
    wait_for 30 state_is preparing
    launch sagent stop
    assert_status 0
    is_cleared_away
    [ -e work ]
}
