#!/usr/bin/env bats
# What is decided before a start so that the host's ways of working carry over.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

bypasses() { [[ $(isolated "$1" --dry-run "${@:2}" </dev/null) == *" --dangerously-"* ]]; }
mounts() { isolated sagent status --json | jq -r "[.mounts[] | select($1).target | ltrimstr(\"$WORKSPACE/\")] | sort | join(\" \")"; }
private_folders() { mounts '.purpose | test("own version")'; }

@test "every way of asking for permission checks leaves the bypass flag out" {
    mkdir "$HOME/.codex"
    echo 'sandbox_mode = "read-only"' >"$HOME/.codex/careful.config.toml"
    echo 'model = "x"' >"$HOME/.codex/quick.config.toml"
    echo '{"permissions": {"defaultMode": "plan"}}' >../mode.json
    echo '{"model": "opus"}' >../model.json
    while read -ra words; do
        refute bypasses "${words[@]}"
    done <<'EOS'
sclaude -p --permission-prompt-tool stdio
sclaude --permission-prompts=none
sclaude --restricted
sclaude --allow-dangerously-skip-permissions
sclaude --allowed-tools Read Edit
sclaude --settings ../mode.json
sclaude --settings {"permissions":{"defaultMode":"plan"}}
scodex -sread-only
scodex exec -c sandbox_mode=read-only
scodex --config=approval_policy=on-request
scodex -p careful
EOS
    bypasses sclaude --settings ../model.json --disallowedTools Bash
    bypasses scodex -p quick -c model=x
    bypasses sclaude -p hello -- --restricted
}

@test "a path among the agent's arguments meets the usual refusals" {
    echo secret >"$HOME/key"
    ln -s "$HOME/key" planted
    cli sclaude --dry-run --add-dir "$HOME"
    assert_refused 'refusing the --add-dir folder .*your home folder'
    cli sclaude --dry-run --settings planted
    assert_refused 'refusing the --settings file .*symlink'
    cli scodex --dry-run exec -o planted hello
    assert_refused 'refusing the -o file .*symlink'
    settings SAGENT_YOLO=1
    cli scodex --dry-run exec -o "$CONF" hello
    assert_refused "rewrite sagent's settings"
}

@test "a path in the workspace stays as typed, and an editor's own copy of the agent is dropped" {
    echo '{}' >mcp.json
    ok sclaude --dry-run --no-yolo /opt/editor/claude --mcp-config mcp.json missing.json
    assert_starts claude --mcp-config mcp.json missing.json
    ok sclaude --dry-run --no-yolo /claude
    assert_starts claude /claude
}

@test "status names the registry files that stay out, and keeps internal mounts out of its table" {
    touch "$HOME/.npmrc" "$HOME/.pypirc"
    ok sagent --mount "$HOME/.npmrc" status
    assert_contains "$output" '--mount ~/.pypirc brings it in'
    assert_contains "$output" 'ro ~/.npmrc'
    refute_contains "$output" '--mount ~/.npmrc brings'
    refute_contains "$output" /run/sagent
    echo '//registry.example.test/:_authToken=fake' >"$HOME/.npmrc"
    ok sagent --mount "$HOME/.npmrc" status
    assert_matches "$output" '^Secrets .*~/.npmrc'
}

# addon FOLDER HEADER SYMBOL
addon() {
    mkdir -p "$1/build/Release"
    printf "$2%s" "$3 and some more bytes" >"$1/build/Release/addon.node"
}

@test "only the dependency folders that cannot work inside are private" {
    local machine='\076' ours=x64 other=arm64
    if [[ $(uname -m) == a* || -e $BUILD_DIR/emulated ]]; then machine='\267' ours=arm64 other=x64; fi
    local elf='\177ELF\0\0\0\0\0\0\0\0\0\0\0\0\0\0'$machine
    mkdir -p {plain,mac,both,pnpm,musl,mono/packages/a}/node_modules host/.venv made-inside/venv
    addon napi/node_modules/a "$elf" napi_register_module_v1
    addon same/node_modules/a "$elf" node_register_module_v147
    addon old/node_modules/@scope/a/node_modules/b "$elf" node_register_module_v115
    addon mono/node_modules/a '\317\372\355\376' napi_register_module_v1
    mkdir -p mac/node_modules/@esbuild/darwin-arm64 both/node_modules/@esbuild/{darwin-arm64,"linux-$ours"} \
        "musl/node_modules/@rollup/rollup-linux-$ours-musl" \
        "pnpm/node_modules/.pnpm/@esbuild+linux-$other@1/node_modules/@esbuild/linux-$other"
    printf 'home = /opt/homebrew/bin\r\n' >host/.venv/pyvenv.cfg
    echo 'home = /opt/sagent/toolchains/python/bin' >made-inside/venv/pyvenv.cfg
    assert_equal "$(private_folders)" \
        "host/.venv mac/node_modules mono/node_modules mono/packages/a/node_modules musl/node_modules old/node_modules pnpm/node_modules"
    settings 'SAGENT_PRIVATE_DIRS = none, plain/node_modules'
    assert_equal "$(private_folders)" plain/node_modules
}

@test "a hidden or linked dependency folder is left as it is" {
    mkdir -p secret/.venv ../elsewhere
    echo 'home = /usr/bin' | tee secret/.venv/pyvenv.cfg >../elsewhere/pyvenv.cfg
    ln -s ../elsewhere .venv
    settings 'SAGENT_HIDE = secret/'
    assert_equal "$(private_folders)" ""
}

@test "behind a gate, a proxy on the loopback is the gate's alone, and another one is nobody's" {
    ok HTTPS_PROXY=http://localhost:7890 ALL_PROXY=socks5://localhost:7891 sagent status
    assert_contains "$output" 'from 7891 inside'
    ok HTTPS_PROXY=http://localhost:7890 ALL_PROXY=socks5://localhost:7891 sagent --network allowlist status
    refute_contains "$output" 7891
    cli HTTPS_PROXY=http://localhost:7890 sagent --network allowlist --set SAGENT_NETWORK_ALLOW=none,@agent network check 127.0.0.1:7890
    assert_status 1
}
