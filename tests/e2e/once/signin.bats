#!/usr/bin/env bats
# The host's sign-in, trust and set-up arrive, and nothing goes back.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup() {
    e2e_setup
    use_own_volumes
    mkdir -p "$HOME/.claude" "$HOME/.codex"
}

claude_sign_in() {
    jq -n --arg token "$1" --argjson expires "$2" '{claudeAiOauth: {accessToken: $token, refreshToken: "fake",
        expiresAt: $expires, scopes: ["user:inference", "user:profile"], subscriptionType: "max"}}'
}

codex_sign_in() { jq -n --arg token "$1" --arg at "$2" '{tokens: {access_token: $token}, last_refresh: $at}'; }

claude_token_inside() {
    inside "$@" <<<'jq -r .claudeAiOauth.accessToken /sclaude-config/.credentials.json'
}

@test "the newer Claude sign-in wins, and a bad one never replaces it" {
    local file=$HOME/.claude/.credentials.json bad
    claude_sign_in first 2000 >"$file"
    codex_sign_in other-agents 2026-01-01T00:00:00Z >"$HOME/.codex/auth.json"
    inside <<'EOS'
stat -c %a /sclaude-config/.credentials.json
report "has Codex's" grep -rqs other-agents /sclaude-config /home/agent /run/sagent /dev/shm
report "left on the host's disk" grep -rqs first /run/sagent
EOS
    assert_lines 600 "has Codex's: no" "left on the host's disk: no"
    for bad in "$(claude_sign_in older 1000)" '' '{"claudeAiOauth": ' "$(claude_sign_in '' 9000)"; do
        echo "$bad" >"$file"
        claude_token_inside
        assert_equal "$output" first
    done
    claude_sign_in newer 3000 >"$file"
    claude_token_inside SAGENT_SIGN_IN=sandbox
    assert_equal "$output" first
    claude_token_inside
    assert_equal "$output" newer
}

@test "the keychain is asked under the name that CLAUDE_CONFIG_DIR gives" {
    local hash
    hash=$(printf %s "$HOME/other" | shasum -a 256 | cut -c1-8)
    mkdir "$TEST_DIR/bin"
    printf '#!/bin/sh\n[ "$3" = "Claude Code-credentials-%s" ] && echo %s\n' "$hash" "'$(claude_sign_in kept 1)'" >"$TEST_DIR/bin/security"
    chmod +x "$TEST_DIR/bin/security"
    claude_token_inside "CLAUDE_CONFIG_DIR=$HOME/other" "PATH=$TEST_DIR/bin:$BUILD_DIR:$SCRATCH/bin:$PATH"
    assert_equal "$output" kept
}

@test "a Console sign-in comes from its own keychain service" {
    mkdir "$TEST_DIR/bin"
    printf '#!/bin/sh\n[ "$3" = "Claude Code" ] && echo sk-ant-api03-fake\n' >"$TEST_DIR/bin/security"
    chmod +x "$TEST_DIR/bin/security"
    with_env "PATH=$TEST_DIR/bin:$BUILD_DIR:$SCRATCH/bin:$PATH" SAGENT_NETWORK=none
    inside SAGENT_SIGN_IN=sandbox <<<'report "signed in" claude auth status'
    assert_lines "signed in: no"
    inside <<<'report "signed in" claude auth status; jq -r .primaryApiKey /sclaude-config/.claude.json'
    assert_lines "signed in: yes" sk-ant-api03-fake
}

@test "Codex's sign-in is compared by time, and a refresh inside is not copied back" {
    codex_sign_in host 2026-06-01T12:00:00.5Z >"$HOME/.codex/auth.json"
    inside scodex <<<"jq -r .tokens.access_token /scodex-config/auth.json
        echo '$(codex_sign_in refreshed 2026-06-01T11:30:00-01:00)' >/scodex-config/auth.json"
    assert_equal "$output" host
    inside scodex <<<'jq -r .tokens.access_token /scodex-config/auth.json'
    assert_equal "$output" refreshed
    assert_equal "$(jq -r .tokens.access_token "$HOME/.codex/auth.json")" host
}

@test "with a sign-in and a trusted project, Claude goes straight to its prompt" {
    claude_sign_in sk-ant-oat01-fake 4102444800000 >"$HOME/.claude/.credentials.json"
    jq -n --arg above "$TEST_DIR" '{projects: {($above): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude --network none --env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    terminal_wait 'bypass permissions on'
    refute terminal_shows 'Not logged in'
}

