#!/usr/bin/env bats
# Whether the image is built, and how each kind of engine is asked to.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "an image that a sleeping Docker Desktop lists, but cannot inspect, is not built again" {
    echo 0123456789ab >"$STUB/listed-image"
    cli sclaude shell -c true
    assert_refused "the stub cannot run"
    refute_contains "$(calls)" "docker build"
}

@test "nothing is built while the engine cannot tell whether it has the image" {
    stub_fails docker image "the daemon is starting"
    cli sclaude shell -c true
    assert_refused "the daemon is starting"
    assert_only_looked
}

@test "an image that is there costs no second look" {
    : >"$STUB/has-image"
    ok sclaude --dry-run
    assert_equal "$(calls | grep -c '^docker image')" 1
}

@test "the engine's own builder is used, whichever one buildx is set to" {
    : >"$STUB/has-image"
    stub_docker '.ClientInfo.Context = "desktop-linux"'
    ok BUILDX_BUILDER=in-a-container sagent update --force-rebuild
    assert_equal "$(variable_of build BUILDX_BUILDER)" desktop-linux
    assert_equal "$(variable_of build DOCKER_BUILDKIT)" ""
    stub_docker .
    ok BUILDX_BUILDER=in-a-container sagent update --force-rebuild
    assert_equal "$(variable_of build BUILDX_BUILDER)" ""
}

@test "the docker CLI on a podman socket builds without buildx" {
    : >"$STUB/has-image"
    stub_docker '.DockerRootDir = "/var/lib/containers/storage"'
    ok DOCKER_BUILDKIT=1 sagent update --force-rebuild
    assert_equal "$(variable_of build DOCKER_BUILDKIT)" 0
}

@test "buildx is asked for quick compression only where it would compress, and can be asked" {
    local store='.DriverStatus = [["driver-type", "io.containerd.snapshotter.v1"]]' buildx='.ClientInfo.Plugins = [{Name: "buildx"}]'
    asks_for_zstd() {
        stub_docker "$1"
        ok "${@:2}" sagent update --force-rebuild
        [[ $(calls | grep '^docker build' | tail -n 1) == *compression=zstd* ]]
    }
    : >"$STUB/has-image"
    asks_for_zstd "$store | $buildx"
    refute asks_for_zstd "$store | $buildx" DOCKER_BUILDKIT=0
    refute asks_for_zstd "$store | .ClientInfo.Plugins = []"
    refute asks_for_zstd "$buildx"
}

@test "Docker from snap is given no path under a hidden folder" {
    ln -s "$(command -v tar)" "$STUB/bin/"
    printf '#!/bin/sh\necho a base image\n' >"$STUB/bin/mmdebstrap"
    chmod +x "$STUB/bin/mmdebstrap"
    stub_docker '.OperatingSystem = "Ubuntu Core 24"'
    ok sagent build
    refute_contains "$(calls)" "$HOME/."
    assert_equal "$(<"$STUB/input-of-import")" "a base image"
    assert_matches "$(tar -xOf "$STUB/input-of-build" ./Dockerfile)" "^FROM sagent-tools:"
}

# fail_in_buildkit LINE: step 7 prints it and fails, while step 8 runs beside it and is cancelled.
fail_in_buildkit() {
    stub_fails docker build "$(
        printf '%s\n' '#7 [tools 3/9] RUN : "a step" && false' "#7 0.074 $1"
        printf '#8 1.%s a mirror timed out, trying the next\n' {1..200}
        printf '%s\n' '#8 ERROR: context canceled' '#7 ERROR: process did not complete successfully: exit code: 3' \
            ------ ' > [tools 3/9] RUN : "a step" && false:' ------ Dockerfile:26 --------------------
        printf '  %s |     ENV A=b\n' {24..31}
        printf '%s\n' -------------------- 'ERROR: failed to solve: process did not complete successfully'
    )"
    cli sagent update --force-rebuild
}

@test "a failed BuildKit build is judged and quoted by the step that failed" {
    : >"$STUB/has-image"
    fail_in_buildkit "the real error"
    assert_refused "the real error"
    refute_contains "$stderr" mirror
    refute_contains "$stderr" "ENV A=b"
    fail_in_buildkit "E: Unable to locate package nothing"
    assert_refused "a Debian package does not exist"
}

@test "any other failed build is quoted by its last lines" {
    : >"$STUB/has-image"
    stub_fails docker build "$(printf 'line %s\n' {1..20})"
    cli sagent update --force-rebuild
    assert_refused "line 20"
    refute_contains "$stderr" "line 12"
}
