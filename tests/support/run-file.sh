#!/usr/bin/env bash
# Runs one file of tests in an emptied environment, and prints TAP. Part of run-tests.sh.
# Usage: run-file.sh FILE [docker|podman|auto]
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${BUILD_DIR:=$PWD/build}"
file=$1
bats=(bats --tap --timing --print-output-on-failure ${FILTER:+--filter "$FILTER"})

if [[ $file == tests/e2e/* ]]; then
    # shellcheck source=scratch.bash
    source tests/support/scratch.bash
    choose_engine "$2"
    exec env -i "${ENGINE_ENV[@]}" PATH="$PATH" HOME=/nonexistent BUILD_DIR="$BUILD_DIR" CI="${CI:-}" PATIENCE="${PATIENCE:-}" \
        BUILDKIT_ARCHIVE="${SAGENT_BUILDKIT_ARCHIVE:-}" "${bats[@]}" --setup-suite-file tests/e2e/setup_suite.bash "$file"
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
if [[ $file == *.c ]]; then
    env -i PATH="$PATH" HOME="$home" CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD_DIR/unit/$(basename "$file" .c)"
else
    env -i PATH="$PATH" HOME="$home" BUILD_DIR="$BUILD_DIR" "${bats[@]}" "$file"
fi
