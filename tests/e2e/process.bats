#!/usr/bin/env bats
# Streams, terminals, exit statuses and signals.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

files_but_checkpoints() { find "$HOME" '(' -name checkpoints-1 -o -name contents-1 -o -name reports-1 ')' -prune -o -print | sort; }

# assert_stops_on SIGNAL STATUS
assert_stops_on() {
    local status=0
    start_sandbox sclaude
    [ -n "$(containers_under "$WORKSPACE")" ]
    kill "-$1" "$SANDBOX_PID"
    wait_for 20 is_gone "$SANDBOX_PID"
    wait "$SANDBOX_PID" || status=$?
    assert_equal "$status" "$2"
    assert_equal "$(containers_under "$WORKSPACE")" ""
    assert_equal "$(files_but_checkpoints)" "$FILES_AFTER_A_CLEAN_RUN"
}

setup() {
    e2e_setup
    [[ $BATS_TEST_DESCRIPTION == SIG* ]] || return 0
    inside <<<true
    FILES_AFTER_A_CLEAN_RUN=$(files_but_checkpoints)
}

# bats test_tags=remote
@test "pipes are byte-exact, and stderr stays apart" {
    { printf 'a\r\nb\n\0\3\4\20\21'; head -c 3000000 /dev/urandom; } >"$TEST_DIR/in"
    isolated sclaude shell -c 'cat; echo to-stderr >&2' < <(cat "$TEST_DIR/in") 2>"$TEST_DIR/err" | cat >"$TEST_DIR/out"
    cmp "$TEST_DIR/in" "$TEST_DIR/out"
    grep -qx to-stderr "$TEST_DIR/err"
}

@test "arguments arrive unchanged" {
    launch sclaude shell -c 'printf "[%s]" "$@"' - 'a b' '' '$HOME' "\"'" '*' é
    assert_equal "$output" "[a b][][\$HOME][\"'][*][é]"
}

# bats test_tags=remote
@test "the exit status is the command's, and the container is removed" {
    launch sclaude shell -c 'exit 42'
    assert_status 42
    launch sclaude shell -c 'kill -KILL $$'
    assert_status 137
    assert_equal "$(containers_under "$WORKSPACE")" ""
}

@test "there is a TTY only when stdin and stdout are both terminals" {
    cat >probe <<'EOS'
if [ -t 0 ] || [ -t 1 ]; then echo "$1: tty"; else echo "$1: pipes"; fi
EOS
    terminal_start bash -c 'sclaude shell probe both; sclaude shell probe stdin | cat; : | sclaude shell probe stdout'
    terminal_wait 'exit status 0'
    run terminal_screen
    assert_matches "$output" '^both: tty'
    assert_matches "$output" '^stdin: pipes'
    assert_matches "$output" '^stdout: pipes'
}

@test "SIGINT stops the sandbox and leaves nothing behind" {
    assert_stops_on INT 130
}

# bats test_tags=remote
@test "SIGTERM stops the sandbox and leaves nothing behind" {
    assert_stops_on TERM 143
}

@test "SIGHUP stops the sandbox and leaves nothing behind" {
    assert_stops_on HUP 129
}

# terminate_when_ready SCRIPT: sends SIGTERM once it has made the file `ready`, and waits for the end.
terminate_when_ready() {
    exec_isolated sclaude shell -c "$1" </dev/null >/dev/null 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 60 test -e ready
    kill -TERM $!
    wait_for 30 is_gone $!
}

@test "a sandbox that ignores signals is stopped all the same" {
    terminate_when_ready 'trap "" INT TERM HUP; touch ready; sleep 120'
    assert_equal "$(containers_under "$WORKSPACE")" ""
}

@test "closing the terminal stops the sandbox" {
    terminal_start sclaude shell -c 'echo ready; sleep 120'
    terminal_wait '^ready'
    terminal_stop
    nothing_runs() { [[ ! $(containers_under "$WORKSPACE") ]]; }
    wait_for 30 nothing_runs
}

@test "--dry-run starts nothing" {
    launch ANTHROPIC_API_KEY=fake-value sclaude --dry-run shell -c 'touch ran'
    assert_status 0
    assert_equal "${#lines[@]}" 1
    assert_contains "$output" "$(image_tag)"
    refute_contains "$output" fake-value
    [ ! -e ran ]
}

@test "output is whole and the status right, although the engine is left to finish" {
    [[ $(uname -s) == Linux ]] || skip "an engine in a VM is waited for"
    intercept "$ENGINE" "real \"\$@\"; status=\$?; [[ \$* != *role=sandbox* ]] || { sleep 3; touch $TEST_DIR/finished; }; exit \$status"
    launch sclaude shell -c 'seq 300000; echo last >&2; exit 7'
    [ ! -e "$TEST_DIR/finished" ]
    assert_equal "$status ${#lines[@]} ${lines[-1]} ${stderr##*$'\n'}" "7 300000 300000 last"
    launch sagent ps --json
    [ -e "$TEST_DIR/finished" ]
    refute_contains "$output" "$WORKSPACE"
}

@test "output that cannot be written fails the run, and input that it has not used is left alone" {
    [[ -e /dev/full ]] || skip "needs /dev/full"
    run isolated bash -c 'sclaude shell -c "echo lost" </dev/null >/dev/full'
    assert_status 125
    assert_matches "$output" 'cannot write the output'
    mkfifo "$TEST_DIR/done"
    run --separate-stderr isolated bash -c "{ read -r <$TEST_DIR/done; echo later; } | { sclaude shell -c true; echo >$TEST_DIR/done; sleep 0.5; cat; }"
    assert_equal "$output" later
}

@test "a command may write to the first process's output, and to /dev/stdout after its reader has gone" {
    if [[ $ENGINE == docker ]]; then # Podman keeps that pipe for root
        launch sclaude shell -c 'echo hello >/proc/1/fd/1; sleep 0.5'
        assert_equal "$status $output" "0 hello"
    fi
    run --separate-stderr isolated timeout 60 bash -c \
        'sclaude shell -c "while echo line >/dev/stdout; do sleep 0.1; done" </dev/null | head -n 1'
    assert_equal "$status $output" "0 line"
}

@test "a signal reaches a command that makes a process group of its own" {
    terminate_when_ready 'exec timeout 120 bash -c "trap \"touch tidied\" TERM; touch ready; sleep 120 & wait"'
    [ -e tidied ]
}
