#!/usr/bin/env bats
# What depends on the host's kernel, init and security modules. It needs no network and starts few sandboxes,
# so that `make test-vm` can run it under an emulator.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"
# shellcheck source=../support/network.bash
source "$SUPPORT/network.bash"

needs_nested() { [[ $EUID != 0 && -w /dev/fuse && -w /dev/net/tun ]] || skip "needs an ordinary user and the two devices"; }
has_apparmor() { [[ $(engine_info '.host.security.apparmorEnabled // any(.SecurityOptions[]; contains("apparmor"))') == true ]]; }

teardown() {
    e2e_teardown
    [[ ! ${MOCK_NAME:-} ]] || stop_mock
}

# check_nested_networks COMMAND: runs that first.
check_nested_networks() {
    needs_nested
    cat >compose.yaml <<'EOS'
name: pair
services:
  server: {image: tiny, command: [socat, "tcp-listen:80,fork", "exec:echo served"], ports: ["8080:80"], stop_signal: SIGKILL}
  client: {image: tiny, command: [socat, -u, "tcp:server:80,retry=60", "-"], depends_on: [server]}
EOS
    inside sclaude --env "FIRST=$1" <<'EOS'
eval "$FIRST"
programs=(/usr/bin/socat /usr/bin/echo)
tar -ch "${programs[@]}" $(ldd "${programs[@]}" | grep -o '\s/[^ ]*' | tr -d ' \t' | sort -u) 2>/dev/null | docker import - tiny >&2
podman run --rm tiny echo "podman: ran"
docker run --rm tiny echo "docker: ran"
echo "by name: $(docker compose run --rm --no-TTY client </dev/null)"
echo "by port: $(socat -u tcp:localhost:8080 -)"
docker run --rm --publish 8080:80 tiny echo 2>&1 | sed 's/^/refused: /'
docker compose down >&2
EOS
    assert_lines {podman,docker}": ran" {"by name","by port"}": served"
    assert_matches "$output" '^refused: .*address already in use'
}

@test "the sandbox is confined, and undo takes a run back" {
    git init -q && echo one >work && touch "$HOME/private"
    inside sclaude --no-docker <<EOS
grep -E '^(CapEff|CapBnd|Seccomp):' /proc/self/status | tr -d '\t'
echo "profile: \$(cat /proc/self/attr/apparmor/current 2>/dev/null)"
report "home visible" test -e $HOME/private
report namespace unshare --user true
touch .git/hooks/pre-commit
echo two >work; git config core.pager planted
EOS
    assert_lines CapEff:0000000000000000 CapBnd:00000000000404db Seccomp:2 "home visible: no"
    [ ! -e .git/hooks/pre-commit ]
    [[ $ENGINE != docker ]] || assert_lines "namespace: no"
    ! has_apparmor || assert_matches "$output" '^profile: .*enforce'
    refute git config core.pager
    launch SAGENT_ASSUME_YES=1 sagent changes undo
    assert_equal "$(<work)" one
}

@test "limits are really enforced" {
    limits_are_enforced || skip "this engine enforces none"
    settings MEMORY_LIMIT=128m PIDS_LIMIT=40 CPU_LIMIT=0.5
    inside sclaude --no-docker <<'EOS'
report hog python3 -c 'b"x" * (400 << 20)'
report forks python3 -c 'import subprocess; [subprocess.Popen(["sleep", "600"]) for _ in range(60)]' 2>/dev/null
for process in /proc/[0-9]*; do read -r name <"$process/comm" && [ "$name" = sleep ] && kill "${process#/proc/}"; done || true
timeout 3 sh -c 'while :; do :; done' || true
cat /sys/fs/cgroup/cpu.stat /sys/fs/cgroup/cpu/cpu.stat 2>/dev/null | awk '$1 == "nr_throttled" && $2 > 0 { print "throttled" }'
EOS
    assert_lines {hog,forks}": no" throttled
}

@test "nested containers have networks, Compose finds its services, and a failure says why" {
    check_nested_networks true
}

@test "the same on a kernel whose nftables cannot look up routes" {
    ((${PATIENCE:-1} < 10)) || skip "it is slow here, and the kernel's answer is faked, so the platform has no say"
    sed "s|WORKSPACE|$WORKSPACE|" >nft <<'EOS'
#!/bin/sh
case "$*" in *-) ;; *) exec /usr/sbin/real-nft "$@" ;; esac
rules=$(cat)
case $rules in *'"fib"'*) touch WORKSPACE/refused; echo "Could not process rule: No such file or directory" >&2; exit 1 ;; esac
echo "$rules" | /usr/sbin/real-nft "$@"
EOS
    check_nested_networks "$(root_runs 'mv /usr/sbin/nft /usr/sbin/real-nft; install nft /usr/sbin')"
    [ -e refused ]
}

@test "the gate lets through what is listed, and nothing gets round it" {
    start_mock
    use_mock
    inside "SAGENT_NETWORK_ALLOW=none, one.example.test, $MOCK" sclaude --network allowlist <<EOS
report listed curl -fsS -m 200 --cacert mock.pem -o /dev/null https://one.example.test/
report unlisted curl -fsS -m 200 --cacert mock.pem -o /dev/null https://two.example.test/
report round curl -fsS -m 20 --noproxy '*' -o /dev/null http://$MOCK/
EOS
    assert_lines "listed: yes" {unlisted,round}": no"
}

@test "doctor finds the confinement and nested containers in order" {
    needs_nested
    launch sclaude --network none doctor
    assert_matches "$output" '^PASS +confinement'
    assert_matches "$output" '^(PASS|WARN) +nested +a container ran on a bridge network'
}
