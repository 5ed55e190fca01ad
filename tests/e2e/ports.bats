#!/usr/bin/env bats
# Ports both ways, and the ssh agent. Every server is one that the test starts, on a loopback.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    cp "$SUPPORT/streams.py" .
    PORT=$(free_port)
}

on_host() {
    "$@" </dev/null >"$TEST_DIR/server.log" 2>&1 3>&- &
    STARTED_PIDS+=($!)
}

# unpack PACKAGE: from conda-forge into the workspace, where both sides can run it.
unpack() {
    [[ $(uname -s) == Linux && $EUID != 0 ]] || skip "needs Linux, and a user who is not root"
    inside SAGENT_CHECKPOINT=0 <<<"mise install-into conda:$1@latest $WORKSPACE/$1 >&2"
}

serve_inside() { inside "${@:3}" <<<"setsid -f python3 streams.py serve $1 $2 >/dev/null 2>&1; timeout 20 sh -c 'until ss -Hltn | grep -q :$2; do sleep 0.05; done'"; }
echoes() { [[ $(echo hello | timeout 5 socat -t 2 - "TCP:127.0.0.1:$1" 2>/dev/null) == hello ]]; }
ports() { launch sagent ports "$@"; }
listed() { isolated sagent ports --json | jq -c "$1"; }
is_free() { ! socat -u /dev/null "TCP:127.0.0.1:$1" 2>/dev/null; }

