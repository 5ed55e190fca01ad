#!/usr/bin/env bats
# Which GPUs the engine is asked for.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# use_engine JQ_FILTER: a local Docker with that change to its `info`.
use_engine() {
    rm "$TEST_DIR/bin/docker"
    "$SUPPORT/bare-engine.sh" info | jq -c ".OperatingSystem = \"Debian\" | $1" >"$TEST_DIR/info"
    printf '#!/bin/sh\n[ "$1" != info ] || cat %s\n' "$TEST_DIR/info" >"$TEST_DIR/bin/docker"
    chmod +x "$TEST_DIR/bin/docker"
}

@test "GPUs get the kind that CDI describes, and without one the launch says how to get it" {
    use_engine .
    cli sclaude --gpus all --dry-run
    assert_refused 'has CDI off'
    use_engine ".CDISpecDirs = [\"$TEST_DIR/cdi\"]"
    cli sclaude --gpus all --dry-run
    assert_refused "no GPU is described in $TEST_DIR/cdi"
    mkdir "$TEST_DIR/cdi" && printf -- '---\ncdiVersion: 0.6.0\nkind: "amd.com/gpu"\n' >"$TEST_DIR/cdi/amd.yaml"
    ok sclaude --gpus 0,2 --dry-run
    assert_matches "$output" "device '?amd.com/gpu=0'? --device '?amd.com/gpu=2"
    cli sclaude --gpus 'device=0' --dry-run
    assert_refused 'is not a GPU'
}
