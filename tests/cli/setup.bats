#!/usr/bin/env bats
# Which of the files and variables that the set-up names come along, as `status` tells it.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

# hooks FILE COMMAND...
hooks() {
    mkdir -p "${1%/*}"
    jq -n '{hooks: {Stop: [{hooks: [$ARGS.positional[] | {type: "command", command: .}]}]}}' --args "${@:2}" >"$1"
}

# make_files NAME...: below the home folder.
make_files() {
    local name
    for name; do
        mkdir -p "$(dirname "$HOME/$name")"
        echo '#!/bin/sh' >"$HOME/$name"
    done
}

# named [NAME=VALUE...]: sets $output to a line for each file from outside the agent's folder.
named() {
    ok "$@" sclaude status --json
    output=$(jq -r '.host_state[] | select(.name == "named file") | "\(if .shared then "in" else "out" end) \(.detail)"' <<<"$output")
}

was_once_a_workspace() {
    mkdir -p "$HOME/.local/state/sagent/writable-1"
    : >"$HOME/.local/state/sagent/writable-1/$(printf %s "$1" | shasum -a 256 | cut -c1-12)"
}

@test "a hook's script and data come, but no key, sign-in or folder" {
    make_files bin/a.sh data/words .ssh/id_rsa .codex/auth.json Documents/letter app/{main.js,node_modules/x}
    hooks "$HOME/.claude/settings.json" 'sh ~/bin/a.sh ~/data/words ~/.ssh/id_rsa ~/.codex/auth.json ~/Documents ~/absent' \
        'node ~/app/main.js'
    named
    assert_equal "$(cut -d, -f1 <<<"$output" | xargs)" \
        'in ~/bin/a.sh in ~/data/words out ~/.ssh/id_rsa out ~/.codex/auth.json out ~/Documents out ~/app/main.js'
    assert_matches "$output" 'main.js, for a Stop hook in ~/.claude/settings.json: add `--mount ~/app`'
}

@test "without credentials only scripts and instructions come" {
    make_files bin/{a.sh,key.sh} data/token notes/{a.md,token}
    hooks "$HOME/hooks.json" 'sh ~/bin/a.sh "$(cat ~/data/token)"'
    mkdir "$HOME/.claude"
    jq '.apiKeyHelper = "~/bin/key.sh"' "$HOME/hooks.json" >"$HOME/.claude/settings.json"
    echo '@~/notes/a.md @~/notes/token' >"$HOME/.claude/CLAUDE.md"
    named
    assert_equal "$(grep -c '^in ' <<<"$output")" 5
    named SAGENT_CREDENTIALS=none
    assert_equal "$(cut -d, -f1 <<<"$output" | sort | xargs)" 'in ~/bin/a.sh in ~/notes/a.md out ~/data/token out ~/notes/token'
    named SAGENT_AGENT_CONFIG=0
    assert_equal "$output" ''
}

@test "settings that an agent could have written bring nothing from outside their folder" {
    make_files dotfiles/{a.sh,notes.md} private/{b.sh,c.sh,d.md}
    hooks "$HOME/dotfiles/settings.json" 'sh ~/dotfiles/a.sh' 'sh ~/private/b.sh'
    hooks "$WORKSPACE/.claude/settings.json" 'sh ~/private/c.sh'
    mkdir "$HOME/.claude"
    ln -s ../dotfiles/settings.json "$HOME/.claude"
    echo '@~/dotfiles/notes.md' >"$HOME/.claude/CLAUDE.md"
    echo '@../private/d.md' >"$HOME/dotfiles/notes.md"
    named
    assert_equal "$(grep -c '^in ' <<<"$output")" 4
    refute_contains "$output" c.sh
    was_once_a_workspace "$HOME/dotfiles"
    named
    assert_equal "$(cut -d, -f1 <<<"$output" | sort | xargs)" 'in ~/dotfiles/a.sh in ~/dotfiles/notes.md out ~/private/b.sh out ~/private/d.md'
}

@test "a variable that the user's MCP server names enters, and one that the project's names does not" {
    echo '{"mcpServers": {"a": {"url": "https://a.test", "headers": {"A": "Bearer ${MINE}", "B": "${PATH:-x}"}}}}' >"$HOME/.claude.json"
    echo '{"mcpServers": {"b": {"command": "b", "env": {"B": "${THEIRS}"}}}}' >.mcp.json
    ok MINE=1 THEIRS=1 GITHUB_TOKEN=1 CLAUDE_CODE_CLIENT_KEY=/home/me/key.pem sclaude status --json
    assert_equal "$(jq -c .secrets <<<"$output")" '["GITHUB_TOKEN","MINE"]'
    assert_matches "$output" 'THEIRS, which ~/project/.mcp.json names, stays out .*--env THEIRS'
    assert_matches "$output" 'CLAUDE_CODE_CLIENT_KEY stays out, because it names a path'
    ok MINE=1 GITHUB_TOKEN=1 ANTHROPIC_CUSTOM_HEADERS=1 DO_NOT_TRACK=1 SAGENT_CREDENTIALS=none sclaude --dry-run
    assert_equal "$(grep -oE 'MINE|GITHUB_TOKEN|CUSTOM_HEADERS|DO_NOT_TRACK' <<<"$output")" DO_NOT_TRACK
}