# bats test_tags=remote
@test "a server that nobody foresaw is listed, published and removed, with no network" {
    start_sandbox sclaude --network none
    serve_inside ::1 5173
    assert_equal "$(listed .)" '{"forwarded":[],"listening":[5173]}'
    ports add "$PORT:5173"
    assert_status 0
    run python3 streams.py check "$PORT" 50
    assert_status 0
    assert_lines 'connections at once: 200'
    assert_equal "$(isolated sagent ps --json | jq -c ".sandboxes[] | select(.workspace == \"$WORKSPACE\").ports")" \
        "[{\"port\":5173,\"host_port\":$PORT,\"direction\":\"to_sandbox\"}]"
    ports remove 5173
    assert_status 0
    is_free "$PORT"
    ports remove 5173
    assert_status 2
}

@test "half-dead connections do not use a port up, and one too many is refused with a message" {
    cp "$SUPPORT/crowd.py" .
    start_sandbox sclaude --publish "$PORT:3000"
    inside <<<'setsid -f python3 crowd.py serve 3000 >/dev/null 2>&1; until [ -e hoarding ]; do sleep 0.05; done'
    run python3 crowd.py check "$PORT"
    assert_lines 'answered after others had gone: 700' 'answered while all stay: 512'
    launch sagent changes
    assert_contains "$stderr" 'refused, because 512 were open'
}

@test "--publish holds a port until the run ends, and a busy port is refused" {
    start_sandbox sclaude --publish "$PORT:3000"
    serve_inside 127.0.0.1 3000
    echoes "$PORT"
    assert_matches "$(ss -Hltn "sport = $PORT")" " 127.0.0.1:$PORT "
    launch scodex --publish "$PORT" shell -c true
    assert_refused "port $PORT is in use"
    local other
    other=$(free_port)
    on_host python3 streams.py serve 127.0.0.1 "$other"
    wait_for 10 echoes "$other"
    ports add "$other:3000"
    assert_refused "port $other is in use"
    launch sagent stop
    is_free "$PORT"
}

@test "a port below 1024 is published by the engine, also behind the gate" {
    [[ $ENGINE == docker && $(engine_info '.SecurityOptions | tostring') != *rootless* ]] || skip "needs an engine that is root"
    local network port=$((700 + RANDOM % 300))
    for network in open allowlist; do
        start_sandbox sclaude --network $network --publish "$port:3000"
        serve_inside 127.0.0.1 3000
        echoes "$port"
        launch sagent stop
    done
}

@test "SAGENT_PORTS=auto follows what listens, and a WebSocket gets through" {
    local port=$((20000 + PORT % 10000))
    start_sandbox SAGENT_PORTS=auto sclaude
    cat >websocket.py <<'EOS'
import base64, hashlib, re, socket, sys
client = socket.create_server(("127.0.0.1", int(sys.argv[1]))).accept()[0]
key = re.search(rb"(?i)sec-websocket-key: (\S+)", client.recv(4096))[1] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
client.sendall(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: "
               + base64.b64encode(hashlib.sha1(key).digest()) + b"\r\n\r\n\x81\x06reload")
EOS
    inside <<<"setsid -f python3 websocket.py $port >/dev/null 2>&1"
    wait_for 10 eval '[[ $(listed ".forwarded | length") == 1 ]]'
    run socat -t 2 - "TCP:127.0.0.1:$port" <<<$'GET / HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r'
    assert_contains "$output" 's3pPLMBiTxaQ9kYGzzhZRbK+xOo='
    assert_contains "$output" reload
    wait_for 10 eval '[[ $(listed ".forwarded | length") == 0 ]]'
}

@test "a server in a nested container is reached, though that container publishes nothing" {
    start_sandbox sclaude
    inside <<'EOS'
mkdir /tmp/root && cd /tmp/root && mkdir usr && ln -s usr/lib usr/lib64 usr/bin .
podman run -d -v /usr:/usr:ro --rootfs /tmp/root socat TCP-LISTEN:8123,bind=127.0.0.1,fork EXEC:cat >/dev/null 2>&1
EOS
    wait_for 20 eval '[[ $(listed .listening) == *8123* ]]'
    ports add "$PORT:8123"
    echoes "$PORT"
}

@test "psql reaches the host's PostgreSQL in every network mode, and no other port" {
    local bin network other
    bin=$WORKSPACE/postgresql/bin
    unpack postgresql
    with_env SAGENT_CHECKPOINT=0
    "$bin/initdb" --no-sync -U tester -D "$TEST_DIR/db" >/dev/null
    on_host "$bin/postgres" -D "$TEST_DIR/db" -p "$PORT" -k '' -h 127.0.0.1
    other=$(free_port)
    on_host python3 streams.py serve 127.0.0.1 "$other"
    wait_for 30 "$bin/pg_isready" -q -h 127.0.0.1 -p "$PORT"
    for network in open allowlist none; do
        inside sclaude --network $network --host-port "$PORT:5432" <<EOS
$bin/psql -h localhost -U tester -Atc 'select 6 * 7' postgres
report other socat -u /dev/null TCP:localhost:$other
report named getent hosts host.docker.internal
EOS
        assert_lines 42 'other: no' 'named: yes'
    done
}

@test "a host port is added to a running sandbox, and taken away again" {
    on_host python3 streams.py serve ::1 "$PORT"
    start_sandbox sclaude --network none
    ports add --host "$PORT:80"
    assert_status 0
    inside <<<'echo hello | socat -t 2 - TCP:host.docker.internal:80'
    assert_equal "$output" hello
    assert_equal "$(listed .listening)" '[]'
    ports add --host 1:80
    assert_status 2
    ports remove --host 80
    wait_for 10 eval 'inside <<<"! socat -u /dev/null TCP:localhost:80"'
}

@test "a model on the host's loopback just works, also through the broker, and not with no network" {
    local options
    on_host python3 "$SUPPORT/model_server.py" --host 127.0.0.1 --log "$TEST_DIR/requests" --announce "$TEST_DIR/url"
    wait_for 10 test -s "$TEST_DIR/url"
    MODEL_URL=$(sed s/127.0.0.1/localhost/ "$TEST_DIR/url")
    with_env "ANTHROPIC_BASE_URL=$MODEL_URL" "ANTHROPIC_API_KEY=$FAKE_ANTHROPIC_KEY" "HTTPS_PROXY=$MODEL_URL" NO_PROXY=localhost,127.0.0.1 \
        SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1,CLAUDE_CODE_MAX_RETRIES=1
    for options in '' '--network allowlist --set SAGENT_CREDENTIALS=broker'; do
        : >"$TEST_DIR/requests"
        # shellcheck disable=SC2086 # several words
        launch ${options:+HTTPS_PROXY=} sclaude $options -p '<run>echo made-$((6 * 7))</run>'
        assert_contains "$output" made-42
        refute_contains "$stderr" loopback
        grep -q "$FAKE_ANTHROPIC_KEY" "$TEST_DIR/requests"
    done
    inside sclaude --network none <<<true
    assert_matches "$stderr" 'ANTHROPIC_BASE_URL names .*loopback'
}

@test "an allowed port of the host's loopback answers, directly and through the proxy, also when allowed later" {
    local later
    later=$(free_port)
    echo served >index.html
    on_host python3 -m http.server --bind 127.0.0.1 "$PORT"
    on_host python3 -m http.server --bind 127.0.0.1 "$later"
    start_sandbox sclaude --network allowlist --allow-host "127.0.0.1:$PORT"
    launch sagent network allow "localhost:$later"
    assert_status 0
    inside <<<"curl -fsS http://127.0.0.1:$PORT; curl -fsS --noproxy '' http://127.0.0.1:$PORT; curl -fsS http://localhost:$later"
    assert_equal "$(xargs <<<"$output")" 'served served served'
}

@test "with the ssh agent, git signs and pushes, no key enters, and the agent cannot be changed" {
    mkdir tools repository && cd tools && WORKSPACE=$PWD unpack openssh && cd ../repository
    mkdir "$HOME/.ssh"
    ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/work"
    ssh-keygen -q -t ed25519 -N '' -f "$TEST_DIR/server"
    printf 'Host forge\nHostName localhost\nPort %s\nUser %s\nIdentityFile ~/.ssh/work\nIdentitiesOnly yes\n' "$PORT" "$(id -un)" >"$HOME/.ssh/config"
    echo "[localhost]:$PORT $(<"$TEST_DIR/server.pub")" >"$HOME/.ssh/known_hosts"
    echo "test@example.test $(<"$HOME/.ssh/work.pub")" >"$TEST_DIR/signers"
    printf '[user]\nname = Test\nemail = test@example.test\nsigningkey = ~/.ssh/work\n[gpg]\nformat = ssh\n[commit]\ngpgsign = true\n' >"$HOME/.gitconfig"
    on_host "$WORKSPACE/tools/openssh/bin/sshd" -D -e -f /dev/null -h "$TEST_DIR/server" -o "ListenAddress=127.0.0.1:$PORT" -o PidFile=none \
        -o "AuthorizedKeysFile=$HOME/.ssh/work.pub" -o StrictModes=no -o KbdInteractiveAuthentication=no
    on_host ssh-agent -D -a "$TEST_DIR/agent"
    wait_for 10 env SSH_AUTH_SOCK="$TEST_DIR/agent" ssh-add -q "$HOME/.ssh/work"
    git init -q -b main . && git init -q --bare "$TEST_DIR/remote"
    git remote add origin "forge:$TEST_DIR/remote"
    inside "SSH_AUTH_SOCK=$TEST_DIR/agent" SAGENT_SSH_AGENT=1 SAGENT_GIT_PROTOCOL=ssh sclaude --host-port "$PORT" <<'EOS'
git commit -q --allow-empty -m signed && git push -q origin main
report key grep -rqs 'PRIVATE KEY' ~/.ssh/ /dev/shm/sagent /run/sagent
report emptied ssh-add -D
report listed ssh-add -l
EOS
    assert_lines 'key: no' 'emptied: no' 'listed: yes'
    git -C "$TEST_DIR/remote" -c "gpg.ssh.allowedSignersFile=$TEST_DIR/signers" verify-commit main
    inside "SSH_AUTH_SOCK=$TEST_DIR/agent" <<<'report listed ssh-add -l'
    assert_lines 'listed: no'
}

@test "a port that a server has on ::1 alone is busy, and removing a host port cuts its connections" {
    local other
    other=$(free_port)
    on_host python3 streams.py serve ::1 "$PORT"
    start_sandbox sclaude --host-port "$PORT:4000" --publish "$other:3000"
    inside <<<'setsid -f sh -c "socat -u TCP:localhost:4000 -; touch cut" >/dev/null; timeout 20 sh -c "until ss -Htn | grep -q :4000; do sleep 0.05; done"'
    [ ! -e cut ]
    ports remove --host 4000
    wait_for 10 test -e cut
    ports add "$PORT:5000"
    assert_refused 'in use'
}

@test "ports come back when the agent kills what holds one" {
    local other
    other=$(free_port)
    on_host python3 streams.py serve 127.0.0.1 "$other"
    start_sandbox sclaude --host-port "$other:4000" --publish "$PORT:3000"
    serve_inside 127.0.0.1 3000
    inside <<<'fuser -k 4000/tcp'
    wait_for 20 echoes "$PORT"
    inside <<<'echo hello | socat -t 2 - TCP:localhost:4000'
    assert_equal "$output" hello
}

@test "behind the gate, its forwarders are not the sandbox's servers, and the host's name needs no proxy" {
    local model=$((20000 + PORT % 10000))
    echo served >index.html
    on_host python3 -m http.server --bind 127.0.0.1 "$PORT"
    with_env "ANTHROPIC_BASE_URL=http://127.0.0.1:$model" SAGENT_PORTS=auto SAGENT_NETWORK=allowlist "SAGENT_HOST_PORTS=$PORT:80"
    start_sandbox sclaude
    inside <<<'curl -sS --retry 3 http://host.docker.internal/'
    assert_equal "$output" served
    assert_equal "$(listed .listening)" '[]'
    is_free "$model"
}
