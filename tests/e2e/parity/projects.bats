#!/usr/bin/env bats
# The host's project is as usable after a run as it was before.

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

python_project() {
    mkdir -p apps/api
    printf '[project]\nname = "api"\nversion = "1"\nrequires-python = ">=3.8"\n' >apps/api/pyproject.toml
    python3 -m venv --without-pip apps/api/.venv
    echo 'word = "installed on the host"' >"$(echo apps/api/.venv/lib/python*/site-packages)/probe.py"
    script_runs 'cd apps/api; if command -v uv >/dev/null; then uv run --offline python -c "print(6 * 7)"; else echo 42; fi'
    apps/api/.venv/bin/python -c 'import probe; print(probe.word)'
}
@test "uv run leaves the host's virtual environment alone, and the user is told once" {
    same_as_host 'installed on the host' python_project
    assert_matches "$(<"$TEST_DIR/said")" 'apps/api/.venv: its Python is not in the sandbox'
    inside <<<'apps/api/.venv/bin/python -c "print(1)"'
    refute_contains "$stderr" .venv
}

@test "npm rebuild needs no download, and leaves an addon for another Node.js alone" {
    mkdir -p node_modules/addon/build/Release packages/web/node_modules
    echo '{"name": "root", "dependencies": {"addon": "1"}}' >package.json
    echo '{"name": "addon", "version": "1.0.0", "gypfile": true}' >node_modules/addon/package.json
    echo '{"targets": [{"target_name": "addon", "sources": ["addon.c"]}]}' >node_modules/addon/binding.gyp
    printf '#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value v; napi_create_int32(env, 42, &v); return v; }\n' >node_modules/addon/addon.c
    cp -r node_modules/addon source
    echo 'void node_register_module_v115(void) {}' | cc -shared -x c -o node_modules/addon/build/Release/addon.node -
    cp node_modules/addon/build/Release/addon.node ../before
    inside sclaude --network none <<'EOS'
cp -r source node_modules/addon
npm rebuild --dangerously-allow-all-scripts >&2
node -p 'require("./node_modules/addon/build/Release/addon.node")'
EOS
    assert_equal "$output" 42
    assert_contains "$stderr" 'packages/web/node_modules: it holds native code for another version of Node.js'
    cmp ../before node_modules/addon/build/Release/addon.node
}

linked_project() {
    mkdir -p ../library ../settings "$HOME/.ssh" && echo shared >../settings/file && touch "$HOME/.ssh/key"
    ln -s ../settings/file linked && ln -s "$HOME/.ssh/key" key
    echo '{"dependencies": {"library": "file:../library"}}' >package.json
    script_runs 'cat linked || true'
}
@test "what a project links to or depends on outside is named, with the mount that brings it" {
    differs_but_says shared "linked links to .*--mount $TEST_DIR/settings/file" linked_project
    assert_matches "$(<"$TEST_DIR/said")" "package.json names .*--mount $TEST_DIR/library"
    refute grep -e '--mount.*ssh' "$TEST_DIR/said"
    SANDBOX_OPTIONS=(--mount "$TEST_DIR/settings/file")
    same_as_host shared linked_project
}

compiled_server() {
    mkdir -p "$HOME/go/bin"
    cc -x c -o "$HOME/go/bin/server" - <<<'#include <stdio.h>
        int main(void) { return !fopen("started", "w"); }'
    jq -n --arg program "$HOME/go/bin/server" '{mcpServers: {compiled: {command: $program}}}' >"$HOME/.claude.json"
    claude_runs -p hi >/dev/null
    ls
}
@test "a compiled MCP server gets the advice that makes it run" {
    differs_but_says started 'add `--mount ~/go/bin/server`' compiled_server
    SANDBOX_OPTIONS=(--mount "$HOME/go/bin/server")
    same_as_host started compiled_server
}

habits() {
    umask 002
    printf 'registry=https://npm.example.test/\n' >"$HOME/.npmrc"
    script_runs 'touch file; stat -c %a file; npm config get registry'
}
@test "the umask and the registry are the host's" { same_as_host 664 habits; }
