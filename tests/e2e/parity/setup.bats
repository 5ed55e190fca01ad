#!/usr/bin/env bats
# The user's set-up: hooks, the files and programs that settings name, and variables.

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

setup() {
    e2e_setup
    use_own_volumes
}

# as_on_host COMMAND...: what the user did on their computer beforehand, whichever side is played.
as_on_host() {
    isolated "PATH=$HOST_PROGRAMS/bin:$PATH" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 \
        "HTTPS_PROXY=$MODEL_PROXY_URL" "$@"
}

# Sets NODE to where nvm would have put it.
install_node() {
    NODE=$HOME/.nvm/versions/node/v22.1.0/bin/node
    mkdir -p "${NODE%/*}"
    ln -s "$HOST_PROGRAMS/bin/node" "$NODE"
}

# blocker FILE NAME: a hook that notes that it ran, and refuses the tool. Half of it is in a module beside it.
blocker() {
    mkdir -p "${1%/*}"
    printf '#!%s\nimport {refuse} from "./refusal.mjs"; refuse("%s");\n' "$NODE" "$2" >"$1"
    echo "import fs from 'fs'; export function refuse(name) {
        fs.appendFileSync('$WORKSPACE/ran', name + ' '); console.error('refused'); process.exit(2); }" >"${1%/*}/refusal.mjs"
    chmod +x "$1"
}

hooks() { jq -n '{hooks: {PreToolUse: [{matcher: "Bash", hooks: [$ARGS.positional[] | {type: "command", command: .}]}]}}' --args "$@"; }

what_ran() {
    [[ ! -e ran ]] || xargs -n 1 <ran | sort -u | xargs
    [[ -e made ]] && echo "not blocked" || echo blocked
}

claudes_hooks() {
    install_node
    blocker "$HOME/.claude/check.mjs" user
    blocker "$HOME/my dotfiles/check.mjs" dotfiles
    blocker "$WORKSPACE/.claude/check.mjs" project
    blocker "$HOME/market/guard/check.mjs" plugin
    hooks "$NODE ~/.claude/check.mjs" '"$HOME/my dotfiles/check.mjs"' >"$HOME/.claude/settings.json"
    hooks "$NODE \"\$CLAUDE_PROJECT_DIR\"/.claude/check.mjs" >.claude/settings.local.json
    mkdir -p "$HOME/market/"{.claude-plugin,guard/{hooks,.claude-plugin}}
    hooks '${CLAUDE_PLUGIN_ROOT}/check.mjs' >"$HOME/market/guard/hooks/hooks.json"
    echo '{"name": "guard", "version": "1.0.0"}' >"$HOME/market/guard/.claude-plugin/plugin.json"
    echo '{"name": "mine", "owner": {"name": "me"}, "plugins": [{"name": "guard", "source": "./guard"}]}' \
        >"$HOME/market/.claude-plugin/marketplace.json"
    as_on_host claude plugin marketplace add "$HOME/market" >&2
    as_on_host claude plugin install guard@mine >&2
    blocker "$HOME/servers/main.mjs" server
    as_on_host claude mcp add --scope user notes -- "$NODE" "$HOME/servers/main.mjs" >&2
    claude_runs -p '<run>touch made</run>' >/dev/null
    what_ran
    grep -c 'will not work' "$TEST_DIR/said" || true
}
@test "hooks of the user, a plugin and the project, and an MCP server, run with the host's interpreter" {
    same_as_host '^dotfiles plugin project server user$' claudes_hooks
}

hook_that_calls_a_missing_program() {
    mkdir -p "$HOME/bin" .claude
    cp "$(type -P false)" "$HOME/bin/judge"
    printf '%s\n' '#!/bin/bash' 'judge' '[ $? != 1 ] || exit 2' >.claude/check.sh
    hooks 'bash "$CLAUDE_PROJECT_DIR/.claude/check.sh"' >.claude/settings.json
    with_env "PATH=$HOME/bin:$BUILD_DIR:$SCRATCH/bin:$HOST_PROGRAMS/bin:$PATH"
    claude_runs -p '<run>touch made</run>' >/dev/null
    what_ran
}
@test "a project's hook still blocks when a program that its script calls is missing" {
    same_as_host '^blocked' hook_that_calls_a_missing_program
    assert_matches "$(<"$MODEL_LOG")" 'cannot start: judge is missing.*add check.sh to SAGENT_SKIP_HOOKS'
}

@test "a hook that is plainly missing stops the agent but not a shell, until it is skipped" {
    use_model
    mkdir -p "$HOME/.claude" .claude
    python3 -m venv --without-pip "$HOME/.venv"
    echo 'raise SystemExit(2)' >"$HOME/guard.py"
    hooks "$HOME/.venv/bin/python $HOME/guard.py" >"$HOME/.claude/settings.json"
    hooks '"$CLAUDE_PROJECT_DIR"/gone.sh' >.claude/settings.json
    run -125 isolated sclaude -p '<run>touch made</run>'
    assert_matches "$output" 'settings.json will not work: ~/.venv/bin/python '
    assert_contains "$output" 'add guard.py to SAGENT_SKIP_HOOKS'
    run -0 isolated SAGENT_SKIP_HOOKS=guard.py sclaude shell -c 'claude --dangerously-skip-permissions -p "<run>touch made</run>"'
    assert_matches "$output" 'cannot start: [^ ]*/gone.sh is missing'
    refute test -e made
    run -0 isolated SAGENT_SKIP_HOOKS=guard.py,gone.sh sclaude -p '<run>touch made; echo "[$LD_PRELOAD]"</run>'
    assert_contains "$output" 'The command said: []'
    test -e made
}

