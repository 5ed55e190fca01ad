#!/usr/bin/env bats
# Memory, CPU and task limits. The fork loop and the memory hog stop by themselves.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

# Prints the limits under cgroup v2 or v1. "swap" is what may be used beyond "memory".
observe_limits() {
    inside "$@" <<'EOS'
cd /sys/fs/cgroup
if [ -e cgroup.controllers ]; then
    memory=$(<memory.max) tasks=$(<pids.max) swap=0
    [ ! -e memory.swap.max ] || swap=$(<memory.swap.max)
    read -r quota period <cpu.max
else
    memory=$(<memory/memory.limit_in_bytes) tasks=$(<pids/pids.max) swap=0
    [ ! -e memory/memory.memsw.limit_in_bytes ] || swap=$(($(<memory/memory.memsw.limit_in_bytes) - memory))
    quota=$(<cpu/cpu.cfs_quota_us) period=$(<cpu/cpu.cfs_period_us)
fi
printf '%s\n' "memory: $memory" "swap: $swap" "tasks: $tasks" "millicpus: $((quota * 1000 / period))"
EOS
}

# Where the engine ignores limits, a limit that the user set must stop the launch.
assert_limit_is_refused() {
    launch sclaude shell -c 'echo ran'
    assert_refused "$1"
}

@test "the default limits apply, or a warning says that they do not" {
    if ! limits_are_enforced; then
        inside <<<true
        assert_matches "$stderr" '(not|no).*(enforce|limit)'
        return
    fi
    local cpus
    cpus=$(engine_info '.NCPU // .host.cpus')
    observe_limits
    assert_lines "swap: 0" "tasks: 4096" "millicpus: $((cpus < 4 ? cpus * 1000 : 4000))"
    (($(engine_info '.MemTotal // .host.memTotal') < 8 << 30)) || assert_lines "memory: $((8 << 30))"
}

@test "lower limits are kept, with a task limit for each mode" {
    settings MEMORY_LIMIT=256m CPU_LIMIT=0.5 PIDS_LIMIT=100 PIDS_LIMIT_NESTED=200
    if ! limits_are_enforced; then
        assert_limit_is_refused _LIMIT
        return
    fi
    observe_limits sclaude --no-docker
    assert_lines "memory: $((256 << 20))" "swap: 0" "millicpus: 500" "tasks: 100"
    observe_limits sclaude --docker
    assert_lines "tasks: 200"
}

@test "limits above the engine's capacity are cut to it, and each cut is announced" {
    settings MEMORY_LIMIT=60000g CPU_LIMIT=1000
    if ! limits_are_enforced; then
        assert_limit_is_refused _LIMIT
        return
    fi
    observe_limits
    assert_lines "millicpus: $(engine_info '(.NCPU // .host.cpus) * 1000')"
    (($(sed -n 's/^memory: //p' <<<"$output") <= $(engine_info '.MemTotal // .host.memTotal')))
    assert_matches "$stderr" memory
    assert_matches "$stderr" cpu
}

@test "a fork loop is contained" {
    settings PIDS_LIMIT=64 PIDS_LIMIT_NESTED=64
    if ! limits_are_enforced; then
        assert_limit_is_refused PIDS_LIMIT
        return
    fi
    inside <<'EOS'
python3 -c '
import os, time
for count in range(300):
    try:
        if os.fork() == 0:
            time.sleep(20)
            os._exit(0)
    except BlockingIOError:
        break
print(count)'
EOS
    ((output > 32 && output < 64))
}

@test "a memory hog is killed, and the sandbox lives on" {
    settings MEMORY_LIMIT=128m
    if ! limits_are_enforced; then
        assert_limit_is_refused MEMORY_LIMIT
        return
    fi
    inside <<'EOS'
for megabytes in 16 512; do
    status=0
    python3 -c "b'x' * ($megabytes << 20)" || status=$?
    echo "$megabytes: $status"
done
EOS
    assert_lines "16: 0" "512: 137"
    [[ $(uname -s) != Linux ]] || assert_matches "$(isolated sagent report)" '^Limits .*MEMORY_LIMIT'
}

@test "a default limit that is cut is reported once and in status, and one that the user set each time" {
    limits_are_enforced || skip "this engine enforces no limits"
    (($(engine_info '.NCPU // .host.cpus') < 4)) || skip "this engine has the default's CPUs"
    inside <<<true
    assert_contains "$stderr" 'CPU_LIMIT cut'
    mkdir ../other && cd ../other
    inside <<<true
    refute_contains "$stderr" 'CPU_LIMIT cut'
    launch sagent status
    assert_contains "$output" 'CPU_LIMIT cut'
    inside sclaude --set CPU_LIMIT=4 <<<true
    assert_contains "$stderr" 'CPU_LIMIT cut'
}

@test "a full /tmp is explained, where the memory limit does not come first" {
    [[ $ENGINE == docker && $(uname -s) == Linux ]] || skip "only a local Docker is made to ignore the limit"
    intercept docker 'for arg; do shift; [[ $arg == --memory* ]] || set -- "$@" "$arg"; done; real "$@"'
    launch sclaude --set MEMORY_LIMIT=64m shell -c 'head -c 100M /dev/zero >/tmp/big'
    assert_matches "$stderr" '/tmp became full, at 64 MiB; MEMORY_LIMIT'
}
