#!/usr/bin/env bash
# Runs end-to-end files on one engine, in an emptied environment, and prints TAP.
# Usage: run-e2e.sh docker|podman|auto FILE...
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${BUILD_DIR:=$PWD/build}" "${FILTER:=}"

# shellcheck source=scratch.bash
source tests/support/scratch.bash
choose_engine "$1"
shift
exec env -i "${ENGINE_ENV[@]}" PATH="$PATH" HOME=/nonexistent BUILD_DIR="$BUILD_DIR" CI="${CI:-}" PATIENCE="${PATIENCE:-}" \
    BUILDKIT_ARCHIVE="${SAGENT_BUILDKIT_ARCHIVE:-}" bats --tap --timing --print-output-on-failure --setup-suite-file tests/e2e/setup_suite.bash \
    ${FILTER:+--filter "$FILTER"} "$@"
