#!/usr/bin/env bats
# Nested containers when the host user is root.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

@test "docker says why nested containers cannot work for root" {
    ((EUID == 0)) || skip "the tests do not run as root"
    launch sclaude shell -c 'docker ps'
    assert_refused 'nested containers cannot work when the host user is root'
}
