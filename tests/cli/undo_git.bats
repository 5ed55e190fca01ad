#!/usr/bin/env bats
# Undo in git repositories, which compares refs, stashes and the index by what they mean.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# new_repository [git init's options]
new_repository() { cd "$(mktemp -d "$WORKSPACE/XXXXXX")" && git init -q "$@" && echo one >a && commit_all; }
assert_sound() { git fsck --no-dangling && git status >/dev/null && git write-tree >/dev/null && git log --all >/dev/null; }
refs() { git for-each-ref --format='%(refname:short)=%(subject)' refs/heads refs/tags | xargs; }
stashes() { git stash list --format=%gs | sed 's/.*: //' | xargs; }
stash() { echo "$1" >>a && git stash -q -m "$1"; }
# An undo that may leave something, and then fails.
undo_some() { changes undo "$@" && [[ $status == 0 || $stderr == *'not wholly undone'* ]]; }

formats() {
    echo --object-format=sha1 --object-format=sha256
    [[ $(git init -h 2>&1) != *--ref-format* ]] || echo --ref-format=reftable
}

@test "refs and stashes come back after the user has gone on, wherever git kept them" {
    local format packing
    for format in $(formats); do
        for packing in 'true:true' 'git gc -q:true' 'git gc -q:git reflog expire --expire-unreachable=now HEAD; git gc -q --prune=now'; do
            new_repository "$format"
            git checkout -qb feature && echo work >work && commit_all work && git checkout -q main && git tag -am note v1 && git branch spare
            stash old && stash older && eval "${packing%%:*}"
            r 'git branch -D feature spare; git tag -d v1; git branch feature/new; git stash drop -q stash@{1}; echo x >>a; git stash -q -m agents'
            commit_all mine && stash mine && eval "${packing#*:}"
            undo
            assert_equal "$(refs) | $(stashes)" "feature=work main=mine spare=first v1=note | mine older old"
            [[ $format == *reftable ]] || assert_equal "$(git reflog spare | wc -l)" 2
            assert_sound
            undo
            assert_equal "$(refs) | $(stashes)" "feature/new=first main=mine | mine agents older"
            assert_sound
        done
    done
}

@test "a commit and a checkout go back although git has packed or refreshed everything since" {
    for format in $(formats); do
        new_repository "$format"
        r 'echo two >a; git commit -qam agent; git checkout -qb other'
        git gc -q --prune=now && touch a && git status
        undo
        assert_equal "$(refs) $(git branch --show-current)|$(git status --short)" "main=first main|"
        assert_sound
    done
}

@test "a branch that both have moved stays, and undo fails and says where it was" {
    new_repository
    r 'echo two >a; git commit -qam agent; git branch agents'
    git commit -q --allow-empty -m mine
    changes undo
    assert_status 125
    assert_matches "$stderr" "refs/heads/main: .* it was at $(git rev-parse --short=12 HEAD~2)"
    assert_equal "$(refs) $(<a)" "main=mine one"
    undo
    assert_equal "$(refs) $(<a)" "agents=agent main=mine two"
}

@test "what the user has staged since stays staged" {
    new_repository
    echo b >b && git add b
    r 'git rm -q --cached b; echo two >a; echo new >new; git add a new'
    echo mine >mine && git add mine
    undo
    assert_equal "$(git status --short | xargs)" "A b A mine"
}

@test "what is done in other worktrees during a run is not the run's" {
    for format in $(formats); do
        new_repository "$format"
        local main=$PWD place
        git worktree add -q -b topic "$main-topic" && git worktree add -q -b own "$main-own"
        for place in "$main" "$main-own"; do
            cd "$place"
            added=$((${added:-0} + 1))
            start_run 'echo agent >a; git commit -qam agent; git branch agents'
            (cd "$main-topic" && git checkout -qb "passing$added" && commit_all passing && git checkout -q topic &&
                commit_all mine && stash theirs)
            git worktree add -q -b "added$added" "$main-$added" topic
            [[ $place == "$main" ]] || (cd "$main" && commit_all in-main)
            local wanted
            wanted=$(refs | sed -E 's/agents=agent //; s/(main|own)=agent/\1=first/')
            end_runs
            undo
            assert_equal "$(refs)|$(git status --short)" "$wanted|"
            assert_matches "$(stashes)" theirs
            for other in "$main" "$main"-*; do assert_equal "$(git -C "$other" status --short 2>&1)" ""; done
            assert_sound
        done
    done
}

