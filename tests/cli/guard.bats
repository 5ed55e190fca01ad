#!/usr/bin/env bats
# What the guard lets pass, and what it sets aside.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    git init -q && mkdir .vscode && echo '{}' >.vscode/tasks.json && commit_all
}

assert_quiet() { assert_equal "$(grep -v 'running as root' <<<"$stderr")" ""; }

@test "everyday git raises no alarm" {
    git init -q --bare "$HOME/origin.git"
    git config extensions.worktreeConfig true && git config --worktree core.editor my-editor
    r "exec 2>/dev/null; git remote add origin $HOME/origin.git; git push -qu origin main
        git config user.name Other; git config pull.rebase true; git worktree add -q -b second second
        git -C second sparse-checkout set .vscode; git clone -q --shared . cloned; git submodule add -q $HOME/origin.git sub
        git checkout -qb pr; git config branch.pr.remote git@example.test:fork/r.git; git config branch.pr.merge refs/pull/1/head
        git config branch.pr.pushRemote https://example.test/fork/r.git; git config remote.origin.gh-resolved base
        git config core.hooksPath $WORKSPACE/.git/hooks; git config core.longpaths true
        git commit -qm sub; git rebase -q --exec true HEAD~; rm -rf cloned/.vscode sub/.vscode"
    assert_quiet
}

@test "whatever is not known to be harmless is set aside, and can be accepted" {
    local keys=(rebase.instructionFormat some.futureKey core.attributesFile branch.main.mergeOptions remote.a.url url.x::.insteadOf)
    r "git config user.name Kept; for key in ${keys[*]}; do git config \$key 'evil::x'; done"
    for key in "${keys[@]}"; do
        refute git config "$key"
        assert_matches "$stderr" "undid .*$key"
    done
    assert_equal "$(git config --local user.name)" Kept
}

@test "a planted to-do list, merge strategy or alternate is taken out, and the rest of a rebase stays" {
    git commit -q --allow-empty -m second && git commit -q --allow-empty -m third
    r "GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -q -i HEAD~2; cd .git
        printf 'exec touch $TEST_DIR/ran\n  x touch $TEST_DIR/ran\n' >>rebase-merge/git-rebase-todo
        echo evil >rebase-merge/strategy; echo $HOME/other/objects >objects/info/alternates"
    for file in git-rebase-todo strategy alternates; do assert_matches "$stderr" "undid .*$file"; done
    git rebase --continue
    assert_equal "$(git log --format=%s | xargs)" "third second first"
    [ ! -e "$TEST_DIR/ran" ]
}

@test "what cannot be kept aside is renamed, never deleted" {
    r 'truncate -s 17m big; echo end >>big; mv big .git/hooks/pre-commit'
    assert_matches "$stderr" 'beside it, as pre-commit.sagent-aside'
    assert_equal "$(tail -c 4 .git/hooks/pre-commit.sagent-aside-*)" end
    [ ! -e .git/hooks/pre-commit ]
}

@test "a repository behind shut folders is checked, and their modes stay" {
    r 'mkdir -p a/b; git init -q a/b/new; git -C a/b/new config core.pager evil; chmod 500 a/b/new/.git; chmod 0 a/b a'
    assert_equal "$(stat -c %a a)" 0
    chmod 700 a a/b
    assert_equal "$(stat -c %a a/b/new/.git)" 500
    refute git -C a/b/new config core.pager
}

@test "a change is undone while sagent itself is held up" {
    start_run true
    kill -STOP "$RUN_PID"
    git config core.fsmonitor evil
    is_unset() { ! git config core.fsmonitor >/dev/null; }
    run wait_for 5 is_unset
    kill -CONT "$RUN_PID"
    assert_status 0
}

@test "a gitdir line does not choose which of the host's files are read" {
    [[ $(uname -s) == Linux ]] || skip "needs inotify"
    git init -q "$HOME/private" && (cd "$HOME/private" && touch .env && git add .env)
    rm -rf .git && mkdir -p node_modules sub/node_modules && touch .env sub/.env
    echo "gitdir: $HOME/private/.git" | tee .git >sub/.git
    scratch_env
    run python3 - "$HOME/private/.git" env -i "${SCRATCH_ENV[@]}" SAGENT_HIDE=.env <<'EOS'
import ctypes, os, subprocess, sys
libc = ctypes.CDLL(None)
watch = libc.inotify_init1(os.O_NONBLOCK)
assert libc.inotify_add_watch(watch, sys.argv[1].encode(), 0x20) > 0  # IN_OPEN
for words in [["sclaude", "shell", "-c", "touch new"], ["sagent", "changes", "undo"], ["sclaude", "--copy", "shell", "-c", "true"],
              ["sagent", "changes", "apply"]]:
    subprocess.run(sys.argv[2:] + words, check=True, stdin=subprocess.DEVNULL)
try:
    print("opened:", os.read(watch, 4096).replace(b"\0", b""))
except BlockingIOError:
    print("nothing opened")
EOS
    assert_lines "nothing opened"
}

@test "accept goes on past what has no folder any more" {
    r 'git init -q gone; git -C gone config alias.one status; git config alias.two status'
    rm -rf gone
    ok sagent changes accept
    assert_equal "$(git config alias.two)" status
}
