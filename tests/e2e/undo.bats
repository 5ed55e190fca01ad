#!/usr/bin/env bats
# Checkpoints: what a run did can be seen, and taken back.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    git config --global user.name "Host User"
    git config --global user.email host@example.test
    with_env SAGENT_ASSUME_YES=1
}

teardown() {
    e2e_teardown
    chmod -R u+rwX "$TEST_DIR"
}

tree() { python3 "$SUPPORT/random_tree.py" describe; }

undo() {
    launch sagent changes undo "$@"
    assert_status 0
}

@test "random trees come back exactly after random edits, and so does the undo of the undo" {
    local seed before after
    mkdir "$TEST_DIR/outside"
    for seed in $(seq "${SEEDS:-6}"); do
        mkdir "$WORKSPACE/$seed" && cd "$WORKSPACE/$seed"
        python3 "$SUPPORT/random_tree.py" edit "$seed" 80
        before=$(tree)
        run isolated sclaude shell -c "python3 - edit later-$seed 50" <"$SUPPORT/random_tree.py"
        after=$(tree)
        [ "$before" != "$after" ]
        undo
        diff <(tree) - <<<"$before"
        undo
        diff <(tree) - <<<"$after"
    done
    assert_equal "$(ls -A "$TEST_DIR/outside")" ""
}

# bats test_tags=remote
@test "after rm -rf, files, branches, staged changes, unpushed commits and nested repositories come back" {
    git init -q -b main .
    printf '.env\nbuild/\n*.iso\n' >.gitignore
    mkdir build && echo forced >build/tracked && echo junk >build/junk
    git add -f .gitignore build/tracked && git commit -qm first
    git branch side
    git init -q nested && git -C nested commit -q --allow-empty -m inner
    echo staged >staged && git add staged
    echo secret >.env
    head -c 2000000 /dev/zero >big.iso
    printf '[filter "spy"]\n clean = touch %s/ran\n[core]\n fsmonitor = touch %s/ran\n' "$TEST_DIR" "$TEST_DIR" >>.git/config
    echo '* filter=spy' >.gitattributes
    local before
    before=$(tree)
    inside <<<'rm -rf ./* .git .env .gitignore 2>/dev/null || true'
    [ ! -e .git/HEAD ]
    launch sagent changes
    assert_matches "$output" '^deleted +.env'
    undo
    diff <(tree) - <<<"$before"
    [ ! -e "$TEST_DIR/ran" ]
}

@test "undo never deletes what was left out, keeps later edits and moved refs, and takes paths" {
    git init -q -b main .
    echo 'cache/' >.gitignore && mkdir cache && echo precious >cache/data
    echo one | tee a b c >/dev/null && git add . && git commit -qm first
    inside <<<'echo "hidden/" >.gitignore; echo two | tee a b >/dev/null; git commit -qam agent; git branch agents'
    launch sagent changes diff -- a
    assert_lines -one +two
    refute_contains "$output" b/b
    undo -- a
    assert_equal "$(cat a b | xargs)" "one two"
    echo mine | tee b c >/dev/null
    git commit -q --allow-empty -m later
    launch sagent changes undo 1
    assert_status 125
    assert_matches "$stderr" 'edited after the run'
    assert_contains "$stderr" refs/heads/main
    assert_equal "$(cat b c cache/data | xargs)" "one mine precious"
    assert_equal "$(git log --format=%s | xargs) $(git branch --format='%(refname:short)')" "later agent first main"
    git fsck --no-dangling
}

@test "undo asks, refuses beside a running sandbox, and can be run again after being cut short" {
    mkdir folder && echo one | tee folder/a z >/dev/null
    inside <<<"rm -r folder z; ln -s $HOME folder; mkdir -p z/in"
    launch SAGENT_ASSUME_YES= sagent changes undo
    assert_status 2
    start_sandbox sclaude
    launch sagent changes undo
    assert_status 2
    assert_matches "$stderr" 'a sandbox is writing'
    kill "$SANDBOX_PID" && wait_for 30 is_gone "$SANDBOX_PID"
    touch z/in/later
    launch sagent changes undo
    assert_status 125
    rm -r z
    undo
    assert_equal "$(cat folder/a z | xargs)" "one one"
    [ ! -e "$HOME/a" ]
}

