#!/usr/bin/env bats
# doctor's findings about the host, and listing and stopping every sandbox.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

# assert_reports STATUS REGEX
assert_reports() {
    cli sclaude doctor
    assert_status "$1"
    assert_matches "$output" "$2"
}

@test "doctor reports bad settings, a refused workspace, a missing image and a missing engine" {
    assert_reports 0 '^WARN +image .*not built'
    cd "$HOME"
    assert_reports 1 '^FAIL +workspace .*home folder'
    settings 'MEMORY_LIMT = 1g'
    assert_reports 1 '^FAIL +settings .*:1'
    uninstall docker
    assert_reports 1 '^FAIL +engine'
}

@test "doctor reports a rootless Podman without subordinate ids or limits" {
    uninstall docker
    stub_podman '.host.idMappings.uidmap = [{size: 1}, {size: 65536}] | .host.cgroupControllers = []'
    assert_reports 0 '^WARN +limits +unlimited'
    assert_matches "$output" '^PASS +id mapping'
    stub_podman '.host.idMappings.uidmap = [{size: 1}]'
    assert_reports 1 '^FAIL +id mapping'
    assert_contains "$output" 'usermod --add-subuids'
}

@test "doctor reports an engine whose disk has no room" {
    [ -d /proc/sys ] || skip "needs a file system with no free space"
    stub_docker '.OperatingSystem = "Debian" | .DockerRootDir = "/proc/sys"'
    assert_reports 1 '^FAIL +disk +only 0 B free'
}

@test "ps prints every column, up to the activity" {
    echo 1 >"$STUB/containers"
    jq -n '[{Name: "/sclaude-1", Config: {Labels: {"sagent.workspace": "/elsewhere"}}}]' >"$STUB/details"
    ok sagent ps
    assert_matches "$output" '^ID .* STATE +COPY +PORTS +ACTIVITY$'
    assert_matches "$output" '^sclaude-1 .* running +- +- +-$'
}

@test "stop --all stops the sandboxes of every folder" {
    printf '%s\n' 1 2 >"$STUB/containers"
    jq -n '[{Name: "/sclaude-1"}, {Name: "scodex-2"}] | map(.Config.Labels["sagent.workspace"] = "/elsewhere")' >"$STUB/details"
    ok sagent stop
    assert_equal "$output" ""
    ok sagent stop --all
    assert_matches "$(calls)" '^docker stop .*sclaude-1 scodex-2$'
}
