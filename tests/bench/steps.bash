# shellcheck shell=bash
# What a step adds to a tool call. Part of bench.sh.

# calls COUNT PAUSE: the median milliseconds that both hooks of a call take, started as an agent starts them. Each call
# changes one file, and the model thinks for the pause between two.
calls() {
    # shellcheck disable=SC2016 # for the sandbox
    isolated sclaude shell -c 'hook() { sh -c "/opt/sagent/bin/sagent-guest activity $1" <<<"{\"tool_input\": {\"command\": \"edit $n\"}}"; }
        for ((n = 0; n < $1; n++)); do
            start=${EPOCHREALTIME/[.,]/}
            hook call_begins; echo $n >>$((n % 50))/aa; hook call_ends
            echo $((${EPOCHREALTIME/[.,]/} - start)); sleep $2
        done' - "$@" </dev/null 2>/dev/null | sort -n | awk '{ all[NR] = $1 } END { printf "%.1f", all[int(NR / 2) + 1] / 1000 }'
}

measure_steps() {
    local before start status
    start_afresh
    make_repository "$PWD" 5000 && settle
    print_figure "A step at 5,000 files, with a second between calls" "$(calls "$ROUNDS" 1)" ms
    before=$(store_megabytes)
    print_figure "The same, for 1,000 calls with 50 ms between" "$(calls 1000 0.05)" ms
    print_figure "  steps" "$(isolated sagent changes steps --json | jq '.steps | length')" ""
    print_figure "  what they add to the store" $(($(store_megabytes) - before)) MB
    compare "  listing them" "isolated sagent changes steps"

    start_afresh
    make_repository "$PWD" 100000 && settle && git status >/dev/null
    start=$(now_ms)
    for _ in {1..10}; do git status >/dev/null; done
    status=$((($(now_ms) - start) / 10))
    print_figure "git status at 100,000 files" "$status" ms "$status"
    print_figure "A step there, with a second between calls" "$(calls "$ROUNDS" 1)" ms "$status"
    print_figure "The same with no pause" "$(calls "$ROUNDS" 0)" ms "$status"
    echo
}
