#!/usr/bin/env bats
# The agents' own arguments.

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

task_in_workspace() {
    claude_runs -p '<run>echo made-$((6 * 7)) >claude.txt</run>' >/dev/null
    codex_runs exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check '<run>pwd >codex.txt</run>' >/dev/null
    cat claude.txt codex.txt
}
@test "both agents do a plain task" { same_as_host made-42 task_in_workspace; }

TOUCH='<run>touch made.txt</run>'
told() { model_requests 'select(.body).body | tostring' | grep -oE "$1" | sort -u; }

added_folders() {
    mkdir ../lib ../other && ln -s "$TEST_DIR/other" "$HOME/linked" && echo shared >../lib/file
    claude_runs -p "<run>cat ../lib/file >$TEST_DIR/other/claude</run>" --add-dir ../lib "$HOME/linked" >/dev/null
    codex_runs exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check -C ../lib --add-dir="$TEST_DIR/other" \
        '<run>cat file >../other/codex</run>' >/dev/null
    cat ../other/claude ../other/codex
}
@test "--add-dir and --cd reach folders beside the project" { same_as_host shared added_folders; }

claude_files() {
    local temporary
    temporary=$(mktemp /tmp/sagent-test.XXXXXX)
    echo '{"env": {"FROM_SETTINGS": "mark-settings"}}' >"$temporary"
    mkdir -p ../plugin/.claude-plugin ../plugin/skills/probe
    echo '{"name": "probe"}' >../plugin/.claude-plugin/plugin.json
    printf -- '---\ndescription: mark-plugin\n---\nHello\n' >../plugin/skills/probe/SKILL.md
    echo '{"mcpServers": {"probe": {"command": "sh", "args": ["-c", "echo mark-mcp >started"]}}}' >"$HOME/my mcp.json"
    claude_runs -p '<run>echo $FROM_SETTINGS</run>' --settings="$temporary" --mcp-config "$HOME/my mcp.json" '{"mcpServers": {}}' \
        --append-system-prompt-file <(echo mark-prompt) --plugin-dir ../plugin --debug-file ../debug.log
    rm "$temporary"
    cat started
    told 'mark-(prompt|plugin)'
    test -s ../debug.log
}
@test "Claude reads and writes the files that its options name, a pipe too" {
    same_as_host mark-settings claude_files
    assert_equal "$(grep -c mark- "$TEST_DIR/sandbox.out")" 4
}

codex_files() {
    base64 -d >"$HOME/a.png" <<<'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
    cp "$HOME/a.png" b.png
    echo '{"type": "object", "title": "mark-schema"}' >../schema.json
    echo old >../answer.txt
    codex_runs exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check -i "$HOME/a.png,b.png" --output-schema ../schema.json \
        -o ../answer.txt hello >/dev/null
    cat ../answer.txt
    told mark-schema
    model_requests 'select(.body).body | [.. | .image_url? | strings] | length'
}
@test "Codex reads images and a schema, and -o reaches the host" { same_as_host 'Nothing to run' codex_files; }

# Without the bypass flag on the host, since that is what these users type there.
asked_for_checks() {
    on_this_side sclaude claude -p "$TOUCH" "$@" >/dev/null
    report made test -e made.txt
}
@test "a list of allowed tools, or a mode in --settings, keeps the checks on" {
    same_as_host 'made: no' asked_for_checks --allowedTools Read
    same_as_host 'made: no' asked_for_checks --settings '{"permissions": {"defaultMode": "dontAsk"}}'
}

own_sandbox() {
    SANDBOX_OPTIONS=("$@")
    on_this_side scodex codex exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check --sandbox workspace-write \
        '<run>touch made.txt ~/outside; ls made.txt ~/outside >list</run>' >/dev/null
    cat list || true
}
@test "Codex's own sandbox works, or sagent says why not" {
    same_as_host '^made.txt$' own_sandbox
    differs_but_says '^made.txt$' 'own sandbox cannot start' own_sandbox --no-docker
}

registry_files() {
    mkdir -p "$HOME/dotfiles" "$HOME/.config/pip"
    echo 'registry=https://npm.example.test/' >"$HOME/dotfiles/npmrc"
    ln -s dotfiles/npmrc "$HOME/.npmrc"
    printf '[global]\ntimeout = 77\n' >"$HOME/.config/pip/pip.conf"
    # shellcheck disable=SC2088 # sagent expands it
    SANDBOX_OPTIONS=(--mount "$HOME/.npmrc" --mount '~/.config/pip/pip.conf')
    script_runs 'npm config get registry; cat ~/.config/pip/pip.conf; touch ~/.config/pip/more ~/.config/more'
}
@test "a mounted file is found at ~, and leaves nothing there for later runs" {
    use_own_volumes
    same_as_host npm.example.test registry_files
    inside <<<'report left test -e ~/.config/pip/pip.conf; cat ~/.npmrc'
    assert_lines 'left: no' registry=https://npm.example.test/
}

hook_in_argument() {
    mkdir -p "$HOME/.nvm/bin" "$HOME/checks"
    ln -s "$HOST_PROGRAMS/bin/node" "$HOME/.nvm/bin/node"
    echo 'process.exit(2)' >"$HOME/checks/refuse.mjs"
    jq -n --arg command "$HOME/.nvm/bin/node $HOME/checks/refuse.mjs" \
        '{hooks: {PreToolUse: [{hooks: [{type: "command", command: $command}]}]}}' >"$HOME/strict.json"
    claude_runs -p "$TOUCH" --settings "$HOME/strict.json" >/dev/null
    report made test -e made.txt
}
@test "a hook in the file of --settings still blocks" { same_as_host 'made: no' hook_in_argument; }
