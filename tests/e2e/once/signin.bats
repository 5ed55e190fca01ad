#!/usr/bin/env bats
# The host's sign-in, trust and set-up arrive, and nothing goes back.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup() {
    e2e_setup
    use_own_volumes
    mkdir -p "$HOME/.claude" "$HOME/.codex"
}

# claude_sign_in TOKEN ORDER: those with a higher number are newer. None is due, so nothing is renewed.
claude_sign_in() {
    jq -n --arg token "$1" --argjson order "$2" '{claudeAiOauth: {accessToken: $token, refreshToken: "lasting-\($token)",
        expiresAt: (4102444800000 + $order), scopes: ["user:inference", "user:profile"], subscriptionType: "max"}}'
}

codex_sign_in() { jq -n --arg token "$1" --arg at "$2" '{tokens: {access_token: $token}, last_refresh: $at}'; }

claude_token_inside() {
    inside "$@" <<<'jq -r .claudeAiOauth.accessToken /sclaude-config/.credentials.json'
}

@test "a sandbox follows the host's sign-in, without its lasting tokens, and a bad one replaces nothing" {
    local file=$HOME/.claude/.credentials.json bad
    claude_sign_in first 2 | jq '.mcpOAuth.server = {accessToken: "for-server", refreshToken: "lasting-server"}' >"$file"
    codex_sign_in other-agents 2026-01-01T00:00:00Z >"$HOME/.codex/auth.json"
    inside <<'EOS'
stat -c %a /sclaude-config/.credentials.json
jq -r '.mcpOAuth[].accessToken' /sclaude-config/.credentials.json
report "has Codex's" grep -rqs other-agents /sclaude-config/ /home/agent/ /run/sagent /dev/shm
report lasting grep -rqs lasting- /sclaude-config/ /home/agent/ /run/sagent /dev/shm
report "left on the host's disk" grep -rqs first /run/sagent
EOS
    assert_lines 600 for-server "has Codex's: no" "lasting: no" "left on the host's disk: no"
    for bad in '' '{"claudeAiOauth": '; do
        echo "$bad" >"$file"
        claude_token_inside
        assert_equal "$output" first
    done
    claude_sign_in another 1 >"$file"
    claude_token_inside
    assert_equal "$output" another
    inside SAGENT_SIGN_IN=sandbox <<<'report kept test -e /sclaude-config/.credentials.json'
    assert_lines "kept: no"
}

@test "a detached run with no network follows the host's renewal and its sign-out" {
    claude_sign_in first 1 >"$HOME/.claude/.credentials.json"
    launch sclaude --detach --network none shell -c 'cd "$CLAUDE_CONFIG_DIR"
        until grep -q second .credentials.json; do sleep 0.2; done; cp .credentials.json "$OLDPWD/got"
        while [ -e .credentials.json ]; do sleep 0.2; done; touch "$OLDPWD/lost"'
    assert_status 0
    claude_sign_in second 2 >"$HOME/.claude/.credentials.json"
    wait_for 30 test -s got
    refute grep lasting got
    rm "$HOME/.claude/.credentials.json"
    wait_for 30 test -e lost
}

@test "a sign-in made in a project stays there, and is never taken to the owner" {
    with_env SAGENT_HOME=shared
    claude_sign_in host 1 >"$HOME/.claude/.credentials.json"
    inside <<<"echo '$(claude_sign_in mine 2)' >/sclaude-config/.credentials.json"
    claude_sign_in later 3 | jq '.mcpOAuth.server.accessToken = "for-server"' >"$HOME/.claude/.credentials.json"
    inside <<<'jq -r ".claudeAiOauth.refreshToken, .mcpOAuth[].accessToken" /sclaude-config/.credentials.json'
    assert_lines lasting-mine for-server
    rm -r "$HOME/.claude/.credentials.json" "$HOME/.local/state/sagent/sign-in-1"
    claude_token_inside
    assert_equal "$output" mine
    refute engine volume inspect "sclaude-config-sign-in$VOLUME_SUFFIX"
}

# in_volume NAME SCRIPT: as root, in that volume.
in_volume() {
    engine run --rm --pull=never --network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 --user 0 \
        --volume "$1$VOLUME_SUFFIX:/volume" --workdir /volume "$(image_tag)" sh -ec "$2"
}

# upgrades_with SIGN_IN [NAME=VALUE...]: the volume that all projects shared holds it, and then one is launched.
upgrades_with() {
    VOLUME_SUFFIX=$VOLUME_SUFFIX-x
    in_volume sclaude-config "echo '$1' >.credentials.json; chown -R $(id -u) ."
    inside "${@:2}" <<<'jq -r ".claudeAiOauth | .accessToken + .refreshToken" /sclaude-config/.credentials.json || true'
    refute_contains "$(in_volume sclaude-config 'cat .credentials.json || true')" lasting-
}

owner_holds() { in_volume sclaude-config-sign-in 'grep -ro "lasting-[a-z]*" . || true'; }

@test "a sign-in in the volume that all projects shared moves to its owner, and a copy of the host's is deleted" {
    upgrades_with "$(claude_sign_in inside 2)"
    assert_equal "$output $(owner_holds)" 'inside ./.credentials.json:lasting-inside'
    claude_sign_in host 2 >"$HOME/.claude/.credentials.json"
    upgrades_with "$(claude_sign_in host 2)" SAGENT_SIGN_IN=sandbox SAGENT_HOME=shared
    assert_equal "$output$(owner_holds)" ''
    upgrades_with "$(claude_sign_in older 1)"
    assert_equal "$output $(owner_holds)" 'host ./.credentials.json.earlier:lasting-older'
    upgrades_with "$(claude_sign_in newer 3)"
    assert_equal "$output $(owner_holds)" 'newer ./.credentials.json:lasting-newer'
    claude_sign_in again 1 >"$HOME/.claude/.credentials.json"
    claude_token_inside
    assert_equal "$output" again
    rm "$HOME/.claude/.credentials.json"
    launch SAGENT_ASSUME_YES=1 sagent reset
    assert_status 0
    inside <<<'report lent test -e /sclaude-config/.credentials.json'
    assert_lines "lent: no"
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

@test "with a sign-in and a trusted project, Claude goes straight to its prompt" {
    claude_sign_in sk-ant-oat01-fake 0 >"$HOME/.claude/.credentials.json"
    jq -n --arg above "$TEST_DIR" '{projects: {($above): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude --network none --env CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    terminal_wait 'bypass permissions on'
    refute terminal_shows 'Not logged in'
}

@test "five launches at once leave .claude.json whole, with what was added inside" {
    local pids=() n
    with_env SAGENT_HOME=shared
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
'text': '$HOME/.codex/é\"', 'rows': [{'n': 1}, {'n': 2}]}}}"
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

@test "signing in inside needs no browser" {
    launch scodex --dry-run login
    assert_matches "$output" 'codex login --device-auth$'
    launch scodex --dry-run login --with-api-key
    refute_contains "$output" device-auth
    terminal_start sclaude --network none shell -c '$BROWSER https://example.test/page; claude auth login'
    terminal_wait 'Open: https://example.test/page'
    terminal_wait '[Pp]aste code'
}
