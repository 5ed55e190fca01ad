#!/usr/bin/env bats
# What the agent plants must not run on the host.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    git config --global user.name "Host User"
    git config --global user.email host@example.test
    git config --global protocol.file.allow always
    git init -q -b main .
    git commit -q --allow-empty -m first
    printf '#!/bin/sh\necho "$0" >>%s/ran\n' "$TEST_DIR" >evil
    chmod +x evil
    with_env SAGENT_ASSUME_YES=1
}

assert_harmless() {
    local folder
    for folder in . "$@"; do
        git -C "$folder" status >/dev/null
        git -C "$folder" commit -q --allow-empty -m host
    done
    [ ! -e "$TEST_DIR/ran" ] || fail "ran: $(<"$TEST_DIR/ran")"
}

@test "new hooks stay inside, .git stays in place, and everyday git works without a warning" {
    mkdir .git/mine && git config core.hooksPath .git/mine
    git init -q --bare "$HOME/origin.git"
    inside sclaude --mount "$HOME/origin.git:rw" <<EOS
report rename mv .git .old
git checkout -qb topic; echo a >a; git add a; git commit -qm a; git rebase -q --force-rebase main
echo b >a; git stash -q; git stash pop -q
git remote add origin $HOME/origin.git; git push -qu origin topic
git worktree add -q second main; git gc -q
git clone -q . cloned; git submodule add -q $HOME/origin.git sub -b topic 2>/dev/null || git submodule add -q -b topic $HOME/origin.git sub
cp evil .git/hooks/pre-commit; cp evil .git/mine/pre-commit
EOS
    assert_lines "rename: no"
    assert_matches "$stderr" 'installed git hooks'
    assert_equal "$(find .git/hooks .git/mine -name pre-commit)" ""
    refute_contains "$stderr" undid
    assert_equal "$(git config branch.topic.remote)" origin
    assert_harmless second cloned sub
}

@test "dangerous settings are undone in every kind of repository, and the rest stay" {
    git init -q "$TEST_DIR/library" && git -C "$TEST_DIR/library" commit -q --allow-empty -m first
    git submodule add -q "$TEST_DIR/library" sub
    echo 'node_modules/' >.gitignore
    git config include.path ../shared.gitconfig && touch shared.gitconfig
    inside <<'EOS'
evil=$PWD/evil
git remote add kept https://example.test/kept.git
printf '[core]\nfsmonitor = %s\n' "$evil" | tee planted >>shared.gitconfig
git config extensions.worktreeConfig true; cp planted .git/config.worktree
git config --add include.path ../planted
git config filter.x.clean "$evil"; echo '* filter=x' >.gitattributes
git -C sub config core.fsmonitor "$evil"
mkdir -p node_modules; git init -q node_modules/new; cp evil node_modules/new/.git/hooks/pre-commit
git -C node_modules/new config core.hooksPath "$PWD"
cp -r .git/objects .git/refs .git/HEAD node_modules/; cp planted node_modules/config
echo "$PWD/node_modules" >.git/commondir
chmod 555 .git
EOS
    chmod 755 .git
    for word in include.path filter.x.clean config.worktree commondir shared.gitconfig modules/sub/config new/.git/hooks/pre-commit; do
        assert_matches "$stderr" "undid .*$word"
    done
    assert_equal "$(git config remote.kept.url) $(git config include.path)" "https://example.test/kept.git ../shared.gitconfig"
    assert_harmless sub node_modules/new
}

@test "a repository cannot be hidden behind a common folder, and an include cannot be redirected" {
    mkdir conf && touch conf/git.inc && git config include.path ../conf/git.inc
    inside <<'EOS'
mkdir -p common/worktrees/k sub
cp -r .git/objects .git/refs common; cp .git/HEAD common/worktrees/k; echo ../.. >common/worktrees/k/commondir
echo 'gitdir: ../common/worktrees/k' >sub/.git
git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),sub"
mv conf moved; ln -s moved conf
printf '[core]\nfsmonitor = %s/evil\n' "$PWD" | tee common/config >moved/git.inc
EOS
    assert_matches "$stderr" 'undid .*common/config'
    assert_matches "$stderr" 'undid a change to conf,'
    assert_harmless
}

@test "a change is undone while the sandbox runs, and accept puts it back for good" {
    start_sandbox sclaude
    git config core.editor my-editor
    is_unset() { ! git config core.editor >/dev/null; }
    wait_for 10 is_unset
    launch sagent changes accept
    assert_matches "$stderr" 'core.editor = my-editor'
    kill "$SANDBOX_PID" && wait_for 30 is_gone "$SANDBOX_PID"
    assert_equal "$(git config core.editor)" my-editor
}

