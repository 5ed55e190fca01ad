#!/usr/bin/env bats
# A project's own environment: pinned versions, layers and its set-up command.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

teardown() {
    e2e_teardown
    engine rmi ${MADE_IMAGES[@]+"${MADE_IMAGES[@]}"} >/dev/null 2>&1 || true
}

@test "a pinned Node.js is installed once, through the default allowlist, and the set-up command runs once on it" {
    printf 'v20\r\n' >.nvmrc
    with_env 'SAGENT_SETUP=node -v >>set-up' SAGENT_NETWORK=allowlist
    inside sclaude --set SAGENT_NETWORK_ALLOW=none --set SAGENT_SETUP=none <<<true
    assert_contains "$stderr" "Node.js 20, which could not be installed (SAGENT_NETWORK_ALLOW lacks @packages); using"
    inside <<<true
    assert_contains "$stderr" "installing Node.js 20"
    inside <<<'node -v'
    assert_matches "$output" '^v20\.'
    refute_contains "$stderr" installing
    assert_equal "$(<set-up)" "$output"

    mkdir ../other && cp .nvmrc ../other && cd ../other
    inside SAGENT_SETUP=none <<<"node -v; $(root_runs 'touch /opt/sagent/pinned/planted 2>/dev/null || echo read-only')"
    assert_lines "$(<../project/set-up)" read-only
    refute_contains "$stderr" installing
}

@test "packages and Dockerfile lines are there for the agent, and outlast a change that fails" {
    echo 'RUN ls /usr/games >/opt/games' | tee "$HOME/lines" >"$HOME/broken"
    echo 'RUN expr 6 \* 1111 && false' >>"$HOME/broken"
    with_env SAGENT_APT_PACKAGES=sl "SAGENT_DOCKERFILE=$HOME/lines"
    MADE_IMAGES=("$(image_tag)" "$(image_tag SAGENT_DOCKERFILE=)")
    inside <<<'grep -x sl /opt/games; echo "$HOME"'
    assert_lines sl "$HOME"
    refute_contains "$stderr" "building the sandbox's image"
    launch "SAGENT_DOCKERFILE=$HOME/broken" sclaude shell -c true
    assert_refused 6666
    assert_contains "$stderr" "take the change back"
    inside <<<'test -s /opt/games'
    refute_contains "$stderr" building
}

@test "an approved file drives a launch, and an interrupted set-up runs again" {
    printf '%s\r\n' 'SAGENT_ENV = TEAM=ours' "SAGENT_SETUP = 'echo \$TEAM >>log; until [ -e go ]; do sleep 0.1; done'" >.sagent.conf
    launch SAGENT_ASSUME_YES=1 sagent trust
    in_background sclaude shell -c 'touch ran'
    wait_for 60 test -s log
    kill -INT "$SANDBOX_PID"
    wait_for_background
    assert_status 130
    [ ! -e ran ]
    touch go
    inside <<<'cat log'
    assert_equal "$output" $'ours\nours'
}

@test "a run with no network does not repeat a set-up that had one" {
    with_env 'SAGENT_SETUP=echo ran >>log'
    inside <<<true
    inside sclaude --network none <<<'cat log'
    assert_equal "$output" ran
    inside 'SAGENT_SETUP=echo other >>log' sclaude --network none <<<'cat log'
    assert_equal "$output" $'ran\nother'
}

@test "a copy is set up afresh, though it has the name of an earlier one" {
    touch file
    with_env 'SAGENT_SETUP=touch set-up'
    inside sclaude --copy <<<'test -e set-up'
    launch SAGENT_ASSUME_YES=1 sagent changes discard default
    assert_status 0
    inside sclaude --copy <<<'test -e set-up'
}

@test "a terminal that can be detached shows the set-up, and Ctrl+C there ends the run" {
    terminal_start SAGENT_ON_HANGUP=detach 'SAGENT_SETUP=expr 6 \* 1111; sleep 300' sclaude shell
    terminal_wait '^6666' 30
    terminal_keys C-c
    terminal_wait 'exit status 130' 30
}

@test "a pin that cannot be installed gets one line with the version that runs" {
    echo 'python 3.9.1' >.tool-versions
    mkfifo .nvmrc
    inside sclaude --network none <<<'python --version'
    assert_equal "$(grep -c Python <<<"$stderr")" 1
    assert_contains "$stderr" "Python 3.9.1, which cannot be downloaded with no network; using ${output#Python }"
}

@test "@packages has the servers of each of the image's languages" {
    for host in index.crates.io proxy.golang.org registry-1.docker.io; do
        launch sagent --network allowlist network check $host
        assert_status 0
    done
}
