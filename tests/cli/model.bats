#!/usr/bin/env bats
# Random histories: see tests/model/model.py.
# bats file_tags=slow

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

@test "random histories lose nothing, tell the truth, and end the same after a kill or a full disk" {
    can_preload
    mkdir "$TEST_DIR/model"
    python3 -B "$SUPPORT/../model/model.py" "$BUILD_DIR" "$TEST_DIR/model" 1 15
}
