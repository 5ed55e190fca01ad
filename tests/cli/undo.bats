#!/usr/bin/env bats
# Undo: what it takes back, what it leaves, and what it says.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

@test "a file that the store cannot hold is not overwritten" {
    echo a >db
    r 'echo b >>db'
    echo mine >>db && truncate -s 2100M db
    changes undo
    assert_refused 'db .past SAGENT_CHECKPOINT_LIMIT'
    assert_equal "$(head -c 9 db | xargs)" "a b mine"
    truncate -s 9 db
    undo
    undo
    assert_equal "$(xargs <db)" "a b mine"
}

@test "a run without a checkpoint is not passed over, and later runs are named" {
    r 'echo one >first'
    r SAGENT_CHECKPOINT=0 'echo two >second'
    changes undo
    assert_usage_error 'run 2 has no checkpoint'
    assert_equal "$(listed '[.runs[].has_checkpoint]')" '[true,false]'
    undo 1
    assert_matches "$stderr" '2 .*: no checkpoint'
    assert_equal "$(ls)" second
}

@test "overlapping runs are told of at the second launch, and before an undo of either" {
    start_run 'touch first'
    ok scodex shell -c 'touch second'
    assert_matches "$stderr" '--copy'
    end_runs
    for id in 2 1; do
        undo $id
        assert_matches "$stderr" "another sandbox ran in this folder during run $id"
    done
    r 'touch third'
    undo
    refute_contains "$stderr" 'another sandbox'
}

@test "an end that was recorded late, or never, is warned of" {
    start_run 'touch agents'
    # shellcheck disable=SC2046 # a list of pids
    kill -KILL $(pgrep -P "$RUN_PID" -x sandbox-reaper) "$RUN_PID"
    end_runs
    touch mine
    cp -Rp "$(store)/runs" "$TEST_DIR/unended"
    cli SAGENT_ASSUME_YES= sagent changes undo
    assert_matches "$stderr" 'recorded only at .* your own changes'
    cp "$TEST_DIR"/unended/* "$(store)/runs"
    cli SAGENT_ASSUME_YES= sagent changes undo
    assert_matches "$stderr" 'no end is recorded .* yours too'
}

@test "with the state disk full, a stored file still comes back, and nothing else is overwritten" {
    echo one | tee a b c >/dev/null
    r 'echo two | tee a b; rm c'
    echo mine >b && echo mine >other
    with_fault FAULT=full FAULT_AT=1 "FAULT_UNDER=$STATE"
    cli "${FAULT[@]}" sagent changes undo -- b
    assert_refused 'cannot keep what these hold'
    ok "${FAULT[@]}" sagent changes undo -- a c
    assert_equal "$(cat a b c | xargs)" "one mine one"
    undo 2 -- a
    assert_equal "$(<a)" two
}

@test "two undos at once do not cancel out" {
    echo one >file
    r 'echo two >file'
    exec 4>>"$(store)/contents/lock"
    python3 -c 'import fcntl; fcntl.flock(4, fcntl.LOCK_EX)'
    for n in 1 2; do
        exec_isolated sagent changes undo </dev/null >"$TEST_DIR/$n" 2>&1 3>&- 4>&- &
        STARTED_PIDS+=($!)
        wait_for 10 grep -q 'waiting for another sagent' "$TEST_DIR/$n"
    done
    exec 4>&-
    end_runs
    assert_equal "$(<file)" one
    assert_matches "$(cat "$TEST_DIR"/[12])" 'another undo has just finished'
}

@test "an unanswered question blocks no launch, and its answer does not act on a stale plan" {
    echo one >file
    r 'echo two >file'
    scratch_env
    run python3 - env -i "${SCRATCH_ENV[@]}" <<'EOS'
import os, pty, subprocess, sys
ours, theirs = pty.openpty()
undo = subprocess.Popen(sys.argv[1:] + ["SAGENT_ASSUME_YES=", "sagent", "changes", "undo"], stdin=theirs, stderr=theirs)
seen = b""
while b"[y/N]" not in seen:
    seen += os.read(ours, 4096)
subprocess.run(sys.argv[1:] + ["sclaude", "shell", "-c", "echo three >file"], timeout=10, check=True)
os.write(ours, b"y\n")
print("status", undo.wait())
EOS
    assert_lines "status 2"
    assert_equal "$(<file)" three
}

@test "a file with a name outside the workspace is put right there too, or is named" {
    git init -q && mkdir node_modules && echo node_modules >.gitignore
    echo one | tee "$HOME/shared" "$HOME/package" >/dev/null
    ln "$HOME/shared" linked && ln "$HOME/package" node_modules/package
    sleep 0.05
    r 'echo two | tee -a linked node_modules/package node_modules/own; ln node_modules/own node_modules/twin'
    assert_equal "$(grep -A1 'hard links' <<<"$stderr" | tail -n 1)" "  node_modules/package"
    refute_contains "$stderr" node_modules/own
    undo
    assert_equal "$(<"$HOME/shared")" one
    [ linked -ef "$HOME/shared" ]
}

@test "what a run took out of a left-out item is not removed as the run's own" {
    mkdir data && for n in {100..299}; do yes "$n" | head -c 40000 >"data/$n"; done
    r SAGENT_CHECKPOINT_LIMIT=6m 'mkdir train; mv data/1* train'
    undo
    assert_matches "$stderr" 'may be all that is left'
    assert_equal "$(find data train -type f | wc -l)" 200
}

@test "a name that a file got after the run does not follow it back" {
    echo one >a && ln a "$HOME/other"
    r 'echo two >>a'
    ln a saved
    undo
    assert_equal "$(xargs <a), $(xargs <saved)" "one, one two"
}
