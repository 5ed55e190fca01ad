#!/usr/bin/env bats
# The seccomp filter, as each kind of engine is given it.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# use_engine [JQ FILTER]: the bare engine with a changed `info`. It keeps the filter that it reads.
use_engine() {
    rm "$TEST_DIR/bin/docker"
    "$SUPPORT/bare-engine.sh" info | jq -c "${1:-.}" >"$TEST_DIR/info"
    cat >"$TEST_DIR/bin/docker" <<EOS
#!/usr/bin/env bash
[[ \$1 != info ]] || exec cat "$TEST_DIR/info"
for word; do
    [[ \$word != seccomp=/* ]] || { echo "\${word#*=}" >"$TEST_DIR/path"; cat "\${word#*=}" >"$TEST_DIR/filter"; }
done
exec "$SUPPORT/bare-engine.sh" "\$@"
EOS
    chmod +x "$TEST_DIR/bin/docker"
}

# Which of these calls the filter allows whatever their arguments.
allowed() {
    jq -r '[.syscalls[] | select(.action == "SCMP_ACT_ALLOW" and (.args | not)) | .names[]] as $names
        | $ARGS.positional | map(select(IN($names[]))) | join(" ")' "$TEST_DIR/filter" --args \
        read ptrace clone mount socket personality clone3 keyctl bpf perf_event_open io_uring_setup userfaultfd
}

@test "nested containers add namespaces and mounts, and the setting what it names" {
    use_engine
    r true
    assert_equal "$(allowed)" "read ptrace clone mount"
    assert_equal "$(jq -r .defaultAction "$TEST_DIR/filter")" SCMP_ACT_ERRNO
    r --no-docker true
    assert_equal "$(allowed)" "read ptrace"
    r SAGENT_SYSCALLS=perf,sockets --no-docker true
    assert_equal "$(allowed)" "read ptrace socket perf_event_open"
    ok SAGENT_SYSCALLS=all sclaude --dry-run
    assert_contains "$output" seccomp=unconfined
    cli SAGENT_SYSCALLS=pref sclaude --dry-run
    assert_refused 'SAGENT_SYSCALLS.*not one of the choices'
}

@test "a dry run names the filter and writes none" {
    ok sclaude --dry-run
    assert_matches "$output" "seccomp=$STATE/runs/[0-9a-f]+/seccomp.json"
    [ ! -e "$STATE" ]
}

@test "a snap, which cannot read hidden folders, gets the filter through a pipe" {
    use_engine '.DockerRootDir = "/var/snap/docker/common/var-lib-docker"'
    r true
    assert_matches "$(<"$TEST_DIR/path")" '^/dev/fd/[0-9]+$'
    assert_equal "$(allowed)" "read ptrace clone mount"
}

@test "Podman behind the docker CLI keeps its own filter, and refuses the setting" {
    use_engine '.DockerRootDir = "/var/lib/containers/storage"'
    ok sclaude --dry-run
    refute_contains "$output" seccomp=
    cli SAGENT_SYSCALLS=perf sclaude --dry-run
    assert_refused 'cannot be given a seccomp filter'
}

@test "a project's file cannot loosen the filter" {
    echo 'SAGENT_SYSCALLS = all' >.sagent.conf
    cli sagent trust
    assert_matches "$stderr" 'a project cannot set SAGENT_SYSCALLS'
    ok sclaude status --json
    assert_json '[.seccomp, .syscalls[]] | join(" ")' "sagent namespaces"
}
