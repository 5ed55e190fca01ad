#!/usr/bin/env bats
# Random histories: see tests/model/model.py.

model() {
    [[ $(uname -s) == Linux ]] || skip "faults are injected on Linux only"
    python3 -B "$BATS_TEST_DIRNAME/../model/model.py" "$BUILD_DIR" "$(cd "$BATS_TEST_TMPDIR" && pwd -P)" "$@"
}

teardown() { chmod -R u+rwX "$BATS_TEST_TMPDIR"; }

@test "random histories lose nothing, tell the truth, and end the same after a kill or a full disk" {
    model 1 20
}
