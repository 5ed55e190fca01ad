#!/usr/bin/env bats
# git, gh and ssh inside behave as on the host, without the host's programs or other folders.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup() {
    e2e_setup
    git config --global user.name "Host User"
    git config --global user.email host@example.test
    git config --global protocol.file.allow always
}

new_repository() {
    git init -q -b main "$1"
    git -C "$1" commit -q --allow-empty -m first
}

@test "the effective identity and the user's preferences come along, and host programs stay out" {
    new_repository .
    mkdir -p "$HOME/.config/git"
    printf '[alias]\n st = "status # \\"x\\""\n[x "a.b"]\n many = 1\n many = 2\n' >"$HOME/.config/git/config"
    printf '[user]\n email = work@example.test\n' >"$HOME/work.inc"
    echo '*.ignored' >"$HOME/ignore"
    echo swordfish >"$HOME/secret"
    git config --global "includeIf.gitdir:$TEST_DIR/.path" "$HOME/work.inc"
    # shellcheck disable=SC2088 # git expands it
    git config --global core.excludesFile '~/ignore'
    for setting in commit.gpgsign=true core.editor=mate core.pager=delta credential.helper=osxkeychain diff.external=difft; do
        git config --global "${setting%=*}" "${setting#*=}"
    done
    inside <<'EOS'
touch a a.ignored
git add . && git commit -qm second
git config alias.st
git config --get-all x.a.b.many | paste -s
report "host programs" git config --global --get-regexp '^(core\.(editor|pager)|credential\.helper|diff\.)'
EOS
    assert_lines 'status # "x"' $'1\t2' "host programs: no"
    assert_equal "$(git --no-pager log -1 --format='%an %ae' --name-only | xargs)" "Host User work@example.test a"
    git config core.excludesFile "$HOME/secret"
    inside <<<'report leaked grep -rq swordfish /dev/shm'
    assert_lines "leaked: no"
}

@test "two sandboxes keep their own identities" {
    start_sandbox sclaude
    git config --global user.name "Second User"
    inside scodex <<<'git config user.name'
    assert_lines "Second User"
    inside <<<'git config user.name'
    assert_lines "Host User"
}

@test "gh's tokens enter for one run, from its file or its keyring, and ssh remotes go over https" {
    use_own_volumes
    new_repository .
    git remote add origin git@git.example.test:team/app.git
    mkdir -p "$HOME/.config/gh" "$TEST_DIR/bin"
    printf 'github.com:\n    users:\n        old:\n            oauth_token: wrong\n    user: me\n    oauth_token: from-file\nghe.example.test:\n    user: me\n' >"$HOME/.config/gh/hosts.yml"
    printf '#!/bin/sh\necho "from-keyring-$4"\n' >"$TEST_DIR/bin/gh"
    chmod +x "$TEST_DIR/bin/gh"
    inside "PATH=$TEST_DIR/bin:$BUILD_DIR:$SCRATCH/bin:$PATH" <<'EOS'
mkdir -p ~/.config/gh
printf 'github.com:\n    users:\n        me:\n            oauth_token: made-inside\n    user: me\n    oauth_token: made-inside\n' >~/.config/gh/hosts.yml
echo 'version: "1"' >~/.config/gh/config.yml
gh auth token
printf 'protocol=https\nhost=ghe.example.test\n' | git credential fill | grep password
git remote get-url origin
EOS
    assert_lines from-file password=from-keyring-ghe.example.test https://git.example.test/team/app.git
    rm "$HOME/.config/gh/hosts.yml"
    inside <<<'gh auth token'
    assert_lines made-inside
}

@test "ssh keys enter only with ssh, and keys made inside stay" {
    use_own_volumes
    mkdir "$HOME/.ssh"
    echo host-key >"$HOME/.ssh/id_ed25519"
    printf 'Host work\n  UseKeychain yes\n  HostName work.example.test\n  IdentityFile %s\n' "$HOME/.ssh/id_ed25519" >"$HOME/.ssh/config"
    inside <<'EOS'
report key grep -rqs host-key ~ /dev/shm
mkdir ~/.ssh -m 700; cd ~/.ssh
echo old >wrappers_key; echo wrappers_key >.sagent-synced; echo mine >id_rsa
EOS
    assert_lines "key: no"
    inside SAGENT_GIT_PROTOCOL=ssh <<'EOS'
cat ~/.ssh/id_ed25519
stat -L -c %a ~/.ssh ~/.ssh/id_ed25519 | paste -s
ssh -G work | grep -E '^(hostname|identityfile) '
EOS
    assert_lines host-key $'700\t600' "hostname work.example.test" "identityfile ~/.ssh/id_ed25519"
    inside <<<'ls -A ~/.ssh'
    assert_equal "$output" id_rsa
}

@test "commits work from linked worktrees, and pruning inside leaves the others registered" {
    new_repository main
    echo hidden >main/untracked
    git -C main worktree add -q ../absolute
    git -C main worktree add -q ../relative
    echo 'gitdir: ../main/.git/worktrees/relative' >relative/.git
    for tree in absolute relative main; do
        cd "$WORKSPACE/$tree"
        inside <<<'git commit -q --allow-empty -m inside; git worktree prune; git gc -q --prune=now; report main test -e ../main/untracked'
        [[ $tree == main ]] || assert_lines "main: no"
        assert_equal "$(git log -1 --format=%s)" inside
        assert_equal "$(git worktree list | wc -l | xargs)" 3
    done
}

@test "commits work from a submodule" {
    new_repository library
    new_repository super
    git -C super submodule add -q ../library sub
    cd super/sub
    inside <<<'git commit -q --allow-empty -m inside; report outer test -e ../.gitmodules'
    assert_lines "outer: no"
    assert_equal "$(git log -1 --format=%s)" inside
}

@test "a .git file cannot mount another repository" {
    new_repository "$TEST_DIR/victim"
    git -C "$TEST_DIR/victim" worktree add -q "$TEST_DIR/its-tree"
    for target in .git .git/worktrees/its-tree; do
        echo "gitdir: $TEST_DIR/victim/$target" >.git
        inside <<<"report mounted test -e $TEST_DIR/victim"
        assert_lines "mounted: no"
        assert_matches "$stderr" 'does not point back'
    done
}

@test "a subfolder says that git is out of reach, and the repo scope brings it in" {
    new_repository .
    mkdir sub
    cd sub
    inside <<<'report git git rev-parse HEAD'
    assert_lines "git: no"
    assert_matches "$stderr" 'out of reach.*SAGENT_WORKSPACE_SCOPE=repo'
    inside SAGENT_WORKSPACE_SCOPE=repo <<<'report git git rev-parse HEAD; pwd'
    assert_lines "git: yes" "$WORKSPACE/sub"
}
