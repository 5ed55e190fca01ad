#!/usr/bin/env bats
# The credential broker: the servers get the real keys, and the sandbox never does.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"
# shellcheck source=../support/network.bash
source "$SUPPORT/network.bash"

setup_file() {
    start_mock
    start_model
}

teardown_file() {
    stop_model
    stop_mock
}

setup() {
    e2e_setup
    use_mock
    with_env SAGENT_CREDENTIALS=broker SAGENT_NETWORK=allowlist ANTHROPIC_API_KEY=REAL-anthropic OPENAI_API_KEY=REAL-openai \
        "SAGENT_NETWORK_ALLOW=none, @agent, @github, $MOCK, other.example.test" SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    mkdir -p "$HOME/.config/gh" "$HOME/.ssh"
    printf 'github.com:\n  user: me\n  oauth_token: REAL-github\n  git_protocol: ssh\n' >"$HOME/.config/gh/hosts.yml"
    echo REAL-ssh >"$HOME/.ssh/id_ed25519"
    : >"$MODEL_LOG"
}

@test "both agents finish a task through the broker" {
    # The gate resolves names through the mock, so the agents can reach nothing else.
    launch "ANTHROPIC_BASE_URL=$MODEL_URL" sclaude -p '<run>echo key=$ANTHROPIC_API_KEY</run>'
    assert_matches "$output" 'The command said: key=sagent-placeholder'
    assert_equal "$(model_requests 'select(.path | startswith("/v1/messages")).headers["x-api-key"]' | sort -u)" REAL-anthropic
    launch "OPENAI_BASE_URL=$MODEL_URL/v1" scodex exec --skip-git-repo-check -c analytics.enabled=false '<run>echo made-$((6 * 7))</run>'
    assert_contains "$output" made-42
    assert_equal "$(model_requests 'select(.path == "/v1/responses").headers.authorization' | sort -u)" "Bearer REAL-openai"
}

@test "a Codex provider's key is brokered, unless an agent could have chosen its server" {
    mkdir "$HOME/.codex"
    printf '%s\n' 'model_provider = "work"' 'analytics.enabled = false' '[model_providers.work]' 'name = "Work"' \
        "base_url = '$MODEL_URL/v1'" 'env_key = "WORK_KEY"' >"$HOME/.codex/config.toml"
    launch OPENAI_API_KEY= WORK_KEY=REAL-work scodex exec --skip-git-repo-check '<run>printenv WORK_KEY</run>'
    assert_contains "$output" sagent-placeholder
    assert_equal "$(model_requests 'select(.path == "/v1/responses").headers.authorization' | sort -u)" "Bearer REAL-work"
    mv "$HOME/.codex/config.toml" . && ln -s "$PWD/config.toml" "$HOME/.codex"
    launch WORK_KEY=REAL-work scodex status
    assert_equal "$(grep -o '[A-Z_]* *a placeholder' <<<"$output" | cut -d ' ' -f 1)" OPENAI_API_KEY
    assert_matches "$output" 'WORK_KEY, which .* stays out because an agent could have written'
}

@test "over TLS each service gets its own key in place of any other, and root inside finds none" {
    cat >search <<'EOS'
#!/bin/sh
grep -rlsaE 'REAL-(anth|open|git|ssh)' /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run /dev/shm /home /s*-config /etc /tmp -D skip | sed 's/^/found /'
echo "searched as $(id -u)"
EOS
    chmod +x search
    as_root search >search-as-root
    inside ANTHROPIC_BASE_URL=https://model.example.test <<'EOS'
curl -fsS -H 'x-api-key: strangers' -H 'authorization: strangers' https://model.example.test/v1; echo
curl -fsS --cacert mock.pem https://other.example.test/elsewhere >/dev/null
curl -fsS -H 'Host: other.example.test' https://model.example.test/redirected >/dev/null
gh api /user >&2 || true
git ls-remote https://github.com/team/app.git >&2 || true
report "plain HTTP" curl -fsS http://model.example.test/
report ssh curl -fsS -p -m 5 telnet://github.com:22 -x "$HTTPS_PROXY" </dev/null
./search; . ./search-as-root
EOS
    assert_lines served "plain HTTP: no" "ssh: no" "searched as 0"
    refute_contains "$output" found
    output=$(<"$MOCK_LOG")
    assert_matches "$output" '^get model.example.test /v1 authorization=None x-api-key=REAL-anthropic'
    assert_matches "$output" '^get model.example.test /redirected '
    assert_matches "$output" '^get other.example.test /elsewhere authorization=None x-api-key=None'
    assert_matches "$output" '^get api.github.com /user authorization=Bearer REAL-github x-api-key=None'
    assert_matches "$output" "^get github.com /team/app.git/info/refs.* authorization=Basic $(printf x-access-token:REAL-github | base64)"
    refute grep -r REAL- "$ENGINE_LOG" "$HOME/.local/state"
}

