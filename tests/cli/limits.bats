#!/usr/bin/env bats
# Requested and effective limits, as each command shows them.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

small_engine() { stub_docker '.NCPU = 2 | .MemTotal = 3221225472'; }

@test "each limit is cut to the engine's total with a notice, and a lower one is kept" {
    small_engine
    ok sclaude --dry-run
    assert_contains "$output" " --memory=3221225472 "
    assert_contains "$output" " --cpus=2 "
    assert_contains "$stderr" "MEMORY_LIMIT cut from 8 GiB to 3 GiB"
    assert_contains "$stderr" "CPU_LIMIT cut from 4 to 2"
    ok sclaude --set CPU_LIMIT=0.5 --dry-run
    assert_contains "$output" " --cpus=0.5 "
    refute_contains "$stderr" CPU_LIMIT
}

@test "version, status and doctor show the effective limits, and config the requested" {
    local command
    small_engine
    for command in version status doctor; do
        ok sclaude "$command"
        assert_contains "$output" "3 GiB memory, 2 CPUs"
    done
    ok sclaude status --json
    assert_json '.limits.cpus | "\(.requested) \(.effective)"' "4 2"
    assert_setting MEMORY_LIMIT 8g
}

@test "without figures the limits stay, with a notice" {
    stub_docker 'del(.NCPU) | .MemTotal = 0'
    ok sclaude --dry-run
    assert_contains "$output" " --memory=8589934592 "
    assert_contains "$output" " --cpus=4 "
    assert_contains "$stderr" "no memory total"
    assert_contains "$stderr" "no CPU total"
}

@test "without cgroup delegation the defaults warn, and a chosen limit stops the launch" {
    stub_podman '.host.cgroupControllers = ["memory", "pids"]' docker
    ok sclaude --set MEMORY_LIMIT=1g --dry-run
    assert_matches "$stderr" "warning: .*will not enforce these limits here: CPU$"
    refute_contains "$output" --cpus
    settings "CPU_LIMIT = 4"
    cli sclaude
    assert_refused "you set CPU_LIMIT"
    assert_only_looked
}
