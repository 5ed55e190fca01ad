#!/usr/bin/env bats
# Changing a run without losing it, and passing GPUs in.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    : >"$MODEL_LOG"
}

run_state() { isolated sagent ps --json | jq -r '.sandboxes[] | select(.workspace == $ENV.PWD) | .state'; }

ask() {
    terminal_type "<run>$1</run>"
    terminal_wait "said: $2"
}

@test "restart goes on with the conversation in the first terminal, with its ports and its steps" {
    local port
    port=$(free_port)
    trust_workspace
    mkdir "$HOME/lib" && echo from-lib >"$HOME/lib/file"
    terminal_start sclaude
    terminal_wait 'bypass permissions'
    ask 'echo one >first; echo made-$((0 + 1))' made-1
    isolated sagent ports add "$port"
    launch sagent config set SAGENT_BRIEF 0
    assert_matches "$stderr" 'a running sandbox keeps the old value.*sagent restart'

    launch sagent restart --mount /no/such/folder
    assert_status 2
    launch WORD=given sagent restart --mount "$HOME/lib" --env WORD
    assert_status 0
    terminal_wait 'said: made-1'
    terminal_wait 'bypass permissions' && sleep 1
    : >"$MODEL_LOG"
    ask 'echo two >second; echo $(cat ~/lib/file)-$WORD' from-lib-given
    assert_contains "$(<"$MODEL_LOG")" 'said: made-1'
    assert_matches "$(isolated sagent ports)" "$port .*published"
    assert_equal "$(isolated sagent changes steps --json | jq -r '[.steps[] | select(.by == "agent")] | length')" 2

    terminal_type /exit
    terminal_wait 'exit status 0'
    assert_matches "$(terminal_screen | xargs -0 | tr -d '\n')" '--mount .*lib.*--resume'
    isolated SAGENT_ASSUME_YES=1 sagent changes undo
    assert_equal "$(ls)" ""
}

@test "an attached terminal follows a restart, and a folder that is newly writable begins a new run" {
    mkdir "$HOME/data"
    terminal_start SAGENT_ON_HANGUP=detach sclaude shell
    terminal_wait '\$ *$'
    terminal_type 'touch first; echo made-$((0 + 1))'
    terminal_wait made-1
    launch sagent restart --mount "$HOME/data:rw"
    assert_status 0
    wait_for 30 bash -c "[[ \$(tmux -S $TEST_DIR/tmux capture-pane -p | grep . | tail -n 1) == *'\$' ]]"
    sleep 2
    terminal_type 'touch ~/data/second; exit 3'
    terminal_wait 'exit status 3'
    isolated SAGENT_ASSUME_YES=1 sagent changes undo
    assert_equal "$(ls) $(ls "$HOME/data")" "first "
}

@test "a run that does one task is not restarted, even in a terminal" {
    terminal_start sclaude shell -c 'echo ready; sleep 120'
    terminal_wait '^ready'
    launch sagent restart
    assert_status 2
    assert_matches "$stderr" 'is not an interactive run'
    assert_equal "$(run_state)" running
}

@test "a restart drops the ports that the agent's links have opened" {
    local port
    port=$(free_port)
    intercept xdg-open true
    terminal_start SAGENT_DESKTOP=links sclaude shell
    terminal_wait '\$ *$'
    terminal_type "xdg-open http://localhost:$port/; echo opened-\$?"
    terminal_wait opened-0
    assert_contains "$(isolated sagent ports)" "$port"
    launch sagent restart --network none
    assert_status 0
    refute_contains "$(isolated sagent ports)" "$port"
}

@test "--gpus passes in what CDI describes, and a GPU that is not there stops the launch" {
    [[ -e /var/run/cdi/sagent-test.json ]] || skip "needs the device that .ci/setup describes"
    inside sclaude --gpus 0 <<<'echo $TEST_GPU; head -c 3 /dev/test-gpu | wc -c'
    assert_lines 0 3
    inside <<<'report found test -e /dev/test-gpu'
    assert_lines "found: no"
    launch sclaude --gpus 7 shell -c 'echo ran'
    assert_refused 'sagent.test/gpu=7'
}
