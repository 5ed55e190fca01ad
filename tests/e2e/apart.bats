#!/usr/bin/env bats
# Sandboxes have the open network, and no way to one another.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

GET='get() { report "$1" curl -fsS -m 3 -o /dev/null "${@:2}"; }'

# Sets OUTSIDE to the URL of a server on this computer, which a sandbox reaches over its network and no channel.
serve_outside() {
    local port
    port=$(free_port)
    mkdir "$TEST_DIR/empty"
    (cd "$TEST_DIR/empty" && exec python3 -m http.server "$port") </dev/null >/dev/null 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 20 curl -fs --noproxy '*' -o /dev/null "http://127.0.0.1:$port/"
    OUTSIDE=http://host.docker.internal:$port/
}

enter_project() { mkdir -p "$TEST_DIR/$1" && cd "$TEST_DIR/$1" || return; }

# Prints each address of the container that runs it, as a URL has it.
ADDRESSES='ip -o address show up | awk '\''$2 != "lo" { sub("/.*", "", $4)
    print $3 == "inet" ? $4 : "[" $4 ($4 ~ /^fe80/ ? "%25" $2 : "") "]" }'\'

# Under rootless Podman all have the same address, so only the port tells whose server has answered.
SERVE='setsid -f socat TCP6-LISTEN:4321,fork,ipv6only=0 "SYSTEM:sed -n /^.$/q; echo HTTP/1.0 200; echo" >/dev/null 2>&1
    curl -fs --noproxy "*" --retry 20 --retry-delay 1 --retry-connrefused http://127.0.0.1:4321/'

# assert_unreached ADDRESSES [OPTION...]: from a new sandbox here, which does reach the server outside.
assert_unreached() {
    assert_matches "$1" '^[0-9.]+$'
    inside ANTHROPIC_API_KEY=fake sclaude "${@:2}" <<EOS
$GET
get outside --noproxy '*' $OUTSIDE
for address in $(xargs printf '"%s" ' <<<"$1"); do
    get neighbour --globoff --noproxy '*' "http://\$address:4321/" &
    get neighbour --globoff --noproxy '' "http://\$address:4321/" &
done
wait
EOS
    assert_lines 'outside: yes' 'neighbour: no'
    refute_contains "$output" 'neighbour: yes'
}

@test "a sandbox reaches a server outside, and not another sandbox's, also through its gate" {
    local addresses
    serve_outside
    enter_project a
    start_sandbox sclaude
    inside <<<"$SERVE; $GET; get outside $OUTSIDE; $ADDRESSES"
    assert_lines 'outside: yes'
    addresses=$(grep -v outside <<<"$output")
    enter_project b
    assert_unreached "$addresses"
    assert_unreached "$addresses" --set SAGENT_CREDENTIALS=broker
}

@test "a sandbox does not reach another run's gate" {
    local gate
    serve_outside
    enter_project a
    start_sandbox sclaude --network internet
    gate=$(gate_here)
    engine exec "$gate" bash -ec "$SERVE"
    enter_project b
    assert_unreached "$(engine exec "$gate" bash -c "$ADDRESSES")"
}

@test "with SAGENT_SHARED_NETWORK they do reach one another" {
    with_env SAGENT_SHARED_NETWORK=1
    enter_project a
    start_sandbox sclaude
    inside <<<"$SERVE; hostname -I | cut -d ' ' -f 1"
    enter_project b
    inside <<<"$GET; get neighbour http://$output:4321/"
    assert_lines 'neighbour: yes'
}

# On a shared bridge of netavark before 1.9, the gateway takes the lowest hardware address among the containers, so
# only the coming or going of that one did harm. Here every sandbox but the last ends under the others.
@test "a running sandbox keeps its network while others start and end" {
    local number pids=()
    serve_outside
    for number in 1 2 3 4 5 6; do
        enter_project "p$number"
        in_background sclaude --no-docker --set SAGENT_CHECKPOINT=0 shell -c "until [ -e stop ]; do
            if curl -fs -m $((3 * ${PATIENCE:-1})) -o /dev/null $OUTSIDE; then echo ok; else echo lost; fi >>tries; sleep 0.2; done"
        pids+=("$SANDBOX_PID")
        wait_for 60 test -s tries
    done
    for number in 1 2 3 4 5 6; do
        touch "$TEST_DIR/p$number/stop"
        wait "${pids[number - 1]}"
        sleep 0.5
    done
    assert_equal "$(sort -u "$TEST_DIR"/p?/tries)" ok
}
