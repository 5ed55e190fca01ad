#!/usr/bin/env bats
# Which folders are one project, and what becomes of their state when they move or go.

load ../support/bare

# project_of FOLDER: the id in the name of the home volume that a run there would get.
project_of() { (cd "$1" && isolated sclaude --dry-run 2>/dev/null | sed -n 's/.*sagent-rootfs-project-\([0-9a-f]*\):.*/\1/p' | grep .); }
assert_together() { assert_equal "$(project_of "$1")" "$(project_of "$2" || echo none)"; }
assert_apart() { [[ $(project_of "$1") != "$(project_of "$2")" ]] || fail "$1 and $2 are one project"; }
repository() { git init -q "$1" && (cd "$1" && echo one >file && commit_all); }
kept() { isolated sagent projects --json | jq -c "$1"; }

@test "a repository's worktrees and subfolders are one project, whichever is launched in first" {
    repository . && mkdir -p sub/deep && git worktree add -q ../linked && mkdir ../linked/sub
    repository nested && repository ../other
    git clone -q --bare . ../bare.git && git -C ../bare.git worktree add -q ../one && git -C ../bare.git worktree add -q ../two
    (cd ../linked/sub && r true)
    for folder in sub sub/deep ../linked ../linked/sub; do assert_together . $folder; done
    r true
    git worktree add -q .claude/worktrees/inner
    assert_together . .claude/worktrees/inner
    assert_together ../one ../two
    for folder in nested ../other ../one; do assert_apart . $folder; done
}

@test "the folders in a plain folder are projects of their own, even after an agent has made it a repository" {
    mkdir a b
    r 'git init -q'
    assert_apart a b
    assert_apart . a

    mkdir -p ../code/{c/x,c/y} && repository ../code/early && mkdir ../code/early/sub && cd ../code && sleep 0.05
    r 'git init -q c; git -C early worktree add -q ../claimed'
    assert_apart c/x c/y
    assert_apart early claimed
    assert_together early early/sub
}

@test "nothing that an agent writes in its folder makes that another project's" {
    local before
    repository ../victim && git -C ../victim worktree add -q "$WORKSPACE/sub" && git -C ../victim worktree add -q ../was-here
    cp sub/.git "$TEST_DIR/sub.git" && cp ../was-here/.git "$TEST_DIR/top.git"
    rm -r sub ../was-here && mkdir ../was-here
    r SAGENT_GUARD=0 "mkdir sub && cp $TEST_DIR/sub.git sub/.git"
    git -C sub status >/dev/null
    assert_apart sub ../victim

    cd ../was-here
    before=$(project_of .)
    r SAGENT_GUARD=0 "cp $TEST_DIR/top.git .git"
    assert_equal "$(project_of .)" "$before"

    repository ../victim/inner && cd ../victim/inner && mkdir sub
    r SAGENT_GUARD=0 'rm -rf .git'
    assert_apart . ..
    assert_apart sub ..
}

@test "nor can it claim a folder that it was only given to work in" {
    repository . && repository ../lent
    r SAGENT_GUARD=0 --mount="$HOME/lent:rw" "git worktree add -q ../decoy && rm -rf ../lent/.git && mv ../decoy/.git ../lent/ &&
        echo $HOME/lent/.git >.git/worktrees/decoy/gitdir"
    assert_equal "$(git -C ../lent rev-parse --git-common-dir)" "$WORKSPACE/.git"
    assert_apart . ../lent
}

@test "a project that is moved keeps its home, checkpoints, copies, approval and log" {
    local before
    repository . && echo 'MEMORY_LIMIT = 3g' >.sagent.conf
    ok sagent trust
    r --copy=idea 'echo new >from-copy'
    r 'echo two >file; git commit -qam two; git config core.fsmonitor evil'
    ok sclaude --detach shell -c 'echo from the log'
    ok sagent logs -f
    before=$(project_of .)

    mkdir ../elsewhere && mv "$WORKSPACE" ../elsewhere/moved && cd "$HOME/elsewhere/moved"
    ok sagent logs && assert_equal "$output" "from the log"
    assert_equal "$(project_of .)" "$before"
    assert_setting MEMORY_LIMIT 3g
    undo
    assert_equal "$(cat file) $(git log --format=%s) $(git status --porcelain)" "one first ?? .sagent.conf"
    apply idea
    assert_equal "$(cat from-copy)" new
    ok sagent changes accept
    assert_equal "$(git config core.fsmonitor)" evil
    [[ ! -e $WORKSPACE ]]
}

