#!/usr/bin/env bats
# Confinement, as a process in the sandbox sees it.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

# CHOWN, DAC_OVERRIDE, FOWNER, FSETID, SETGID, SETUID, NET_BIND_SERVICE, SYS_CHROOT
EIGHT_CAPABILITIES=$(printf %016x $((1 << 0 | 1 << 1 | 1 << 3 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 10 | 1 << 18)))

skip_as_root() {
    ((EUID != 0)) || skip "for a root host user the agent is root"
}

observe_confinement() {
    inside "$@" <<'EOS'
awk '/^(CapBnd|NoNewPrivs|Seccomp):/ { print $1, $2 }' /proc/self/status
report fuse test -c /dev/fuse
report tun test -c /dev/net/tun
report sysctl-read-only grep -qE ' /proc/sys ro[, ]' /proc/self/mountinfo
EOS
}

# bats test_tags=remote
@test "the agent has the host's ids, and its files keep their owner" {
    inside <<'EOS'
echo "ids: $(id -u):$(id -g)"
echo "home: $HOME"
echo "user: $(id -un)"
touch made
EOS
    assert_lines "ids: $(id -u):$(id -g)" "home: $HOME"
    assert_equal "$(owner_of made)" "$(owner_of .)"
    if ((EUID == 0)); then assert_matches "$stderr" root; else assert_lines "user: agent"; fi
}

@test "without nested mode: eight capabilities, seccomp on, no extra device" {
    observe_confinement sclaude --no-docker
    assert_lines "CapBnd: $EIGHT_CAPABILITIES" "NoNewPrivs: 0" "Seccomp: 2" "fuse: no" "tun: no" "sysctl-read-only: yes"
}

# bats test_tags=remote
@test "nested mode: the same capabilities, seccomp on, two devices" {
    observe_confinement sclaude --docker
    assert_lines "CapBnd: $EIGHT_CAPABILITIES" "NoNewPrivs: 0" "Seccomp: 2" "sysctl-read-only: yes"
    if [[ $(uname -s) == Linux && ! (-e /dev/fuse && -e /dev/net/tun) ]]; then
        assert_matches "$stderr" '/dev/(fuse|net/tun)'
    else
        assert_lines "fuse: yes" "tun: yes"
    fi
}

@test "the filter goes by a call's arguments, and by the setting" {
    cat >calls.py <<'EOS'
import ctypes, errno, os, socket
libc = ctypes.CDLL(None, use_errno=True)
def show(name, result):
    print(f"{name}:", errno.errorcode[ctypes.get_errno()] if result < 0 else "ok")
show("inet", libc.socket(socket.AF_INET, socket.SOCK_STREAM, 0))
show("vsock", libc.socket(socket.AF_VSOCK, -1, 0))
show("fixed-addresses", libc.personality(0x40000))
show("read-implies-exec", libc.personality(0x400000))
show("io_uring", libc.syscall(425, 0, 0))
show("unshare", libc.unshare(0))
CLONE_NEWUSER_AND_FS = 0x10000200  # the kernel rejects these together
show("clone", libc.syscall({"x86_64": 56, "aarch64": 220}[os.uname().machine], CLONE_NEWUSER_AND_FS, 0, 0, 0, 0))
EOS
    inside sclaude --no-docker <<<'python3 calls.py'
    assert_lines {inet,fixed-addresses}": ok" {vsock,read-implies-exec}": ENOSYS" {io_uring,unshare,clone}": EPERM"
    inside SAGENT_SYSCALLS=namespaces,sockets <<<'python3 calls.py'
    assert_lines "unshare: ok" {clone,vsock}": EINVAL" "read-implies-exec: ENOSYS" "io_uring: EPERM"
}

@test "the agent itself holds no capability" {
    skip_as_root
    inside <<'EOS'
awk '/^Cap(Eff|Prm|Amb):/ { print $1, $2 }' /proc/self/status
report write-etc touch /etc/planted
report chown chown 0 "$(mktemp)"
EOS
    assert_lines "CapEff: 0000000000000000" "CapPrm: 0000000000000000" "CapAmb: 0000000000000000" \
        "write-etc: no" "chown: no"
}

