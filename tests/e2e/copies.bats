#!/usr/bin/env bats
# Private copies, hidden paths and private folders.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    git config --global user.name "Host User"
    git config --global user.email host@example.test
    git init -q -b main .
    seq 30 >shared
    printf '\0old' >binary
    git add . && git commit -qm first
    with_env SAGENT_ASSUME_YES=1
}

@test "three copies, edited at once, all apply, with their commits" {
    local pids=() n
    echo uncommitted >draft
    for n in 1 2 3; do
        exec_isolated sclaude --copy=c$n shell -ec "test \$PWD = $WORKSPACE; cp draft draft$n; sed -i '$((n * 8))s/.*/by $n/' shared
            git commit -qam 'work $n'" </dev/null 3>&- &
        pids+=($!)
    done
    for n in "${pids[@]}"; do wait "$n"; done
    assert_equal "$(git status --short)" "?? draft"
    launch sagent changes diff c2
    assert_lines "+by 2" +uncommitted
    for n in 1 2 3; do
        launch sagent changes apply c$n
        assert_status 0
        assert_equal "$(git log -1 --format=%s sagent/c$n) $(<draft$n)" "work $n uncommitted"
    done
    assert_equal "$(grep by shared | xargs)" "by 1 by 2 by 3"
    assert_equal "$(isolated sagent changes list --json | jq -c .copies)" '[]'
    git fsck --no-dangling
    launch sagent changes undo
    assert_equal "$(grep by shared | xargs)" "by 1 by 2"
}

@test "a conflict loses neither side, and no hook, git setting or outside link is carried over" {
    git config core.hooksPath hooks
    git config include.path ../team.gitconfig
    inside sclaude --copy <<EOS
sed -i '1s/.*/theirs/' shared; printf '\0theirs' >binary
mkdir hooks; echo evil | tee .git/hooks/pre-commit >hooks/pre-commit
git config core.fsmonitor 'touch $TEST_DIR/ran'; ln -s $HOME out
echo '[user]' >team.gitconfig; git init -q --bare bare; git init -q nested
EOS
    inside sclaude --copy <<<'head -n 1 shared'
    assert_lines theirs
    { echo ours && seq 2 30; } >shared
    printf '\0ours' >binary
    launch sagent changes apply
    assert_status 1
    assert_equal "$(grep -cE '^(ours|theirs|<<<<<<< yours)$' shared) $(tr -d '\0' <binary) $(tr -d '\0' <binary.sagent-default)" "3 ours theirs"
    for path in .git/hooks/pre-commit hooks/pre-commit team.gitconfig out bare/config nested/.git "$TEST_DIR/ran"; do [ ! -e "$path" ]; done
    refute git config core.fsmonitor
    launch SAGENT_ASSUME_YES= "SAGENT_VOLUME_SUFFIX=$VOLUME_SUFFIX-unused" sagent reset
    assert_matches "$stderr" 'copy default .*not applied'
    launch sagent changes discard
    assert_status 0
    launch sagent changes diff default
    assert_status 2
}

@test "shell joins only the sandbox of the same copy" {
    start_sandbox sclaude --copy=one
    inside sclaude --copy=one <<<'uname -n'
    assert_equal "$output" "$SANDBOX_HOSTNAME"
    inside <<<'uname -n'
    [ "$output" != "$SANDBOX_HOSTNAME" ]
    launch sagent changes discard one
    assert_status 2
}

@test "hidden paths cannot be read, written or moved into view, in a copy too" {
    mkdir -p secrets deep/config
    echo swordfish | tee .env.local secrets/key deep/config/key >/dev/null
    with_env 'SAGENT_HIDE=.env*, secrets/, deep/config/key'
    inside sclaude --copy=lacking <<<'report read grep -rs swordfish .; report there ls -d .env.local; ls deep/config'
    assert_equal "$output" $'read: no\nthere: no'
    inside SAGENT_HIDE=none sclaude --copy <<<true # this one has them
    for copy in --no-yolo --copy; do
        inside sclaude $copy <<'EOS'
report read grep -rs swordfish .
report write sh -c 'echo x >.env.local || echo x >secrets/new || rm .env.local'
report move mv -T deep elsewhere
git add -A && git status --short | wc -l
EOS
        assert_lines {read,write,move}": no" 0
    done
    assert_equal "$(cat .env.local secrets/key deep/config/key | uniq)" swordfish
    launch SAGENT_HIDE=shared sclaude shell -c true
    assert_refused 'git tracks it'
}

