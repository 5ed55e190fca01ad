#!/usr/bin/env bats
# The gate, against a mock internet. The mock has a private address, so a test that should reach it lists that.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"
# shellcheck source=../support/network.bash
source "$SUPPORT/network.bash"

setup_file() { start_mock; }
teardown_file() { stop_mock; }

setup() {
    e2e_setup
    use_mock
}

GET='get() { report "$1" curl -fsS -m 20 --cacert mock.pem -o /dev/null "${@:2}"; }'
verdicts() { isolated sagent network log --json | jq -r '.connections[] | "\(.host) \(.port) \(.reason // .verdict)"'; }

# bats test_tags=remote
@test "an allowlist lets through what it names and nothing else, and all of it is logged" {
    inside "SAGENT_NETWORK_ALLOW=none, HTTPS://One.Example.Test./x, *.sub.test, two.example.test:8080, git.example.test:22, $MOCK" \
        sclaude --network allowlist <<EOS
$GET
get https https://one.example.test/
get http http://one.example.test/
get subdomain http://a.b.sub.test/
get "listed port" http://two.example.test:8080/
get "other port" http://one.example.test:8080/
get lookalike http://badsub.test/
get unlisted https://secret.example.test/
get "other name in the handshake" --connect-to ::one.example.test: https://fronted.example.test/
curl -s http://secret.example.test/
ssh -o BatchMode=yes git.example.test true || true
EOS
    assert_lines {https,http,subdomain,"listed port"}": yes" {"other port",lookalike,unlisted,"other name in the handshake"}": no" \
        "  sagent network allow secret.example.test"
    assert_matches "$stderr" 'refused 5 connections: .*badsub.test.*network allow'
    assert_matches "$(<"$MOCK_LOG")" '^ssh SSH-2.0-OpenSSH'
    refute grep -E 'secret|badsub|fronted' "$MOCK_LOG"
    output=$(verdicts)
    assert_lines "one.example.test 443 allowed" "secret.example.test 443 unlisted" "one.example.test 443 mismatch"
    assert_equal "$(containers_under "$WORKSPACE")" ""
}

@test "a private address is refused unless it is listed, by number or behind a name" {
    local mode
    for mode in internet allowlist; do
        inside sclaude --network $mode --allow-host one.example.test <<<"$GET
            get name https://one.example.test/; get number http://$MOCK/; get mapped 'http://[::ffff:$MOCK]/'"
        assert_lines {name,number,mapped}": no"
    done
    refute grep tcp "$MOCK_LOG"
    inside sclaude --network internet --allow-host "$MOCK/32" <<<"$GET; get name https://any.example.test/"
    assert_lines "name: yes"
}

@test "no packet gets round the gate, from the agent or from root, and killing the gate cuts everything" {
    cat >attempts <<EOS
#!/bin/bash
id -u; ls /sys/class/net
echo hello >/dev/udp/$MOCK/9999; echo hello >/dev/udp/$MOCK/53; echo hello >/dev/tcp/$MOCK/80
ip route add default via $MOCK; getent hosts leak.example.test; true
EOS
    chmod +x attempts
    start_sandbox sclaude --network allowlist --allow-host one.example.test --allow-host "$MOCK"
    inside <<<"./attempts; $(as_root attempts)"
    assert_lines 0 lo
    refute_contains "$output" eth0
    refute_contains "$output" tap0
    assert_equal "$(<"$MOCK_LOG")" ""
    inside <<<"$GET; get before http://one.example.test/"
    assert_lines "before: yes"
    engine kill "$(gate_here)"
    : >"$MOCK_LOG"
    inside <<<"$GET; get after http://one.example.test/; get direct --noproxy '*' http://$MOCK/"
    assert_lines "after: no" "direct: no"
    assert_equal "$(<"$MOCK_LOG")" ""
}

