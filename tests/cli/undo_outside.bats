#!/usr/bin/env bats
# The folders besides the workspace that a run can write are under its checkpoint too.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    TALK=$HOME/.claude/projects/${WORKSPACE//[^A-Za-z0-9]/-} DROP=$HOME/sagent-drop
    mkdir -p "$TALK/memory" "$DROP"
    echo one | tee "$TALK"/{old.jsonl,other.jsonl,memory/notes.md} "$DROP"/{shot.png,report} >/dev/null
}

@test "transcripts and memory come back, also after a run in a copy or a read-only one" {
    local mode
    for mode in --no-yolo --copy --read-only; do
        r $mode "rm -r $TALK/memory $TALK/old.jsonl; echo lie >$TALK/other.jsonl; echo new >$TALK/new.jsonl"
        changes
        assert_equal "$(xargs <<<"${output//$TALK\//}")" "deleted memory/notes.md deleted old.jsonl changed other.jsonl"
        undo
        assert_equal "$(cd "$TALK" && cat old.jsonl other.jsonl memory/notes.md new.jsonl | xargs) $(find "$TALK" -mindepth 1 -maxdepth 1 | grep -c .)" "one one one new 4"
    done
}

@test "a conversation that began or grew is no change, and a memory is one" {
    echo precious >precious && random_file "$TALK/long.jsonl" 2500000
    r "rm precious; echo two >>$TALK/old.jsonl"
    for n in {1..21}; do r "echo $n | tee -a $TALK/long.jsonl $TALK/$n.jsonl; mkdir -p $TALK/$n/agents"; done
    r --copy "echo three >>$TALK/old.jsonl"
    assert_equal "$(listed '[.runs[].summary] | unique') $(listed '.runs[-1].id')" '["","1 deleted"] 22'
    undo
    assert_equal "$(cat precious "$TALK/old.jsonl" | xargs)" "precious one two three"
    refute_contains "$stderr" jsonl
    r "echo obey >>$TALK/memory/notes.md; echo obey >$TALK/memory/more.md"
    changes diff
    assert_lines +obey
    undo
    assert_equal "$(cat "$TALK"/memory/*)" one
}

@test "in the drop folder, undo brings back what was removed or overwritten, and removes nothing" {
    r "cd $DROP; mv shot.png moved.png; echo two >report; mkdir out; echo new >out/result; touch $WORKSPACE/file"
    changes diff
    assert_matches "$output" "^# deleted $DROP/shot.png"
    undo -- "$DROP/report"
    assert_equal "$(<"$DROP/report") $(ls)" "one file"
    undo 1
    assert_equal "$(cd "$DROP" && cat shot.png moved.png out/result | xargs)" "one one new"
}

@test "writable mounts are covered, even one that holds the workspace and the store" {
    mkdir "$HOME/li%2Fb" && echo one | tee "$HOME/li%2Fb/code" "$HOME/single" own >/dev/null
    r "--mount=$HOME/li%2Fb:rw" "--mount=$HOME/single:rw" "cd $HOME; echo two | tee single li%2Fb/{code,new}"
    undo
    assert_equal "$(cat "$HOME/single" "$HOME/li%2Fb"/* | xargs)" "one one"
    mv "$HOME" "$TEST_DIR/all" && mkdir -p "$HOME" && mv "$TEST_DIR/all/.gitconfig" "$HOME" && cd "$TEST_DIR/all/project"
    with_env "XDG_CACHE_HOME=$TEST_DIR/cache"
    r "--mount=$TEST_DIR/all:rw" 'rm own ../single'
    assert_equal "$(listed '[.runs[].summary]')" '["2 deleted"]'
    undo
    assert_equal "$(cat own ../single | xargs)" "one one"
}

@test "a build folder is covered, and is the first to go at the limit; what a package manager owns is named" {
    git init -q && printf 'build/\nnode_modules/\n' >.gitignore && commit_all
    mkdir build node_modules && echo key >build/release.keystore && touch node_modules/x
    r 'git clean -qfdx'
    assert_matches "$stderr" 'deleted node_modules .in SAGENT_REBUILDABLE'
    undo
    assert_equal "$(<build/release.keystore)" key
    random_file data 6000000 && random_file "$DROP/video" 4000000 && random_file build/output 2000000
    r SAGENT_CHECKPOINT_LIMIT=11m true
    assert_equal "$(grep -E '^  .*iB' <<<"$stderr" | cut -d' ' -f3)" build/output
    r SAGENT_CHECKPOINT_LIMIT=7m true
    assert_equal "$(grep -E '^  .*iB' <<<"$stderr" | cut -d' ' -f3 | xargs)" "$DROP/video build/output"
}

@test "one worktree's trimming keeps what the others need, and a removed one's contents go" {
    git init -q && commit_all && git worktree add -q ../linked
    (cd ../linked && random_file large 5000000 && cp large "$TEST_DIR" && r 'rm large' && r --copy 'echo new >file')
    r 'touch file'
    ok sagent cleanup
    (cd ../linked && undo 1 && cmp large "$TEST_DIR/large" && apply && [[ -e file ]])
    git worktree remove --force ../linked
    ok sagent cleanup
    (($(du -sk "$STATE" | cut -f1) < 1000))
    undo
    [ ! -e file ]
    ok sagent projects remove
    assert_equal "$(ls "$STATE/contents-1")" ""
}

@test "undo does not write in a mounted folder that has become another sandbox's workspace" {
    mkdir "$HOME/lib" && echo one >"$HOME/lib/code"
    r "--mount=$HOME/lib:rw" "echo two >$HOME/lib/code"
    cd "$HOME/lib" && start_run true && cd "$WORKSPACE"
    changes undo
    assert_usage_error 'a sandbox is writing to .*lib'
}
