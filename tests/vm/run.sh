#!/usr/bin/env bash
# Boots the Debian 13 system, and runs the tests that depend on the host's kernel, init and security modules.
# FILES and FILTER choose others. With --keep it stays up afterwards, and `run.sh --ssh COMMAND` enters it.
# With --native nothing boots: that system's Docker builds the image with buildx, and the tests run at full speed.
# Otherwise it is emulated, which works anywhere. VM_ACCEL=kvm is much faster where KVM works.
# The emulator has one thread: with two, the kernel has crashed under QEMU 7.2 as it patched its own code.
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${BUILD_DIR:=$PWD/build}" "${TEST_USER:?name a user who can use Docker, as .ci/setup makes one}" "${ENGINES:=docker podman}"
: "${FILES:=tests/e2e/platform.bats tests/e2e/projects.bats tests/e2e/apart.bats}" "${FILTER:=}" "${VM_PORT:=2222}" "${VM_ACCEL:=tcg,thread=single}"
export TEST_USER PATH=$PATH:/usr/sbin:/sbin
# shellcheck source=disk.bash
source tests/vm/disk.bash

in_vm() {
    ssh -F /dev/null -q -i "$VM/key" -p "$VM_PORT" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null \
        -o BatchMode=yes -o ConnectTimeout=60 root@127.0.0.1 "$@"
}

# The image is built here, where there is a network and speed, and loaded before the boot.
load_image() {
    local image
    image=$(tests/support/as-user.sh "$TEST_USER" tests/support/build-image.sh docker | tail -n 1)
    [[ $(cat "$ROOT/loaded" 2>/dev/null) != "$image" ]] || return 0
    say "loading $image"
    docker save "$image" >"$ROOT/var/tmp/image.tar"
    # Its tag there is another, if this computer's certificates went into it. Podman copies an image once for the
    # user's ids, which would take the emulator many minutes.
    natively "
        docker images --quiet | sort -u | xargs -r docker rmi --force; as_user podman rmi --all --force
        tag=\$(as_user /sagent/build/sagent version --json | jq -er .image)
        { docker load --quiet --input /var/tmp/image.tar && docker tag $image \$tag; } &
        as_user podman load --quiet --input /var/tmp/image.tar && as_user podman tag $image \$tag
        as_user podman rm \$(as_user podman create --userns=keep-id \$tag)
        wait \$!" >/dev/null
    rm "$ROOT/var/tmp/image.tar"
    echo "$image" >"$ROOT/loaded"
}

# Where no registry answers, the base image is the one that was bootstrapped here. That Docker has no firewall
# rules of its own, so it cannot keep sandboxes apart.
test_natively() {
    docker save sagent-base:trixie >"$ROOT/var/tmp/base.tar" 2>/dev/null || true
    rm -f "$ROOT/loaded"
    natively "
        docker images --quiet sagent-sandbox | sort -u | xargs -r docker rmi --force >/dev/null
        [[ ! -s /var/tmp/base.tar ]] || docker load --quiet --input /var/tmp/base.tar
        export SAGENT_SHARED_NETWORK=1; $(test_command docker)"
}

test_command() {
    echo "cd /sagent && env -u BUILD_DIR ENGINES=$1 TEST_USER=${TEST_USER@Q} FILES=${FILES@Q} FILTER=${FILTER@Q} tests/support/run-tests.sh e2e"
}

copy_tests() {
    rm -rf "${ROOT:?}/sagent" && mkdir -p "$ROOT/sagent/build"
    cp -R tests docs "$ROOT/sagent"
    cp -P "$BUILD_DIR"/{sagent,sclaude,scodex} "$ROOT/sagent/build"
    chmod -R a+rX "$ROOT/sagent"
}

boot() {
    say "booting"
    qemu-system-x86_64 -accel "$VM_ACCEL" -cpu max -smp 2 -m 6G -display none -no-reboot -daemonize -pidfile "$VM/pid" \
        -kernel "$VM/vmlinuz" -initrd "$VM/initrd.img" -append 'root=/dev/vda rw console=ttyS0 mitigations=off panic=-1' \
        -drive "file=$DISK,format=raw,if=virtio,cache=unsafe" -serial "file:$VM/console.log" -device virtio-rng-pci \
        -nic "user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:$VM_PORT-:22"
    local deadline=$((SECONDS + 1200))
    until in_vm docker info >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { say "it does not answer; see $VM/console.log" && return 1; }
        sleep 5
    done
}

shut_down() {
    unmount_disk
    local pid
    pid=$(cat "$VM/pid" 2>/dev/null) || return 0
    in_vm poweroff || kill "$pid" || true
    timeout 300 tail --pid="$pid" -f /dev/null || kill "$pid"
}

if [[ ${1:-} == --ssh ]]; then
    in_vm "${@:2}"
    exit
fi
((EUID == 0)) || { say "run this as root" && exit 1; }
shut_down
[[ ${1:-} == --keep ]] || trap shut_down EXIT
make_disk
mount_disk
copy_tests
if [[ ${1:-} == --native ]]; then
    test_natively
    exit
fi
load_image
unmount_disk
boot
status=0
for engine in $ENGINES; do
    in_vm "export PATIENCE=20 ENGINE_SECONDS=200; $(test_command "$engine")" || status=1
done
exit $status
