# shellcheck shell=bash disable=SC2034,SC2154 # variables shared with the tests and with bats
# The host against the sandbox. A row is a function that builds a set-up in an empty $HOME and $WORKSPACE,
# uses it through `claude_runs`, `codex_runs` or `script_runs`, and prints what came of it. It is played twice
# at the same paths, with $SIDE as host and then as sandbox.

# shellcheck source=e2e.bash
source "$(dirname "${BASH_SOURCE[0]}")/e2e.bash"

# The host gets the image's own agents and Node.js, so that only the sandbox differs.
HOST_PROGRAMS=$SCRATCH/host-programs

copy_programs_out() {
    [[ ! -d $HOST_PROGRAMS/bin ]] || return 0
    mkdir -p "$HOST_PROGRAMS"
    (cd "$HOST_PROGRAMS" && isolated sclaude --set SAGENT_CHECKPOINT=0 --set SAGENT_GUARD=0 shell -ec \
        'cp -a /opt/sagent/agents /opt/sagent/toolchains/nodejs .; mkdir bin
         ln -s ../agents/bin/{claude,codex} ../nodejs/bin/{node,npm,npx} bin' </dev/null 2>"$SCRATCH/copy.log") ||
        fail "$(<"$SCRATCH/copy.log")"
}

setup_file() {
    [[ $(uname -s) == Linux ]] || skip "the image's agents run only on Linux"
    copy_programs_out
    start_model
    export SANDBOX_MODEL_URL=$MODEL_URL HOST_MODEL_URL HOST_MODEL_PID
    python3 "$SUPPORT/model_server.py" --host 127.0.0.1 --log "$MODEL_LOG" --announce "$BATS_FILE_TMPDIR/url" \
        </dev/null >/dev/null 2>&1 3>&- &
    HOST_MODEL_PID=$!
    wait_for 30 test -s "$BATS_FILE_TMPDIR/url"
    HOST_MODEL_URL=$(<"$BATS_FILE_TMPDIR/url")
}

teardown_file() {
    [[ ! ${HOST_MODEL_PID:-} ]] || kill "$HOST_MODEL_PID"
    stop_model
}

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
        SIDE=$1 MODEL_URL=$SANDBOX_MODEL_URL
        [[ $SIDE == sandbox ]] || MODEL_URL=$HOST_MODEL_URL
        use_model
        [[ $SIDE == sandbox ]] || with_env "PATH=$HOST_PROGRAMS/bin:$PATH" IS_SANDBOX=1 DISABLE_AUTOUPDATER=1 \
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 "HTTPS_PROXY=$MODEL_URL" NO_PROXY=127.0.0.1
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
