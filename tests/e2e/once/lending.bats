#!/usr/bin/env bats
# bats file_tags=slow
# The real agents, on the host and in sandboxes, against a server whose refresh tokens work once.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"
# shellcheck source=../../support/host.bash
source "$SUPPORT/host.bash"
# shellcheck source=../../support/oauth.bash
source "$SUPPORT/oauth.bash"

setup_file() {
    [[ $(uname -s) == Linux ]] || skip "the image's agents run only on Linux"
    copy_agents_out
    make_authority
}

setup() {
    e2e_setup
    use_own_volumes
    mkdir "$HOME/.claude" "$HOME/.codex"
    start_oauth_server
}

# choose AGENT: also sets how many seconds before its end a token is due.
choose() {
    AGENT=$1
    case $1 in
    claude) FILE=.credentials.json DUE=300 TASK=(-p) LOGOUT=(auth logout) YOLO=--dangerously-skip-permissions ;;
    codex)
        FILE=auth.json DUE=900 LOGOUT=(logout) YOLO=--yolo
        TASK=(exec --skip-git-repo-check -c features.enable_request_compression=false)
        ;;
    esac
    HOST_FILE=$HOME/.$1/$FILE
}

host_signs_in() { oauth "sign-in?agent=$AGENT&name=host" >"$HOST_FILE"; }
use_host_agents() { with_env "PATH=$BUILD_DIR:$TEST_DIR/intercepted:$SCRATCH/bin:$HOST_PROGRAMS/bin:$PATH"; }
in_project() { mkdir -p "$TEST_DIR/$1" && cd "$TEST_DIR/$1" || return; }

# answers NAME [NAME=VALUE...]: a task in a sandbox succeeds, on that sign-in.
answers() {
    launch "${@:2}" "s$AGENT" "${TASK[@]}" hello
    assert_status 0
    assert_matches "$(grep ^served "$OAUTH_LOG" | tail -n 1)" "^served $1( |$)"
}

IN_FOLDER='"${CLAUDE_CONFIG_DIR:-$CODEX_HOME}"'

# Prints each refresh token that a sandbox can read. Those of a process's variables count too.
FIND_TOKENS='{ env; grep -rash "" "${CLAUDE_CONFIG_DIR:-$CODEX_HOME}/" ~/ /dev/shm /run/sagent /run/sagent-config /tmp; } |
    grep -aoE "REFRESH-[a-z]+-[0-9]+" | sort -u'

renewals() { grep -c '^renewed' "$OAUTH_LOG"; }
has_renewed() { (($(renewals) >= $1)); }
refute_signed_out() { refute grep -E '^(reused|revoked) host' "$OAUTH_LOG"; }

# all_have_had N: each worker has been served on that renewal's token or a later one.
all_have_had() {
    (($(awk -v n="$1" '$1 == "served" && $3 >= n && $4 { print $4 }' "$OAUTH_LOG" | sort -u | wc -l) == 4))
}

work_through_expiries() {
    local name pid pids=() count
    choose "$1"
    use_host_agents
    oauth 'set?busy=1'
    host_signs_in
    for name in a b c host; do
        in_project "$name"
        if [[ $name == host ]]; then set -- "$AGENT" "$YOLO"; else set -- "s$AGENT"; fi
        exec_isolated "$@" "${TASK[@]}" "<work>$name</work>" </dev/null >"$TEST_DIR/$name.out" 2>&1 3>&- &
        pids+=($!) STARTED_PIDS+=($!)
    done
    wait_for 120 all_have_had 0 || fail "$(tail "$TEST_DIR"/*.out)"

    # The wall clock jumps to near the token's end, as after a sleep. Each later token is soon due.
    oauth "set?lifetime=$((DUE + 12))"
    oauth "age?name=host&left=$((DUE - 10))" >"$HOST_FILE.new" && mv "$HOST_FILE.new" "$HOST_FILE"
    wait_for 60 has_renewed 2
    oauth 'set?down=1'
    wait_for 60 grep -q ^down "$OAUTH_LOG"
    count=$(renewals)
    oauth 'set?down=0&lifetime=3600'
    wait_for 90 all_have_had $((count + 1)) || fail "$(tail "$TEST_DIR"/*.out "$OAUTH_LOG")"

    in_project a
    inside "s$AGENT" <<<"$FIND_TOKENS; report lent grep -q ACCESS-host-$((count + 1)) $IN_FOLDER/$FILE"
    assert_equal "$output" 'lent: yes'
    oauth 'set?busy=0'
    for pid in "${pids[@]}"; do wait "$pid" || fail "$(tail "$TEST_DIR"/*.out)"; done
    refute_signed_out
    assert_contains "$(<"$HOST_FILE")" "REFRESH-host-$((count + 1))"
}

@test "Claude Code works on the host and in three sandboxes, across expiries and a failed renewal" {
    work_through_expiries claude
}

@test "Codex works on the host and in three sandboxes, across expiries and a failed renewal" {
    work_through_expiries codex
}