@test "sibling folders, the host's home, its processes and the engine's socket are out of sight" {
    mkdir "$TEST_DIR/sibling"
    touch "$TEST_DIR/sibling/secret" "$HOME/secret"
    inside sclaude --no-docker --env "HOST_HOME=$HOME" <<'EOS'
report sibling test -e ../sibling
report home test -e "$HOST_HOME/secret"
report host-process grep -qsa 'bats-exec-tes[t]' /proc/[0-9]*/cmdline
echo "init: $(</proc/1/comm)"
echo "sockets: $(find /run /var/run/ /tmp -type s 2>/dev/null | wc -l)"
echo "socket mounts: $(grep -cE '(docker|podman|containerd)\.sock' /proc/self/mountinfo)"
EOS
    assert_lines "sibling: no" "home: no" "host-process: no" "init: tini" "sockets: 0" "socket mounts: 0"
}

@test "a default sandbox is labelled, unprivileged, off the engine's default bridge, and mounts nothing else of the host" {
    start_sandbox sclaude
    engine inspect "$(containers_under "$WORKSPACE")" >"$TEST_DIR/inspect.json"
    run jq -r --arg mine "$TEST_DIR/" '.[0] |
        "role: \(.Config.Labels["sagent.role"])", "workspace: \(.Config.Labels["sagent.workspace"])",
        "privileged: \(.HostConfig.Privileged)", .HostConfig.SecurityOpt[],
        "network: \((.NetworkSettings.Networks // {} | keys[0]) // .HostConfig.NetworkMode)",
        "other mounts: \([.Mounts[] | select(.Type == "bind").Source | select(contains($mine) | not)])"
    ' "$TEST_DIR/inspect.json"
    assert_lines "role: sandbox" "workspace: $WORKSPACE" "privileged: false" "label=disable" 'other mounts: ["/dev/null"]'
    assert_matches "$output" '^network: (sagent|sagent-[0-9]+|pasta|slirp4netns)$'
}

@test "sudo installs a package with apt-get, apt and dpkg" {
    inside <<'EOS'
mkdir -p probe/DEBIAN probe/usr/bin
chmod -R 755 probe
printf '%s\n' 'Package: probe' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: a probe' \
    >probe/DEBIAN/control
install /dev/stdin probe/usr/bin/probe <<<$'#!/bin/sh\necho installed'
dpkg-deb --root-owner-group --build probe /tmp/probe.deb >&2
sudo -n apt-get install -y /tmp/probe.deb >&2
probe
report apt sudo -n apt remove -y probe
report dpkg sudo -n dpkg --install /tmp/probe.deb
EOS
    assert_lines installed "apt: yes" "dpkg: yes"

    inside <<<'report kept command -v probe'
    assert_lines "kept: no"
}

@test "apt works in an installer's sudo sh -c, and anything else is told what to run" {
    inside <<'EOS'
sudo -- sh -c 'apt-get update 2>&1&& apt-get install -y --no-install-recommends hello' | grep -E '^(W|E):' || true
hello
sudo -E env DEBIAN_FRONTEND=noninteractive apt-get remove -y hello >&2
report removed test ! -e /usr/bin/hello
sudo make install 2>&1 || true
EOS
    assert_lines 'Hello, world!' 'removed: yes'
    assert_contains "$output" 'sudo apt-get install NAME'
    refute_contains "$output" 'W:'
}

@test "sudo runs nothing else" {
    skip_as_root
    inside <<'EOS'
report dpkg sudo -n dpkg --version
report sh sudo -n sh -c true
report cat sudo -n cat /etc/shadow
report login sudo -n -i true
EOS
    assert_lines "dpkg: yes" "sh: no" "cat: no" "login: no"
}

@test "/tmp is an executable tmpfs, /dev/shm fits a browser, and there are 8192 descriptors" {
    inside <<'EOS'
echo "tmp: $(stat -f -c %T /tmp)"
findmnt -no OPTIONS /tmp | tr , '\n'
cp /bin/true /tmp/true
report exec /tmp/true
report shm test "$(df -m --output=size /dev/shm | tail -n 1)" -ge 512
echo "descriptors: $(ulimit -n)"
report nproc test "$(ulimit -u)" = unlimited -o "$(ulimit -u | tr -cd 0-9)0" -ge 40960
EOS
    assert_lines "tmp: tmpfs" nosuid nodev "exec: yes" "shm: yes" "descriptors: 8192" "nproc: yes"
}

@test "--network none leaves only loopback" {
    local script='echo routes: $(tail -n +2 /proc/net/route | wc -l); report interface grep -v "^lo " <(ip -brief link show up)'
    inside <<<"$script"
    assert_lines "interface: yes"
    inside sclaude --network none <<<"$script"
    assert_lines "interface: no" "routes: 0"
}

@test "a runtime that the engine lacks stops the launch" {
    launch SAGENT_RUNTIME=no-such-runtime sclaude shell -c 'echo ran'
    assert_refused no-such-runtime
}
