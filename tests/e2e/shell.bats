#!/usr/bin/env bats
# When `shell` attaches to a running sandbox. Each container has its own host name.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

assert_attaches() {
    inside "$@" <<<'uname -n'
    assert_equal "$output" "$SANDBOX_HOSTNAME"
}

assert_starts_fresh() {
    inside "$@" <<<'uname -n'
    [[ $output && $output != "$SANDBOX_HOSTNAME" ]] || fail "attached to the running sandbox: $*"
}

# bats test_tags=remote
@test "shell joins this workspace's sandbox, as the same user, and leaves it running" {
    start_sandbox sclaude
    launch sclaude shell -c 'uname -n; pwd; id -u; exit 7'
    assert_status 7
    assert_lines "$SANDBOX_HOSTNAME" "$WORKSPACE" "$(id -u)"
    assert_attaches sclaude
}

@test "shell does not join another agent's sandbox, or another workspace's" {
    start_sandbox sclaude
    assert_starts_fresh scodex
    mkdir sub
    cd sub
    assert_starts_fresh sclaude
}

@test "shell starts afresh when it asks for tighter confinement" {
    start_sandbox sclaude --docker
    assert_starts_fresh sclaude --network none
    assert_starts_fresh sclaude --read-only
    assert_starts_fresh sclaude --no-docker
    if limits_are_enforced; then assert_starts_fresh sclaude --set MEMORY_LIMIT=256m; fi
}

@test "shell joins a sandbox that is tighter than it asks for" {
    start_sandbox sclaude --read-only --no-docker
    assert_attaches sclaude
    assert_attaches sclaude --read-only
}

@test "a shell that comes while the sandbox is ending runs once, in a fresh one" {
    local ending
    for ending in 'kill -TERM $SANDBOX_PID' 'kill -KILL $SANDBOX_PID' 'engine kill $(containers_under "$WORKSPACE")'; do
        start_sandbox sclaude
        [[ $ending != engine* ]] || kill -STOP "$SANDBOX_PID" # so that its state is out of date
        eval "$ending"
        inside <<<'sleep 1; uname -n | tee -a ran'
        kill -CONT "$SANDBOX_PID" 2>/dev/null || true
        refute_contains "$output$stderr" "$SANDBOX_HOSTNAME"
        refute_contains "${stderr,,}" container
        wait "$SANDBOX_PID" || true
    done
    assert_equal "$(wc -l <ran)" 3
}
