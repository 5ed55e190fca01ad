#!/usr/bin/env bash
# Cross-compiles sagent and the guest for arm64, and runs the unit and CLI tests under qemu-user.
# It adds that architecture to dpkg and the emulator to the kernel, so use a disposable Debian machine, as root.
set -euo pipefail
cd "$(dirname "$0")/../.."
export PATH=$PATH:/usr/sbin:/sbin PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig
build=build/arm64
packages=(gcc-aarch64-linux-gnu qemu-user-static binfmt-support lib{c6,cjson,inih,bsd,md,cmocka,xcb1,vterm}-dev:arm64)

if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
    dpkg --add-architecture arm64
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${packages[@]}" >/dev/null
fi
[[ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ]] || update-binfmts --enable qemu-aarch64

# The sanitizers do not work under the emulator.
make -s -j"$(nproc)" BUILD=$build CC=aarch64-linux-gnu-gcc CFLAGS='-O2 -Werror' SANITIZE=-O1 \
    all $build/sagent-guest unit-programs
touch $build/emulated
BUILD_DIR=$PWD/$build tests/support/run-tests.sh unit cli
