#!/usr/bin/env bats
# Whether the image is built, and how each kind of engine is asked to.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "an image that a sleeping Docker Desktop lists, but cannot inspect, is not built again" {
    echo 0123456789ab >"$STUB/listed-image"
    cli sclaude shell -c true
    assert_refused "the stub cannot run"
    refute_contains "$(calls)" "docker build"
}

@test "nothing is built while the engine cannot tell whether it has the image" {
    stub_fails docker image "the daemon is starting"
    cli sclaude shell -c true
    assert_refused "the daemon is starting"
    assert_only_looked
}

@test "an image that is there costs no second look" {
    : >"$STUB/has-image"
    ok sclaude --dry-run
    assert_equal "$(calls | grep -c '^docker image')" 1
}
