#!/usr/bin/env bats
# What earlier releases stored still opens. tests/formats has it, and the script that made it.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# A store is named after its workspace's path, and the guard notes whole paths. Nothing else is altered.
setup() {
    bare_setup
    tar -xzf "$SUPPORT/../formats/1.tar.gz" --no-same-owner -C "$HOME"
    local old=/var/tmp/sagent-format-1/home folder
    for folder in "$STATE"/{checkpoints,copies}-1/"$(name_of "$old/project")"; do mv "$folder" "${folder%/*}/$(name_of "$HOME/project")"; done
    mv "$STATE/checkpoints-1/$(name_of "$old/cut")" "$STATE/checkpoints-1/$(name_of "$HOME/cut")"
    sed -i.old "s|$old|$HOME|g" "$STATE"/checkpoints-1/*/{workspace,aside/*/*.json} "$STATE"/runs/*/*.json
}

name_of() { python3 -c 'import hashlib, os, sys; print(hashlib.sha256(os.fsencode(sys.argv[1])).hexdigest()[:12])' "$1"; }
store() { echo "$STATE/checkpoints-1/$(name_of "$PWD")"; }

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
    assert_equal "$(find "$(store)" -name '*.pack' | wc -l)" 1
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
