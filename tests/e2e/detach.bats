#!/usr/bin/env bats
# Runs that outlive their terminal.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
}

teardown() {
    isolated sagent stop >/dev/null 2>&1 || true
    e2e_teardown
}

state_is() { [[ $(isolated sagent ps --json | jq -r ".sandboxes[] | select(.workspace == \"$WORKSPACE\").state") == "$1" ]]; }
log_has() { launch sagent logs && [[ $output == *"$1"* ]]; }
modes() { terminal display -p '#{alternate_on} #{mouse_any_flag}'; }

# bats test_tags=remote
@test "a detached command keeps its streams, its status, the guard and the checkpoint" {
    git init -q .
    launch sclaude --detach shell -c 'until [ -e go ]; do sleep 0.1; done; git config core.pager planted; echo out; echo err >&2; touch made; exit 7'
    assert_status 0
    local id=$output
    assert_matches "$id" '^sclaude-[0-9a-f]{12}$'
    state_is detached
    launch sagent logs
    assert_contains "$stderr" 'still running'
    touch go
    launch sagent logs -f "$id"
    assert_status 7
    cd /
    launch sagent logs "${id#*-}"
    assert_status 7
    assert_equal "$output" out
    assert_matches "$stderr" '^err$'
    assert_matches "$stderr" 'undid .*core.pager'
    assert_contains "$stderr" 'ended with status 7'
    cd "$WORKSPACE"
    launch SAGENT_ASSUME_YES=1 sagent changes undo
    [ ! -e made ]
}

@test "Claude works on while detached, and is redrawn at the new size with its modes" {
    jq -n --arg here "$WORKSPACE" --arg key "${FAKE_ANTHROPIC_KEY: -20}" \
        '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude
    terminal_wait 'bypass permissions'
    local usual
    usual=$(modes)
    terminal_stop
    wait_for 30 state_is ''

    launch sclaude --detach '<run>echo made-$((6 * 7)) | tee made.txt</run>'
    wait_for 60 test -s made.txt
    terminal_start sagent attach
    terminal_wait 'The command said: made-42'
    assert_equal "$(modes)" "$usual"
    state_is running
    terminal_keys -H 1c
    terminal_wait 'exit status 0'
    assert_equal "$(modes)" '0 0'
    state_is detached

    terminal_stop
    terminal_start bash -c 'read -r; sagent attach'
    terminal resize-window -x 70 -y 30
    terminal_keys Enter
    terminal_wait '^(─){70}$'
    terminal_type /exit
    terminal_wait 'exit status 0'
    terminal_shows 'sclaude .*--resume'
}

@test "Codex starts with no terminal attached, and is there afterwards" {
    with_env "OPENAI_BASE_URL=$MODEL_URL/v1"
    mkdir "$HOME/.codex"
    jq -n --arg key "$FAKE_OPENAI_KEY" '{OPENAI_API_KEY: $key}' >"$HOME/.codex/auth.json"
    printf 'analytics.enabled = false\n[projects."%s"]\ntrust_level = "trusted"\n' "$WORKSPACE" >"$HOME/.codex/config.toml"
    launch scodex --detach '<run>echo made-$((6 * 7)) | tee made.txt</run>'
    wait_for 60 test -s made.txt
    terminal_start sagent attach
    terminal_wait 'The command said'
    terminal_keys -H 1b 5b 39 32 3b 35 75 # Ctrl+\ under the kitty keyboard protocol
    terminal_wait 'detached; go back'
    wait_for 30 log_has made-42
    refute_contains "$output" $'\e'
}

# bats test_tags=remote
@test "a program that is slow to notice its size still redraws for each terminal that attaches" {
    cat >slow.py <<'EOS'
import os, time
size = os.get_terminal_size()
open("started", "w").close()
while True:
    time.sleep(0.5)
    if size != (size := os.get_terminal_size()):
        print("drawn at", size.columns, flush=True)
EOS
    terminal_start SAGENT_ON_HANGUP=detach sclaude shell -c 'python3 slow.py'
    wait_for 30 test -e started
    for _ in 1 2 3; do
        terminal_stop
        wait_for 30 state_is detached
        terminal_start sagent attach
        terminal_wait 'drawn at 120' 10
    done
}

