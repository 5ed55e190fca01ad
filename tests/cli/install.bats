#!/usr/bin/env bats
# The install command.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "install puts a copy and two links in ~/.local/bin, and can be repeated from there" {
    local bin=$HOME/.local/bin
    ok sclaude install
    ok "PATH=$bin" scodex install
    assert_equal "$stderr" ""
    assert_equal "$(cd "$bin" && find . -mindepth 1 | sort | xargs)" "./sagent ./sclaude ./scodex"
    refute test -L "$bin/sagent"
    cmp "$bin/sagent" "$BUILD_DIR/sagent"
    ok "$bin/scodex" help install
    assert_contains "$output" "usage: scodex install"
}

@test "the fix for PATH works when it is pasted" {
    ok SHELL=/bin/sh sagent install "it's mine"
    assert_contains "$stderr" "is not on PATH"
    eval "$(tail -n 1 <<<"$stderr")"
    # shellcheck disable=SC2016 # for that shell
    assert_equal "$(sh -c '. "$HOME/.profile"; command -v sclaude')" "$WORKSPACE/it's mine/sclaude"
    ok SHELL=/usr/bin/fish sagent install
    assert_contains "$stderr" "fish_add_path"
}

@test "a shell wrapper of the same name is kept aside, and so is an earlier one" {
    mkdir bin
    printf '#!/bin/sh\necho sagent-sandbox\n' >bin/sclaude
    echo earlier >bin/sclaude.old
    echo linked >wrapper
    ln -s ../wrapper bin/scodex
    echo stranger >bin/sagent
    ok sagent install bin
    assert_contains "$stderr" "kept as ~/project/bin/sclaude.old.2"
    assert_equal "$(cat bin/sclaude.old bin/scodex.old bin/sagent.old; sh bin/sclaude.old.2)" \
        $'earlier\nlinked\nstranger\nsagent-sandbox'
    assert_equal "$(readlink bin/sclaude) $(readlink bin/scodex)" "sagent sagent"
}

@test "a wrapper that comes earlier on PATH is named" {
    mkdir first
    printf '#!/bin/sh\n' >first/scodex
    chmod +x first/scodex
    ok "PATH=$PWD/first:$HOME/.local/bin" "$BUILD_DIR/sagent" install
    assert_contains "$stderr" "project/first/scodex comes earlier on PATH"
}

@test "a folder that cannot be made, or two folders, are refused" {
    touch file
    cli sagent install file/bin
    assert_refused "cannot create ~?/.*file"
    cli sagent install a b
    assert_usage_error "takes one folder"
}
