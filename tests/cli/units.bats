#!/usr/bin/env bats
# Databases, repositories and builds: undo and apply change all of one or none, and its own program is the judge.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# start_server FILE: sqlite3 keeps the database open, and runs what `server` sends it.
start_server() {
    mkfifo "$TEST_DIR/sql"
    sqlite3 "$1" <"$TEST_DIR/sql" >"$TEST_DIR/answers" 3>&- &
    SERVER_PID=$!
    exec 5>"$TEST_DIR/sql"
    server 'pragma journal_mode=wal; create table if not exists t(x);'
}
server() {
    local mark=done-$RANDOM
    echo "$1 select '$mark';" >&5
    wait_for 20 grep -q "$mark" "$TEST_DIR/answers"
}
stop_server() { echo .quit >&5 && exec 5>&- && wait "$SERVER_PID"; }
add_rows() { echo "insert into t select randomblob(200) from generate_series(1, $1);"; }
assert_rows() { assert_equal "$(sqlite3 "${2:-app.db}" 'pragma integrity_check; select count(*) from t' | xargs)" "ok $1"; }
assert_left() { assert_status 125 && assert_matches "$stderr" "$1" && assert_matches "$stderr" 'changes extract'; }

@test "a database that a server has written since the run stays whole, and its saved version can be had" {
    start_server app.db
    server "$(add_rows 500)"
    start_run 'echo agent >file'
    server "$(add_rows 1)"
    end_runs
    server "$(add_rows 3000)"
    changes undo
    assert_left 'app.db, an SQLite database: a program has it open'
    [ ! -e file ]
    stop_server
    changes undo 1
    assert_left 'app.db, an SQLite database: it has been changed since'
    assert_rows 3501
    ok sagent changes extract 1 -- app.db
    assert_rows 500 before-run-1/app.db
    mv app.db mine.db
    undo 1 -- app.db
    assert_rows 500
}

@test "a database comes back with its log, whichever of them is named, and a reader does not prevent that" {
    start_server app.db
    server "$(add_rows 500)"
    kill -KILL "$SERVER_PID" && exec 5>&-
    [ -s app.db-wal ]
    r "sqlite3 app.db 'delete from t; vacuum'"
    sqlite3 -readonly app.db 'select count(*) from t'
    undo -- app.db-wal
    assert_rows 500
}

@test "a database that is open without a lock or a log, or is partly past the limit, is left" {
    sqlite3 app.db "create table t(x); $(add_rows 5)"
    r "sqlite3 app.db 'delete from t'"
    exec 5<app.db
    changes undo 5<&-
    exec 5<&-
    assert_left 'a program has it open'
    undo
    assert_rows 5
    start_server app.db
    server "$(add_rows 40000) pragma wal_checkpoint(truncate); $(add_rows 1)"
    kill -KILL "$SERVER_PID" && exec 5>&-
    r SAGENT_CHECKPOINT_LIMIT=6m "sqlite3 app.db '$(add_rows 1)'"
    changes undo
    assert_left 'does not hold all of it'
    assert_rows 40007
}

@test "a database that was being written throughout the checkpoint is not put back" {
    mkdir store && touch store/{CURRENT,LOCK} && random_file store/large 30000000
    touch store/log && ln -s "$PWD/store/log" "$TEST_DIR/growing"
    with_fault FAULT=busy FAULT_AT=1 "FAULT_UNDER=$TEST_DIR/growing"
    r "${FAULT[@]}" "rm $TEST_DIR/growing; sleep 0.2; echo >>store/log"
    changes undo
    assert_left 'store, a LevelDB or RocksDB database: it was being written'
}

@test "apply takes a database whole, or leaves yours whole" {
    sqlite3 app.db "pragma journal_mode=wal; create table t(x); $(add_rows 500)"
    local crash="import os, sqlite3; db = sqlite3.connect('app.db'); db.execute('delete from t where rowid > 100'); db.commit(); os._exit(0)"
    r --copy=one "python3 -c \"$crash\"; test -s app.db-wal; touch one"
    r --copy=two "python3 -c \"$crash\""
    apply two -- app.db
    assert_rows 100
    sqlite3 app.db "$(add_rows 3000)"
    changes apply one
    assert_status 1
    assert_matches "$stderr" "app.db, an SQLite database: both sides have changed it, so yours stays; the copy's is"
    assert_rows 3100
    assert_rows 100 "$(grep -o '/.*/tree/app.db' <<<"$stderr")"
    assert_equal "$(ls one) $(listed .copies)" 'one ["one","two"]'
}

