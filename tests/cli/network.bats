#!/usr/bin/env bats
# The policy's rules, through `network check`, which connects to nothing.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

# assert_verdicts STATUS HOST...
assert_verdicts() {
    local host
    for host in "${@:2}"; do
        cli sclaude network check "$host"
        [[ $status == "$1" ]] || fail "$host: expected $1, got $status: $output $stderr"
    done
}

@test "internet allows public addresses alone" {
    settings 'SAGENT_NETWORK = internet' 'SAGENT_NETWORK_ALLOW = 10.1.0.0/16:5432'
    assert_verdicts 0 example.test example.test:22 203.0.113.7 '[2001:db8::1]:443' 10.1.2.3:5432
    assert_verdicts 1 localhost 127.0.0.1 10.1.2.3 172.31.0.1 192.168.1.1 169.254.169.254 100.100.100.200 0.0.0.0 \
        ::1 fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::
}

@test "an allowlist matches whole labels and ports" {
    settings 'SAGENT_NETWORK = allowlist' 'SAGENT_NETWORK_ALLOW = none, *.Example.Test., https://me:pw@one.test/a?b, db.test:5432, 2001:db8::/32'
    assert_setting SAGENT_NETWORK_ALLOW '*.example.test, one.test, db.test:5432, 2001:db8::/32'
    assert_verdicts 0 a.example.test A.B.EXAMPLE.TEST. http://one.test db.test:5432 2001:db8::7
    assert_verdicts 1 example.test badexample.test a.example.test:22 one.test.evil.test db.test 2001:db9::7 api.anthropic.com
}

@test "@agent is the running agent's, with its base URL" {
    settings 'SAGENT_NETWORK = allowlist' 'SAGENT_NETWORK_ALLOW = none, @agent, @github'
    with_env ANTHROPIC_BASE_URL=https://llm.example.test:8443/v1
    assert_verdicts 0 api.anthropic.com platform.claude.com llm.example.test:8443 github.com:22 raw.githubusercontent.com
    assert_verdicts 1 api.openai.com llm.example.test
    with_env SAGENT_CREDENTIALS=broker ANTHROPIC_API_KEY=fake
    assert_verdicts 1 platform.claude.com github.com:22 api.anthropic.com:80
}

@test "@agent has the selected cloud's hosts, in its region alone" {
    settings 'SAGENT_NETWORK = allowlist' 'SAGENT_NETWORK_ALLOW = none, @agent'
    with_env CLAUDE_CODE_USE_BEDROCK=0
    assert_verdicts 1 bedrock-runtime.us-east-1.amazonaws.com us-east5-aiplatform.googleapis.com
    with_env CLAUDE_CODE_USE_BEDROCK=1
    assert_verdicts 0 bedrock{,-runtime}.us-east-1.amazonaws.com
    with_env AWS_DEFAULT_REGION=eu-west-1
    assert_verdicts 0 bedrock-runtime.eu-west-1.amazonaws.com
    with_env AWS_REGION=eu-west-2
    assert_verdicts 0 bedrock-runtime.eu-west-2.amazonaws.com
    assert_verdicts 1 bedrock-runtime.{us-east-1,eu-west-1}.amazonaws.com
    with_env CLAUDE_CODE_USE_BEDROCK= CLAUDE_CODE_USE_VERTEX=true
    assert_verdicts 0 us-east5-aiplatform.googleapis.com oauth2.googleapis.com
    with_env CLOUD_ML_REGION=global
    assert_verdicts 0 aiplatform.googleapis.com
    with_env CLOUD_ML_REGION=eu
    assert_verdicts 0 aiplatform.eu.rep.googleapis.com
    with_env CLOUD_ML_REGION=https://other.test/
    assert_verdicts 1 other.test
}

@test "the presets cover where their tools are redirected, but not the open stores when brokered" {
    local stores=(storage.googleapis.com github-cloud.s3.amazonaws.com lfs.github.com)
    settings 'SAGENT_NETWORK = allowlist'
    assert_verdicts 1 storage.googleapis.com plugins-artifacts.gradle.org
    mkdir -p services/api && touch services/api/go.mod
    with_env SAGENT_JAVA_VERSION=25
    assert_verdicts 0 registry.yarnpkg.com nodejs.org {services,plugins-artifacts}.gradle.org ghcr.io "${stores[@]}"
    with_env SAGENT_GO_VERSION=none
    assert_verdicts 1 storage.googleapis.com
    with_env SAGENT_GO_VERSION=latest SAGENT_CREDENTIALS=broker ANTHROPIC_API_KEY=fake CLAUDE_CODE_USE_VERTEX=1
    assert_verdicts 1 "${stores[@]}" oauth2.googleapis.com
}

@test "an entry that could reach the proxy's configuration is refused, and nothing is saved" {
    local entry
    for entry in $'a.test\nhttp-request allow' 'a.test }' 'a.test:0' 'a.test:65536' '*' '*.*.test' '-f' 1.2.3 10.0.0.0/33 '@nope' 'a"b'; do
        cli sclaude network allow "$entry"
        assert_usage_error 'not a host|no preset'
    done
    [ ! -e "$CONF" ]
    ok sclaude network allow one.test
    ok sclaude network allow two.test
    assert_setting SAGENT_NETWORK_ALLOW '@agent, @packages, @github, one.test, two.test'
}
