#!/bin/sh
# Installs what a make target needs and this computer lacks.
# Usage: deps.sh build|run|test|lint|fuzz|podman|vm...
#   podman: Podman with its rootless helpers, even when another engine answers.
set -eu

# One row a need: its package under each manager. "+" joins packages; "-" means none.
PACKAGES='
need           apt-get                dnf               pacman         zypper          apk               brew
cc             build-essential        gcc               gcc            gcc             build-base        -
pkg-config     pkg-config             pkg-config        pkgconf        pkg-config      pkgconf           pkgconf
libcjson       libcjson-dev           cjson-devel       cjson          cJSON-devel     cjson-dev         cjson
inih           libinih-dev            inih-devel        libinih        libinih-devel   inih-dev          inih
libbsd         libbsd-dev             libbsd-devel      libbsd         libbsd-devel    libbsd-dev        -
libmd          libmd-dev              libmd-devel       libmd          libmd-devel     libmd-dev         libmd
cmocka         libcmocka-dev          libcmocka-devel   cmocka         libcmocka-devel cmocka-dev        cmocka
sanitizers     -                      libasan+libubsan  -              -               -                 -
bats           bats                   bats              bats           bats            bats              bats-core
git            git                    git               git            git             git               git
git-lfs        git-lfs                git-lfs           git-lfs        git-lfs         git-lfs           git-lfs
jq             jq                     jq                jq             jq              jq                jq
openssl        openssl                openssl           openssl        openssl         openssl           openssl
python3        python3                python3           python         python3         python3           python
timeout        coreutils              coreutils         coreutils      coreutils       coreutils         coreutils
sqlite3        sqlite3                sqlite            sqlite         sqlite3         sqlite            sqlite
socat          socat                  socat             socat          socat           socat             socat
tmux           tmux                   tmux              tmux           tmux            tmux              tmux
Xvfb           xvfb                   xorg-x11-server-Xvfb xorg-server-xvfb xorg-x11-server-Xvfb xvfb              -
xclip          xclip                  xclip             xclip          xclip           xclip             -
xcb            libxcb1-dev            libxcb-devel      libxcb         libxcb-devel    libxcb-dev        -
vterm          libvterm-dev           libvterm-devel    libvterm       libvterm-devel  libvterm-dev      -
zsh            zsh                    zsh               zsh            zsh             zsh               zsh
fish           fish                   fish              fish           fish            fish              fish
groff          groff-base             groff-base        groff          groff           groff             groff
lintian        lintian                -                 -              -               -                 -
dpkg-shlibdeps dpkg-dev               -                 -              -               -                 -
libfuzzer      clang+libclang-rt-dev  clang+compiler-rt clang+compiler-rt clang     clang+compiler-rt llvm
clang-format   clang-format           clang-tools-extra clang          clang-tools     clang-extra-tools clang-format
clang-tidy     clang-tidy             clang-tools-extra clang          clang-tools     clang-extra-tools llvm
cppcheck       cppcheck               cppcheck          cppcheck       cppcheck        cppcheck          cppcheck
flake8         flake8                 python3-flake8    flake8         python3-flake8  py3-flake8        flake8
shellcheck     shellcheck             ShellCheck        shellcheck     ShellCheck      shellcheck        shellcheck
ruby           ruby                   ruby              ruby           ruby            ruby              ruby
podman         podman                 podman            podman         podman          podman            podman
netavark       netavark               -                 -              -               -                 -
aardvark-dns   aardvark-dns           -                 -              -               -                 -
ip             iproute2               -                 -              -               -                 -
iptables       iptables               -                 -              -               -                 -
runc           runc                   runc              runc           runc            runc              -
newuidmap      uidmap                 shadow-utils      shadow         shadow          shadow-subids     -
slirp4netns    slirp4netns+passt      slirp4netns       slirp4netns    slirp4netns     slirp4netns       -
fuse-overlayfs fuse-overlayfs         fuse-overlayfs    fuse-overlayfs fuse-overlayfs  fuse-overlayfs    -
mmdebstrap     mmdebstrap             -                 -              -               -                 -
qemu-system-x86_64 qemu-system-x86      -                 -              -               -                 -
ssh            openssh-client         -                 -              -               -                 -
debian-keys    debian-archive-keyring -                 -              -               -                 -
'

BUILD_NEEDS='cc pkg-config libcjson inih libbsd libmd'
TEST_NEEDS='cmocka sanitizers bats git git-lfs jq openssl python3 timeout tmux sqlite3 socat zsh fish groff lintian dpkg-shlibdeps Xvfb xclip'
LINT_NEEDS='cmocka xcb vterm clang-format clang-tidy cppcheck flake8 shellcheck ruby'
PODMAN_NEEDS='podman runc netavark aardvark-dns ip iptables newuidmap slirp4netns fuse-overlayfs'