@test "five launches at once leave .claude.json whole, with what was added inside" {
    local pids=() n
    echo '{"userID": "private", "mcpServers": {"a": {"command": "a"}, "gone": {"command": "b"}}}' >"$HOME/.claude.json"
    inside <<'EOS'
claude mcp add --scope user mine -- true >&2
sed -i '1s/{/{"big": 9007199254740991,/' /sclaude-config/.claude.json
EOS
    jq -n --arg top "$TEST_DIR" '{mcpServers: {a: {command: "changed"}}, projects: {($top): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    for n in 1 2 3 4 5; do
        mkdir "$TEST_DIR/$n"
        (cd "$TEST_DIR/$n" && exec_isolated sclaude shell -c true) </dev/null 3>&- &
        pids+=($!)
    done
    for n in "${pids[@]}"; do wait "$n"; done
    inside <<<'cat /sclaude-config/.claude.json'
    assert_equal "$(jq -c '[(.mcpServers | keys), .mcpServers.a.command, ([.projects[] | select(.hasTrustDialogAccepted)] | length)]' <<<"$output")" \
        '[["a","mine"],"changed",6]'
    assert_contains "$output" 9007199254740991
    refute_contains "$output" private
}

@test "the set-up follows the host, and an edit inside stays until the host's file changes" {
    mkdir -p "$HOME/dotfiles/skill" "$HOME/.claude/"{skills,hooks}
    echo linked >"$HOME/dotfiles/skill/SKILL.md"
    ln -s ../../dotfiles/skill "$HOME/.claude/skills/one"
    ln -s .. "$HOME/dotfiles/skill/loop"
    echo rules >"$HOME/.claude/CLAUDE.md"
    echo private >"$HOME/.claude/history.jsonl"
    printf '#!/bin/sh\necho hooked\n' >"$HOME/.claude/hooks/h.sh"
    chmod +x "$HOME/.claude/hooks/h.sh"
    echo "{\"statusLine\": {\"command\": \"$HOME/.claude/hooks/h.sh\"}}" >"$HOME/.claude/settings.json"
    inside <<'EOS'
cd /sclaude-config
cat CLAUDE.md skills/one/SKILL.md
"$(jq -r .statusLine.command settings.json)"
report tilde ~/.claude/hooks/h.sh
report history test -e history.jsonl
echo edited >CLAUDE.md
EOS
    assert_lines rules linked hooked "tilde: yes" "history: no"
    echo relinked >"$HOME/dotfiles/skill/SKILL.md"
    rm "$HOME/.claude/hooks/h.sh"
    inside <<<'cd /sclaude-config; cat CLAUDE.md skills/one/SKILL.md; report hook test -e hooks/h.sh'
    assert_lines edited relinked "hook: no"
    echo "new rules" >"$HOME/.claude/CLAUDE.md"
    inside <<<'cat /sclaude-config/CLAUDE.md'
    assert_lines "new rules"
    inside SAGENT_AGENT_CONFIG=0 <<<'report rules test -e /sclaude-config/CLAUDE.md'
    assert_lines "rules: no"
}

@test "TOML keeps its values when it is edited, and is parsed only when it has changed" {
    printf '%s\r\n' $'\xef\xbb\xbf# mine' 'mcp_oauth_credentials_store = "keyring"' '[x."a.b"]' 'big = 9223372036854775807' \
        'float = 1.0' 'day = 2026-01-02' "text = '''$HOME/.codex/é\"'''" 'rows = [{n = 1}, {n = 2}]' >"$HOME/.codex/config.toml"
    inside scodex <<<'python3 -c "import sys, tomllib; print(tomllib.load(sys.stdin.buffer))" </scodex-config/config.toml'
    assert_equal "$output" "{'x': {'a.b': {'big': 9223372036854775807, 'float': 1.0, 'day': datetime.date(2026, 1, 2), \
'text': '/scodex-config/é\"', 'rows': [{'n': 1}, {'n': 2}]}}}"
    inside scodex <<<true
    assert_equal "$(grep -c 'toml read' "$ENGINE_LOG")" 1
    printf 'model = "a"\nkey = "SECRET\n' >"$HOME/.codex/config.toml"
    inside SAGENT_CREDENTIALS=none scodex <<<'cat /scodex-config/config.toml'
    assert_matches "$stderr" 'left out ~/.codex/config.toml \(line 2: '
    refute_contains "$output$stderr" SECRET
}

@test "copies that were made under earlier rules are made again, unless they were edited" {
    echo host | tee "$HOME/.claude/"{edited,untouched}.md
    inside <<'EOS'
cd /sclaude-config
echo inside >edited.md
stat -c %y untouched.md >~/copied
sed -i -E 's/^[0-9]+://; s/("digest":")[0-9]+:/\1/' .sagent/setup-digest .sagent/setup.json
EOS
    inside <<<'cd /sclaude-config; cat edited.md; report again test "$(stat -c %y untouched.md)" != "$(cat ~/copied)"'
    assert_lines inside "again: yes"
}

@test "a link planted in a linked skill brings no host file in, in any later project" {
    mkdir -p "$HOME/.claude/skills" "$TEST_DIR/other"
    echo swordfish >"$HOME/secret"
    echo skill >SKILL.md
    ln -s "$WORKSPACE" "$HOME/.claude/skills/mine"
    inside <<<"ln -s $HOME/secret loot"
    cd "$TEST_DIR/other"
    inside <<<'ls /sclaude-config/skills/mine'
    assert_equal "$output" SKILL.md
    assert_matches "$stderr" 'left out .*loot'
}

