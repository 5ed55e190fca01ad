#!/usr/bin/env bats
# Which volumes reset and reset-caches delete, and when they do not.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

have_volumes() {
    printf '%s\n' sclaude-config scodex-config sagent-rootfs sagent-npm sagent-apt-cache sagent-containers \
        sagent-npm-none-copy-0123456789ab sagent-npm-work postgres >"$STUB/volumes"
}

removed() { [[ ! -f $STUB/removed ]] || LC_ALL=C sort "$STUB/removed" | paste -s -d ' ' -; }

# answer TEXT COMMAND...: types one line to the command, on a terminal.
answer() {
    scratch_env
    run python3 -c 'import os, pty, subprocess, sys
keyboard, terminal = pty.openpty()
os.write(keyboard, sys.argv[1].encode() + b"\n")
sys.exit(subprocess.call(sys.argv[2:], stdin=terminal, timeout=30))' "$1" env -i "${SCRATCH_ENV[@]}" "${@:2}"
}

@test "reset deletes every set under this suffix, and nothing else" {
    have_volumes
    ok SAGENT_ASSUME_YES=1 sclaude reset
    assert_equal "$(removed)" "sagent-apt-cache sagent-containers sagent-npm sagent-npm-none-copy-0123456789ab \
sagent-rootfs sclaude-config scodex-config"
    rm "$STUB/removed"
    ok SAGENT_ASSUME_YES=1 SAGENT_VOLUME_SUFFIX=-work sclaude reset
    assert_equal "$(removed)" sagent-npm-work
}

@test "reset-caches keeps sign-ins, the home folder and nested containers' data" {
    have_volumes
    ok SAGENT_ASSUME_YES=1 sagent reset-caches
    assert_equal "$(removed)" "sagent-apt-cache sagent-npm sagent-npm-none-copy-0123456789ab"
}

@test "both refuse without a terminal, even when yes is piped in" {
    local command
    have_volumes
    for command in reset reset-caches; do
        run --separate-stderr isolated sclaude "$command" <<<yes
        assert_usage_error SAGENT_ASSUME_YES=1
    done
    assert_equal "$(removed)" ""
}

@test "on a terminal only a yes deletes" {
    have_volumes
    answer "" sclaude reset
    assert_status 2
    assert_equal "$(removed)" ""
    answer y sclaude reset
    assert_status 0
    assert_contains "$(removed)" sclaude-config
}

@test "a held volume is named, and nothing is deleted" {
    have_volumes
    echo sclaude-1234 >"$STUB/holders-of-sagent-rootfs"
    cli SAGENT_ASSUME_YES=1 sclaude reset
    assert_refused "are held by sclaude-1234"
    assert_equal "$(removed)" ""
}

@test "no volumes is success, and an engine that cannot list them is not" {
    ok sclaude reset
    assert_contains "$stderr" "no volumes"
    stub_fails docker volume "database is locked"
    cli sclaude reset
    assert_refused "database is locked"
}
