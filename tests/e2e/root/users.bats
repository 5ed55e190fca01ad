#!/usr/bin/env bats
# Other host users, as sagent meets them under sudo. Each id builds an image of its own.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup() {
    e2e_setup
    ((EUID == 0)) || skip "needs root"
}

teardown() {
    e2e_teardown
    [[ ! ${IMAGE_IS_NEW:-} ]] || remove_image "$(image_tag)"
}

image_size() { engine image inspect --format '{{.Size}}' "$(image_tag)"; }

# assert_works_for UID GID
assert_works_for() {
    local root_size
    [[ $ENGINE == docker ]] || skip "these image builds are for Docker only"
    root_size=$(image_size)
    with_env "SUDO_UID=$1" "SUDO_GID=$2" SUDO_USER=someone
    # One that was there already is in real use.
    engine image inspect "$(image_tag)" >/dev/null 2>&1 || IMAGE_IS_NEW=1
    chown -R "$1:$2" "$TEST_DIR"
    # The volumes are those that another uid has just used.
    inside <<EOS
echo "\$(id -un) \$(id -u):\$(id -g)"
touch made ~/made ~/.npm-global/made ~/.local/made /sclaude-config/made '$HOME/sagent-drop/made'
report dpkg sudo -n dpkg --version
report sh sudo -n sh -c true
EOS
    assert_lines "agent $1:$2" "dpkg: yes" "sh: no"
    assert_equal "$(owner_of made)" "$1:$2"
    (($(image_size) < root_size + (50 << 20)))
}

@test "plain root works with a notice, and Claude takes its bypass flag" {
    start_model
    STARTED_PIDS+=("$MODEL_PID")
    use_model
    launch sclaude -p '<run>id -u >made</run>'
    assert_status 0
    assert_matches "$stderr" root
    assert_equal "$(<made)" 0
}

@test "1000:1000 works" {
    assert_works_for 1000 1000
}

@test "501:20 works, although Debian has a group 20" {
    assert_works_for 501 20
}

@test "uid 1500000000 works, with a normal image size" {
    assert_works_for 1500000000 1500000000
}
