#!/usr/bin/env bash
# Prints the path of a linter that the system's packages lack, installing it from conda-forge if need be.
# Usage: from-conda.sh PROGRAM
set -euo pipefail
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sagent-lint/$1
PATH=$PATH:$prefix/bin
if ! command -v "$1" >/dev/null; then
    command -v micromamba >/dev/null || { echo "the lint needs $1 on PATH, or micromamba to install it" >&2 && exit 1; }
    echo "installing $1 from conda-forge into $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1" >&2
fi
command -v "$1"
