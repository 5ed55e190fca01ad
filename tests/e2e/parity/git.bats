#!/usr/bin/env bats
# git's layouts and settings. What sagent says about them, and what it keeps from the host, is in tests/cli/git.bats.
# shellcheck disable=SC2088,SC2031 # git expands the tilde, and a row runs in the subshell that sets SIDE

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

COMMIT='echo work >file; git add file; git commit -qm work; git log --format=%s | xargs'

# repository FOLDER [OPTION...]
repository() {
    printf '[user]\nname = Test\nemail = test@example.test\n[protocol "file"]\nallow = always\n' >"$HOME/.gitconfig"
    git init -q -b main "$@"
    echo first >"$1/file" && git -C "$1" add file && git -C "$1" commit -qm first
}

# Adds each --mount that sagent suggests, until it suggests none.
follow_advice() {
    local advice
    SANDBOX_OPTIONS=()
    while [[ $SIDE == sandbox ]] && advice=$(isolated sclaude "${SANDBOX_OPTIONS[@]}" --dry-run 2>&1 | grep -m 1 -oP ', add --mount \K\S+'); do
        SANDBOX_OPTIONS+=(--mount "$advice")
    done
}

borrowed_twice() {
    repository ../first
    git clone -q --shared ../first ../second
    git clone -q --shared ../second .
    echo ../../../second/.git/objects >.git/objects/info/alternates
    [[ $1 != advised ]] || follow_advice
    script_runs "$COMMIT" || true
}
@test "a shared clone says what to mount" { differs_but_says 'work first' 'takes its objects from' borrowed_twice plain; }
@test "a shared clone of a shared clone works with those mounts" { same_as_host 'work first' borrowed_twice advised; }

git_folder_elsewhere() {
    repository . --separate-git-dir "$TEST_DIR/data.git"
    follow_advice
    script_runs "$COMMIT"
    ln -sf "$TEST_DIR/data.git" .git
    follow_advice
    script_runs 'git commit -q --allow-empty -m linked'
    rm .git
    SANDBOX_OPTIONS=()
    with_env GIT_DIR=../data.git GIT_WORK_TREE=.
    script_runs 'git commit -q --allow-empty -m named'
    git --git-dir ../data.git log --format=%s | xargs
}
@test "a separate git folder works by a file, a link or GIT_DIR" { same_as_host 'named linked work first' git_folder_elsewhere; }

sparse_worktree_of_partial_clone() {
    repository ../origin --object-format=sha256
    mkdir ../origin/{in,out} && echo in >../origin/in/a && echo out >../origin/out/a
    git -C ../origin add . && git -C ../origin commit -qm second && git -C ../origin config uploadpack.allowFilter true
    git clone -q --bare --filter=blob:none "file://$TEST_DIR/origin" .bare && echo 'gitdir: .bare' >.git
    git worktree add -q --no-checkout main && cd main && git sparse-checkout set --sparse-index in && git checkout -q
    SANDBOX_OPTIONS=(--mount "$TEST_DIR/origin")
    script_runs "ls | xargs; git show HEAD:out/a; $COMMIT"
}
@test "a sparse worktree of a bare, partial SHA-256 clone" {
    same_as_host '^work second first' sparse_worktree_of_partial_clone
}

# The host's own git may be too old to write these.
@test "the image's git has relative worktrees, reftable and Git LFS" {
    repository .
    git config core.repositoryFormatVersion 1 && git config extensions.relativeWorktrees true
    inside <<EOS
git worktree add -q --relative-paths tree; cd tree; cat .git; $COMMIT
git init -q --ref-format=reftable /tmp/new; cd /tmp/new; git lfs track '*.bin' >/dev/null; echo big >a.bin
git add .; git commit -qm large; git lfs ls-files --name-only
EOS
    assert_lines 'gitdir: ../.git/worktrees/tree' 'work first' a.bin
}

