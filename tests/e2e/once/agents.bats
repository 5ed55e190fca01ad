#!/usr/bin/env bats
# The real Claude Code and Codex, driven by the scripted model.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    : >"$MODEL_LOG"
}

# The answer can only hold 42 if the command ran.
TASK='<run>echo made-$((6 * 7)) | tee made.txt</run>'

assert_task_was_done() {
    assert_equal "$(<made.txt)" made-42
    assert_equal "$(owner_of made.txt)" "$(owner_of .)"
}

# The last thing on screen is our command, and the agent's own is nowhere.
assert_resumes_with() {
    assert_matches "$(terminal_screen | grep . | tail -n 2 | head -n 1)" "$1 *\$"
    refute terminal_shows 'dangerously|(^| )(claude|codex) .*resume'
}

@test "sclaude -p runs a command that writes a file in the workspace" {
    launch sclaude -p "$TASK"
    assert_status 0
    assert_matches "$output" '^The command said: made-42'
    assert_task_was_done
    assert_equal "$(model_requests 'select(.path | startswith("/v1/messages")).headers["x-api-key"]' | sort -u)" \
        "$FAKE_ANTHROPIC_KEY"
}

@test "scodex exec runs a command that writes a file in the workspace" {
    launch scodex exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check "$TASK"
    assert_status 0
    assert_contains "$output" made-42
    assert_task_was_done
    assert_equal "$(model_requests 'select(.path == "/v1/responses").headers.authorization' | sort -u)" \
        "Bearer $FAKE_OPENAI_KEY"
}

@test "a piped prompt gives clean JSON, and the agent cannot read beside the workspace" {
    echo swordfish >"$TEST_DIR/secret"
    run --separate-stderr isolated sclaude -p --output-format json <<<'<run>cat ../secret</run>'
    assert_status 0
    assert_contains "$(jq -r .result <<<"$output")" 'No such file'
    refute grep -q swordfish "$MODEL_LOG"
}

@test "--no-yolo leaves Claude's permission checks on" {
    launch sclaude --no-yolo -p --permission-mode default "$TASK"
    assert_status 0
    assert_contains "$output" 'The command said:'
    [ ! -e made.txt ]
}

@test "management subcommands work, and an agent's failure is ours" {
    launch sclaude mcp list
    assert_status 0
    assert_matches "$output" 'no MCP servers'
    launch scodex mcp add probe -- echo --yolo
    assert_status 0
    launch scodex mcp get probe --json
    assert_equal "$(jq -c .transport.args <<<"$output")" '["--yolo"]'
    launch scodex mcp remove probe
    assert_status 0
    launch scodex exec --no-such-option
    assert_status 2
    assert_contains "$stderr" --no-such-option
}

@test "of the subcommands that the agents list, only those that converse get the bypass flag" {
    local wrapper word flagged=()
    inside <<'EOS'
for agent in claude codex; do
    $agent --help | sed -n '/^Commands:/,/^[A-Z]/p' | grep -oE '^  [a-z|-]+' | grep -oE '[a-z-]+' | sed "s/^/s$agent /"
done
EOS
    while read -r wrapper word; do
        [[ $(isolated "$wrapper" --dry-run -- "$word" </dev/null) != *--dangerously* ]] || flagged+=("$wrapper $word")
    done < <(sort <<<"$output")
    assert_equal "${flagged[*]}" "scodex agents scodex exec scodex fork scodex resume scodex review"
}

@test "sclaude is usable in a real terminal" {
    inside <<'EOS'
jq -n '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: [env.ANTHROPIC_API_KEY[-20:]]},
        projects: {(env.PWD): {hasTrustDialogAccepted: true}}}' >"$CLAUDE_CONFIG_DIR/.claude.json"
echo '{"skipDangerousModePermissionPrompt": true}' >"$CLAUDE_CONFIG_DIR/settings.json"
EOS
    terminal_start SAGENT_YOLO=1 SAGENT_DOCKER=0 sclaude --set MEMORY_LIMIT=3g --model opus
    terminal_wait 'bypass permissions'
    terminal_type "$TASK"
    terminal_wait 'The command said: made-42'
    assert_task_was_done
    terminal_type /exit
    terminal_wait 'exit status 0'
    assert_equal "$(containers_under "$WORKSPACE")" ""
    assert_resumes_with 'SAGENT_YOLO=1 SAGENT_DOCKER=0 .*sclaude --set MEMORY_LIMIT=3g --resume [0-9a-f-]{36} --model opus'
}

@test "scodex is usable in a real terminal, and installs no background server" {
    use_own_volumes
    with_env "OPENAI_BASE_URL=$MODEL_URL/v1"
    mkdir "$HOME/.codex"
    jq -n --arg key "$FAKE_OPENAI_KEY" '{OPENAI_API_KEY: $key}' >"$HOME/.codex/auth.json"
    printf 'analytics.enabled = false\n[projects."%s"]\ntrust_level = "trusted"\n' "$WORKSPACE" >"$HOME/.codex/config.toml"
    terminal_start scodex "$TASK"
    terminal_wait 'The command said'
    assert_task_was_done
    terminal_screen >&2
    refute terminal_shows 'sagent sandbox'
    terminal_type /exit
    terminal_wait 'exit status 0'
    assert_resumes_with 'scodex resume [0-9a-f-]{36}'
    inside scodex <<<'find /scodex-config -size +50M; codex features list | grep ^daemon_auto_start'
    assert_matches "$output" '^daemon_auto_start .* false$'
}

@test "claude -w makes its worktree, and the guard has nothing to say" {
    git init -q -b main . && mkdir .vscode && echo '{}' >.vscode/tasks.json && git add .
    git -c user.name=Test -c user.email=test@example.test commit -qm first
    git config core.hooksPath .githooks
    launch sclaude -w feature -p "$TASK"
    assert_status 0
    assert_equal "$(<.claude/worktrees/feature/made.txt)" made-42
    refute_contains "$stderr" undid
    refute_contains "$stderr" 'review them'
}

@test "both agents get the brief beside the user's own prompt, unless it is off" {
    told() { model_requests 'select(.body).body | tostring' | grep -oE 'in a sagent sandbox|my-own-words' | sort -u | xargs; }
    launch sclaude -p hello --append-system-prompt my-own-words
    assert_equal "$(told)" "in a sagent sandbox my-own-words"
    : >"$MODEL_LOG"
    launch scodex exec "${CODEX_MODEL_ARGS[@]}" -c developer_instructions=my-own-words --skip-git-repo-check hello
    assert_equal "$(told)" "in a sagent sandbox my-own-words"
    : >"$MODEL_LOG"
    launch SAGENT_BRIEF=0 sclaude -p hello --append-system-prompt my-own-words
    assert_equal "$(told)" my-own-words
    assert_equal "$(ls -A)" ""
}

@test "both agents are told which host the gate refused to curl and to fetch" {
    with_env SAGENT_NETWORK=allowlist "SAGENT_NETWORK_ALLOW=none,${MODEL_URL#http://}" \
        SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    launch sclaude -p '<run>curl https://one.example.test</run>'
    assert_matches "$(<"$MODEL_LOG")" 'policy refused [^"]*one.example.test.*sagent network allow'
    echo 'await fetch("https://two.example.test")' >get.mjs
    launch scodex exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check '<run>node get.mjs</run>'
    assert_matches "$(<"$MODEL_LOG")" 'policy refused [^"]*two.example.test.*sagent network allow'
}
