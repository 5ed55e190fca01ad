#!/usr/bin/env bats
# What sagent makes of a repository's layout, remotes and settings, and what it keeps from the host's git.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    git init -q && commit_all
    with_env "KEEP_HANDOVER=$TEST_DIR/handover.json"
    # The stand-in mounts nothing, so a run's script finds these by their places on the host.
    HOOKS="$STATE/runs/*/hooks/*" BESIDE="$STATE/beside-1/*" SHARED="$STATE/runs/*/shared"
}

handed() { jq -r --arg name "$1" '.files[$name]' "$TEST_DIR/handover.json"; }
mounted() { isolated sclaude status --json | jq -r '.mounts[] | "\(.mode) \(.target)"'; }

# leads_to URL EXPECTED: a remote, under the sandbox's configuration.
leads_to() {
    handed git/config >"$TEST_DIR/config"
    assert_equal "$(GIT_CONFIG_GLOBAL=$TEST_DIR/config git ls-remote --get-url "$1")" "$2"
}

@test "an ssh remote leads to its real host over HTTPS, however it is spelled" {
    mkdir -p "$HOME/.ssh/conf.d"
    printf 'Include conf.d/*\nMatch exec "touch %s/ran"\n HostName wrong.test\n' "$TEST_DIR" >"$HOME/.ssh/config"
    printf '%s\n' 'Host github-* Upper' 'HostName ssh.github.com' 'Port 443' 'Host lab' 'HostName lab.example.test' 'User gitlab' \
        'Host *.corp.test' 'HostName 10.0.0.5' >"$HOME/.ssh/conf.d/work"
    git config --global url.git@github-work:team/.insteadOf team:
    local url n=0
    local -A expected=(
        [git@github-work:o/r]=https://github.com/o/r
        [ssh://git@github-home:2222/o/r]=https://github.com/o/r
        [git@Upper:o/r]=https://github.com/o/r
        [org-12@github.com:o/r]=https://github.com/o/r
        [lab:o/r]=https://lab.example.test/o/r
        [git@git.corp.test:o/r]=https://git.corp.test/o/r
        [team:r]=https://github.com/team/r
        [me@server.test:r]=me@server.test:r
        [https://example.test/a:b]=https://example.test/a:b
    )
    for url in "${!expected[@]}"; do git remote add "r$((n += 1))" "$url"; done
    r true
    for url in "${!expected[@]}"; do leads_to "$url" "${expected[$url]}"; done
    assert_equal "$(grep -c 'over ssh' <<<"$stderr")" 1
    assert_matches "$stderr" 'me@server.test: over ssh.*SAGENT_GIT_PROTOCOL=ssh'
    [ ! -e "$TEST_DIR/ran" ]
    r SAGENT_GIT_PROTOCOL=ssh true
    leads_to lab:o/r lab:o/r
    assert_contains "$(handed ssh_aliases)" $'Host lab\nHostName lab.example.test\nUser gitlab\nPort 22'
}

@test "borrowed objects are named, and never mounted unasked" {
    git clone -q --bare . "$HOME/it's here.git"
    mkdir "$HOME/secrets"
    printf '%s\n' "$HOME/secrets" "../../../it's here.git/objects" >.git/objects/info/alternates
    r true
    local advice
    advice=$(grep -o -e '--mount .*' <<<"$stderr")
    eval "set -- $advice"
    assert_equal "$*" "--mount $HOME/it's here.git/objects"
    refute_contains "$(mounted)" here.git
    r "$@" true
    refute_contains "$stderr" --mount
}

@test "a .git made of links, an outside include, hooks folder or remote each get their --mount" {
    git clone -q . "$HOME/other" && mkdir "$HOME/hooks" && printf '[pull]\nrebase = swordfish\n' >"$HOME/team.inc"
    git config include.path "$HOME/team.inc" && git config --global core.hooksPath "$HOME/hooks" && git remote add origin ../other
    r true
    for path in team.inc hooks other; do assert_matches "$stderr" "add --mount $HOME/$path\$"; done
    refute grep -q swordfish "$TEST_DIR/handover.json"
    r --mount "$HOME/hooks" true
    assert_contains "$(handed git/config)" "hookspath = \"$HOME/hooks\""
    rm -r .git/refs && ln -s "$HOME/other/.git/refs" .git/refs
    r true
    assert_matches "$stderr" "add --mount $HOME/other/.git:rw\$"
}

@test "a git folder that the user names is guarded, and undo covers it" {
    git init -q --separate-git-dir "$HOME/data.git"
    r true
    assert_matches "$stderr" "add --mount $HOME/data.git:rw"
    refute_contains "$(mounted)" data.git
    r --mount "$HOME/data.git:rw" 'git config core.pager planted'
    refute git config core.pager
    refute_contains "$stderr" 'out of reach'
    rm .git
    with_env "GIT_DIR=$HOME/data.git" "GIT_WORK_TREE=$WORKSPACE"
    assert_contains "$(mounted)" "rw $HOME/data.git"
    r 'git commit -q --allow-empty -m second'
    undo
    assert_equal "$(git --git-dir "$HOME/data.git" log --format=%s)" first
}

@test "a variable that would move git's data, and does not enter, is named" {
    r GIT_ALTERNATE_OBJECT_DIRECTORIES=/srv/objects true
    assert_matches "$stderr" 'GIT_ALTERNATE_OBJECT_DIRECTORIES does not enter'
    r GIT_ALTERNATE_OBJECT_DIRECTORIES=/srv/objects SAGENT_ENV=GIT_ALTERNATE_OBJECT_DIRECTORIES true
    refute_contains "$stderr" 'does not enter'
}

@test "hooks that are protected stay read-only" {
    mv .git .bare && echo 'gitdir: .bare' >.git
    assert_contains "$(mounted)" "rw $WORKSPACE/.bare/hooks"
    with_env SAGENT_PROTECT=.bare/hooks
    assert_contains "$(mounted)" "ro $WORKSPACE/.bare/hooks"
}

@test "signing is turned off, and that is said once" {
    git config commit.gpgSign true
    r true
    assert_matches "$stderr" 'signs nothing'
    handed git/project | git config --file - --type bool commit.gpgsign | grep -x false
    r true
    refute_contains "$stderr" 'signs nothing'
}

@test "hooks installed inside wait for accept, also after a kill" {
    echo old >.git/hooks/pre-push && echo same >.git/hooks/commit-msg
    start_run "cd $HOOKS; grep -q old pre-push; echo new >pre-push; mkdir lib; echo new >lib/helper; ln -s ../../check pre-commit"
    kill -KILL "$RUN_PID"
    is_closed() { [ -z "$(ls "$STATE/runs")" ]; }
    wait_for 20 is_closed
    end_runs
    assert_equal "$(<.git/hooks/pre-push)" old
    r true
    assert_matches "$stderr" 'installed git hooks'
    refute_contains "$stderr" commit-msg
    ok sagent changes accept
    assert_equal "$(cat .git/hooks/{pre-push,lib/helper} | xargs) $(readlink .git/hooks/pre-commit)" "new new ../../check"
}

@test "a repository with no hooks folder gets one inside, and is left without" {
    rm -r .git/hooks
    r "cd $HOOKS; echo new >pre-commit"
    [ ! -e .git/hooks ]
    ok sagent changes accept
    assert_equal "$(<.git/hooks/pre-commit)" new
}

@test "a setting that is taken out goes on working inside, in its own repository and for that run" {
    mkdir "odd [1]" && cd "odd [1]" && git init -q && commit_all && git worktree add -q tree && git init -q nested
    local inside="git -c include.path=\$(echo $SHARED)/git-settings"
    r "for value in first second; do
            git config core.hooksPath \$value
            while git config core.hooksPath >/dev/null; do sleep 0.02; done
        done
        for folder in . tree nested; do $inside -C \$folder config core.hooksPath || echo none; done"
    assert_equal "$(xargs <<<"$output")" "second second none"
    r "git config user.name Other; sleep 0.2; $inside config core.hooksPath || echo none"
    assert_equal "$output" none
}

@test "work beside the workspace is checked and kept, and mount points are not" {
    mkdir ../src && mv "$PWD" ../src && cd "$HOME/src/project"
    r "cd $BESIDE; git init -q x; echo work >x/file; git -C x config core.pager planted; mkdir empty; echo evil >.profile"
    assert_equal "$(cd "$STATE"/beside-1/* && ls)" x
    rm "$STATE"/beside-1/*/.profile
    assert_equal "$(grep -c 'in its place' <<<"$stderr")" 1
    bash -c "$(sed -n 's/.*to put it in its place: //p' <<<"$stderr")"
    assert_equal "$(<../x/file)" work
    refute git -C ../x config core.pager
    r true
    assert_equal "$(ls "$STATE/beside-1")" ""
}

@test "a relative .git beside the workspace may lead only to what was checked" {
    mkdir ../src && mv "$PWD" ../src && cd "$HOME/src/project"
    r "cd $BESIDE; mkdir good bad none; echo work >none/file; touch none/.git; echo 'gitdir: ../project/.git' >good/.git; echo 'gitdir: ../../sagent-drop' >bad/.git"
    assert_equal "$(cd "$STATE"/beside-1/* && echo */.git)" "good/.git none/.git"
}

@test "a worktree that goes with the sandbox is named" {
    r "git worktree add -q $TEST_DIR/gone; git worktree add -q kept; rm -r $TEST_DIR/gone"
    assert_matches "$stderr" 'not on this computer'
    assert_contains "$stderr" "$TEST_DIR/gone"
    refute_contains "$stderr" project/kept
}

@test "the agent is still told of a shared folder that lies beside its repository" {
    mkdir "$HOME/notes"
    r --mount "$HOME/notes" true
    assert_matches "$(jq -r '.. | strings' "$TEST_DIR/handover.json")" "Also shared with the user:.*$HOME/notes"
}

@test "a worktree that is still kept beside the workspace stays registered in the next run" {
    git worktree add -q ../x
    mkdir -p "$STATE/beside-1/earlier" && mv ../x "$STATE/beside-1/earlier"
    assert_contains "$(mounted)" "$HOME/x/.git"
    rm -r "$STATE/beside-1/earlier/x"
    refute_contains "$(mounted)" "$HOME/x/.git"
}

@test "a folder with tracked files is never made private unasked" {
    mkdir backend .venv
    echo 'home = /usr/bin' | tee backend/pyvenv.cfg >.venv/pyvenv.cfg
    touch backend/app.py && git add backend/app.py
    assert_contains "$(mounted)" "$WORKSPACE/.venv"
    refute_contains "$(mounted)" "$WORKSPACE/backend"
}

@test "a link that a run made decides nothing for a later run in another folder" {
    mkdir sub "$HOME/keys" && echo mine >"$HOME/.bashrc"
    r "ln -s $HOME/keys lib; ln -s $HOME/.bashrc result; ln -s sub within"
    cd sub
    for words in 'sclaude --dry-run --add-dir ../lib' "sclaude --dry-run --mount $WORKSPACE/lib" \
        'scodex --dry-run exec -o ../result' 'sclaude --dry-run --system-prompt-file ../result'; do
        # shellcheck disable=SC2086 # several words
        cli $words
        assert_refused 'through the symlink ~/project/(lib|result)'
    done
    cd ../lib
    cli sclaude --dry-run
    assert_refused 'through the symlink ~/project/lib'
    cd "$WORKSPACE/within"
    ok sclaude --dry-run
}

@test "what a project hides does not come in as a part of the set-up, in any project" {
    copied() { isolated sclaude status --json | jq -r '.host_state[] | select(.name == "set-up").detail'; }
    mkdir -p skills/a "$HOME/.claude" "$HOME/other" && touch skills/a/SKILL.md secret
    ln -s "$WORKSPACE/skills" "$HOME/.claude/skills"
    r SAGENT_HIDE=secret 'ln -s ../../secret skills/a/notes.md'
    assert_matches "$(cd "$HOME/other" && copied)" '^1 file'
    r true
    assert_matches "$(cd "$HOME/other" && copied)" '^2 files'
}
