#!/usr/bin/env bats
# Random histories: see tests/model.
# bats file_tags=slow

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

@test "random histories lose nothing, tell the truth, and end the same after a kill or a full disk" {
    can_preload
    mkdir "$TEST_DIR/model"
    python3 -B "$SUPPORT/../model/model.py" "$BUILD_DIR" "$TEST_DIR/model" 1 15
}

@test "git, SQLite and make find every random history sound, with a server that writes during and after the run" {
    can_preload
    mkdir "$TEST_DIR/model"
    python3 -B "$SUPPORT/../model/judged.py" "$BUILD_DIR" "$TEST_DIR/model" units 1 12
}

@test "apply --commits comes to the same as git merge, on random histories" {
    can_preload
    mkdir "$TEST_DIR/model"
    python3 -B "$SUPPORT/../model/judged.py" "$BUILD_DIR" "$TEST_DIR/model" merges 1 25
}

@test "taking steps back comes to the same as git revert, on random runs" {
    can_preload
    mkdir "$TEST_DIR/model"
    python3 -B "$SUPPORT/../model/steps.py" "$BUILD_DIR" "$TEST_DIR/model" 1 6
}