@test "the key goes to no server whose certificate fails, with an open network too" {
    inside DISTRUST=1 SAGENT_NETWORK=open ANTHROPIC_BASE_URL=https://model.example.test <<<'report reached curl -fsS https://model.example.test/'
    assert_lines "reached: no"
    assert_matches "$(<"$MOCK_LOG")" '^tcp 443'
    refute grep REAL "$MOCK_LOG"
}

@test "the broker works through a company proxy" {
    inside "HTTPS_PROXY=http://$MOCK:8080" ANTHROPIC_BASE_URL=https://model.example.test <<<'curl -fsS https://model.example.test/'
    assert_matches "$(<"$MOCK_LOG")" '^connect model.example.test:443'
    assert_matches "$(<"$MOCK_LOG")" 'x-api-key=REAL-anthropic'
}

@test "a subscription alone is refused, with the choices" {
    launch ANTHROPIC_API_KEY= CLAUDE_CODE_OAUTH_TOKEN=REAL-subscription sclaude -p hello
    assert_refused 'subscription sign-in cannot be brokered'
    assert_contains "$stderr" SAGENT_CREDENTIALS=agent
}

@test "with SAGENT_CREDENTIALS=agent the sign-in enters, and nothing else does" {
    mkdir "$HOME/.claude"
    jq -n '{claudeAiOauth: {accessToken: "lent-token", refreshToken: "REAL-lasting", expiresAt: (now * 2000 | floor)},
        mcpOAuth: {server: {accessToken: "REAL-mcp"}}}' >"$HOME/.claude/.credentials.json"
    launch ANTHROPIC_API_KEY= sclaude shell -c true
    assert_refused 'SAGENT_CREDENTIALS=agent'
    inside ANTHROPIC_API_KEY= SAGENT_CREDENTIALS=agent MCP_CLIENT_SECRET=REAL-client sclaude <<'EOS'
jq -r .claudeAiOauth.accessToken ~/.claude/.credentials.json
gh api /user >&2 || true
grep -rlsa 'REAL[-]' /proc/self/environ /run/sagent /dev/shm ~ -D skip || true
EOS
    assert_equal "$output" lent-token
    assert_matches "$(<"$MOCK_LOG")" '^get api.github.com /user authorization=Bearer REAL-github'
}

@test "a secret takes its placeholder's place in one host's authorisation, and nowhere else" {
    with_env SAGENT_CREDENTIALS=copy 'TOKEN=REAL\1%[a] "b' SAGENT_SECRETS=TOKEN@registry.example.test SAGENT_ENV=TOKEN
    inside <<'EOS'
get() { curl -fsS "${@:2}" "https://registry.example.test/$1" >/dev/null; }
get bearer -H "Authorization: Bearer $TOKEN"
get key -H "X-Api-Key: $TOKEN"
get password -u "me:$TOKEN"
get user -u "$TOKEN:"
get own -u me:mine
get "path/$TOKEN" -H "Authorization: Bearer x$TOKEN"
curl -fsS --cacert mock.pem -H "Authorization: Bearer $TOKEN" https://other.example.test/other >/dev/null
curl -fsS -H "Authorization: Bearer $TOKEN" http://registry.example.test/plain >/dev/null
EOS
    local secret='REAL\1%[a] "b' mark=sagent-placeholder-for-TOKEN
    output=$(sed -n 's/^get [^ ]* //; s/ [a-z-]*=None//gp' "$MOCK_LOG")
    assert_lines "/bearer authorization=Bearer $secret" "/key x-api-key=$secret" \
        "/password authorization=Basic $(printf %s "me:$secret" | base64)" "/user authorization=Basic $(printf %s "$secret:" | base64)" \
        "/own authorization=Basic $(printf me:mine | base64)" "/path/$mark authorization=Bearer x$mark" \
        "/other authorization=Bearer $mark" "/plain authorization=Bearer $mark"
    start_sandbox sclaude
    inside <<<'uname -n; echo $TOKEN'
    assert_lines "$SANDBOX_HOSTNAME" $mark
}

@test "a secret stays out of a joining shell although it was not set at the launch, and wins over the broker's own" {
    with_env SAGENT_SECRETS=NARROW@api.github.com SAGENT_ENV=NARROW
    start_sandbox sclaude
    inside NARROW=REAL-narrow sclaude <<<'uname -n; echo "[${NARROW:-}]"'
    assert_lines "$SANDBOX_HOSTNAME" '[]'
    isolated sagent stop
    inside NARROW=REAL-narrow sclaude <<<'curl -fsS -H "Authorization: Bearer $NARROW" https://api.github.com/user'
    assert_matches "$(<"$MOCK_LOG")" '^get api.github.com /user authorization=Bearer REAL-narrow'
}

@test "network allow fails for what the gate would still refuse" {
    start_sandbox SAGENT_NETWORK_ALLOW=none sclaude
    launch SAGENT_CREDENTIALS=copy SAGENT_NETWORK=open sagent network allow github.com:22
    assert_status 1
    assert_matches "$stderr" 'would still be refused: it would get round the credential broker'
    launch SAGENT_NETWORK_ALLOW=none sagent network allow private.example.test
    assert_status 1
    assert_matches "$stderr" "network allow $MOCK"
    assert_equal "$output" ""
}
