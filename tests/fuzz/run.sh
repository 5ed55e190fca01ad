#!/usr/bin/env bash
# Runs one fuzz target from its seeds, in a scratch home. Each line of seeds.tsv is a target's name and an
# input, with printf's escapes. An input that fails is kept beside the program.
# Usage: run.sh PROGRAM LIBFUZZER-OPTION...
set -euo pipefail
program=$1 name=$(basename "$1" _fuzz)
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/corpus"

count=0
while IFS=$'\t' read -r target seed; do
    count=$((count + 1))
    [[ $target != "$name" ]] || printf %b "$seed" >"$scratch/corpus/$count"
done <"$(dirname "$0")/seeds.tsv"

if env -i PATH="$PATH" HOME="$scratch" "$program" -artifact_prefix="$program-" -max_len=2048 -timeout=10 "$@" \
    "$scratch/corpus" >"$scratch/log" 2>&1; then
    echo "fuzz $name: $(tail -n 1 "$scratch/log")"
else
    grep -v '^#[0-9]*\s\(NEW\|REDUCE\)' "$scratch/log" | tail -n 40 >&2
    exit 1
fi