worktree_beside() {
    repository .
    script_runs "git worktree add -q ../x; cd ../x; $COMMIT; echo loose >notes"
    [[ $SIDE == host ]] || bash -c "$(sed -n 's/.*to put it in its place: //p' "$TEST_DIR/said")"
    git -C ../x status --short --branch && cat ../x/notes
}
@test "a worktree beside the project works, and its loose files reach the host" { same_as_host '^\?\? notes' worktree_beside; }

# As husky and pre-commit do it. The pause lets the guard act.
hooks_from_prepare() {
    repository .
    printf '#!/bin/sh\necho "$0" >>checked\n' >check && chmod +x check
    jq -n --arg script "$1" '{scripts: {prepare: $script}}' >package.json
    script_runs 'npm install --offline --no-audit >/dev/null; git commit -q --allow-empty -m one
        sleep 0.5; git commit -q --allow-empty -m two'
    if [[ $SIDE == sandbox ]]; then
        git commit -q --allow-empty -m unchecked
        isolated SAGENT_ASSUME_YES=1 sagent changes accept 2>/dev/null
    fi
    git commit -q --allow-empty -m three
    wc -l <checked
}
@test "a hook that npm installs runs inside, and on the host once accepted" {
    same_as_host '^3$' hooks_from_prepare 'cp check .git/hooks/pre-commit'
}
@test "so does one in a new core.hooksPath" {
    same_as_host '^3$' hooks_from_prepare 'mkdir -p .husky/_ && cp check .husky/_/pre-commit && git config core.hooksPath .husky/_'
}

signed() {
    repository .
    ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
    git config gpg.format ssh && git config user.signingKey "$HOME/key" && git config commit.gpgSign true && git config tag.gpgSign true
    script_runs "$COMMIT; git tag -m one v1" >&2
    git cat-file commit v1 | grep -c ^gpgsig || true
}
@test "a repository that signs gets unsigned commits" {
    differs_but_says '^1$' 'signs nothing' signed
    assert_equal "$(<"$TEST_DIR/sandbox.out")" 0
}

host_programs() {
    repository .
    mkdir "$HOME/bin" "$HOME/hooks" && ln -s "$(type -P tr)" "$HOME/bin"
    ln -s "$(type -P cat)" "$HOME/bin/show" && ln -s "$(type -P false)" "$HOME/bin/monitor"
    printf '#!/bin/sh\necho hooked >&2\n' >"$HOME/hooks/pre-commit" && chmod +x "$HOME/hooks/pre-commit"
    echo 'file filter=upper diff=shown' >.git/info/attributes
    git config filter.upper.clean "$HOME/bin/tr a-z A-Z" && git config diff.shown.textconv "$HOME/bin/show"
    git config core.fsmonitor "$HOME/bin/monitor" && git config core.pager '~/bin/show' && git config core.hooksPath '~/hooks'
    git config credential.helper "$HOME/bin/monitor"
    SANDBOX_OPTIONS=(--mount "$HOME/hooks")
    script_runs "exec 2>&1; $COMMIT; script -qec 'git -p show --color=never' /dev/null | grep -o '+[A-Z]\+'
        echo url=https://example.test | GIT_TERMINAL_PROMPT=0 git credential fill 2>&1 | wc -l"
}
@test "the repository names programs and hooks that are the host's" { same_as_host '^\+WORK' host_programs; }

worktree_conversations() {
    repository .
    claude_runs -w named -p aardvark >/dev/null
    claude_runs -p badger -w >/dev/null
    printf '%s ' "$(grep -rlE 'aardvark|badger' "$HOME/.claude/projects" | grep -c -e --claude-worktrees-)"
    claude_runs -w named -p --continue capybara >/dev/null
    grep capybara "$MODEL_LOG" | tail -n 1 | grep -o aardvark | uniq
}
@test "claude -w keeps its transcripts on the host, named or not" { same_as_host '^2 aardvark$' worktree_conversations; }
