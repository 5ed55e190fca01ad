#!/usr/bin/env bats
# A run's steps: listing them, and taking some back.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    git init -q && seq -f 'Delete %g' 3 >a.c && { echo Delete && seq 20; } >a.h && commit_all
}

steps() { isolated sagent changes steps --json "${@:2}" | jq -c "[.steps[] | $1]"; }

@test "one step goes back while the run goes on, and good edits and the user's stay" {
    start_agent
    agent call 'echo good >>a.c'
    agent call 'cat a.c; git status'
    agent call 'echo made >new.c'
    echo before >>a.h
    agent call 'sed -i s/Delete/BROKEN/ a.c a.h; git clean -fq'
    echo after >>a.h
    assert_equal "$(steps '[.number, .by, .changed[0]]')" \
        '[[1,"agent","a.c"],[2,"agent","new.c"],[3,"other","a.h"],[4,"agent","a.c"],[5,"other","a.h"]]'
    assert_equal "$(steps '.command // "" | .[:9]')" '["echo good","echo made","","sed -i s/",""]'
    changes diff --step 4
    assert_lines +BROKEN -made
    refute_contains "$output" +after
    undo --step 4
    assert_equal "$(cat new.c; tail -n 1 a.c; sed -n '1p;22,$p' a.h)" "$(printf '%s\n' made good Delete before after)"
    refute grep -q BROKEN a.c
    assert_equal "$(xargs <"$TEST_DIR/freezer")" "pause unpause"
    agent call 'echo more >>a.c'
    assert_equal "$(steps '[.by, .command]' | jq -c '.[5:]')" '[["undo","(undo of step 4 of run 1)"],["agent","echo more >>a.c"]]'
    undo 2
    grep -q BROKEN a.c
}

@test "a run stays the latest after an undo within it, and its own undo takes back both" {
    start_agent
    agent call 'echo good >>a.c; touch new'
    agent call 'sed -i s/Delete/BROKEN/ a.c; rm new'
    undo --step 2
    agent call 'rm a.h'
    changes
    assert_matches "$output" '^deleted +a.h'
    end_runs
    changes
    assert_matches "$output" '^deleted +a.h'
    undo
    assert_equal "$(git status --short)" ""
}

@test "what the user does around a question, a refusal or a new conversation is not the agent's" {
    start_agent
    touch 1
    agent asks 'Which one?'
    touch 2
    agent call_ends AskUserQuestion
    agent call_begins 'Edit a.c'
    agent asks 'May it?'
    touch 3
    agent prompted 'I did it myself'
    agent call_begins 'sleep 100'
    touch unclear
    agent @two starts clear
    touch 4
    agent @two call 'touch agents'
    touch 5
    end_runs
    undo
    assert_matches "$stderr" 'may hold edits of yours too'
    assert_matches "$stderr" '^  step [0-9]: unclear'
    assert_equal "$(echo *)" "1 2 3 4 5 a.c a.h"
}

@test "a point that was saved without a name is found in its own run" {
    start_agent
    agent call 'touch one'
    ok sagent changes save
    assert_contains "$output" 'undo --since 3 1`'
    undo --since 3 1
    assert_matches "$stderr" 'nothing to undo'
    agent call 'touch two'
    end_runs
    r 'touch three'
    undo --since 3 1
    assert_equal "$(echo [o-t]*)" "one three"
    changes undo --step=
    assert_usage_error 'needs a step'
}

@test "merged steps keep the agent's work the agent's, and say that they hold the user's" {
    with_env SAGENT_CHECKPOINT_LIMIT=6m
    start_agent
    local n
    for n in {1..7}; do
        agent call 'head -c 2900000 /dev/urandom >data'
        touch "mine$n"
    done
    agent call 'head -c 1500000 /dev/urandom >out'
    end_runs
    assert_equal "$(steps .by | jq -c '[.[0], .[-1]]')" '["both","agent"]'
    undo
    assert_matches "$stderr" '^  step 1-[0-9]+: .*mine1'
    assert_equal "$(ls data out 2>/dev/null; ls mine7)" mine7
}

@test "lists of many long names count against the steps' room" {
    with_env SAGENT_CHECKPOINT_LIMIT=6m
    local n deep
    deep=$(printf '%0200d/' {1..4})
    mkdir -p "0/$deep" && (cd "0/$deep" && touch {1..1000})
    start_agent
    for n in {1..8}; do agent call "mv $((n - 1)) $n"; done
    assert_equal "$(steps .first | jq 'length < 8')" true
}

@test "an old run whose steps had to go is undone as a whole" {
    with_env SAGENT_CHECKPOINT_LIMIT=6m
    start_agent
    agent call 'echo agent >>a.c'
    touch mine
    end_runs
    local n
    for n in {1..8}; do
        ((n % 4 != 1)) || start_agent
        agent call "head -c 2900000 /dev/urandom >data"
        ((n % 4 != 0)) || end_runs
    done
    ok sagent cleanup
    assert_equal "$(steps .by 1)" '["both"]'
    undo 1
    assert_matches "$stderr" '^  step 1: .*mine'
    git diff --quiet a.c
}