@test "a private folder is the sandbox's own, kept for the project, and leaves nothing behind" {
    mkdir node_modules && echo host >node_modules/addon
    with_env SAGENT_PRIVATE_DIRS=node_modules,api/.venv
    inside <<<'ls node_modules; echo linux | tee node_modules/addon >api/.venv/python'
    assert_equal "$output" ""
    assert_equal "$(<node_modules/addon)" host
    [ ! -e api ]
    inside <<<'cat node_modules/addon api/.venv/python | xargs'
    assert_lines "linux linux"
}

@test "each copy has private folders of its own, which start as the project's" {
    with_env SAGENT_PRIVATE_DIRS=node_modules
    inside <<<'echo project >node_modules/addon'
    inside sclaude --copy=one <<<'cat node_modules/addon; echo one >node_modules/addon'
    assert_lines project
    inside sclaude --copy=two <<<'cat node_modules/addon'
    assert_lines project
    inside <<<'cat node_modules/addon'
    assert_lines project
}

@test "a copy of a linked worktree or a submodule can commit, out of reach of the real repository" {
    git worktree add -q -b topic "$TEST_DIR/linked"
    git -c protocol.file.allow=always clone -q . "$TEST_DIR/outer"
    git -C "$TEST_DIR/outer" -c protocol.file.allow=always submodule add -q "$WORKSPACE" sub
    for folder in "$TEST_DIR/linked" "$TEST_DIR/outer/sub"; do
        cd "$folder"
        inside sclaude --copy <<<'echo new >file; git add file; git commit -qm agent; git tag mark'
        assert_equal "$(git log --all --format=%s)" first
        launch sagent changes apply --commits
        assert_status 0
        assert_equal "$(git log --format=%s | xargs)|$(git status --short)|$(git tag)" "agent first||sagent/default/mark"
        assert_equal "$(isolated sagent changes list --json | jq -c .copies)" '[]'
        launch sagent changes undo
        assert_equal "$(git log --format=%s)|$(git status --short)" "first|"
        git tag -d sagent/default/mark 2>/dev/null || true
    done
}

@test "protected paths can be read, but not written, removed or moved, in a copy too" {
    mkdir -p deep/data/private
    echo precious | tee deep/data/set deep/data/private/key app.sqlite >/dev/null
    with_env 'SAGENT_PROTECT=deep/data/, *.sqlite' SAGENT_HIDE=key
    for copy in --no-yolo --copy; do
        inside sclaude $copy <<'EOS'
report read grep -q precious deep/data/set app.sqlite
report write sh -c 'echo x >deep/data/set || echo x >deep/data/private/new || echo x >app.sqlite || rm app.sqlite'
report move mv -T deep elsewhere
report beside touch deep/other
EOS
        assert_lines {read,beside}": yes" {write,move}": no"
    done
}

@test "the hooks that Git LFS rewrites are no change, in a run or in a copy" {
    git lfs install && git lfs track '*.bin' && git add -A && git commit -qm tracked
    rm .git/hooks/post-merge # it is written again, whichever version of Git LFS this computer has
    inside sclaude <<<'echo large >one.bin; git add -A; git commit -qm one; test -x .git/hooks/post-merge'
    refute grep hooks <<<"$stderr"
    inside sclaude --copy <<<'echo larger >two.bin; git add -A; git commit -qm two'
    launch sagent changes apply
    assert_status 0
    assert_equal "$(<two.bin) $(isolated sagent changes list --json | jq -c .copies)" 'larger []'
    inside sclaude <<<'echo "touch ran" >>.git/hooks/pre-push'
    assert_equal "$(grep '^  .git/hooks' <<<"$stderr")" '  .git/hooks/pre-push'
}
