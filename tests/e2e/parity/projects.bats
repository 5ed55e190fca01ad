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
