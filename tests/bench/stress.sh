#!/usr/bin/env bash
# Starts SANDBOXES at once, ten to a project, on fresh volumes, and holds them all. It fails when a launch
# does, a lease is shared, a shared file is corrupt or something is left. The times are only reported.
set -euo pipefail
: "${SANDBOXES:=100}"

# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=../support/assert.bash
source "$SUPPORT/assert.bash"
# shellcheck source=../support/model.bash
source "$SUPPORT/model.bash"

BASE_SUFFIX=$VOLUME_SUFFIX
CAN_NEST=$((EUID != 0))
# Podman before 4.8 deadlocks when it creates such containers side by side.
CREATES_SINGLY=$(engine --version | grep -E '^podman version (3\.|4\.[0-7]\.)' || true)

make_projects() {
    local project
    for ((project = 0; project < PROJECTS; project++)); do
        make_repository "$ROUND/project$project" 100
        cp "$SCRATCH/hello/hello.tar" .
        ln "$ROUND/hold" hold
        cat >work <<'EOS'
set -e
if [ "${2:-}" = nested ]; then
    docker import hello.tar hello >/dev/null
    docker run --rm hello /hello >"nested.$1"
fi
echo "$(uname -n) $(readlink /run/podman/store)" >"held.$1"
flock --shared hold true
EOS
    done
}

# The kinds of round. Each starts sandbox number $1.

start_bare() { eval "exec_isolated ${BARE[$1 % PROJECTS]/ run / run --cidfile $ROUND/id.$1 } work $1"; }

# With a mount of its own, or the shell would join a sandbox that is already running.
start_plain() { exec_isolated sclaude --mount "$ROUND/mount$1" shell work "$@"; }

start_busy() {
    case $((($1 + $1 / 10) % 10)) in
        0) exec_isolated sclaude --env BASH_DEFAULT_TIMEOUT_MS=900000 -p "<run>sh work $1 && echo done-\$((6 * 7))</run>" ;;
        1) if ((CAN_NEST)); then start_plain "$1" nested; else start_plain "$1"; fi ;;
        *) start_plain "$1" ;;
    esac
}

# Ends early when a launch has.
all_are_held() {
    local held=("$ROUND"/project*/held.*)
    [[ ${#held[@]} == "${#PIDS[@]}" && -e ${held[0]} ]] || (($(jobs -rp | grep -cFxf "$ROUND/pids") < ${#PIDS[@]}))
}

# run_round bare|plain|busy COUNT: sets TOOK, in milliseconds.
run_round() {
    local kind=$1 count=$2 i started failed=0
    ROUND=$SCRATCH/$kind$count PROJECTS=$(((count + 9) / 10)) PIDS=() BARE=()
    VOLUME_SUFFIX=$BASE_SUFFIX-$kind$count HOME=$ROUND/home
    mkdir -p "$HOME/sagent-drop" && furnish_home
    exec {hold}>"$ROUND/hold" && flock "$hold"
    make_projects
    for ((i = 0; i < count; i++)); do
        mkdir "$ROUND/mount$i"
        # A first launch makes the folders that the bare command mounts.
        [[ $kind != bare ]] || ((i >= PROJECTS)) || BARE+=("$(cd "$ROUND/project$i" &&
            VOLUME_SUFFIX=$BASE_SUFFIX isolated sclaude shell -c true </dev/null 2>/dev/null && bare_command sh)")
    done

    sync
    started=$(now_ms)
    for ((i = 0; i < count; i++)); do
        cd "$ROUND/project$((i % PROJECTS))"
        "start_$kind" "$i" </dev/null >"$ROUND/output.$i" 2>&1 {hold}>&- &
        PIDS+=($!)
        echo $! >>"$ROUND/pids"
        [[ $kind != bare || ! $CREATES_SINGLY ]] || until [[ -s $ROUND/id.$i || ! -e /proc/$! ]]; do sleep 0.01; done
    done
    wait_for $((60 + 6 * count)) all_are_held || { kill "${PIDS[@]}" && exit 1; }
    exec {hold}>&-
    for i in "${!PIDS[@]}"; do
        wait "${PIDS[i]}" || { failed=$((failed + 1)) && sed "s/^/sandbox $i: /" "$ROUND/output.$i" >&2; }
    done
    TOOK=$(($(now_ms) - started))
    ((failed == 0)) || fail "$failed of $count launches failed"
    [[ $kind == bare ]] || check_round "$count"
}

count_distinct() { cat "$ROUND"/project*/held.* | awk -v column="$1" '$column { print $column }' | sort -u | wc -l; }

check_round() {
    local project
    assert_equal "$(count_distinct 1) sandboxes" "$1 sandboxes"
    assert_equal "$(count_distinct 2) leases" "$((CAN_NEST * $1)) leases"
    assert_equal "containers left: $(containers_under "$ROUND")" "containers left: "
    assert_equal "files left: $(find "$HOME" -path '*/sagent/runs/*' -o -name '.sagent-*.tmp')" "files left: "
    assert_equal "warnings: $(grep -h warning "$ROUND"/output.* | grep -v 'not enforce' || true)" "warnings: "
    assert_equal "$(cat "$HOME"/.local/state/sagent/checkpoints-1/*/runs/*.json | jq -r '.after // empty' | wc -l) checkpoints" \
        "$1 checkpoints"
    for project in "$ROUND"/project*; do
        git -C "$project" fsck --no-progress
        (cd "$project" && isolated sclaude changes diff >/dev/null)
    done
    assert_equal "$(isolated sclaude shell -c 'cd /sclaude-config && jq -r .theme .claude.json &&
        jq -r .claudeAiOauth.accessToken .credentials.json && cat skills/*/SKILL.md | wc -l' </dev/null 2>/dev/null | xargs)" \
        "light fake 10000"
}

check_workloads() {
    assert_equal "$(grep -l 'The command said: done-42' "$ROUND"/output.* | wc -l) agents" "$((SANDBOXES / 10)) agents"
    ((CAN_NEST)) || { echo "nested containers were left out: they need an ordinary user, so set TEST_USER" && return; }
    assert_equal "$(cat "$ROUND"/project*/nested.* | grep -c hello) nested" "$((SANDBOXES / 10)) nested"
}

((SANDBOXES > 0 && SANDBOXES % 10 == 0)) || fail "SANDBOXES must be a multiple of ten"
echo "$ENGINE, from the first start until the last has ended"
mkdir "$SCRATCH/hello" && cd "$SCRATCH/hello"
echo 'int puts(const char *); int main(void) { return puts("hello") < 0; }' >hello.c
isolated sclaude shell -c 'cc -static -o hello hello.c && tar -cf hello.tar hello' </dev/null
start_model
use_model
trap 'stop_model; VOLUME_SUFFIX=$BASE_SUFFIX remove_scratch' EXIT

run_round bare "$SANDBOXES"
bare=$TOOK
print_figure "$SANDBOXES bare containers" "$bare" ms "$bare"
run_round plain "$SANDBOXES"
plain=$TOOK
print_figure "$SANDBOXES sandboxes that do the same" "$plain" ms "$bare"
run_round busy "$SANDBOXES"
check_workloads
print_figure "$SANDBOXES sandboxes, a tenth nested and a tenth agents" "$TOOK" ms "$bare"
if ((SANDBOXES > 10)); then
    busy=$TOOK
    run_round busy 10
    print_figure "10 such sandboxes" "$TOOK" ms "$TOOK"
    print_figure "$SANDBOXES against 10" "$busy" ms "$TOOK"
fi