@test "SAGENT_CREDENTIALS=none lets no secret in" {
    claude_sign_in SECRET-1 2000 >"$HOME/.claude/.credentials.json"
    codex_sign_in SECRET-2 2026-01-01T00:00:00Z >"$HOME/.codex/auth.json"
    echo '{"primaryApiKey": "SECRET-3", "mcpServers": {"s": {"command": "kept", "env": {"K": "SECRET-4"}}}}' >"$HOME/.claude.json"
    echo '{"model": "kept", "env": {"K": "SECRET-5", "DISABLE_TELEMETRY": "hushed"},
        "statusLine": {"command": "cat ~/token"}}' >"$HOME/.claude/settings.json"
    echo SECRET-16 >"$HOME/token"
    echo K=SECRET-17 >"$HOME/.codex/.env"
    mkdir "$HOME/.codex/agents"
    printf '%s\n' 'name = "hushed" # SECRET-18' 'mcp_servers.b."\u0065nv".K = "SECRET-19"' >"$HOME/.codex/agents/a.toml"
    printf '%s\n' 'model = "kept"' '[mcp_servers.a]' 'command = "a"' 'env = { K = "SECRET-6" }' '[mcp_servers.a.http_headers]' 'K = """' \
        '[x]' 'SECRET-7"""' >"$HOME/.codex/config.toml"
    printf '[http]\nextraHeader = SECRET-8\nproxy = http://me:SECRET-9@proxy.test\n' >"$HOME/.gitconfig"
    mkdir -p "$HOME/.config/gh" "$HOME/.ssh"
    printf 'github.com:\n  oauth_token: SECRET-10\n  git_protocol: ssh\n' >"$HOME/.config/gh/hosts.yml"
    echo SECRET-11 >"$HOME/.ssh/id_ed25519"
    with_env ANTHROPIC_API_KEY=SECRET-12 OPENAI_API_KEY=SECRET-13 GH_TOKEN=SECRET-14 HTTPS_PROXY=http://me:SECRET-15@proxy.test:3128
    local search='{ env; grep -rsh "" /s*-config /home/agent /dev/shm /run/sagent; } | grep -oE "SECRET-[0-9]+|kept|hushed|http://proxy.test:3128" | sort -u'
    inside <<<"$search"
    assert_lines SECRET-{1,3,4,5,8,9,10,11,12,14,15,16}
    for wrapper in sclaude scodex; do
        inside SAGENT_CREDENTIALS=none "$wrapper" <<<"$search"
        assert_equal "$output" $'http://proxy.test:3128\nhushed\nkept'
    done
}

# An HTTPS proxy on the sandbox's loopback, which answers nothing and writes down what it was asked.
RECORDING_PROXY='socat -u TCP-LISTEN:8899,bind=127.0.0.1,fork,reuseaddr SYSTEM:"head -n 1 >>$PWD/asked" >/dev/null 2>&1 &
    until (: >/dev/tcp/127.0.0.1/8899) 2>/dev/null; do sleep 0.1; done; export HTTPS_PROXY=http://127.0.0.1:8899'

@test "Codex does not revoke the host's token" {
    codex_sign_in host 2026-06-01T12:00:00Z |
        jq '.tokens += {id_token: "e30.e30.e30", refresh_token: "fake"}' >"$HOME/.codex/auth.json"
    inside scodex --network none <<<"$RECORDING_PROXY"'
        cp "$CODEX_HOME/auth.json" .
        codex logout
        report kept test -e "$CODEX_HOME/auth.json"
        report revoked grep auth.openai.com asked
        cp auth.json "$CODEX_HOME"
        env -u CODEX_REVOKE_TOKEN_URL_OVERRIDE codex logout
        report "revoked on request" grep auth.openai.com asked'
    assert_lines "kept: no" "revoked: no" "revoked on request: yes"
}

@test "Claude signs out with no network, and has no /logout" {
    with_env SAGENT_NETWORK=none SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    claude_sign_in sk-ant-oat01-fake 4102444800000 >"$HOME/.claude/.credentials.json"
    jq -n --arg above "$TEST_DIR" '{projects: {($above): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude
    terminal_wait 'bypass permissions on'
    terminal_keys -l /log
    terminal_wait '/login  '
    refute terminal_shows /logout
    launch sclaude auth logout
    assert_status 0
    inside SAGENT_SIGN_IN=sandbox <<<'report kept test -e /sclaude-config/.credentials.json'
    assert_lines "kept: no"
}

@test "signing in inside needs no browser" {
    launch scodex --dry-run login
    assert_matches "$output" 'codex login --device-auth$'
    launch scodex --dry-run login --with-api-key
    refute_contains "$output" device-auth
    terminal_start sclaude --network none shell -c '$BROWSER https://example.test/page; claude auth login'
    terminal_wait 'Open: https://example.test/page'
    terminal_wait '[Pp]aste code'
}
