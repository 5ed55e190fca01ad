#!/usr/bin/env bash
# The figures in docs/performance.md: medians of alternating runs, in a scratch home.
set -euo pipefail
: "${ROUNDS:=21}"
BENCH=$(cd "$(dirname "$0")" && pwd)

# shellcheck source=common.bash
source "$BENCH/common.bash"
# shellcheck source=../support/network.bash
source "$SUPPORT/network.bash"

# shellcheck source=checkpoints.bash
source "$BENCH/checkpoints.bash"
# shellcheck source=steps.bash
source "$BENCH/steps.bash"
# shellcheck source=host.bash
source "$BENCH/host.bash"

# compare LABEL COMMAND [LABEL COMMAND]...: the first is the reference.
# With SELF_TIMED, each command prints its own microseconds.
compare() {
    local commands=("$@") times=() round i start took median reference=
    for ((round = 0; round <= ROUNDS; round++)); do
        for ((i = 1; i < $#; i += 2)); do
            start=${EPOCHREALTIME/[.,]/}
            eval "${commands[i]}" </dev/null >"$SCRATCH/output" 2>"$SCRATCH/errors" || { cat "$SCRATCH/errors" >&2 && exit 1; }
            took=$((${EPOCHREALTIME/[.,]/} - start))
            [[ ! ${SELF_TIMED:-} ]] || took=$(<"$SCRATCH/output")
            ((round == 0)) || times[i]+="$took "
            sleep "${PAUSE:-0.1}" # the kernel and the engine are still tidying up
        done
    done
    for ((i = 1; i < $#; i += 2)); do
        median=$(xargs -n 1 <<<"${times[i]}" | sort -n | sed -n "$((ROUNDS / 2 + 1))p")
        median=$((median / 1000)).$((median % 1000 / 100))
        print_figure "${commands[i - 1]}" "$median" ms "${reference:=$median}"
    done
    echo
}

measure_launches() {
    local allowlist="isolated SAGENT_CREDENTIALS=broker sclaude --network allowlist"
    PAUSE=0.5 compare "The bare engine: run --rm IMAGE true" "isolated $ENGINE run --rm $(isolated sagent version --json | jq -r .image) true" \
        "The same with the sandbox's mounts and filter" "isolated $(bare_command true)" \
        "A no-op, with every default on" "isolated sclaude shell -c true" \
        "The same without a checkpoint (5,000 files)" "isolated SAGENT_CHECKPOINT=0 sclaude shell -c true"
    PAUSE=0.5 compare "A no-op with the open network" "isolated sclaude shell -c true" \
        "With allowlist" "isolated sclaude --network allowlist shell -c true" \
        "With allowlist and the broker" "$allowlist shell -c true"
    PAUSE=0.5 compare "A warm launch in an empty project" "(mkdir -p $SCRATCH/empty && cd $SCRATCH/empty && isolated sclaude shell -c true)" \
        "The first launch in one" "(cd \$(mktemp -d $SCRATCH/new.XXXXXX) && isolated sclaude shell -c true)"
    PAUSE=1 compare "Until the command starts" "read -r < <(isolated sclaude shell -c echo)" \
        "The same behind the gate" "read -r < <($allowlist shell -c echo)"
    PAUSE=0 compare "A program that does nothing" "$(type -P true)" \
        "help" "$BUILD_DIR/sagent help" \
        "config get" "$BUILD_DIR/sagent config get MEMORY_LIMIT"
}

# sum_of FIELD FILE...: a column of /proc's "Name: number" lines.
sum_of() { awk -v field="^$1" '$0 ~ field { sum += $2 } END { print sum + 0 }' "${@:2}"; }

measure_idle_sandbox() {
    local wrapper container wakes
    exec_isolated sclaude shell -c 'touch idle; exec sleep 600' </dev/null >/dev/null 2>&1 &
    wrapper=$!
    wait_for 60 test -e idle
    container=$(containers_under "$PWD")
    compare "A bare exec" "isolated $ENGINE exec $container true" "shell, attaching" "isolated sclaude shell -c true"

    print_figure "The waiting wrapper, resident" "$(sum_of VmRSS "/proc/$wrapper/status")" KiB
    print_figure "Its reaper" "$(sum_of VmRSS "/proc/$(pgrep -P $wrapper -x sandbox-reaper)/status")" KiB
    wakes=$(sum_of '.*ctxt_switches' "/proc/$wrapper/status")
    sleep 10
    print_figure "Its wake-ups in 10 idle seconds" $(($(sum_of '.*ctxt_switches' "/proc/$wrapper/status") - wakes)) ""
    print_figure "All processes inside but the command, resident" \
        "$(engine exec "$container" ps -e -o rss,comm | awk '$2 != "ps" && $2 != "sleep" { sum += $1 } END { print sum }')" KiB
    echo
    kill "$wrapper"
    wait "$wrapper" || true
}

measure_download() {
    local network speed download
    mkdir "$SCRATCH/download" && cd "$SCRATCH/download"
    start_mock
    use_mock
    download="curl -fsS --cacert mock.pem --resolve big.example.test:443:$MOCK -o /dev/null -w '%{speed_download}'"
    for network in open allowlist; do
        # The server is a container, which an open sandbox reaches only on the shared network.
        speed=$(isolated SAGENT_SHARED_NETWORK=1 sclaude --network $network --allow-host big.example.test --allow-host "$MOCK" \
            shell -c "$download https://big.example.test/big/2000" </dev/null 2>/dev/null)
        print_figure "A 2 GB download over TLS, $network" $((speed / 1000000)) MB/s
    done
}

measure_ports() {
    local port wrapper started
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    mkdir "$SCRATCH/ports" && cd "$SCRATCH/ports" && cp "$SUPPORT/streams.py" .
    python3 streams.py serve 127.0.0.1 "$port" &
    sleep 1 && python3 streams.py check "$port" 2000 | sed 's/^/Directly, /'
    kill $!
    wait $! || true
    exec_isolated sclaude shell -c 'touch up; exec python3 streams.py serve 127.0.0.1 3000' </dev/null >/dev/null 2>&1 &
    wrapper=$!
    wait_for 60 test -e up && sleep 1
    started=$(now_ms)
    isolated sagent ports add "$port:3000" >/dev/null
    print_figure "ports add" $(($(now_ms) - started)) ms
    python3 streams.py check "$port" 2000 | sed 's/^/Through the channel, /'
    kill "$wrapper"
    wait "$wrapper" || true
    echo
}

# The time from one write in the sandbox until the host's file is clean again, as the sandbox sees it.
measure_guard() {
    local busy place
    mkdir -p "$SCRATCH/guard/a/b/c" && cd "$SCRATCH/guard" && git init -q . && cp "$BENCH/window.py" .
    for busy in quiet busy; do
        for place in top new; do
            isolated sclaude shell -c "python3 window.py $busy $place $ROUNDS" </dev/null 2>/dev/null >"$SCRATCH/window"
            print_figure "The guard's window, $place repository, $busy tree: median" "$(cut -d ' ' -f 1 "$SCRATCH/window")" ms
            print_figure "  the longest" "$(cut -d ' ' -f 2 "$SCRATCH/window")" ms
        done
    done
    echo
}

# From the start of `attach` until a program inside has drawn at the new size.
measure_attach() {
    mkdir "$SCRATCH/attach" && cd "$SCRATCH/attach"
    isolated sclaude --detach shell </dev/null >/dev/null 2>&1
    SELF_TIMED=1 compare "attach, until the screen is redrawn" \
        "isolated python3 $BENCH/first_screen.py --columns \$((80 + round)) --leave-with \$'\\x1c' '[\$#] ' sagent attach"
    isolated sagent stop >/dev/null
}

# A file that has just changed is read again at every checkpoint.
settle() { sync && sleep 3; }

echo "$ENGINE, medians of $ROUNDS"
furnish_home
with_env ANTHROPIC_API_KEY=fake

make_repository "$SCRATCH/usual" 5000 && settle
isolated sclaude shell -c true </dev/null
for part in launches idle_sandbox agents work guard large_file growing_file transcripts many_files steps download ports attach; do
    [[ ! $part =~ ${FILTER:-.} ]] || "measure_$part"
done
