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

hook_in_a_virtual_environment() {
    mkdir -p "$HOME/.claude"
    python3 -m venv --without-pip "$HOME/.venv"
    hooks "$HOME/.venv/bin/python -c 'exit(2)'" >"$HOME/.claude/settings.json"
    claude_runs -p '<run>touch made</run>' >/dev/null
    what_ran
}
@test "a hook that cannot run is announced" {
    differs_but_says '^blocked' 'a PreToolUse hook in ~/.claude/settings.json will not work: ~/.venv/bin/python .*; ' \
        hook_in_a_virtual_environment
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
@test "so is a program that a blocking hook's script calls" {
    differs_but_says '^blocked' 'a PreToolUse hook in .*check.sh will not work: judge is not in the sandbox; install' \
        hook_that_calls_a_missing_program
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
