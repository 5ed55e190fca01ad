#!/usr/bin/env bash
# Runs test suites and ends with one total. tests/tests.mk lists the variables it takes.
# Usage: run-tests.sh unit|cli|e2e...
set -euo pipefail
cd "$(dirname "$0")/../.."
export BUILD_DIR=${BUILD_DIR:-$PWD/build}
: "${FILES:=}" "${FILTER:=}" "${ENGINES:=}" "${TEST_USER:=}"
export FILTER
shopt -s nullglob

results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

# record NAME COMMAND...: shows and keeps a command's TAP. A crash that TAP missed counts as a failure.
record() {
    local name=$1 log status=0 line
    log=$(mktemp "$results/tap.XXXXXX")
    shift
    "$@" </dev/null 2>&1 | tee "$log" | while IFS= read -r line || [[ $line ]]; do
        printf '[%s] %s\n' "$name" "$line"
    done || status=$?
    if ((status != 0)) && ! grep -v '# SKIP' "$log" | grep '^not ok ' >/dev/null; then
        printf '\nnot ok - %s ended with status %s\n' "$name" "$status" | tee -a "$log"
    fi
}

# chosen FILE...: those that FILES names, or all of them.
chosen() {
    local file wanted
    for file; do
        for wanted in ${FILES:-$file}; do
            [[ ! $file -ef $wanted ]] || echo "$file"
        done
    done
}

run_unit() {
    local file name
    for file in $(chosen tests/unit/*_test.c); do
        name=$(basename "$file" .c)
        mkdir "$results/$name"
        record "$name" env -i PATH="$PATH" HOME="$results/$name" CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD_DIR/unit/$name"
    done
}

# shellcheck disable=SC2086 # lists of file names
run_cli() {
    local files
    files=$(chosen tests/cli/*.bats)
    [[ $files ]] || return 0
    mkdir "$results/home"
    record cli env -i PATH="$PATH" HOME="$results/home" BUILD_DIR="$BUILD_DIR" \
        bats --tap --print-output-on-failure ${FILTER:+--filter "$FILTER"} $files
}

# e2e_as USER ENGINE FILE...: an empty USER is the current one.
e2e_as() {
    local user=$1 engine=$2
    shift 2
    (($# > 0)) || return 0
    record "$engine${user:+ as $user}" ${user:+tests/support/as-user.sh "$user"} tests/support/run-e2e.sh "$engine" "$@"
}

# The engines run side by side. The files in once/, parity/ and root/ do not depend on the engine,
# so only the first runs them.
# shellcheck disable=SC2046 # lists of file names
run_e2e() {
    local engine first=1
    for engine in ${ENGINES:-auto}; do
        {
            e2e_as "$TEST_USER" "$engine" $(chosen tests/e2e/*.bats ${first:+tests/e2e/once/*.bats tests/e2e/parity/*.bats})
            [[ ! $first ]] || e2e_as "" "$engine" $(chosen tests/e2e/root/*.bats)
        } &
        first=
    done
    wait
}

for suite; do
    "run_$suite"
done

awk '
    /^(not )?ok .*# (skip|SKIP)/ { skipped++; next }
    /^ok / { passed++ }
    /^not ok / { failed++; print "FAILED: " substr($0, 8) }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }' /dev/null "$results"/tap.*