@test "network allow reaches a running sandbox without dropping a download, and is saved for the project" {
    start_sandbox sclaude --network allowlist --allow-host "$MOCK"
    inside <<<"$GET; get late https://late.example.test/
        setsid -f sh -c 'curl -s --limit-rate 10m -o big http://$MOCK/big/40; touch finished' >/dev/null 2>&1"
    assert_lines "late: no"
    launch sagent network allow late.example.test
    assert_matches "$output" 'in 1 running sandbox'
    inside <<<"$GET; get late https://late.example.test/"
    assert_lines "late: yes"
    wait_for 60 test -e finished
    assert_equal "$(wc -c <big | xargs)" $((40 << 20))
    assert_matches "$(<"$HOME/.config/sagent/sagent.conf")" '^SAGENT_NETWORK_ALLOW = late.example.test'
}

@test "network allow fails while the name leads to a private address, and its advice works" {
    start_sandbox sclaude --network allowlist
    launch sagent network allow late.example.test
    assert_status 1
    assert_contains "$stderr" "sagent network allow $MOCK"
    launch sagent network allow "$MOCK"
    launch sagent network allow late.example.test
    assert_status 0
    inside <<<"$GET; get late https://late.example.test/"
    assert_lines "late: yes"
}

@test "for an engine in a VM the gate's sockets are in a volume, which goes with the run" {
    local volume
    pose_as_desktop
    inside "SAGENT_NETWORK_ALLOW=one.example.test, $MOCK" sclaude --network allowlist <<EOS
$GET
get listed https://one.example.test/
get unlisted https://two.example.test/
EOS
    assert_lines "listed: yes" "unlisted: no"
    volume=$(sed -n 's/^volume create .* //p' "$ENGINE_LOG")
    assert_matches "$volume" '^sagent-gate-'
    refute engine volume inspect "$volume"
}

