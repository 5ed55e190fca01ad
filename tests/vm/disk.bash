# shellcheck shell=bash
# A Debian 13 system on a disk image: systemd, cgroup v2, AppArmor, Docker with buildx, and Podman 5.
# It is kept between runs. Needs root, and a TEST_USER, who gets the same ids there.

VM=${VM_FOLDER:-/var/cache/sagent-vm}
DISK=$VM/disk.img ROOT=$VM/root
PACKAGES=(linux-image-cloud-amd64 systemd-sysv dbus-user-session libpam-systemd apparmor openssh-server ca-certificates
    docker.io docker-cli docker-buildx podman crun runc passt uidmap netavark aardvark-dns nftables iptables catatonit
    fuse-overlayfs bats git jq openssl python3 tmux curl procps libcjson1 libinih1 libbsd0)

say() { echo "vm: $*" >&2; }

mount_disk() { mkdir -p "$ROOT" && mount -o loop "$DISK" "$ROOT"; }
unmount_disk() { ! mountpoint -q "$ROOT" || umount "$ROOT"; }

configure_system() {
    echo '/dev/vda / ext4 defaults,nobarrier 0 0' >"$ROOT/etc/fstab"
    echo vm >"$ROOT/etc/hostname"
    printf '127.0.0.1 localhost vm\n::1 localhost\n' >"$ROOT/etc/hosts"
    printf '[Match]\nName=en* eth*\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n' >"$ROOT/etc/systemd/network/wired.network"
    echo 'nameserver 10.0.2.3' >"$ROOT/etc/resolv.conf"
    mkdir -p "$ROOT/etc/docker" "$ROOT/etc/systemd/system.conf.d" "$ROOT/var/lib/systemd/linger"
    echo '{"features": {"containerd-snapshotter": true}}' >"$ROOT/etc/docker/daemon.json"
    printf '[Manager]\nDefaultTimeoutStartSec=900\n' >"$ROOT/etc/systemd/system.conf.d/slow.conf"
    chroot "$ROOT" systemctl --quiet enable systemd-networkd
    chroot "$ROOT" systemctl --quiet mask systemd-networkd-wait-online apt-daily.timer apt-daily-upgrade.timer fstrim.timer
    chroot "$ROOT" groupadd --gid "$(id -g "$TEST_USER")" --non-unique "$TEST_USER"
    chroot "$ROOT" useradd --uid "$(id -u "$TEST_USER")" --non-unique --gid "$TEST_USER" --groups docker --create-home \
        --shell /bin/bash "$TEST_USER"
    touch "$ROOT/var/lib/systemd/linger/$TEST_USER"
    rm -f "$VM/key" && ssh-keygen -q -t ed25519 -N '' -C sagent-vm -f "$VM/key"
    install -D -m 600 "$VM/key.pub" "$ROOT/root/.ssh/authorized_keys"
}

make_disk() {
    [[ $(cat "$VM/made" 2>/dev/null) != "$TEST_USER ${PACKAGES[*]}" ]] || return 0
    say "making the disk"
    mkdir -p "$VM" && rm -f "$DISK" "$VM/made"
    truncate -s 40G "$DISK"
    mkfs.ext4 -q -O ^has_journal "$DISK"
    mount_disk
    rmdir "$ROOT/lost+found"
    mmdebstrap --quiet --variant=important --include="${PACKAGES[*]}" --dpkgopt=force-unsafe-io trixie "$ROOT"
    configure_system
    cp -L "$ROOT/vmlinuz" "$ROOT/initrd.img" "$VM"
    unmount_disk
    echo "$TEST_USER ${PACKAGES[*]}" >"$VM/made"
}

# natively SCRIPT: runs it in that system at full speed, on this computer's kernel and network. Its Docker is up,
# on the upper half of the bridge that this computer's has set up. Whatever it starts ends with it.
natively() {
    local bridge
    bridge=$(docker network inspect --format '{{range .IPAM.Config}}{{.Subnet}}{{end}}' bridge)
    [[ $bridge == *.0.0/16 ]] || { say "Docker's bridge is $bridge, and not a /16" && return 1; }
    # shellcheck disable=SC2016 # for the shell within
    unshare --mount --pid --fork --kill-child --propagation private bash -ec '
        cd "$1"
        mount -t proc proc proc; mount --rbind /sys sys; mount --rbind /dev dev; mount -t tmpfs tmpfs run
        for file in /etc/resolv.conf /etc/hosts /etc/ssl/certs/ca-certificates.crt; do mount --bind -r "$file" ".$file"; done
        pivot_root . mnt; umount --lazy /mnt; mount --make-rshared /
        install -d -m 700 -o "$TEST_USER" "/run/user/$(id -u "$TEST_USER")"
        containerd </dev/null >/var/log/native-containerd.log 2>&1 &
        containerd=$!
        dockerd --containerd=/run/containerd/containerd.sock --bridge docker0 --fixed-cidr "$3" --iptables=false \
            --ip6tables=false </dev/null >/var/log/native-dockerd.log 2>&1 &
        trap "kill $!; wait $!; kill $containerd; wait $containerd || true" EXIT
        for _ in {1..120}; do docker info >/dev/null 2>&1 </dev/null && break; sleep 0.5; done
        as_user() {
            runuser -u "$TEST_USER" -- env PODMAN_IGNORE_CGROUPSV1_WARNING=1 "XDG_RUNTIME_DIR=/run/user/$(id -u "$TEST_USER")" "$@"
        }
        eval "$2"' natively "$ROOT" "$1" "${bridge%.0.0/16}.128.0/17"
}