@test "a move is noticed for all that it took along, and for a rename even before a launch" {
    repository . && mkdir sub ../away
    r 'echo top >file' && cd sub && r 'touch made'
    mv "$WORKSPACE" "$HOME/away/" && cd "$HOME/away/project/sub"
    undo
    [[ ! -e made ]]
    assert_equal "$(kept '[.projects[].folders[].exists]')" '[true,true]'
    cd "$HOME" && mv away/project away/renamed
    assert_equal "$(kept '[.projects[].folders[].path]')" "[\"$HOME/away/renamed\",\"$HOME/away/renamed/sub\"]"
}

@test "a worktree's undo follows its repository to a new place" {
    repository . && git worktree add -q ../linked && cd ../linked
    r 'echo two >file; git commit -qam two'
    mv "$WORKSPACE" "$HOME/moved" && git -C "$HOME/moved" worktree repair 2>/dev/null
    (cd "$HOME/moved" && r true)
    undo
    assert_equal "$(git log --format=%s) $(git status --porcelain)" "first "
    [[ ! -e $WORKSPACE ]]
}

@test "a subfolder that git has removed and made again is still the same" {
    repository . && mkdir sub && touch sub/a && commit_all
    cd sub && r 'echo edit >a' && cd .. && commit_all
    git checkout -q HEAD~2 && mkdir taken && git checkout -q main && cd sub
    assert_equal "$(kept '[.projects[].folders[].exists]')" '[true,true]'
    undo
    assert_equal "$(cat a)" ""

    r --copy=idea 'touch new'
    cd .. && mv sub renamed && mkdir sub && cd sub
    assert_equal "$(listed .copies)" '[]'
    cd ../renamed
    assert_equal "$(listed .copies)" '["idea"]'
}

@test "an unrelated folder at an old path inherits nothing, and can adopt what the old one left" {
    local before id
    echo 'SAGENT_ENV = SECRET' >.sagent.conf && ok sagent trust
    r --copy=idea 'echo work >from-copy'
    r 'echo agent >notes'
    before=$(project_of .)
    cd .. && rm -r project && mkdir project && cd project && echo agent >notes

    ok sclaude shell -c 'touch new'
    id=$(sed -n 's/.*projects adopt \([0-9a-f]*\).*/\1/p' <<<"$stderr")
    [[ $(project_of .) != "$before" ]]
    assert_setting SAGENT_ENV none
    assert_equal "$(listed '[(.runs | length), .copies]')" '[1,[]]'
    r true && refute_contains "$stderr" adopt
    assert_equal "$(kept '[.projects[].folders[] | [.exists, .copies]] | sort')" '[[false,["idea"]],[true,[]]]'

    cli sagent projects remove "$PWD"
    assert_usage_error "not clear which you mean"
    ok sagent projects adopt "$id"
    assert_equal "$(project_of .)" "$before"
    apply idea
    assert_equal "$(cat from-copy)" work
    assert_equal "$(kept '[.projects[].folders[].exists] | sort')" '[false,true]'
    cli sagent projects adopt nonsense
    assert_usage_error 'no folder that is gone has the path or the id "nonsense"'
}

@test "cleanup offers what removed worktrees left, names their unapplied copies, and keeps the rest" {
    repository . && r 'echo two >file'
    for name in a b; do
        git worktree add -q ../$name && cd ../$name && r 'touch made' && r --copy=work-$name 'touch precious'
        cd "$WORKSPACE" && git worktree remove --force ../$name
    done
    ok SAGENT_ASSUME_YES=0 sagent cleanup
    assert_matches "$(xargs -d '\n' <<<"$stderr")" '/a .*the copy work-a, which is not applied.*/b .*work-b.*it stays'
    assert_equal "$(find "$STATE" -name precious | wc -l)" 2

    ok sagent projects remove ../a
    assert_equal "$(find "$STATE" -name precious | wc -l)" 1
    ok sagent cleanup
    assert_equal "$(find "$STATE"/{copies-1,checkpoints-1} -mindepth 1 -maxdepth 1 | wc -l)" 1
    undo
    assert_equal "$(cat file)" one
}

@test "removing a project asks first, waits for no run, and touches none of its files" {
    repository . && r 'echo two >file'
    cli SAGENT_ASSUME_YES=0 sagent projects remove
    assert_status 2
    start_run true
    cli sagent projects remove
    assert_status 125 && assert_matches "$stderr" 'nothing was deleted.*a sandbox is writing'
    end_runs
    ok sagent projects remove
    assert_equal "$(kept .projects) $(cat file)" '[] two'
    cli sagent projects remove
    assert_usage_error 'nothing is kept for ~/project'
}