@test "a hook with no shell blocks when its import or its program is missing" {
    use_model
    mkdir .claude
    echo 'import "./absent.mjs"' >check.mjs
    jq -n '{hooks: {PreToolUse: [{hooks: [{type: "command", command: "node", args: ["check.mjs"]}]}],
        UserPromptSubmit: [{hooks: [{type: "command", command: "/absent/judge", args: ["now"]}]}]}}' >both.json
    run -0 isolated sclaude shell -c 'for event in PreToolUse UserPromptSubmit; do
        claude --settings "$(jq -c "del(.hooks.$event)" both.json)" --dangerously-skip-permissions -p "<run>touch made</run>"
    done; true'
    assert_matches "$output" 'cannot start: /absent/judge is missing'
    assert_matches "$output" 'cannot start: [^ ]*/absent.mjs is missing'
    assert_contains "$output" 'add check.mjs to SAGENT_SKIP_HOOKS'
    refute test -e made
}

codexs_hook_at_a_computed_path() {
    mkdir -p "$HOME/.codex" "$HOME/guards"
    printf '#!/bin/sh\necho refused >&2; exit 2\n' >"$HOME/guards/check.sh"
    chmod +x "$HOME/guards/check.sh"
    hooks 'd=$HOME/guards; ${d}/check.sh' >"$HOME/.codex/hooks.json"
    approve_codexs_hooks
    codex_runs "${CODEX_MODEL_ARGS[@]}" exec --skip-git-repo-check '<run>touch made</run>' >/dev/null
    what_ran
}
@test "Codex's approved hook still blocks when its script did not come along" {
    same_as_host '^blocked' codexs_hook_at_a_computed_path
    assert_matches "$(<"$MODEL_LOG")" 'cannot start: [^ ]*/guards/check.sh is missing'
}

@test "code beside a script comes along and data does not, and an unreadable file is named until it is copied" {
    mkdir -p "$HOME/"{.claude,tools}
    echo '. "${0%/*}/common.sh"; grep -q ".env" key.pem' >"$HOME/tools/block.sh"
    touch "$HOME/tools/"{common.sh,other.sh,.env,key.pem} "$HOME/.claude/notes.md"
    hooks 'sh ~/tools/block.sh' >"$HOME/.claude/settings.json"
    chmod 0 "$HOME/.claude/notes.md"
    for _ in first again; do
        run -0 isolated sclaude shell -c 'ls -A "$(dirname "$(readlink ~/tools/block.sh)")" | xargs echo copied:'
        assert_equal "$(grep ^copied: <<<"$output")" 'copied: block.sh common.sh'
        assert_contains "$output" 'set-up is not complete'
        assert_contains "$output" ' ~/.claude/notes.md (Permission denied)'
    done
}