@test "launches at once renew a token once, with none of the user's hooks or servers" {
    local name pids=() hook="{\"hooks\": [{\"type\": \"command\", \"command\": \"touch $TEST_DIR/ran\"}]}"
    use_host_agents
    echo "{\"hooks\": {\"SessionStart\": [$hook], \"Setup\": [$hook]}}" | tee "$HOME/.codex/hooks.json" >"$HOME/.claude/settings.json"
    echo "{\"mcpServers\": {\"a\": {\"command\": \"touch\", \"args\": [\"$TEST_DIR/ran\"]}}}" >"$HOME/.claude.json"
    printf '[mcp_servers.a]\ncommand = "touch"\nargs = ["%s"]\n' "$TEST_DIR/ran" >"$HOME/.codex/config.toml"
    for name in claude codex; do
        choose "$name"
        oauth "sign-in?agent=$name&name=$name" >/dev/null
        oauth "age?name=$name&left=$((DUE - 60))" >"$HOST_FILE"
    done
    for name in claude codex claude codex; do
        choose "$name"
        exec_isolated "s$name" shell -c "grep -o 'ACCESS-[a-z0-9-]*' $IN_FOLDER/$FILE" </dev/null >>"$TEST_DIR/seen" 3>&- &
        pids+=($!)
    done
    for name in "${pids[@]}"; do wait "$name"; done
    assert_equal "$(sort "$TEST_DIR/seen" | xargs)" 'ACCESS-claude-1 ACCESS-claude-1 ACCESS-codex-1 ACCESS-codex-1'
    assert_equal "$(sort "$OAUTH_LOG" | xargs)" 'renewed claude renewed codex'
    refute test -e "$TEST_DIR/ran"
    refute grep 'sign-in renew' "$ENGINE_LOG"
}

@test "the image's agent renews for a host that has none, or only one that an agent could have written" {
    local name
    mkdir bin "$TEST_DIR/alias"
    inside <<<"printf '#!/bin/sh\ntouch $TEST_DIR/ran\n' >bin/codex; chmod +x bin/codex"
    printf '#!/bin/sh\nexec sclaude "$@"\n' >"$TEST_DIR/alias/claude" && chmod +x "$TEST_DIR/alias/claude"
    with_env "PATH=$WORKSPACE/bin:$TEST_DIR/alias:$BUILD_DIR:$TEST_DIR/intercepted:$(path_without_agents)"
    for name in claude codex; do
        choose "$name"
        oauth "sign-in?agent=$name&name=$name" >/dev/null
        oauth "age?name=$name&left=-60" >"$HOST_FILE"
        answers "$name"
        assert_matches "$(<"$HOST_FILE")" "REFRESH-$name-[12]"
    done
    refute test -e "$TEST_DIR/ran"
}

@test "a keychain gets the token that the image's agent has renewed" {
    choose claude
    host_signs_in && rm "$HOST_FILE"
    oauth 'age?name=host&left=-60' >"$TEST_DIR/keychain"
    cat >"$TEST_DIR/intercepted/security" <<EOS
#!/bin/sh
[ "\$1" != -i ] || exec python3 -c 'open("$TEST_DIR/keychain", "wb").write(bytes.fromhex(input().split(" -X ")[1]))'
[ "\$3" = "Claude Code-credentials" ] || exit 44
cat "$TEST_DIR/keychain"
EOS
    chmod +x "$TEST_DIR/intercepted/security"
    answers host
    assert_contains "$(<"$TEST_DIR/keychain")" REFRESH-host-1
    refute test -e "$HOST_FILE"
}

@test "a launch says why a renewal failed, and the next one tries again" {
    choose claude
    use_host_agents
    host_signs_in
    oauth 'age?name=host&left=-60' >"$HOST_FILE"
    oauth 'set?down=1'
    inside <<<true
    assert_matches "$stderr" "Claude Code's sign-in was not renewed"
    assert_contains "$stderr" '`claude auth login`'
    oauth 'set?down=0'
    answers host
    refute_contains "$stderr" renewed
}

@test "signing out in a sandbox revokes nothing of the host's" {
    local name
    for name in claude codex; do
        choose "$name"
        host_signs_in
        inside "s$name" <<<"$name ${LOGOUT[*]} >&2; report kept test -e $IN_FOLDER/$FILE"
        assert_lines "kept: no"
        answers host
    done
    refute_signed_out
}

@test "with no sign-in on the host, one login serves every project, is renewed in its volume, and signs out" {
    choose codex
    oauth "set?lifetime=$((DUE - 10))"
    launch scodex login
    assert_status 0
    refute_contains "$(grep 'codex login' "$ENGINE_LOG")" "$WORKSPACE"
    oauth 'set?lifetime=3600'
    in_project other
    answers 'device 1'
    : >"$ENGINE_LOG"
    inside scodex <<<"$FIND_TOKENS"
    assert_equal "$output" ''
    refute grep -E '^volume |-sign-in' "$ENGINE_LOG"
    refute grep -rsE "REFRESH-[a-z]+-[0-9]+" "$HOME"
    launch scodex logout
    assert_contains "$(<"$OAUTH_LOG")" 'revoked device'
    inside scodex <<<'report "signed in" codex login status'
    assert_lines "signed in: no"
}

@test "a first start offers to sign in for all projects, and then reaches the prompt" {
    choose claude
    jq -n --arg above "$TEST_DIR" '{projects: {($above): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    terminal_start sclaude
    terminal_wait 'once for all projects'
    terminal_type y
    terminal_wait '[Pp]aste code'
    terminal_type 'pasted#state'
    terminal_wait 'bypass permissions on'
    in_project other
    answers pasted
    inside <<<"$FIND_TOKENS"
    assert_equal "$output" ''
}

@test "that offer is not repeated once it has been declined" {
    terminal_start scodex
    terminal_wait 'once for all projects'
    terminal_type n
    terminal_wait 'Sign in with'
    terminal_stop
    terminal_start scodex
    terminal_wait 'Sign in with'
    refute grep -e -sign-in "$ENGINE_LOG"
}
