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

@test "SIGTERM stops the sandbox and leaves nothing behind" {
    assert_stops_on TERM 143
}

@test "SIGHUP stops the sandbox and leaves nothing behind" {
    assert_stops_on HUP 129
}

@test "a sandbox that ignores signals is stopped all the same" {
    exec_isolated sclaude shell -c 'trap "" INT TERM HUP; touch ready; sleep 120' </dev/null >/dev/null 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 60 test -e ready
    kill -TERM $!
    wait_for 30 is_gone $!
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
