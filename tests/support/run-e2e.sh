#!/usr/bin/env bash
# Runs end-to-end files on one engine, in an emptied environment, and prints TAP.
# Usage: run-e2e.sh [--user NAME] docker|podman|auto FILE...
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${BUILD_DIR:=$PWD/build}" "${FILTER:=}"

# The checkout may lie where that user cannot read, so they get a copy of the tests and the binary.
run_as() {
    local user=$1 name
    shift
    copy=$(mktemp -d /var/tmp/sagent-copy.XXXXXX)
    trap 'rm -rf "$copy"' EXIT
    mkdir "$copy/build"
    cp -R tests "$copy"
    for name in sagent sclaude scodex; do
        cp -P "$BUILD_DIR/$name" "$copy/build"
    done
    chmod -R a+rX "$copy"
    (cd "$copy" && setpriv --reuid "$user" --regid "$(id -g "$user")" --init-groups env -i \
        PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
        HOME="$(getent passwd "$user" | cut -d: -f6)" XDG_RUNTIME_DIR="/run/user/$(id -u "$user")" \
        CI="${CI:-}" FILTER="$FILTER" SAGENT_BUILDKIT_ARCHIVE="${SAGENT_BUILDKIT_ARCHIVE:-}" \
        tests/support/run-e2e.sh "$@")
}

if [[ $1 == --user ]]; then
    run_as "${@:2}"
    exit
fi

# shellcheck source=scratch.bash
source tests/support/scratch.bash
choose_engine "$1"
shift
exec env -i "${ENGINE_ENV[@]}" PATH="$PATH" HOME=/nonexistent BUILD_DIR="$BUILD_DIR" CI="${CI:-}" \
    BUILDKIT_ARCHIVE="${SAGENT_BUILDKIT_ARCHIVE:-}" bats --tap --timing --print-output-on-failure --setup-suite-file tests/e2e/setup_suite.bash \
    ${FILTER:+--filter "$FILTER"} "$@"