@test "what a run does to another worktree's branch or git folder is taken back" {
    new_repository
    git worktree add -q -b topic "$PWD-topic" && git -C "$PWD-topic" commit -q --allow-empty -m mine
    for damage in 'git update-ref refs/heads/topic main' 'rm -r .git/worktrees' 'echo junk >.git/worktrees/*/index'; do
        r "$damage"
        undo
        assert_equal "$(git -C "$PWD-topic" log -1 --format=%s)|$(git -C "$PWD-topic" status --short)" "mine|"
    done
}

@test "from a linked worktree, the whole repository is covered, and is stored once" {
    new_repository
    random_file large 20000000 && commit_all large && git branch x && stash kept
    git worktree add -q "$PWD-linked"
    r true
    cd "$PWD-linked"
    for damage in 'git branch -D x; git stash clear' 'rm -rf "$(git rev-parse --git-common-dir)"/*'; do
        r "$damage"
        undo
        assert_equal "$(git log -1 --format=%s x) $(stashes)" "large kept"
        assert_sound
    done
    (($(du -sk "$STATE" | cut -f1) < 50000))
}

@test "a repository is known by what it holds" {
    new_repository
    git clone -q --bare . backup && git -C backup branch x && git -C backup gc -q
    r 'git -C backup branch -D x'
    git -C backup branch mine && git -C backup gc -q
    undo
    assert_equal "$(cd backup && refs)" "main=first mine=first x=first"
}

@test "a repository that a run made stays once it has been used, and goes if it has not" {
    r 'git init -q; touch file; git add file'
    sleep 0.02 && touch file && git status
    undo
    [ ! -e .git ]
    r 'git init -q; echo agent >file'
    git commit -q --allow-empty -m mine
    changes undo
    assert_status 125
    assert_matches "$stderr" 'a git repository: it has been changed since'
    assert_equal "$(git log --format=%s)$(ls)" mine
    git fsck --no-dangling
}

@test "what git has been used for since stays whole" {
    local since
    for since in 'git commit -q --allow-empty -m mine' 'git checkout -q topic' 'git gc -q --prune=now' 'git tag kept topic' \
        'echo mine >mine; git add mine' 'echo mine >>a; git stash -q'; do
        new_repository
        r 'git checkout -qb topic; echo two >a; git commit -qam agent; git checkout -qb other; git pack-refs --all'
        eval "$since"
        undo_some
        assert_equal "$since: $(<a)" "$since: one"
        git rev-parse --verify -q HEAD
        assert_sound
    done
}

# in_new_repository RUN SINCE [BEFORE]: undoes a run after the user has gone on, and checks the repository.
in_new_repository() {
    new_repository
    eval "${3:-}"
    r "$1"
    eval "$2"
    undo_some
    assert_sound
}

@test "what a later index, ref or commit needs is kept, and a finished merge or rebase is not reopened" {
    git init -q upstream && (cd upstream && commit_all && echo theirs >a && commit_all second)
    in_new_repository "git fetch -q $WORKSPACE/upstream main" 'git checkout -q FETCH_HEAD -- a'
    in_new_repository "git fetch -q --depth 1 file://$WORKSPACE/upstream main:x" 'git checkout -q x; commit_all mine'
    in_new_repository 'echo two >a; git commit -qam run' 'git branch index'
    in_new_repository 'touch {1..12}; git add .' 'echo mine >a; commit_all mine' 'git config core.splitIndex true; git add a'
    in_new_repository 'rm .git/index.lock; touch b' 'true' 'touch .git/index.lock'
    for command in merge rebase; do
        in_new_repository "git add a; GIT_EDITOR=true git $command --continue" 'commit_all mine' \
            "git checkout -qb x; echo x >a; commit_all; git checkout -q main; echo y >a; commit_all; git $command x || true"
        refute git $command --abort
    done
}

