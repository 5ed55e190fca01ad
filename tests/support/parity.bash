# shellcheck shell=bash disable=SC2034,SC2154 # variables shared with the tests and with bats
# The host against the sandbox. A row is a function that builds a set-up in an empty $HOME and $WORKSPACE,
# uses it through `claude_runs`, `codex_runs` or `script_runs`, and prints what came of it. It is played twice
# at the same paths, with $SIDE as host and then as sandbox.

# shellcheck source=e2e.bash
source "$(dirname "${BASH_SOURCE[0]}")/e2e.bash"
# shellcheck source=host.bash
source "$SUPPORT/host.bash"

setup_file() {
    [[ $(uname -s) == Linux ]] || skip "the image's agents run only on Linux"
    copy_agents_out
    start_model
}

teardown_file() { stop_model; }

# What a user would type on each side. SANDBOX_OPTIONS, an array, holds options for sagent alone.
# What the command says on stderr is kept in $TEST_DIR/said.
on_this_side() {
    local wrapper=$1 on_host=$2
    shift 2
    # shellcheck disable=SC2086 # on_host is several words
    if [[ $SIDE == host ]]; then
        isolated $on_host "$@" 2>>"$TEST_DIR/said"
    else
        isolated "${wrapper%% *}" ${SANDBOX_OPTIONS[@]+"${SANDBOX_OPTIONS[@]}"} ${wrapper#"${wrapper%% *}"} "$@" \
            2>>"$TEST_DIR/said"
    fi
}
claude_runs() { on_this_side sclaude 'claude --dangerously-skip-permissions' "$@"; }
codex_runs() { on_this_side scodex 'codex --dangerously-bypass-approvals-and-sandbox' "$@"; }
script_runs() { on_this_side 'sclaude shell' bash -ec "$1"; }

# play SIDE ROW [ARG...]: leaves what the row printed in $TEST_DIR/SIDE.out.
play() {
    cd "$TEST_DIR" || return
    find . -mindepth 1 -maxdepth 1 ! -name '*.out' -exec chmod -R u+rwX {} + -exec rm -rf {} +
    mkdir "$HOME" "$WORKSPACE"
    : >"$MODEL_LOG" && : >said
    cd "$WORKSPACE" || return
    (
        SIDE=$1
        if [[ $SIDE == host ]]; then use_host; else use_model; fi
        trap 'echo "on the $SIDE:" >&4; cat "$TEST_DIR/said" >&4' EXIT
        "${@:2}"
    ) </dev/null >"$TEST_DIR/$1.out" 3>&- 4>&2
}

# same_as_host REGEX ROW [ARG...]: both sides print the same. It must match, so that they cannot agree by failing.
same_as_host() {
    play host "${@:2}"
    assert_matches "$(<"$TEST_DIR/host.out")" "$1"
    play sandbox "${@:2}"
    diff "$TEST_DIR/host.out" "$TEST_DIR/sandbox.out"
}

# differs_but_says REGEX MESSAGE_REGEX ROW [ARG...]: the sandbox's result is not the host's, and sagent says so.
differs_but_says() {
    play host "${@:3}"
    assert_matches "$(<"$TEST_DIR/host.out")" "$1"
    play sandbox "${@:3}"
    refute cmp -s "$TEST_DIR/host.out" "$TEST_DIR/sandbox.out"
    assert_matches "$(<"$TEST_DIR/said")" "^s(claude|codex): .*$2"
}
