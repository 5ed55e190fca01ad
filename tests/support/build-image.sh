#!/usr/bin/env bash
# Builds the image in a scratch home, and prints its tag.
# Usage: build-image.sh docker|podman|auto
set -euo pipefail
# shellcheck source=scratch.bash
source "$(dirname "$0")/scratch.bash"
choose_engine "$1"
make_scratch
trap remove_scratch EXIT
mkdir "$SCRATCH/first" && cd "$SCRATCH/first"
# By a launch, because rootless Podman also copies an image at its first run.
isolated sclaude shell -c true </dev/null >&2
isolated sagent version --json | jq -r .image
