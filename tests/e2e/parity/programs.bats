#!/usr/bin/env bats
# Programs that start an agent themselves, set up as docs/programs.md says.
# shellcheck disable=SC2031 # a row runs in the subshell that sets SIDE

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

setup() {
    e2e_setup
    PROGRAMS=$BATS_FILE_TMPDIR/programs
    [[ ! -d $PROGRAMS ]] || return 0
    # Optional packages are their own copies of the agents.
    inside <<<'npm install --silent --omit=optional --ignore-scripts @anthropic-ai/claude-agent-sdk @openai/codex-sdk \
        @agentclientprotocol/claude-agent-acp'
    cp "$BATS_TEST_DIRNAME"/programs/*.mjs .
    cp -a . "$PROGRAMS"
}

program_for() { if [[ $SIDE == host ]]; then echo "$HOST_PROGRAMS/bin/$1"; else echo "$BUILD_DIR/s$1"; fi; }
node_runs() { isolated timeout 120 "$HOST_PROGRAMS/bin/node" "$PROGRAMS/$1" "${@:2}" 2>>"$TEST_DIR/said"; }

claude_sdk() {
    node_runs claude-sdk.mjs "$(program_for claude)"
    report made test -e made.txt
}
@test "the Agent SDK's canUseTool is asked, and its refusal holds" { same_as_host 'asked about Bash' claude_sdk; }

codex_sdk() { node_runs codex-sdk.mjs "$(program_for codex)"; }
@test "Codex's SDK runs a turn with an output schema" { same_as_host made-42 codex_sdk; }

acp_adapter() {
    mkdir "$HOME/.claude" && echo '{"permissions": {"defaultMode": "default"}}' >"$HOME/.claude/settings.json"
    with_env "CLAUDE_CODE_EXECUTABLE=$(program_for claude)" "PATH=$BUILD_DIR:$SCRATCH/bin:$HOST_PROGRAMS/bin:$PATH"
    node_runs acp-client.mjs "$PROGRAMS/node_modules/.bin/claude-agent-acp"
    cat made.txt
}
@test "an ACP adapter completes a task" { same_as_host 'The command said: made-42' acp_adapter; }

editor() {
    local wrapper=()
    [[ $SIDE == host ]] || wrapper=(sclaude)
    jq -nc '{type: "user", message: {role: "user", content: "<run>echo made-$((6 * 7))</run>"}}' |
        isolated ${wrapper[@]+"${wrapper[@]}"} "$HOST_PROGRAMS/bin/claude" --output-format stream-json --verbose \
            --input-format stream-json --permission-mode bypassPermissions -p 2>>"$TEST_DIR/said" | jq -r '.result // empty'
}
@test "an editor's wrapper setting puts its own claude first" { same_as_host 'The command said: made-42' editor; }