@test "a jj repository goes back whole, or stays whole with the git repository beside it" {
    command -v jj >/dev/null || skip "needs jj"
    export JJ_USER=Test JJ_EMAIL=test@example.test
    with_env JJ_USER=Test JJ_EMAIL=test@example.test
    local layout subjects=(log --no-graph -T 'description.first_line() ++ " "')
    for layout in --colocate --no-colocate; do
        cd "$(mktemp -d "$WORKSPACE/XXXXXX")"
        jj git init $layout && echo one >file && jj commit -m first
        r 'echo two >file; jj commit -m agent'
        undo
        assert_equal "$(jj "${subjects[@]}" | xargs) $(<file)" "first one"
        r 'echo two >file; jj commit -m agent'
        echo mine >other && jj commit -m mine
        changes undo
        assert_left '.jj, a jj repository: it has been changed since'
        assert_equal "$(jj "${subjects[@]}" | xargs) $(<file)" "mine agent first one"
    done
}

new_build() {
    cd "$(mktemp -d "$WORKSPACE/XXXXXX")" || return
    printf '%s\n' 'main: main.c util.c' $'\t'"$1" >Makefile
    echo 'int util(void); int main(void) { return 1 + util(); }' >main.c
    echo 'int util(void) { return 10; }' >util.c
    eval "$2"
    make -s
    sleep 0.02
}
edit() { echo "sed -i 's/return [0-9]*/return $2/' $1.c; sleep 0.02"; }

# What make leaves must be what it builds from nothing.
assert_builds_true() {
    make -s && cp main "$TEST_DIR/incremental" && make -sB
    cmp main "$TEST_DIR/incremental" || assert_equal "$1" "no stale build"
}

@test "make is not fooled by an undo or an apply" {
    local rule setting edited
    for rule in 'cc -o main main.c util.c' 'cat main.c util.c >main'; do
        for setting in true 'git init -q; git add -A' 'git init -q; echo main >.gitignore; git add -A'; do
            for edited in main util; do
                new_build "$rule" "$setting"
                eval "$(edit $edited 20)"
                r "$(edit main 3); make -s"
                undo
                assert_builds_true "$rule, $setting, $edited, undo"
                r --copy "$(edit main 4); make -s; sleep 0.02; $(edit $edited 5)"
                apply
                assert_builds_true "$rule, $setting, $edited, apply"
                eval "$(edit util 30)"
                r --copy true
                eval "$(edit util 40)"
                r --copy "$(edit main 6); make -s"
                apply
                assert_builds_true "$rule, $setting, $edited, apply beside an edit"
            done
        done
    done
}

@test "a source that goes back is newer than what was built from the run's version, also outside the checkpoint" {
    git init -q && echo one >main.c && commit_all
    printf '%s\n' "$HOME/out: main.c" $'\tcp $< $@' >Makefile
    r 'echo two >main.c'
    make -s && sleep 0.02
    undo
    make -s
    assert_equal "$(<"$HOME/out")" one
}

@test "an ignored file that both sides changed gets no markers" {
    git init -q && echo local.json >.gitignore && echo base >local.json && commit_all
    r --copy 'echo theirs >local.json'
    echo ours >local.json
    changes apply
    assert_status 1
    assert_equal "$(cat local.json local.json.sagent-default | xargs)" "ours theirs"
}

@test "a signal does not stop an undo in the middle of a database" {
    sqlite3 app.db "pragma journal_mode=wal; create table t(x); $(add_rows 50)"
    local at insert="import os, sqlite3; db = sqlite3.connect('app.db'); db.execute('insert into t values (1)'); db.commit(); os._exit(0)"
    python3 -c "$insert"
    r "sqlite3 app.db '$(add_rows 200)'; python3 -c \"$insert\""
    cp -a "$HOME" "$TEST_DIR/saved"
    for at in {1..16}; do
        rm -r ./* "$STATE" && cp -a "$TEST_DIR/saved/." "$HOME"
        with_fault FAULT=term "FAULT_AT=$at"
        cli "${FAULT[@]}" sagent changes undo
        assert_matches "$at: $(sqlite3 app.db 'pragma integrity_check; select count(*) from t' | xargs)" ': ok (51|252)$'
    done
}

@test "a program that was compiled from the run's version of an ignored source is built again" {
    new_build 'cc -include config.h -o main main.c util.c' 'git init -q; printf "main\nconfig.h\n" >.gitignore; git add -A
        echo "main: config.h" >>Makefile; echo "__attribute__((used)) static int n = 1;" >config.h; sleep 0.02; touch util.c'
    r 'echo "__attribute__((used)) static int n = 2;" >config.h'
    make -s
    undo
    assert_builds_true "an ignored source"
}

@test "a database in the drop folder or in .git is a unit too" {
    git init -q && mkdir "$HOME/sagent-drop"
    local db
    for db in "$HOME/sagent-drop/app.db" .git/tool.db; do
        sqlite3 "$db" "pragma journal_mode=wal; create table t(x); $(add_rows 5)"
        r "sqlite3 $db 'delete from t'; python3 -c \"import os, sqlite3; db = sqlite3.connect('$db'); db.execute('insert into t values (1)'); db.commit(); os._exit(0)\""
        undo
        assert_rows 5 "$db"
    done
}
