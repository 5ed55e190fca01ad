#!/usr/bin/env bash
# Runs one file of tests in an emptied environment, and prints TAP. Part of run-tests.sh.
# Usage: run-file.sh FILE [docker|podman|podman-remote|auto]
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${BUILD_DIR:=$PWD/build}"
file=$1
bats=(bats --tap --timing --print-output-on-failure ${FILTER:+--filter "$FILTER"})

# As on a Mac, the CLI is then only a client.
serve_podman() {
    socket=$(mktemp -u)
    podman system service --time 0 "unix://$socket" </dev/null >/dev/null 2>&1 &
    service=$!
    trap 'kill $service; rm -f "$socket"' EXIT
    wait_for 30 test -S "$socket"
    export CONTAINER_HOST=unix://$socket
    bats+=(--filter-tags remote)
}

if [[ $file == tests/e2e/* ]]; then
    # Files that run side by side can stall the engine. The others meet sagent's own time limit.
    engine_seconds=${ENGINE_SECONDS:-}
    ! grep -q '^# bats file_tags=.*alone' "$file" || engine_seconds=
    # shellcheck source=scratch.bash
    source tests/support/scratch.bash
    [[ $2 != podman-remote ]] || serve_podman
    choose_engine "${2%-remote}"
    env -i "${ENGINE_ENV[@]}" PATH="$PATH" HOME=/nonexistent BUILD_DIR="$BUILD_DIR" CI="${CI:-}" PATIENCE="${PATIENCE:-}" \
        ENGINE_SECONDS="$engine_seconds" BUILDKIT_ARCHIVE="${SAGENT_BUILDKIT_ARCHIVE:-}" "${bats[@]}" --setup-suite-file tests/e2e/setup_suite.bash "$file"
    exit
fi

ulimit -S -n 256 # as on macOS
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
if [[ $file == *.c ]]; then
    env -i PATH="$PATH" HOME="$home" CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD_DIR/unit/$(basename "$file" .c)"
else
    env -i PATH="$PATH" HOME="$home" BUILD_DIR="$BUILD_DIR" TMPDIR="${TEST_FOLDER:-/tmp}" "${bats[@]}" "$file"
fi
