#!/usr/bin/env bats
# Which variables enter the sandbox, and that their values stay out of argv and logs.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

CLAUDE_NAMES=(ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_MODEL CLAUDE_CODE_OAUTH_TOKEN)
CODEX_NAMES=(OPENAI_API_KEY CODEX_API_KEY OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT CODEX_ACCESS_TOKEN)

# assert_passes AGENT NAME...: of all the secrets on the host, exactly these enter.
assert_passes() {
    local agent=$1 name
    shift
    for name in "${CLAUDE_NAMES[@]}" "${CODEX_NAMES[@]}" GH_TOKEN GITHUB_TOKEN CLAUDE_CODE_SESSION_ID AWS_SECRET_ACCESS_KEY UNRELATED; do
        with_env "$name=fake-value-of-$name"
    done
    inside SAGENT_DEBUG=1 "$agent" <<<'env'
    assert_equal "$(grep fake-value <<<"$output" | sort)" "$(for name; do echo "$name=fake-value-of-$name"; done | sort)"
    assert_contains "$(<"$ENGINE_LOG")" GH_TOKEN
    refute_contains "$(<"$ENGINE_LOG")$stderr" fake-value
    refute grep -rq fake-value "$HOME"
}

@test "sclaude gets Anthropic's variables and GitHub's, and no others" {
    assert_passes sclaude "${CLAUDE_NAMES[@]}" GH_TOKEN GITHUB_TOKEN
}

@test "scodex gets OpenAI's variables and GitHub's, and no others" {
    assert_passes scodex "${CODEX_NAMES[@]}" GH_TOKEN GITHUB_TOKEN
}

@test "SAGENT_ENV and --env pass names and values" {
    inside BY_NAME=$'fake-value "with"\nlines' OPTION=fake-value-2 'SAGENT_ENV=BY_NAME,LITERAL=fake-value\,3,UNSET' \
        sclaude --env OPTION --env 'GIVEN=fake-value = 4' <<'EOS'
echo "${BY_NAME/$'\n'/|}" "$OPTION" "$LITERAL" "$GIVEN" "${UNSET-unset}" "${ANTHROPIC_API_KEY-unset}"
EOS
    assert_equal "$output" 'fake-value "with"|lines fake-value-2 fake-value,3 fake-value = 4 unset unset'
    refute_contains "$(<"$ENGINE_LOG")" fake-value
}

@test "the terminal's identity enters, and the host's certificate paths do not" {
    local name
    touch "$TEST_DIR/host.pem"
    for name in SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT; do
        with_env "$name=$TEST_DIR/host.pem"
    done
    inside TERM=screen-256color COLORTERM=truecolor TERM_PROGRAM=WezTerm <<<'env'
    assert_lines TERM=screen-256color COLORTERM=truecolor TERM_PROGRAM=WezTerm
    refute_contains "$output" host.pem
}
