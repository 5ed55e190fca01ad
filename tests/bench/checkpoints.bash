# shellcheck shell=bash
# What checkpoints cost with large files and many files. Part of bench.sh.

# usage_of cpu|memory COMMAND...: its milliseconds of CPU, or the MB of its largest process.
usage_of() {
    scratch_env
    python3 - "$1" env -i "${SCRATCH_ENV[@]}" SAGENT_ASSUME_YES=1 "${@:2}" <<'EOS'
import resource, subprocess, sys
subprocess.run(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(round((used.ru_utime + used.ru_stime) * 1000 if sys.argv[1] == "cpu" else used.ru_maxrss / 1000))
EOS
}

store_megabytes() { du -s --block-size=1MB "$HOME/.local/state/sagent/contents-1" | cut -f1; }

start_afresh() {
    cd "$SCRATCH" && rm -rf "$HOME"/.local/state/sagent/{checkpoints,contents}-1 costs
    mkdir costs && cd costs || return
}

measure_large_file() {
    local hashing without
    start_afresh
    head -c 1000000000 /dev/urandom >large && settle
    hashing=$(usage_of cpu sha1sum large)
    without=$(usage_of cpu SAGENT_CHECKPOINT=0 sclaude shell -c true)
    print_figure "sha1sum of a random 1 GB file, CPU" "$hashing" ms "$hashing"
    print_figure "Recording it, CPU" $(($(usage_of cpu sclaude shell -c true) - without)) ms "$hashing"
    isolated sclaude shell -c 'echo more >>large' </dev/null 2>/dev/null
    print_figure "diff after a change to it, memory" "$(usage_of memory sagent changes diff)" MB
    print_figure "undo, memory" "$(usage_of memory sagent changes undo)" MB
}

measure_growing_file() {
    start_afresh
    head -c 20000000 /dev/urandom >log
    for _ in {1..87}; do isolated sclaude shell -c 'head -c 100 /dev/urandom >>log' </dev/null 2>/dev/null; done
    print_figure "The store after 87 runs append to a 20 MB file" "$(store_megabytes)" MB
    echo
}

measure_transcripts() {
    local talk
    start_afresh
    make_repository "$PWD" 5000
    talk=$HOME/.claude/projects/${PWD//[^A-Za-z0-9]/-}
    mkdir -p "$talk" && seq -f '{"line": %g}' 2000000 | split -l 100 -a 4 --additional-suffix=.jsonl - "$talk/" && settle
    compare "With 20,000 transcripts, without a checkpoint" "isolated SAGENT_CHECKPOINT=0 sclaude shell -c true" \
        "With one" "isolated sclaude shell -c true" \
        "With one, and the transcripts not shared" "isolated SAGENT_SESSIONS=0 sclaude shell -c true"
    rm -r "$talk"
}

measure_many_files() {
    local start
    start_afresh
    make_repository "$PWD" 500000 && settle && git status >/dev/null
    start=$(now_ms)
    isolated sclaude shell -c true </dev/null 2>/dev/null
    print_figure "The first launch with 500,000 files" $(($(now_ms) - start)) ms
    ROUNDS=5 PAUSE=3 compare "git status" "git status" \
        "Until the command starts, without a checkpoint" "read -r < <(isolated SAGENT_CHECKPOINT=0 sclaude shell -c echo)" \
        "With one" "read -r < <(isolated sclaude shell -c echo)" \
        "Until the exit, without a checkpoint" "isolated SAGENT_CHECKPOINT=0 sclaude shell -c true" \
        "With one" "isolated sclaude shell -c true"
}
