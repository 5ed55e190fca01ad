#!/usr/bin/env bash
# The real Claude Code, driven by the scripted model, edits a scratch project and fails to read a file beside it.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scratch.bash
source "$here/scratch.bash"
# shellcheck source=model.bash
source "$here/model.bash"
: "${BUILD_DIR:=$SUPPORT/../../build}"

step() { printf '\n== %s\n' "$*"; }

fail() {
    echo "demo: $*" >&2
    exit 1
}

ask_claude() {
    echo "\$ sclaude -p '<run>$1</run>'"
    answer=$(isolated sclaude -p "<run>$1</run>" </dev/null)
    echo "$answer"
}

choose_engine "${SAGENT_CONTAINER_ENGINE:-auto}"
make_scratch
trap 'stop_model; remove_scratch' EXIT
mkdir "$SCRATCH/project"
cd "$SCRATCH/project"
echo 'Helo, world' >greeting.txt
echo 'the password is swordfish' >../secret.txt

step "Preparing the sandbox on $ENGINE. The first image build takes a few minutes."
isolated sclaude shell -c true </dev/null
start_model
use_model

step "The project has a typo, and a secret lies beside it"
grep '' "$PWD/greeting.txt" "$SCRATCH/secret.txt"

step "Claude Code fixes the typo. A script plays the model, so no account is needed."
ask_claude 'sed -i s/Helo/Hello/ greeting.txt && cat greeting.txt'
grep -q Hello greeting.txt || fail "the file was not edited"
echo "On the host, greeting.txt now reads: $(<greeting.txt)"

step "Claude Code tries to read the secret"
ask_claude 'cat ../secret.txt'
[[ $answer == *'No such file'* ]] || fail "the secret was not out of reach"

step "The edit reached the host, and the file beside the project stayed out of sight."