@test "a hook's input, output and status pass as they are, unless it is a guard that could not start" {
    cat >rows.sh <<'EOS'
row() {
    printf '%s\n' '#!/bin/bash' "$2" >hook && chmod +x hook
    echo "{\"hook_event_name\": \"$1\"}" | sagent-guest hook /bin/sh sh -c 'exec ./hook' >out 2>err
    echo "$? $(cat out err | grep -m 1 -oE 'cannot start: [^ ]+|[{].*')"
}
row PreToolUse 'cat >&2; exit 1'
row PreToolUse 'cat; echo >>/absent/log; cat /absent/data; exit 0'
row PreToolUse 'python3 -c "open(\"/absent/data\")"'
row PreToolUse 'kill -TERM $$'
row PostToolUse 'absent'
row PreToolUse 'source /absent/common; exit 0'
row PreToolUse 'python3 -c "import absent"'
row PreToolUse 'env absent-interpreter'
EOS
    launch sclaude shell -c 'bash rows.sh 2>/dev/null | xargs -d "\n" printf "%s|"'
    assert_equal "$output" "$(printf '%s|' '1 {"hook_event_name": "PreToolUse"}' '0 {"hook_event_name": "PreToolUse"}' '1 ' '143 ' \
        '127 ' '2 cannot start: /absent/common' '2 cannot start: absent' '2 cannot start: absent-interpreter')"
}

marks_sent() { grep -oE 'MARK-[a-z]+' "$MODEL_LOG" | sort -u | xargs; }

claudes_imports_and_variables() {
    mkdir -p "$HOME/"{.claude,notes/more}
    printf '@~/notes/a.md and @%s\n`@~/notes/quoted.md`\n' "$HOME/notes/b.txt" >"$HOME/.claude/CLAUDE.md"
    echo 'MARK-tilde @more/c.md' >"$HOME/notes/a.md"
    echo MARK-absolute >"$HOME/notes/b.txt"
    echo MARK-nested >"$HOME/notes/more/c.md"
    echo MARK-quoted >"$HOME/notes/quoted.md"
    with_env ANTHROPIC_DEFAULT_HAIKU_MODEL=MARK-alias 'ANTHROPIC_CUSTOM_HEADERS=X-Team: MARK-header' DO_NOT_TRACK=1 \
        DISABLE_TELEMETRY=1
    claude_runs --model haiku -p '<run>echo $DO_NOT_TRACK$DISABLE_TELEMETRY</run>'
    marks_sent
}
@test "Claude gets imported instructions, and its variables" {
    same_as_host '^MARK-absolute MARK-alias MARK-header MARK-nested MARK-tilde$' claudes_imports_and_variables
}

# Codex runs a hook only once the user has approved its text.
# shellcheck disable=SC2094 # its input stays open until the answer is there
approve_codexs_hooks() {
    { printf '%s\n' '{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}' \
        '{"id": 2, "method": "hooks/list", "params": {}}' && wait_for 30 grep -qs currentHash "$TEST_DIR/listed"; } |
        as_on_host codex app-server >"$TEST_DIR/listed"
    jq -r '.result.data[0].hooks[]? | "[hooks.state.\(.key | tojson)]\ntrusted_hash = \(.currentHash | tojson)"' \
        "$TEST_DIR/listed" >>"$HOME/.codex/config.toml"
}

# shellcheck disable=SC2031 # rows run in that subshell
codexs_files_and_provider() {
    install_node
    blocker "$HOME/.codex/hooks/check.mjs" hook
    hooks "$NODE $HOME/.codex/hooks/check.mjs" >"$HOME/.codex/hooks.json"
    mkdir -p "$HOME/.agents/skills/one"
    printf -- '---\nname: MARK-skill\ndescription: a skill\n---\n' >"$HOME/.agents/skills/one/SKILL.md"
    echo MARK-instructions >"$HOME/instructions.md"
    as_on_host codex debug models --bundled >"$HOME/catalog.json"
    cat >"$HOME/.codex/config.toml" <<EOS
model_provider = "work" # the company's
model_catalog_json = "$HOME/catalog.json"
model_instructions_file = '../instructions.md'
"cli_auth_credentials_store" = "keyring"
analytics.enabled = false
[model_providers.work]
name = "Work"
base_url = "$MODEL_URL/v1"
env_key = "WORK_KEY"
env_http_headers = { X-Team = "WORK_TEAM" }
EOS
    approve_codexs_hooks
    with_env WORK_KEY=MARK-key WORK_TEAM=MARK-header
    codex_runs exec --skip-git-repo-check '<run>touch made</run>' >/dev/null
    echo "$(marks_sent)" "$(what_ran | xargs)"
}
@test "Codex gets the files, skills, variables and approved hooks of its settings" {
    same_as_host '^MARK-header MARK-instructions MARK-key MARK-skill hook blocked$' codexs_files_and_provider
}
