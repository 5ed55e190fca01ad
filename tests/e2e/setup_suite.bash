# shellcheck shell=bash
# shellcheck source=../support/scratch.bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/scratch.bash"

# The first launch builds the image and prepares the volumes, so that every test starts warm.
setup_suite() {
    make_scratch
    mkdir "$SCRATCH/first"
    (cd "$SCRATCH/first" && isolated sclaude shell -c true </dev/null) >"$SCRATCH/first.log" 2>&1 && return
    tail -n 40 "$SCRATCH/first.log" >&2
    return 1
}

teardown_suite() {
    remove_scratch
}
