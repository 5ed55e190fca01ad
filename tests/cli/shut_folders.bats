#!/usr/bin/env bats
# sagent opens a shut folder for a moment to look inside. Nothing may take that mode for the user's.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

teardown() {
    [[ -z ${LOOKER:-} ]] || kill -KILL "$LOOKER"
    bare_teardown
}

modes() { stat -c %a "$@" | xargs; }

@test "folders that the user has shut keep their modes" {
    mkdir -p shut/in half && chmod 0 shut && chmod 400 half
    r SAGENT_HIDE=nothing 'touch new'
    undo
    assert_equal "$(stat -c %a shut half | xargs)" "0 400"
}

# Another sagent, which stops once it has opened `shut`, until `resume_looking`. Sets LOOKER.
start_looking() {
    mkdir -p shut/in && chmod 0 shut
    with_fault FAULT=stop FAULT_UNDER="$WORKSPACE"
    exec_isolated "${FAULT[@]}" SAGENT_HIDE=.env sclaude --dry-run shell </dev/null >/dev/null 2>&1 3>&- &
    LOOKER=$!
    wait_for 20 grep -qs '^State:.*stopped' "/proc/$LOOKER/status"
    assert_equal "$(modes shut)" 500
}

resume_looking() {
    kill -CONT "$LOOKER"
    wait "$LOOKER"
    LOOKER=
}

@test "a checkpoint has the user's mode of a folder that another sagent is looking into" {
    start_looking
    start_run 'touch new'
    resume_looking
    end_runs
    undo
    assert_equal "$(modes shut)" 0
}

@test "a mode that the user sets while sagent is looking stays" {
    start_looking
    chmod 700 shut
    resume_looking
    assert_equal "$(modes shut)" 700
}

@test "the next run shuts a folder that a killed sagent left open" {
    start_looking
    kill -KILL "$LOOKER"
    wait "$LOOKER" || LOOKER=
    r true
    assert_equal "$(modes shut)" 0
    assert_equal "$(ls -A "$STATE/loans-1")" ""
}

@test "a checkpoint that looks twice sees that the run has shut a folder" {
    git init -q
    mkdir -m 500 shut
    r 'chmod 0 shut; mkdir -p node_modules/not-ignored'
    undo
    assert_equal "$(modes shut)" 500
}
