#!/usr/bin/env bash
# Runs test suites, several files at a time, and ends with one total. tests/tests.mk lists the variables it takes.
# Usage: run-tests.sh unit|cli|e2e...
set -euo pipefail
cd "$(dirname "$0")/../.."
export BUILD_DIR=${BUILD_DIR:-$PWD/build} FILTER=${FILTER:-}
: "${FILES:=}" "${ENGINES:=auto}" "${TEST_USER:=}" "${TEST_JOBS:=$(($(getconf _NPROCESSORS_ONLN) / 2 + 2))}"
shopt -s nullglob

export RESULTS
RESULTS=$(mktemp -d)
trap 'rm -rf "$RESULTS"' EXIT

# record NAME COMMAND...: shows and keeps a command's TAP. A crash that TAP missed counts as a failure.
record() {
    local name=$1 log status=0 line
    log=$(mktemp "$RESULTS/tap.XXXXXX")
    shift
    "$@" </dev/null 2>&1 | while IFS= read -r line || [[ $line ]]; do
        printf '[%s] %s\n' "$name" "$line"
    done | tee "$log" || status=$?
    if ((status != 0)) && ! grep -v '# SKIP' "$log" | grep '^\[[^]]*\] not ok ' >/dev/null; then
        printf '[%s] not ok - it ended with status %s\n' "$name" "$status" | tee -a "$log"
    fi
}

# run_file FILE [ENGINE [USER]]
run_file() {
    set -o pipefail
    local name=${1#tests/}
    record "${name%.*}${2:+ on $2}" ${3:+tests/support/as-user.sh "$3"} tests/support/run-file.sh "${@:1:2}"
}
export -f record run_file

has_tag() { grep -q "^# bats file_tags=.*$2" "$1"; }

# Each line of the input holds the arguments of one `run_file`. Files tagged `slow` go first, or with QUICK not at all.
# Those tagged `alone` clear up after other sandboxes or take times, and run at the end.
run_files() {
    local file rest queue
    touch "$RESULTS"/{first,then,alone}
    while read -r file rest; do
        [[ ! ${QUICK:-} ]] || ! has_tag "$file" slow || continue
        if has_tag "$file" alone; then queue=alone; elif has_tag "$file" slow; then queue=first; else queue="then"; fi
        echo "$file${rest:+ $rest}" >>"$RESULTS/$queue"
    done
    cat "$RESULTS"/{first,then} | xargs -r -L 1 -P "$TEST_JOBS" bash -c 'run_file "$@"' -
    xargs -r -L 1 bash -c 'run_file "$@"' - <"$RESULTS/alone"
}

# chosen SUFFIX FILE...: a line for each of those that FILES and FILTER leave.
chosen() {
    local file wanted
    for file in "${@:2}"; do
        for wanted in ${FILES:-$file}; do
            [[ $file -ef $wanted ]] || continue
            [[ $FILTER && $file == *.bats && $(bats --count --filter "$FILTER" "$file") == 0 ]] || echo "$file $1"
        done
    done
}

list_unit() { chosen "" tests/unit/*_test.c; }
list_cli() { chosen "" tests/cli/*.bats; }

# What is in once/, parity/ and root/ does not depend on the engine, so only the first runs it.
list_e2e() {
    local engine first=${ENGINES%% *}
    chosen "$first" tests/e2e/root/*.bats
    chosen "$first $TEST_USER" tests/e2e/{parity,once}/*.bats
    for engine in $ENGINES; do chosen "$engine $TEST_USER" tests/e2e/*.bats; done
    # shellcheck disable=SC2046 # a list of files
    [[ $ENGINES != *podman* ]] || chosen "podman-remote $TEST_USER" $(grep -l '^# bats test_tags=remote' tests/e2e/*.bats)
}

# build_images ENGINE LIST: for each user there. Every file has a home of its own, and would build for itself.
build_images() {
    local user
    awk -v engine="$1" '$2 == engine { print $3 }' <<<"$2" | sort -u -r | while read -r user; do
        record "the image on $1" ${user:+tests/support/as-user.sh "$user"} tests/support/build-image.sh "$1"
    done
}

# The slowest kind of test goes first, so that the last files to end are short ones.
listed=$(for suite in e2e cli unit; do [[ " $* " != *" $suite "* ]] || "list_$suite"; done)
for engine in $ENGINES; do build_images "$engine" "$listed" & done
wait
[[ ! $listed ]] || run_files <<<"$listed"

# In CI, a test may be skipped only for a reason that is listed.
awk -v is_strict="${CI:-}" '
    FILENAME ~ /expected-skips$/ { expected[$0]; next }
    /^\[[^]]*\] (not )?ok .*# (skip|SKIP)/ {
        reason = $0
        sub(/.*# (skip|SKIP) */, "", reason)
        if (is_strict && !(reason in expected)) { failed++; print "FAILED, by a skip that is not expected: " $0 } else skipped++
        next
    }
    /^\[[^]]*\] ok / { passed++ }
    /^\[[^]]*\] not ok / { failed++; print "FAILED: " $0; details = 16; next }
    /^\[[^]]*\] # / && details-- > 0 { print "    " substr($0, index($0, "] ") + 2, 200); next }
    { details = 0 }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }' tests/support/expected-skips "$RESULTS"/tap.*
