#!/usr/bin/env bats
# What earlier releases stored still opens. tests/formats has it, and the script that made it.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# unpack ARCHIVE OLD_HOME FOLDER...: a store is named after its workspace's path, and some files note whole paths.
# Nothing else is altered.
unpack() {
    tar -xzf "$SUPPORT/../formats/$1" --no-same-owner -C "$HOME"
    local name folder
    for name in "${@:3}"; do
        for folder in "$STATE"/{checkpoints,copies}-1/"$(name_of "$2/$name")"; do
            [[ ! -e $folder ]] || mv "$folder" "${folder%/*}/$(name_of "$HOME/$name")"
        done
    done
    grep -rlF --include={workspace,loans,'*.json',.git} "$2" "$HOME" | xargs perl -pi -e "s|\Q$2\E|$HOME|g"
}

setup() {
    bare_setup
    if [[ $BATS_TEST_DESCRIPTION == 'format 1'* ]]; then
        unpack 1.tar.gz /var/tmp/sagent-format-1/home project cut
    elif [[ $BATS_TEST_DESCRIPTION == *shut* ]]; then
        unpack 2-shut.tar.gz /var/tmp/sagent-format-2/home guarded recorded
    else
        unpack 2-worktree.tar.gz /var/tmp/sagent-format-2/home project linked
    fi
}

name_of() { python3 -c 'import hashlib, os, sys; print(hashlib.sha256(os.fsencode(sys.argv[1])).hexdigest()[:12])' "$1"; }

assert_as_at_first() {
    assert_equal "$(cat a/in/f a-b/f link ignored/f | xargs) $(ls -d empty)" "one one one one empty"
    seq 400000 | cut -c1 | cmp - large
    [ ! -x a.b ]
}

@test "format 1: runs are listed, shown and undone" {
    assert_equal "$(listed '[.runs[] | [.id, .by, .ended]]')" '[[1,"shell",true],[2,"shell",true],[3,"undo",true]]'
    changes diff 1
    assert_lines +more +two "--- a/a/in/f"
    undo
    assert_equal "$(<a-b/f)" three
    undo 1
    assert_equal "$(grep -A2 'those edits go too' <<<"$stderr" | grep '^  ')" "  a-b/f"
    assert_as_at_first
}

@test "format 1: it survives new runs and the compacting of the store" {
    r 'echo later >later'
    ok sagent cleanup
    assert_equal "$(find "$STATE/checkpoints-1/$(name_of "$PWD")/contents/" -name '*.pack' | wc -l)" 1
    undo 1
    assert_as_at_first
    apply plain
    assert_equal "$(cat plain later | xargs)" "plain later"
}

@test "format 1: a copy applies, and stays if something has changed that it left out" {
    apply kept
    assert_equal "$(<a.b) $(git log -1 --format=%s sagent/kept) $(git branch | wc -l)" "copy copy 2"
    assert_matches "$stderr" 'ignored .left out by an earlier version'
    r --copy=kept 'test "$(cat ignored/new)" = new'
}

@test "format 1: what the guard set aside is put back" {
    ok sagent changes accept
    assert_equal "$(git config core.editor) $(<.git/hooks/pre-push)" "my-editor hook"
}

@test "format 1: a run that was never closed is checked by the guard, recorded and undone" {
    cd "$HOME/cut"
    changes list
    assert_matches "$stderr" 'undid .*core.pager'
    undo
    assert_equal "$(<file) $(ls "$STATE/runs")" "one "
}

@test "format 2: two worktrees' stores become one, and every run, apply and copy in them still works" {
    ok sagent cleanup
    assert_equal "$(find "$STATE" -name '*.pack' -not -path '*/copies-1/*' | wc -l)" 1
    undo 2
    undo 1
    seq 400000 | cut -c1 | cmp - large
    assert_equal "$(git log --format=%s)|$(git status --short)|$(<build/out)" "first||built"
    cd "$HOME/linked"
    undo
    assert_equal "$(git log --format=%s)|$(git status --short)" "first|"
    apply waiting
    assert_equal "$(git status --short)" "?? waiting"
    git fsck --no-dangling
}

@test "format 2: a move of the stores that was cut short is finished by any folder" {
    local key n
    key=$(name_of "$HOME/linked")
    for ((n = 1; n < 40; n++)); do
        with_fault FAULT=kill "FAULT_AT=$n"
        (cd "$HOME/linked" && cli "${FAULT[@]}" sagent changes list)
        [[ ! $(find "$STATE/contents-1" -name '*.pack' 2>/dev/null) ]] || break
    done
    [ -e "$STATE/checkpoints-1/$key/git" ]
    ok sagent cleanup
    cd "$HOME/linked"
    undo
    assert_equal "$(git log --format=%s) $(<file)" "first one"
}

@test "format 2: a folder that a killed sagent left open is shut again" {
    assert_equal "$(stat -c %a "$HOME"/{guarded,recorded}/shut | xargs)" "500 500"
    cd "$HOME/recorded"
    r true
    assert_equal "$(stat -c %a "$HOME"/{guarded,recorded}/shut | xargs)" "0 0"
}
