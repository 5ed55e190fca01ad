#!/usr/bin/env bats
# Taking back a step under a running sandbox.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    with_env SAGENT_ASSUME_YES=1
}

teardown() {
    isolated sagent stop >/dev/null 2>&1 || true
    e2e_teardown
}

step_count_is() { [[ $(isolated sagent changes steps --json | jq '.steps | length') == "$1" ]]; }
ticks() { wc -l <"$HOME/sagent-drop/ticks"; }
ticks_past() { (($(ticks) > $1)); }

@test "the sandbox stands still while a step is taken back, and goes on after that or after a kill" {
    launch sclaude --detach shell -c 'echo one >file; while :; do echo >>~/sagent-drop/ticks; sleep 0.02; done'
    wait_for 60 test -s "$HOME/sagent-drop/ticks"
    wait_for 60 step_count_is 1
    # The undo's first write to the store is the moment at which it is watched, and the first time killed.
    intercept git "if [[ \$* == *fast-import* && ! -e $TEST_DIR/seen ]]; then
        { wc -l <$HOME/sagent-drop/ticks; sleep 0.5; wc -l <$HOME/sagent-drop/ticks; } >$TEST_DIR/seen
        mkdir $TEST_DIR/killed 2>/dev/null && kill -KILL \$PPID; fi; real \"\$@\""
    local wanted
    for wanted in 137 0; do
        rm -f "$TEST_DIR/seen"
        launch sagent changes undo --step 1
        assert_status $wanted
        assert_equal "$(uniq "$TEST_DIR/seen" | wc -l)" 1
        wait_for 30 ticks_past "$(ticks)"
    done
    [ ! -e file ]
}
