#!/usr/bin/env bash
# Runs one of the tests' scripts as another user. Needs root. The checkout may lie where that user cannot
# read, so they get a copy of the tests, the manual and the binary.
# Usage: as-user.sh NAME tests/SCRIPT ARG...
set -euo pipefail
cd "$(dirname "$0")/../.."
user=$1
shift

copy=$(mktemp -d /var/tmp/sagent-copy.XXXXXX)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/build"
cp -R tests docs "$copy"
cp -P "${BUILD_DIR:-build}"/{sagent,sclaude,scodex} "$copy/build"
chmod -R a+rX "$copy"

passed=()
for name in CI ENGINE_SECONDS FILTER PATIENCE ROUNDS SANDBOXES SAGENT_BUILDKIT_ARCHIVE SAGENT_SHARED_NETWORK; do
    passed+=("$name=${!name:-}")
done
cd "$copy"
setpriv --reuid "$user" --regid "$(id -g "$user")" --init-groups env -i "${passed[@]}" BUILD_DIR="$copy/build" \
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    HOME="$(getent passwd "$user" | cut -d: -f6)" XDG_RUNTIME_DIR="/run/user/$(id -u "$user")" "$@"