@test "a hook on the loopback and settings that cannot be read are announced" {
    mkdir "$HOME/.claude"
    echo '{"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "url": "http://localhost:8080/check"}]}]}}' >"$HOME/.claude/settings.json"
    ok sclaude status
    assert_contains "$output" "a PreToolUse hook in ~/.claude/settings.json names this computer's loopback"
    ok sclaude --host-port 8080 status
    refute_contains "$output" loopback
    echo '{"hooks": ' >"$HOME/.claude/settings.json"
    ok SAGENT_CREDENTIALS=none sclaude status
    assert_contains "$output" 'left out ~/.claude/settings.json (it is not valid JSON)'
}

@test "a project's import from outside is announced, and not copied" {
    make_files notes/mine.md .claude/shared.md
    echo '@~/notes/mine.md @~/.claude/shared.md @~/absent.md @someone' >CLAUDE.local.md
    ok sclaude status --json
    assert_equal "$(jq -r '.notes[] | select(contains("import"))' <<<"$output")" \
        'CLAUDE.local.md imports ~/notes/mine.md, but a project brings no file along; add `--mount ~/notes/mine.md`'
}

@test "only a model server that the user chose opens a port unasked" {
    local url='{"env": {"ANTHROPIC_BASE_URL": "http://localhost:3456"}}'
    mkdir .claude "$HOME/.claude"
    echo "$url" >.claude/settings.json
    ok sclaude status
    assert_contains "$output" '--host-port 3456 lets it'
    refute_contains "$output" 'from 3456 inside'
    mv .claude/settings.json "$HOME/.claude"
    ok sclaude status
    assert_contains "$output" 'from 3456 inside'
    cli scodex --dry-run --network none --oss -c 'model_providers.x={base_url="http://127.0.0.1:4000/v1"}'
    assert_matches "$(xargs <<<"${stderr//\'/}")" 'host-port 11434 .*host-port 1234 .*host-port 4000 '
}

@test "instructions above the workspace are announced, until they are mounted" {
    touch ../CLAUDE.md
    ok sclaude status
    assert_contains "$output" '~/CLAUDE.md lies above the workspace'
    ok sclaude --mount "$HOME/CLAUDE.md" status
    refute_contains "$output" 'lies above'
}

@test "a skipped hook brings nothing along, and data beside a script is announced" {
    make_files tools/{a.sh,b.sh}
    echo 'grep -f words.txt' >>"$HOME/tools/a.sh"
    echo word >"$HOME/tools/words.txt"
    hooks "$HOME/.claude/settings.json" 'sh ~/tools/a.sh' 'sh ~/tools/b.sh --loud'
    named 'SAGENT_SKIP_HOOKS=other, b.sh --loud'
    assert_equal "$(cut -d, -f1 <<<"$output")" 'in ~/tools/a.sh'
    ok sclaude status
    assert_contains "$output" '~/tools/a.sh mentions words.txt, but data beside a script stays out'
}

@test "a server on the loopback that the allowlist has gets no warning" {
    with_env ANTHROPIC_BASE_URL=http://127.0.0.1:3456 SAGENT_NETWORK=allowlist
    ok SAGENT_NETWORK_ALLOW=none sclaude status
    assert_contains "$output" 'cannot reach'
    ok SAGENT_NETWORK_ALLOW=none,127.0.0.1:3456 sclaude status
    refute_contains "$output" 'cannot reach'
}

@test "an additional directory that is not mounted is named, with advice if that is safe to follow" {
    mkdir -p .claude "$HOME"/{.claude,.ssh,mine} ../beside
    echo '{"permissions": {"additionalDirectories": ["~/mine", "~/absent", "~"]}}' >"$HOME/.claude/settings.json"
    echo '{"permissions": {"additionalDirectories": ["../beside", "~/.ssh", "..", "."]}}' >.claude/settings.json
    ok sclaude status
    refute_contains "$output" 'rw ~/mine'
    assert_contains "$output" '/.ssh in '
    assert_equal "$(grep -o -e '--mount [^ ]*:rw' <<<"$output" | xargs)" "--mount $HOME/mine:rw --mount ${PWD%/*}/beside:rw"
    ok sclaude --mount "$HOME/mine" status
    refute_contains "$output" mine:rw
}
