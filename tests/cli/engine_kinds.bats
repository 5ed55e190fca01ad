#!/usr/bin/env bats
# Engines that need other flags, or that cannot give the agent its workspace.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "podman keeps the uid when rootless, under either name" {
    stub_podman . docker
    ok sclaude --dry-run
    assert_contains "$output" " --userns=keep-id "
    ok sclaude version --json
    assert_json .engine "rootless Podman 5.4.0"
    stub_podman '.host.security.rootless = false' docker
    ok sclaude --dry-run
    refute_contains "$output" keep-id
}

@test "the docker CLI on a rootful podman socket is recognised, and gets no podman flags" {
    stub_docker '.DockerRootDir = "/var/lib/containers/storage" | .PidsLimit = false'
    ok sclaude version --json
    assert_matches "$output" "Podman .* through the docker CLI"
    ok sclaude --dry-run
    assert_contains "$output" " --pids-limit="
    assert_contains "$output" "source=/dev/fuse,target=/dev/fuse --device-cgroup-rule 'c 10:229 rw'"
    refute_contains "$output" " --device "
    refute_contains "$output" --http-proxy
}

@test "a daemon that would change the files' owner or lose the exit status is refused before anything is built" {
    local reason filter
    while read -r reason filter; do
        stub_docker "$filter"
        cli sclaude
        assert_refused "$reason"
        cli sclaude build
        assert_refused "$reason"
    done <<'ROWS'
rootless.Docker .SecurityOptions += ["name=rootless"]
rootless.Podman .SecurityOptions += ["name=rootless"] | .DockerRootDir = "/home/me/.local/share/containers/storage"
Podman.4.6.or.later .ServerVersion = "4.5.1" | .DockerRootDir = "/var/lib/containers/storage"
userns-remap .SecurityOptions += ["name=userns"]
ROWS
    assert_only_looked
}

@test "a remote engine is refused unless the check is lifted" {
    cli DOCKER_HOST=ssh://me@build.test sclaude
    assert_refused "remote engine at ssh://me@build.test cannot see"
    cli DOCKER_HOST=build.test:2376 sclaude
    assert_refused "remote engine"
    assert_only_looked
    ok DOCKER_HOST=ssh://me@build.test SAGENT_SKIP_SHARE_CHECK=1 sclaude --dry-run
    ok DOCKER_HOST=tcp://127.0.0.1:2375 sclaude --dry-run
}

@test "a remote docker context is refused" {
    # Docker names the folder after the SHA-256 of the context's name.
    local meta=$HOME/.docker/contexts/meta/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
    mkdir -p "$meta"
    echo '{"Endpoints": {"docker": {"Host": "ssh://build.test"}}}' >"$meta/meta.json"
    echo '{"currentContext": "abc"}' >"$HOME/.docker/config.json"
    cli sclaude
    assert_refused "remote engine at ssh://build.test"
    ok DOCKER_CONTEXT=default sclaude --dry-run
}

@test "a remote podman is refused, and a podman machine is not" {
    uninstall docker
    stub_podman '.host.serviceIsRemote = true'
    cli CONTAINER_HOST=ssh://build.test/podman.sock sclaude
    assert_refused "remote engine"
    mkdir -p "$HOME/.config/containers"
    echo '{"Connection": {"Default": "far", "Connections": {"far": {"URI": "ssh://me@build.test/podman.sock"},
        "machine": {"URI": "ssh://core@127.0.0.1:5022/podman.sock"}}}}' >"$HOME/.config/containers/podman-connections.json"
    cli sclaude
    assert_refused "remote engine at ssh://me@build.test"
    ok CONTAINER_CONNECTION=machine sclaude --dry-run
}

@test "colima and Rancher Desktop see the home folder, and not what lies outside it" {
    local name outside=$BATS_TEST_DIRNAME
    for name in colima lima-rancher-desktop; do
        stub_docker ".Name = \"$name\""
        cd "$WORKSPACE"
        ok sclaude --dry-run
        cli sclaude --mount "$outside"
        assert_refused "extra mount.*VM cannot see it"
        cd "$outside"
        cli sclaude
        assert_refused "workspace.*VM cannot see it.*empty folder"
        ok SAGENT_SKIP_SHARE_CHECK=1 sclaude --dry-run
    done
    assert_only_looked
}

@test "colima's folder in /tmp counts as shared only while its VM has it" {
    stub_docker '.Name = "colima-work"'
    cd "$TEST_DIR"
    mkdir outside && cd outside
    cli sclaude
    assert_refused "\(it shares $HOME\)"
    mkdir -p "$HOME/.colima/_lima/colima-work"
    printf 'mounts:\n  - location: "~"\n  - location: /tmp/colima-work\n' >"$HOME/.colima/_lima/colima-work/lima.yaml"
    cli sclaude
    assert_refused "\(it shares $HOME, (/private)?/tmp/colima-work\)"
}