@test "a conflict changes nothing, and says where it is" {
    start_agent
    agent call 'sed -i 10s/$/x/ a.h; echo x >>a.c; echo x >new'
    agent call 'sed -i 10s/$/y/ a.h; echo y >>new'
    local before
    before=$(cat a.c a.h new)
    changes undo --step=1
    assert_status 1
    assert_matches "$stderr" '^  a.h:10: '
    assert_matches "$stderr" '^  new: it has been changed since'
    assert_equal "$(cat a.c a.h new)" "$before"
    undo --step 1 -- a.c
    git diff --quiet a.c
    changes undo --step 9
    assert_matches "$stderr" 'has no step "9"'
}

@test "a plain undo spares and names the user's steps, and --since 1 takes everything back" {
    start_agent
    agent call 'sed -i 1s/.*/agent/ a.h; git branch agents'
    echo mine | tee -a a.h mine >/dev/null && git add mine && git commit -qm mine
    agent call 'echo agent >>a.c; sed -i 10s/.*/agent/ a.h'
    changes undo
    assert_usage_error 'while it runs, with --step'
    echo last >last
    end_runs
    changes
    assert_matches "$output" '^added +last'
    undo
    assert_matches "$stderr" '^  step 2: .*mine'
    assert_matches "$stderr" '^  step 4: last'
    assert_equal "$(git status --short | xargs) | $(git diff | grep '^[-+][a-z]') | $(git log --all --format=%s%d | xargs)" \
        "M a.h ?? last | +mine | mine (HEAD -> main) first"
    undo
    undo --since 1
    assert_equal "$(git status --short)$(git log --all --format=%s)" first
}

@test "--since goes back to a step or a saved point, in a run and outside one" {
    start_agent
    agent call 'touch one'
    touch mine
    ok sagent changes save tidy
    agent call 'touch two'
    agent call 'touch three'
    undo --since 4
    assert_equal "$(echo ?????)" '?????'
    undo --since tidy
    assert_equal "$(echo [m-t]*)" "mine one"
    end_runs
    ok sagent changes save later
    r 'rm one' && rm mine
    undo --since later
    assert_equal "$(echo [m-t]*)" "mine one"
    changes undo --since never
    assert_usage_error 'nothing was saved as "never"'
    changes save 12
    assert_usage_error 'cannot name a step'
}

@test "a step's database goes back whole, or the step stays" {
    sqlite3 app.db 'create table t(x); insert into t values (1)'
    start_agent
    agent call "sqlite3 app.db 'delete from t'; touch file"
    agent call "sqlite3 app.db 'insert into t values (2)'"
    changes undo --step 1
    assert_status 1
    assert_matches "$stderr" 'app.db, an SQLite database'
    [ -e file ]
    undo --step 2
    undo --step 1 1
    assert_equal "$(sqlite3 app.db 'select * from t')" 1
}

@test "without hooks a step follows when changes settle, and each is the run's" {
    start_run true
    local n
    has_steps() { [[ $(grep -sc number "$(store)/steps-1/1") == "$1" ]]; }
    sleep 1.5
    for n in 1 2; do
        mkdir -p "new/$n" && echo "$n" | tee -a a.c "new/$n/file" >/dev/null
        wait_for 30 has_steps "$n"
    done
    rm new/1/file
    wait_for 30 has_steps 3
    end_runs
    assert_equal "$(steps .by)" '["agent","agent","agent"]'
    undo --step 3
    [ -e new/1/file ]
    undo
    undo 1
    assert_equal "$(git status --short)" ""
}

@test "a run that floods the store loses old steps, and nothing else" {
    echo precious >precious
    r 'rm precious'
    with_env SAGENT_CHECKPOINT_LIMIT=6m
    start_agent
    local n
    for n in {1..30}; do agent call "head -c 3000000 /dev/urandom >data; echo $n >>a.c"; done
    (($(du -sk "$STATE" | cut -f1) < 60000))
    assert_equal "$(steps '[.first, .number]' | jq -c '[.[0][0], .[-1], length < 10]')" '[1,[30,30],true]'
    undo --step 30
    assert_equal "$(tail -n 1 a.c)" 29
    end_runs
    undo --since 1 2
    undo 1
    assert_equal "$(git status --short)" "?? precious"
}

@test "steps survive compaction, and damaged ones do not stand in the way of the whole run's undo" {
    start_agent
    agent call 'echo one >file'
    agent call 'rm file; touch other'
    ok sagent cleanup
    end_runs
    ok sagent cleanup
    undo --step 2
    assert_equal "$(<file)" one
    undo
    rm "$(store)"/contents/blocks/*
    changes undo 1
    assert_refused 'steps of run 1 cannot be read'
    undo --since 1 1
    assert_equal "$(git status --short)" ""
}

@test "a killed undo does not leave the sandbox frozen" {
    start_agent
    agent call 'touch file'
    local at
    for at in {1..40}; do
        : >"$TEST_DIR/freezer"
        with_fault FAULT=kill "FAULT_AT=$at"
        cli "${FAULT[@]}" sagent changes undo --step 1 1
        wait_for 10 eval '[[ $(tail -n 1 "$TEST_DIR/freezer") != pause ]]'
        ((status == 137)) || break
    done
    assert_equal "$status $((at > 3)) $(git status --short)" "0 1 "
}

@test "a copy is applied while its agent goes on" {
    start_agent --copy
    agent call 'echo one >one; git add one; git commit -qm one; echo draft >two'
    apply --commits
    assert_matches "$stderr" 'goes on working'
    agent call 'echo two >two; git add two; git commit -qm two'
    end_runs
    apply --commits
    assert_equal "$(git log --format=%s | xargs)|$(git status --short)|$(listed .copies)" "two one first||[]"
}
