#!/usr/bin/env bash
# Builds the image on this computer's Docker, in a scratch home, and prints its tag.
set -euo pipefail
# shellcheck source=../support/scratch.bash
source "$(dirname "$0")/../support/scratch.bash"
choose_engine docker
make_scratch
trap remove_scratch EXIT
cd "$SCRATCH"
isolated sagent build >&2
isolated sagent version --json | jq -r .image