@test "a colima profile's mounts replace the default ones" {
    stub_docker '.Name = "colima-work"'
    mkdir -p "$HOME/.colima/work" "$TEST_DIR/shared files"
    printf '# - location: ~\nmounts:\n  - location: "%s"\n' "$TEST_DIR/shared files" >"$HOME/.colima/work/colima.yaml"
    cli sclaude
    assert_refused "colima's VM cannot see it"
    cd "$TEST_DIR/shared files"
    ok sclaude --dry-run
}

@test "AppArmor is turned off only in nested mode, and only where it is enforced" {
    ok sclaude --dry-run
    refute_contains "$output" apparmor
    stub_docker '.SecurityOptions += ["name=apparmor"]'
    ok sclaude --dry-run
    assert_contains "$output" " apparmor=unconfined "
    ok sclaude --no-docker --dry-run
    refute_contains "$output" unconfined
    stub_podman '.host.security.apparmorEnabled = true' docker
    ok SAGENT_APPARMOR=strict sclaude --dry-run
    assert_contains "$output" " apparmor=strict "
}

@test "a local podman is asked for no more than the hard limits that it inherits" {
    stub_podman . docker
    ulimit -n 1000
    ok sclaude --dry-run
    assert_contains "$output" " nofile=1000:1000 "
    # Podman lowers its own limit on processes to the kernel's number of ids.
    local most
    most=$({ ulimit -Hu && cat /proc/sys/kernel/pid_max 2>/dev/null; } | grep -v unlimited | sort -n | head -n 1)
    assert_contains "$output" " nproc=$most:$most "
}

@test "runc replaces crun only on hybrid cgroups, and only when it is there" {
    stub_podman '.host.cgroupVersion = "v1"' docker
    ok sclaude --dry-run
    refute_contains "$output" --runtime
    ln -s "$SUPPORT/stub-engine.sh" "$STUB/bin/runc"
    ok sclaude --dry-run
    if [[ -d /sys/fs/cgroup/unified ]]; then
        assert_contains "$output" " --runtime runc run "
    else
        refute_contains "$output" --runtime
    fi
    stub_podman . docker
    ok sclaude --dry-run
    refute_contains "$output" --runtime
}

@test "the docker CLI adds no hints to a run, and the sandbox still gets your own value" {
    : >"$STUB/has-image"
    cli DOCKER_CLI_HINTS=true DOCKER_CLI_HOOKS=true SAGENT_ENV=DOCKER_CLI_HOOKS sclaude shell -c true
    assert_equal "$(variable_of run DOCKER_CLI_HOOKS) $(variable_of run DOCKER_CLI_HINTS)" "false false"
    assert_contains "$(calls)" " --env SAGENT_VALUE_DOCKER_CLI_HOOKS "
    assert_equal "$(variable_of run SAGENT_VALUE_DOCKER_CLI_HOOKS)" true
}

@test "only Docker from snap runs the gate and the helpers without no-new-privileges" {
    local with filter
    : >"$STUB/has-image"
    while read -r with filter; do
        stub_docker ".OperatingSystem = \"Ubuntu 24.04\" | $filter"
        rm -rf "$STUB/calls" "$HOME/.local/state/sagent/network-notes-1" "$HOME/.cache/sagent/ready-1"
        cli sclaude --no-docker --network internet shell -c true
        cli sagent check-update
        # Besides the gate and the helpers for the volumes and npm, three examine the network.
        assert_equal "$(calls | grep -E 'role=(gate|helper)' | grep -c -- --cap-drop=ALL)" 6
        assert_equal "$(calls | grep -c no-new-privileges)" "$with"
    done <<'ROWS'
6 .SecurityOptions += ["name=apparmor"]
6 .DockerRootDir = "/var/snap/docker/common/var-lib-docker"
0 .SecurityOptions += ["name=apparmor"] | .DockerRootDir = "/var/snap/docker/common/var-lib-docker"
0 .SecurityOptions += ["name=apparmor"] | .OperatingSystem = "Ubuntu Core 24"
ROWS
}

@test "each engine gets a network that leads to no other container, and a dry run makes none" {
    local engine network filter
    while read -r engine network filter; do
        "stub_$engine" "$filter"
        ok "SAGENT_CONTAINER_ENGINE=$engine" sclaude --dry-run
        assert_contains "$output" " --network $network "
        ok "SAGENT_CONTAINER_ENGINE=$engine" SAGENT_SHARED_NETWORK=1 sclaude --dry-run
        assert_contains "$output" " --network bridge "
    done <<'ROWS'
docker sagent .
docker sagent-0 .DockerRootDir = "/var/lib/containers/storage"
podman sagent-0 .host.security.rootless = false
podman pasta .
podman pasta .host += {pasta: {executable: "/p"}, slirp4netns: {executable: "/s"}}
podman slirp4netns:allow_host_loopback=false .version.Version = "4.3.1"
podman slirp4netns:allow_host_loopback=false .host.rootlessNetworkCmd = "slirp4netns"
podman slirp4netns:allow_host_loopback=false .host.slirp4netns.executable = "/s"
ROWS
    assert_only_looked
}

@test "a remote Podman, which refuses empty detach keys, gets a sequence" {
    uninstall docker
    stub_podman '.host.serviceIsRemote = true'
    ok sclaude --dry-run
    assert_contains "$output" --detach-keys=ctrl-
}
