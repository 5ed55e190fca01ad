#!/usr/bin/env bats
# The terminal.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

@test "an unknown TERM, true colour and the time zone work" {
    for term in xterm-ghostty xterm-kitty; do
        inside TERM=$term COLORTERM=truecolor TZ=Asia/Kolkata <<<'echo "$TERM $COLORTERM $(tput colors) $(date +%z)"'
        assert_equal "$output" "$term truecolor 256 +0530"
    done
}

# bats test_tags=remote
@test "a resize and Ctrl+P arrive at once" {
    terminal_start sclaude shell -c 'stty raw -echo; echo waiting; head -c 1 | od -An -tx1; head -c 1; stty size'
    terminal_wait waiting
    terminal_keys C-p
    terminal_wait ' 10' 3
    terminal resize-window -x 77 -y 33
    sleep 1
    terminal_keys ' '
    terminal_wait '33 77'
}

@test "Ctrl+Z does not strand Claude, and the terminal is restored after a kill" {
    jq -n --arg here "$WORKSPACE" '{hasCompletedOnboarding: true, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    # shellcheck disable=SC2016 # for the inner shell
    terminal_start bash -c 'before=$(stty -g); "$@"; [ "$before" = "$(stty -g)" ] && echo "same mode"' - \
        sclaude --network none --env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    terminal_wait 'bypass permissions on'
    terminal_keys C-z
    sleep 1
    terminal_keys -l 'still here'
    terminal_wait '(❯|>).*still here' 10
    engine kill "$(containers_under "$WORKSPACE")"
    terminal_wait 'same mode'
    assert_equal "$(terminal display -p '#{cursor_flag} #{alternate_on} #{mouse_any_flag}')" "1 0 0"
}
