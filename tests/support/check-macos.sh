#!/usr/bin/env bash
# Compiles the host sources against macOS's libc headers, which zig carries. Nothing is linked or run.
# Usage: check-macos.sh SOURCE... -- COMPILER FLAG...
set -euo pipefail

if [[ $(uname -s) == Darwin ]]; then
    exit 0 # lint-werror has just compiled against the real headers
fi

sources=()
while [[ $1 != -- ]]; do
    sources+=("$1")
    shift
done
shift

zig=$("$(dirname "$0")/from-conda.sh" zig)

# The libraries' headers lie among glibc's, which must stay out of sight, so they are linked in singly.
work=$BUILD_DIR/macos
rm -rf "$work"
mkdir -p "$work/include"
link_headers() {
    local folder name
    folder=$(pkg-config --variable=includedir "$1")
    for name in "${@:2}"; do
        [[ ! -e $folder/$name ]] || ln -s "$folder/$name" "$work/include/$name"
    done
}
link_headers libcjson cjson
link_headers inih ini.h
link_headers libbsd bsd
link_headers libmd sha1.h sha2.h sha256.h

for source in "${sources[@]}"; do
    "$zig" cc -target aarch64-macos "$@" -isystem "$work/include" -Werror -c -o "$work/out.o" "$source" || status=1
done
exit "${status:-0}"