@test "a worktree that a run made stays whole once it has been committed in" {
    in_new_repository 'git worktree add -q -b x inner' 'git -C inner commit -q --allow-empty -m mine'
    assert_equal "$(git -C inner log -1 --format='%s %D')" "mine HEAD -> x"
}

@test "a worktree's and a submodule's own branch and index come back" {
    git init -q main && cd main && commit_all
    git worktree add -q -b topic ../linked
    git clone -q . ../outer && git -C ../outer submodule add -q "$PWD" sub
    for folder in linked outer/sub; do
        cd "$WORKSPACE/$folder"
        echo staged >staged && git add staged
        r 'git commit -qm agent; git pack-refs --all; git checkout -q --detach'
        undo
        assert_equal "$(git log --format=%s) $(git status --short) $(git symbolic-ref -q HEAD | cut -c1-10)" "first A  staged refs/heads"
    done
}

@test "a worktree's git folder comes back, and goes again" {
    git init -q main && (cd main && commit_all && git worktree add -q ../linked) && cd linked
    r 'rm -r "$(git rev-parse --git-dir)"'
    undo
    git status
    undo
    refute git status
}

@test "a run that only unstages counts as a change, and one that only looks does not" {
    git init -q && echo one >a && commit_all && echo staged >a && git add a && echo one >a
    r 'git restore --staged a'
    r 'touch a; git status'
    assert_equal "$(listed '[.runs[].summary]')" "[\"git's index changed\",\"\"]"
    undo
    assert_equal "$(git show :a)" staged
}

@test "a sparse checkout's flags go back with the run, or stay with the user" {
    new_repository
    mkdir d e && echo 1 | tee d/f e/f >/dev/null && commit_all
    r 'git sparse-checkout set d'
    touch mine && git add mine
    undo
    assert_equal "$(git ls-files -v e/f) $(git status --short | xargs)" "H e/f A mine"
    r 'echo 2 | tee d/f >e/new; git add -A; git commit -qm agent'
    git sparse-checkout set d
    undo
    assert_equal "$(git ls-files -v e) $(git status --short | xargs)" "S e/f A mine"
}

@test "a history that the run made shallow is whole again" {
    new_repository
    commit_all second && git clone -q "file://$PWD" ../clone && cd ../clone
    r 'git fetch -q --depth 1'
    git tag mine
    undo
    assert_equal "$(git log --format=%s | xargs)" "second first"
}

@test "a branch that is being rebased stays" {
    new_repository
    r 'echo two >b; git add b; git commit -qm agent'
    GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -q -i HEAD~ || true
    undo_some -- .git
    git rebase --continue
}

@test "work in a worktree that has been removed since stays, and a rename of its branch by the run goes back" {
    new_repository
    git worktree add -q -b topic "$PWD-topic"
    r 'git branch -m topic renamed'
    undo
    assert_equal "$(git -C "$PWD-topic" branch --show-current) $(refs)" "topic main=first topic=first"
    start_run 'touch file'
    (cd "$PWD-topic" && commit_all mine)
    end_runs
    git worktree remove "$PWD-topic"
    undo
    git checkout -q topic
    assert_equal "$(refs)" "main=first topic=mine"
}

@test "a repository that has lost objects which were past the limit stays whole" {
    new_repository
    git checkout -qb feature && random_file large 9000000 && commit_all large && git checkout -q main && git gc -q
    r SAGENT_CHECKPOINT_LIMIT=6m 'git branch -D feature; git reflog expire --expire=now --all; git gc -q --prune=now'
    changes undo
    assert_refused 'lost objects that the checkpoint does not hold'
    assert_sound
}

@test "a workspace that is a bare repository goes back whole or stays whole" {
    new_repository
    git clone -q --bare . ../bare && cd ../bare
    local commit='git update-ref HEAD "$(git commit-tree -p HEAD -m more HEAD^{tree})"'
    r "$commit"
    undo
    r "$commit"
    eval "$commit"
    changes undo
    assert_status 125
    assert_equal "$(git log --format=%s | xargs)" "more more first"
}