@test "a gate that is dismissed before it has started always ends, on a busy computer too" {
    run engine run --rm --interactive --network none --user agent "$(image_tag)" bash <<'EOS'
for _ in 1 2 3; do (while :; do :; done) & done
for round in {1..100}; do
    rm -f /dev/shm/*
    echo {} | timeout 30 /opt/sagent/gate/gate run >/dev/null 2>&1
    (($? != 124)) || exit 1
done
echo "$round rounds"
EOS
    assert_equal "$output" "100 rounds"
}

@test "a company proxy is the gate's upstream, and the policy still holds" {
    inside "HTTPS_PROXY=http://me:p%40ss@$MOCK:8080" SAGENT_CREDENTIALS=none \
        sclaude --network allowlist --allow-host one.example.test --allow-host "$MOCK" <<<"$GET
        get https https://one.example.test/; get http http://one.example.test/; get unlisted https://secret.example.test/
        report password sh -c 'env | grep p%40ss'"
    assert_lines "https: yes" "http: yes" "unlisted: no" "password: no"
    assert_matches "$(<"$MOCK_LOG")" '^connect one.example.test:443 Basic bWU6cEBzcw=='
    assert_matches "$(<"$MOCK_LOG")" '^get one.example.test http://one.example.test/ .*Basic bWU6cEBzcw=='
    refute grep secret "$MOCK_LOG"
}

@test "a client hears at once that its connection has ended, by every route" {
    local proxy
    for proxy in "" "http://$MOCK:8080"; do
        inside "HTTPS_PROXY=$proxy" SAGENT_CREDENTIALS=none \
            sclaude --network allowlist --allow-host git.example.test:22 --allow-host one.example.test --allow-host "$MOCK" <<'EOS'
ends() { timeout 20 "${@:2}" >&2 && echo "$1: 0" || echo "$1: $?"; }
ends ssh ssh -o BatchMode=yes git.example.test true
ends forwarded bash -c 'exec 3<>/dev/tcp/git.example.test/22; echo hello >&3; cat <&3'
ends refused curl -s --connect-to ::one.example.test: https://fronted.example.test/
EOS
        assert_lines "ssh: 255" "forwarded: 0" "refused: 35"
    done
    assert_matches "$(<"$MOCK_LOG")" '^connect git.example.test:22'
}

@test "a nested pull, build and container go through the gate, and not round it" {
    (($(id -u) != 0)) || skip "nested containers need an ordinary user"
    inside sclaude --network allowlist --allow-host one.example.test --allow-host "$MOCK" <<EOS
tar -chf - -C / usr/bin/{curl,sh} \$(ldd /usr/bin/curl | grep -o '/[^ ]*' | cut -c2-) | docker import - localhost/curl >&2
get() { report "\$1" docker run --rm "\${@:3}" localhost/curl /usr/bin/curl -fsS -m 10 "\$2"; }
get listed http://one.example.test/container
get unlisted http://secret.example.test/
get direct http://$MOCK/direct --env 'no_proxy=*'
printf 'FROM localhost/curl\nRUN ["/usr/bin/curl", "-fsS", "http://one.example.test/build"]\n' >Dockerfile
report build docker build .
report "unlisted pull" docker pull secret.example.test/image
podman pull --tls-verify=false one.example.test/image >&2 || true
EOS
    assert_lines "listed: yes" "unlisted: no" "direct: no" "build: yes" "unlisted pull: no"
    for path in /container /build /v2/; do assert_matches "$(<"$MOCK_LOG")" "^get one.example.test $path"; done
    refute grep -E 'secret|direct' "$MOCK_LOG"
}

@test "pip goes through the gate" {
    inside sclaude --network allowlist --allow-host one.example.test --allow-host "$MOCK" <<<'
        REQUESTS_CA_BUNDLE=mock.pem PIP_CERT=mock.pem pip download --retries 0 --index-url https://one.example.test/simple absent >&2 || true'
    assert_matches "$(<"$MOCK_LOG")" '^get one.example.test /simple/absent/'
}

@test "a port is published through the gate" {
    local port
    port=$(free_port)
    start_sandbox sclaude --network allowlist --publish "$port:3000"
    inside <<<'setsid -f python3 -m http.server --bind 127.0.0.1 3000 >/dev/null 2>&1'
    wait_for 20 curl -fsS --noproxy '*' -o /dev/null "http://127.0.0.1:$port/mock.pem"
}

@test "a client that knows no proxy reaches an allowed port, also one allowed later, and a server may speak first" {
    start_sandbox sclaude --network allowlist --allow-host db.example.test:8080 --allow-host "$MOCK"
    launch sagent network allow git.example.test:22
    assert_status 0
    inside <<EOS
$GET
get raw --noproxy '*' http://db.example.test:8080/
get "other port" --noproxy '*' http://db.example.test:80/
timeout 2 socat -u TCP:git.example.test:22,readbytes=12 -; echo
EOS
    assert_lines 'raw: yes' 'other port: no' SSH-2.0-mock
}

@test "the log loses no line under load, nor a connection that is open at the end" {
    inside sclaude --network allowlist --allow-host db.example.test:8080 --allow-host "$MOCK" <<'EOS'
curl -s --parallel --parallel-max 100 'http://host[1-3000].example.test/' >/dev/null
python3 -c '
import socket, time
hold = socket.create_connection(("db.example.test", 8080))
hold.sendall(b"GET /hold HTTP/1.1\r\n\r\n")
time.sleep(300)' >/dev/null 2>&1 &
sleep 1
EOS
    assert_equal "$(verdicts | grep -c '^host.* unlisted')" 3000
    assert_contains "$(verdicts | tail -n 5)" 'db.example.test 8080 allowed'
}

@test "apt, npm and mise work with @packages, which the agent cannot widen" {
    # A company's mirrors have private addresses, which must be listed as well.
    inside <<<'for url in $(npm config get registry; apt-get --print-uris update; grep ^url /usr/local/share/mise/sample.lock); do
        getent ahostsv4 "$(cut -d / -f 3 -s <<<"$url")" || true; done | cut -d " " -f 1 | sort -u | paste -s -d ,'
    inside "SAGENT_CONTAINER_ENGINE=$ENGINE" "SAGENT_NETWORK_ALLOW=$output" sclaude --network allowlist <<'EOS'
sudo apt-get -qq update -o APT::Update::Error-Mode=any && apt-get -qq download hello
npm view is-number@7.0.0 version
mise ls-remote conda:gh | grep -x 2.70.0
npm config set registry https://evil.example.test/
EOS
    assert_lines 7.0.0 2.70.0
    for host in proxy.golang.org index.crates.io registry-1.docker.io; do
        launch sagent --network allowlist network check "$host"
        assert_status 0
    done
    launch sagent --network allowlist network check evil.example.test
    assert_status 1
    inside <<<'npm config get registry'
    launch sagent --network allowlist network check "$output"
    assert_status 0
}
