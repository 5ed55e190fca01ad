#!/usr/bin/env bats
# A full disk under sagent's own folders, and a user with no HOME.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup() {
    e2e_setup
    [[ $EUID == 0 && $(uname -s) == Linux ]] || skip "needs root on Linux"
    DISK=$TEST_DIR/disk
    mkdir "$DISK"
    mount -t tmpfs -o size=1m tmpfs "$DISK"
    XDG_STATE_HOME=$DISK/state
    with_env "XDG_STATE_HOME=$XDG_STATE_HOME" "XDG_CACHE_HOME=$DISK/cache" "XDG_CONFIG_HOME=$DISK/config"
    echo precious >work
}

teardown() {
    e2e_teardown
    [[ ! ${DISK:-} ]] || umount --lazy "$DISK"
}

# leave_free KIB
leave_free() {
    cat /dev/zero >>"$DISK/filler" 2>/dev/null || true
    truncate -s "-$1K" "$DISK/filler"
}

@test "however little room is left, a launch runs or says why not, and earlier checkpoints survive" {
    local free outcomes=
    inside <<<'rm work'
    for free in 0 4 8 12 16 20 24 32 64; do
        leave_free $free
        launch sclaude shell -c 'echo ran'
        outcomes+=" $status"
        if ((status == 0)); then assert_equal "$output" ran; else assert_matches "$stderr" 'No space left'; fi
        assert_equal "$(containers_under "$WORKSPACE")$(ls "$DISK/state/sagent/runs")" ""
    done
    assert_matches "$outcomes" '^ 125 .* 0$'
    rm "$DISK/filler"
    launch SAGENT_ASSUME_YES=1 sclaude changes undo 1
    assert_equal "$(<work)" precious
}

@test "with no room for a checkpoint, the run says so before it starts" {
    head -c 2000000 /dev/urandom >large
    run isolated sclaude shell -c 'echo ran' </dev/null 3>&-
    assert_status 0
    assert_matches "${output%ran}" 'this run has no checkpoint'
    assert_equal "${lines[-1]}" ran
}

@test "the settings file stays whole" {
    launch sagent config set MEMORY_LIMIT 3g
    leave_free 0
    launch sagent config set MEMORY_LIMIT 5g
    assert_matches "$stderr" 'No space left'
    launch sagent config get MEMORY_LIMIT
    assert_equal "$output" 3g
}

@test "with HOME unset, the account's home is used" {
    sed "s#^\(root:[^:]*:0:0:[^:]*\):[^:]*:#\1:$HOME:#" /etc/passwd >"$TEST_DIR/passwd"
    printf '[user]\nname = From the account\n' >"$HOME/.gitconfig"
    launch unshare --mount --propagation slave sh -c \
        "mount --bind $TEST_DIR/passwd /etc/passwd && exec env -u HOME sclaude shell -c 'git config user.name'"
    assert_status 0
    assert_equal "$output" "From the account"
}