say() { printf 'deps: %s\n' "$*" >&2; }
on_path() { command -v "$1" >/dev/null 2>&1; }

# Homebrew keeps some packages off the search paths.
in_homebrew() { on_path brew && [ -d "$(brew --prefix)/opt/$1" ]; }

engine_answers() {
    on_path "$1" || return 1
    if on_path timeout; then timeout 10 "$1" info; else "$1" info; fi >/dev/null 2>&1
}

# An installed Podman is not asked: a package could not make it answer.
engine_needs() {
    on_path podman || engine_answers docker || echo "$PODMAN_NEEDS"
    # For the base image, when no registry answers.
    [ "$manager" != apt-get ] || echo mmdebstrap debian-keys
}

have() {
    case $1 in
        cc) on_path "${CC:-cc}" || on_path cc ;;
        libcjson | inih | libbsd | cmocka | xcb | vterm) pkg-config --exists "$1" 2>/dev/null ;;
        libmd) pkg-config --exists libmd 2>/dev/null || in_homebrew libmd ;;
        sanitizers) [ "$manager" != dnf ] || rpm -q libasan libubsan >/dev/null ;;
        libfuzzer)
            echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
                "${FUZZ_CC:-clang}" -fsanitize=fuzzer,address -x c -o /dev/null - 2>/dev/null
            ;;
        clang-tidy) on_path clang-tidy || in_homebrew llvm ;;
        debian-keys) [ -e /usr/share/keyrings/debian-archive-keyring.gpg ] ;;
        *) on_path "$1" || [ -x "/usr/sbin/$1" ] || [ -x "/usr/lib/podman/$1" ] ;;
    esac
}

find_manager() {
    for name in apt-get dnf pacman zypper apk brew; do
        if on_path "$name"; then
            echo "$name"
            return
        fi
    done
}

packages_for() {
    echo "$PACKAGES" | awk -v manager="$manager" -v needs=" $* " '
        $1 == "need" { for (i = 2; i <= NF; i++) if ($i == manager) column = i }
        NF && index(needs, " " $1 " ") && $column != "-" && !seen[$column]++ {
            gsub(/\+/, " ", $column)
            printf "%s%s", gap, $column
            gap = " "
        }'
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif on_path sudo; then
        sudo "$@"
    else
        say "there is no sudo here; run this as root, then try again: $*"
        exit 1
    fi
}

install_packages() {
    say "installing with $manager: $*"
    case $manager in
        apt-get)
            # One dead third-party source must not stop an install from the others.
            as_root apt-get -qq update || say "apt-get update failed; trying the lists at hand"
            as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@"
            ;;
        dnf) as_root dnf -y install "$@" ;;
        pacman) as_root pacman -S --needed --noconfirm "$@" ;;
        zypper) as_root zypper --non-interactive install "$@" ;;
        apk) as_root apk add "$@" ;;
        brew) brew install "$@" ;;
    esac >&2
}

# On macOS, Podman runs in a VM that has to be made once.
start_podman_machine() {
    say "starting Podman's virtual machine"
    podman machine inspect >/dev/null 2>&1 || podman machine init >&2
    engine_answers podman || podman machine start >&2
}

manager=$(find_manager)
needs=
for goal in "${@:-}"; do
    case $goal in
        build) needs="$needs $BUILD_NEEDS" ;;
        run) needs="$needs $BUILD_NEEDS git $(engine_needs)" ;;
        test) needs="$needs $BUILD_NEEDS $TEST_NEEDS $(engine_needs)" ;;
        lint) needs="$needs $BUILD_NEEDS $LINT_NEEDS" ;;
        fuzz) needs="$needs $BUILD_NEEDS libfuzzer" ;;
        podman) needs="$needs $PODMAN_NEEDS" ;;
        vm) needs="$needs $BUILD_NEEDS jq ssh qemu-system-x86_64 mmdebstrap debian-keys" ;;
        *)
            say "usage: $0 build|run|test|lint|fuzz|podman|vm..."
            exit 2
            ;;
    esac
done

missing=
for need in $needs; do
    have "$need" || missing="$missing $need"
done
[ -n "$missing" ] || exit 0

if [ -z "$manager" ]; then
    say "found no package manager that I know; please install:$missing"
    exit 1
fi

packages=$(packages_for "$missing")
[ -n "$packages" ] || exit 0
# shellcheck disable=SC2086 # a list of names
install_packages $packages

case "$(uname -s) $packages " in
    Darwin*" podman "*) start_podman_machine ;;
esac
