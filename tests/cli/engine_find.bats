#!/usr/bin/env bats
# Finding an engine, and saying why none answers.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "docker comes first, with one info call" {
    stub_podman
    ok sclaude --dry-run
    assert_contains "$output" "$STUB/bin/docker run "
    refute_contains "$output" keep-id
    assert_equal "$(calls | grep ' info')" "docker info --format {{json .}}"
}

@test "podman is next when docker is stopped, hangs or is missing" {
    stub_podman
    stub_fails docker info "Cannot connect to the Docker daemon"
    ok sclaude --dry-run
    assert_contains "$output" "$STUB/bin/podman run "
    stub_hangs docker info
    ok SAGENT_ENGINE_TIMEOUT_SECONDS=2 sclaude --dry-run
    assert_contains "$output" "$STUB/bin/podman run "
    uninstall docker
    ok sclaude --dry-run
    assert_contains "$output" "$STUB/bin/podman run "
}

@test "a chosen engine, by name or path, has no fallback" {
    cli SAGENT_CONTAINER_ENGINE=podman sclaude --dry-run
    assert_refused "podman is not installed"
    stub_podman
    ok "SAGENT_CONTAINER_ENGINE=$STUB/bin/podman" sclaude --dry-run
    assert_contains "$output" "$STUB/bin/podman run "
    refute_contains "$(calls)" docker
}

@test "with no engine installed, it says what to install, and takes none from the workspace" {
    mv "$STUB/bin/docker" .
    cli "PATH=.:$BUILD_DIR:$STUB/bin" sclaude
    assert_refused "docker is not installed"
    assert_matches "$stderr" "podman is not installed"
    assert_matches "$stderr" "install podman"
}

@test "each complaint gets its diagnosis and its fix" {
    local engine complaint diagnosis fix
    stub_podman
    while IFS='|' read -r engine complaint diagnosis fix; do
        stub_fails "$engine" info "$complaint"
        cli "SAGENT_CONTAINER_ENGINE=$engine" sclaude
        assert_refused "$engine is installed, but .*$diagnosis"
        assert_contains "$stderr" "$fix"
        assert_contains "$stderr" "$complaint"
    done <<'ROWS'
docker|Cannot connect to the Docker daemon. Is the docker daemon running?|not running|systemctl start docker
docker|permission denied while trying to connect to the Docker daemon socket|no permission|usermod -aG docker
docker|context "gone": context not found: no such file or directory|context is missing|docker context use
docker|something new|does not work|docker info
podman|Error: unable to connect to Podman socket|not running|podman machine start
ROWS
}

@test "an old CLI that exits 0 without a daemon counts as stopped" {
    stub docker '{"ServerVersion": "", "ServerErrors": ["Cannot connect to the Docker daemon"]}'
    cli sclaude
    assert_refused "not running"
}

@test "garbage is refused, and cannot drive the terminal" {
    local reply
    for reply in "" json '{"ServerVersion": ' '[]' $'\e[2J<html>'; do
        stub docker "$reply"
        cli sclaude
        assert_refused "not an engine's JSON"
        refute_contains "$stderr" $'\e'
    done
}

@test "every query ends at the deadline" {
    local query started=$SECONDS
    for query in image info; do
        stub_hangs docker "$query"
        cli SAGENT_ENGINE_TIMEOUT_SECONDS=2 sclaude
        assert_refused "did not answer within 2 s"
    done
    assert_contains "$stderr" "raise SAGENT_ENGINE_TIMEOUT_SECONDS"
    ((SECONDS - started < 20))
}

@test "a signal ends the wait for an engine" {
    local pid status=0
    stub_hangs docker info
    exec_isolated SAGENT_ENGINE_TIMEOUT_SECONDS=30 sclaude 3>&- &
    pid=$!
    wait_for 10 test -s "$STUB/calls"
    kill -TERM "$pid"
    wait_for 10 is_gone "$pid"
    wait "$pid" || status=$?
    assert_status 143
}

@test "a reply of 100 MB is cut off" {
    head -c 100000000 /dev/zero | tr '\0' '[' >"$STUB/docker.info"
    cli sclaude
    assert_refused "printed far more than expected"
    ((${#stderr} < 1000))
}
