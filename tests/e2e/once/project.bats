#!/usr/bin/env bats
# A project's own environment: pinned versions, layers and its set-up command.
# bats file_tags=builds

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

@test "a pinned Node.js is installed once, and the set-up command runs once on it" {
    printf 'v20\r\n' >.nvmrc
    with_env 'SAGENT_SETUP=node -v >>set-up'
    inside <<<true
    assert_contains "$stderr" "installing Node.js 20"
    inside <<<'node -v'
    assert_matches "$output" '^v20\.'
    refute_contains "$stderr" installing
    assert_equal "$(<set-up)" "$output"
}

@test "packages and Dockerfile lines are there for the agent" {
    local tag
    echo 'RUN ls /usr/games >/opt/games' >"$HOME/lines"
    with_env SAGENT_APT_PACKAGES=sl "SAGENT_DOCKERFILE=$HOME/lines"
    inside <<<'grep -x sl /opt/games; echo "$HOME"'
    for tag in "$(image_tag)" "$(image_tag SAGENT_DOCKERFILE=)"; do
        remove_image "$tag"
    done
    assert_lines sl /home/agent
    refute_contains "$stderr" "building the sandbox's image"
}