@test "a closed terminal stops a run, or with SAGENT_ON_HANGUP=detach leaves it working" {
    local script='echo started; until [ -e go ]; do sleep 0.1; done; seq 200000; touch finished; read -r line; echo "got $line"; exit 3'
    terminal_start sclaude shell -c "$script"
    terminal_wait started
    launch sagent attach
    assert_status 2
    terminal_stop
    wait_for 30 state_is ''

    terminal_start SAGENT_ON_HANGUP=detach sclaude shell -c "$script"
    terminal_wait started
    terminal_stop
    wait_for 30 state_is detached
    touch go
    wait_for 30 test -e finished
    terminal_start sagent attach
    wait_for 30 state_is running
    terminal_type words
    terminal_wait 'got words'
    terminal_wait 'exit status 3'
}

@test "a terminal that is killed does not hold the agent up" {
    launch sclaude --detach shell
    terminal_start sagent attach
    wait_for 30 state_is running
    terminal_type 'echo started-$((6 * 7)); until [ -e go ]; do sleep 0.1; done; seq 2000000; touch finished'
    terminal_wait started-42
    local attach
    attach=$(pgrep -P "$(terminal display -p '#{pane_pid}')")
    kill -KILL "$attach" "$(pgrep -P "$attach")"
    touch go
    wait_for 60 test -e finished
}

@test "a terminal that takes no output any more is detached" {
    local server
    launch sclaude --detach shell
    terminal_start sagent attach
    wait_for 30 state_is running
    terminal_type 'echo started-$((6 * 7)); until [ -e go ]; do sleep 0.1; done; seq 1000000; touch finished'
    terminal_wait started-42
    server=$(terminal display -p '#{pid}')
    kill -STOP "$server"
    touch go
    run wait_for 60 test -e finished
    kill -CONT "$server"
    assert_status 0
}

@test "the detach key works during SAGENT_SETUP, and the guard's warnings wait for the end" {
    git init -q .
    launch 'SAGENT_SETUP=until [ -e go ]; do echo installing; sleep 0.2; done; git config core.pager planted' sclaude --detach shell
    terminal_start sagent attach
    terminal_wait installing
    terminal_keys -H 1c
    terminal_wait 'exit status 0'
    terminal_stop
    touch go
    wait_for 30 eval 'compgen -G "$HOME/.local/state/sagent/checkpoints-1/*/aside/*" >/dev/null'
    terminal_start sagent attach
    wait_for 30 state_is running
    terminal_type exit
    terminal_wait 'undid .*core.pager'
}

@test "the key also detaches from a run that has no terminal, and a piped shell keeps the keyboard" {
    launch sclaude --detach shell -c 'echo waiting; sleep 300'
    terminal_start sagent attach
    terminal_wait waiting
    terminal_keys -H 1c
    terminal_wait 'detached; go back'
    terminal_stop
    mkdir other && cd other
    terminal_start SAGENT_ON_HANGUP=detach bash -c 'sclaude shell -c "echo asking; read -r line; echo got \$line" | cat'
    terminal_wait asking
    terminal_type words
    terminal_wait 'got words'
    cd ..
}

@test "stop with --copy leaves the folder's other sandboxes running" {
    git init -q . && git -c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m first
    launch sclaude --detach --copy=api shell -c 'sleep 300'
    launch sclaude --detach --copy=docs shell -c 'sleep 300'
    launch sagent --copy=api stop
    assert_equal "$(isolated sagent ps --json | jq -r ".sandboxes[] | select(.workspace == \"$WORKSPACE\").copy")" docs
}

@test "--bg runs its task to the end" {
    launch sclaude --bg '<run>sleep 1; echo made-$((6 * 7)) | tee made.txt</run>'
    assert_status 0
    launch sagent logs -f "$output"
    assert_status 0
    assert_contains "$output" 'The command said: made-42'
}

@test "a detached run that is killed, or refused, says so" {
    launch sclaude --detach shell -c 'touch made; exec sleep 300'
    local id=$output
    wait_for 10 test -e made
    kill -KILL "$(jq .pid "$HOME/.local/state/sagent/runs/${id#*-}/run.json")"
    launch sagent logs -f
    assert_status 125
    assert_contains "$stderr" 'has no exit status'
    assert_equal "$(containers_under "$WORKSPACE")" ""
    intercept "$ENGINE" '[[ $* != *role=sandbox* ]] || { echo "Error: no room" >&2; exit 125; }; real "$@"'
    launch sclaude --detach shell -c true
    assert_refused 'no room'
}

@test "the detach key is known with both lock keys on, although it arrives in two pieces" {
    terminal_start SAGENT_ON_HANGUP=detach sclaude shell
    terminal_wait '\$ *$'
    terminal_keys -l $'\e[92;197' \; run-shell 'sleep 0.05' \; send-keys u
    terminal_wait 'detached; go back'
    isolated sagent stop
}
