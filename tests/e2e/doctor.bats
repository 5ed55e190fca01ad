#!/usr/bin/env bats
# doctor's checks from inside a sandbox: each thing is broken for real, and must be reported.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    with_env "ANTHROPIC_BASE_URL=$MODEL_URL" SAGENT_DOCKER=0
}

examine() {
    launch "$@" sclaude doctor --json
}

# assert_finding NAME VERDICT REGEX
assert_finding() {
    assert_matches "$(jq -r --arg name "$1" '.checks[] | select(.name == $name) | "\(.status) \(.message)"' <<<"$output")" "^$2 .*$3"
    [[ $2 != FAIL ]] || assert_status 1
}

# examine_with SED_SCRIPT: through an engine whose arguments, one a line, are rewritten.
examine_with() {
    mkdir -p "$TEST_DIR/bin"
    cat >"$TEST_DIR/bin/$ENGINE" <<EOS
#!/usr/bin/env bash
args=()
while IFS= read -r arg; do args+=("\$arg"); done < <(printf '%s\n' "\$@" | sed -E '$1' | tr '|' '\n')
exec "$SCRATCH/bin/$ENGINE" "\${args[@]}"
EOS
    chmod +x "$TEST_DIR/bin/$ENGINE"
    examine "SAGENT_CONTAINER_ENGINE=$TEST_DIR/bin/$ENGINE"
}

@test "a healthy set-up passes, and missing conveniences warn" {
    examine SAGENT_DOCKER=1
    assert_status 0
    assert_finding confinement PASS 'eight capabilities'
    assert_finding seccomp PASS 'in force'
    assert_finding agents PASS 'Claude Code.*codex'
    assert_finding network PASS reaches
    assert_finding nested '(PASS|WARN)' '(BuildKit|root)'
    assert_finding sign-in WARN 'not signed in'
    assert_finding 'git identity' WARN 'cannot commit'
    assert_finding clipboard WARN 'no clipboard'
    printf '[user]\nname = A\nemail = a@example.test\n' >"$HOME/.gitconfig"
    launch ANTHROPIC_API_KEY=fake sclaude doctor
    assert_matches "$output" '^PASS +sign-in +through ANTHROPIC_API_KEY'
    assert_matches "$output" '^PASS +git identity +A <a@example.test>'
}

@test "a seccomp filter that is missing or lets everything through is found" {
    examine_with 's/^seccomp=.*/seccomp=unconfined/'
    assert_finding seccomp FAIL 'no filter'
    echo '{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [{"names": ["acct"], "action": "SCMP_ACT_ERRNO"}]}' >"$TEST_DIR/lax.json"
    examine_with "s#^seccomp=.*#seccomp=$TEST_DIR/lax.json#"
    assert_finding seccomp FAIL 'lets through .*namespaces'
}

@test "an extra capability, a socket, a host folder and a missing limit are each found" {
    examine_with 's/^--cap-add=CHOWN$/&|--cap-add=NET_RAW/'
    assert_finding confinement FAIL capabilities
    python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$TEST_DIR/fake.sock"
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$TEST_DIR/fake.sock:/mnt/engine.sock#"
    assert_finding confinement FAIL 'socket .*/mnt/engine.sock'
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$HOME/.local/state:$HOME/.local/state:ro#"
    assert_finding confinement FAIL 'visible inside'
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$HOME:/mnt:ro#"
    assert_finding confinement FAIL '/mnt is mounted'
    if limits_are_enforced; then
        examine_with '/^--memory/d'
        assert_finding confinement FAIL 'limits are not in force'
    fi
}

@test "a sandbox that does not start, a broken agent and broken nested containers are found" {
    examine_with 's/^--cap-add=SETUID$/--no-such-option/'
    assert_finding sandbox FAIL 'does not start'
    with_env SAGENT_DOCKER=1
    mkdir empty
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$PWD/empty:/opt/sagent/agents/lib/node_modules/@openai:ro#; s#^/dev/fuse\$#/dev/null:/dev/unused#"
    assert_finding agents FAIL 'Codex does not start'
    assert_finding nested WARN 'cannot work'
}

@test "failing DNS, an untrusted certificate and a closed port are told apart" {
    local port unplug='/^sagent.role=sandbox$/,$ { /^--network$/ { n; s/.*/none/; }; }'
    port=$(free_port)
    examine "ANTHROPIC_BASE_URL=http://127.0.0.1:$port"
    assert_finding network FAIL 'cannot reach'
    with_env ANTHROPIC_BASE_URL=https://model.example.test
    examine_with "$unplug"
    assert_finding network FAIL 'DNS fails for model.example.test'
    openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=stranger 2>/dev/null
    openssl s_server -key key -cert cert -accept "127.0.0.1:$port" -www </dev/null >served 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 10 grep -q ACCEPT served
    examine "ANTHROPIC_BASE_URL=https://127.0.0.1:$port"
    assert_finding network FAIL 'TLS is not trusted'
}

@test "a nested network that is broken is told from one that is slow, with the cause" {
    ((EUID != 0)) || skip "nested containers need an ordinary user"
    with_env SAGENT_DOCKER=1
    printf '#!/bin/sh\necho "no tap for you" >&2; exit 1\n' >broken
    printf '#!/bin/sh\nexec sleep 600\n' >slow
    chmod +x broken slow
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$PWD/broken:/opt/sagent/programs/pasta:ro#"
    assert_contains "$(jq -c '.checks[] | select(.name == "nested")' <<<"$output")" 'no tap for you'
    with_env SAGENT_ENGINE_TIMEOUT_SECONDS=3
    examine_with "s#^--cap-add=SETUID\$#&|--volume=$PWD/slow:/opt/sagent/programs/pasta:ro#"
    assert_finding nested WARN 'neither started nor failed after'
}