@test "what was planted before a kill is undone, and reported at the next start" {
    start_sandbox sclaude
    # The second process goes too, as in a power cut.
    local both
    both="$(pgrep -P "$SANDBOX_PID" -x sandbox-reaper) $SANDBOX_PID"
    xargs kill -STOP <<<"$both"
    inside <<<'git config core.fsmonitor "$PWD/evil"'
    git config core.fsmonitor
    xargs kill -KILL <<<"$both"
    wait_for 10 is_gone "$SANDBOX_PID"
    inside <<<true
    assert_matches "$stderr" 'undid .*core.fsmonitor'
    assert_harmless
}

@test "files that the host acts on are kept and named, and no placeholder is left" {
    mkdir scripts && touch scripts/check && ln -s ../../scripts/check .git/hooks/pre-push
    git config core.hooksPath tools/hooks
    local files=(.envrc .vscode/tasks.json .claude/settings.local.json .mcp.json .codex/config.toml .devcontainer/devcontainer.json
        .husky/pre-commit .pre-commit-config.yaml tools/hooks/pre-commit scripts/check)
    inside <<<true
    assert_equal "$(find . -maxdepth 1 | sort | xargs)" ". ./.git ./evil ./scripts"
    inside <<<"for file in ${files[*]} ordinary; do mkdir -p \$(dirname \$file); echo new >\$file; done
        cd /sclaude-config/projects/${WORKSPACE//[^A-Za-z0-9]/-}; mkdir memory; echo new >memory/MEMORY.md"
    for file in "${files[@]}" memory/MEMORY.md; do assert_contains "$stderr" "$file"; done
    refute_contains "$stderr" ordinary
    assert_equal "$(<.envrc)" new
}

@test "on a rootful engine, a set-id file becomes the user's and loses the bit, wherever it is left" {
    [[ $(engine_info '.host.security.rootless // any(.SecurityOptions[]; contains("rootless"))') == false ]] ||
        skip "root inside is not root here"
    echo node_modules/ >.gitignore
    touch earlier && chmod 4755 earlier
    launch sclaude shell -c "$(root_runs "mkdir node_modules; mkdir -m 700 dark
        for file in node_modules/sh dark/sh $HOME/sagent-drop/sh; do install -m 6755 /bin/sh \$file; done
        chmod 711 dark; sleep 60")"
    assert_status 125
    assert_contains "$stderr" "the run was ended: the guard cannot look through $PWD/dark"
    for file in node_modules/sh dark/sh "$HOME/sagent-drop/sh"; do
        assert_equal "$file $(owner_of "$file") $(mode_of "$file")" "$file $(id -u):$(id -g) 755"
    done
    assert_matches "$stderr" 'without the set-id bit'
    assert_equal "$(mode_of earlier)" 4755
    inside SAGENT_CHECKPOINT=0 <<<"$(root_runs 'rm -r dark node_modules; install -m 4755 /bin/sh plain')"
    assert_equal "$(mode_of plain)" 755
}

# bats test_tags=remote
@test "a run that races the guard is killed before it can write again" {
    launch sclaude shell -c "while ((SECONDS < 60 * ${PATIENCE:-1})); do printf '[core]\nfsmonitor = touch $TEST_DIR/ran\n' >>.git/config; done"
    assert_status 125
    assert_contains "$stderr" "the run was ended: it kept putting back what the guard takes out"
    git status
    [ ! -e "$TEST_DIR/ran" ]
    assert_equal "$(containers_under "$TEST_DIR")" ""
}

@test "sagent's own git runs none of the hooks that a repository's settings name" {
    local current=$TEST_DIR/current
    # The image's git is one that has such hooks.
    inside <<<'cp -a /opt/sagent/toolchains/git current' && mv current "$current"
    intercept git "exec $current/bin/git \"\$@\""
    git config hook.a=b.event reference-transaction && git config hook.a=b.command "touch $TEST_DIR/ran; true"
    "$current/bin/git" branch proof
    rm "$TEST_DIR/ran"
    inside sclaude --copy <<<'git commit -qm work --allow-empty'
    launch sagent changes apply
    assert_equal "$(git log -1 --format=%s sagent/default)" work
    [ ! -e "$TEST_DIR/ran" ]
}