@test "a terminal gets one line at exit, and a run that was killed is recorded too" {
    terminal_start sclaude shell -c 'touch made'
    terminal_wait '1 added; review with .sclaude changes diff'
    terminal_wait 'exit status 0'
    start_sandbox sclaude
    inside <<<'touch second'
    kill -KILL "$SANDBOX_PID"
    has_ended() { [[ $(isolated sagent changes list --json | jq -c '[.runs[].summary]') == '["1 added","1 added"]' ]]; }
    wait_for 30 has_ended
}

@test "a huge file cannot prevent an undo or a launch, and a protected one needs no checkpoint" {
    echo precious >work
    inside <<<'rm work; truncate -s 3G sparse'
    assert_matches "$stderr" 'added sparse .past SAGENT_CHECKPOINT_LIMIT'
    undo
    assert_equal "$(<work)" precious
    inside SAGENT_CHECKPOINT=1 <<<true
    assert_matches "$stderr" 'sparse .3 GiB'
    inside SAGENT_PROTECT=sparse <<<'report write truncate -s 0 sparse; report remove rm sparse'
    assert_lines {write,remove}": no"
    refute_contains "$stderr" checkpoint
}

@test "files that root makes or shuts inside do not stop an undo of the rest, and are named" {
    echo one | tee work shut >/dev/null
    inside <<<"echo two | tee work shut >/dev/null; chmod 0 shut; $(root_runs 'umask 77; mkdir db; echo x >db/data')"
    ((EUID == 0)) || assert_matches "$stderr" 'added db .unreadable'
    undo
    assert_equal "$(cat work shut | xargs)" "one one"
    inside <<<"$(root_runs 'rm -r db')"
}

@test "a commit in a linked worktree is taken back, and other worktrees' branches stay" {
    git init -q -b main "$TEST_DIR/main" && git -C "$TEST_DIR/main" commit -q --allow-empty -m first
    git -C "$TEST_DIR/main" worktree add -q -b topic "$WORKSPACE"
    inside <<<'echo new >file; git add file; git commit -qm agent'
    git -C "$TEST_DIR/main" commit -q --allow-empty -m elsewhere
    undo
    assert_equal "$(git log --format=%s)|$(git status --short)|$(git log -1 --format=%s main)" "first||elsewhere"
}

@test "a linked worktree's repository, the transcripts, the drop folder and a writable mount all come back" {
    local main=$TEST_DIR/main talk=$HOME/.claude/projects/${WORKSPACE//[^A-Za-z0-9]/-} memory
    memory=$HOME/.claude/projects/${main//[^A-Za-z0-9]/-}/memory
    git init -q -b main "$main" && git -C "$main" commit -q --allow-empty -m first && git -C "$main" branch x
    git -C "$main" worktree add -q -b topic "$WORKSPACE"
    mkdir -p "$talk" "$memory" "$HOME/sagent-drop" "$TEST_DIR/lib"
    local files=("$talk/old.jsonl" "$memory/notes.md" "$HOME/sagent-drop/shot.png" "$TEST_DIR/lib/code")
    echo one | tee "${files[@]}" >/dev/null
    inside sclaude "--mount=$TEST_DIR/lib:rw" <<<"rm ${files[*]}; rm -rf $main/.git/* 2>/dev/null || true"
    refute git status
    refute cat "${files[@]}"
    undo
    assert_equal "$(cat "${files[@]}" | xargs) $(git log --format=%s x)|$(git status --short)" "one one one one first|"
    git fsck
}

@test "a Codex conversation that a run has emptied comes back on the host" {
    local file=$HOME/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-a.jsonl saved
    mkdir -p "${file%/*}" && printf '{"type": "session_meta", "payload": {"cwd": "%s"}}\n' "$WORKSPACE" >"$file"
    saved=$(<"$file")
    inside scodex <<<'find "$CODEX_HOME/sessions/" -name "*.jsonl" -exec truncate -s 0 {} +'
    [ ! -s "$file" ]
    undo
    assert_equal "$(<"$file")" "$saved"
}
