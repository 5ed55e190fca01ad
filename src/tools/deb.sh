#!/bin/sh
# Packs an installed tree as a Debian package, for this computer's architecture and libraries.
# Usage: deb.sh VERSION TREE OUTPUT_FOLDER, from the top of the sources. TREE holds usr/.
set -eu
umask 022
version=$1 tree=$(cd "$2" && pwd) output=$3
# The format needs an address, and example.org is reserved as nobody's.
maintainer=${DEB_MAINTAINER:-sagent <sagent@example.org>}
architecture=$(dpkg --print-architecture)
docs=$tree/usr/share/doc/sagent

# dpkg-shlibdeps insists on a source package around it.
library_dependencies() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    mkdir "$scratch/debian"
    : >"$scratch/debian/control"
    cd "$scratch"
    found=$(dpkg-shlibdeps -O "$tree/usr/bin/sagent")
    echo "${found#shlibs:Depends=}"
)

strip --remove-section=.comment --remove-section=.note "$tree/usr/bin/sagent"
# Debian's zsh looks here, and not in site-functions.
mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"
gzip -9n "$tree/usr/share/man/man1/sagent.1"
for link in "$tree"/usr/share/man/man1/*.1; do
    rm "$link"
    ln -s sagent.1.gz "$link.gz"
done

mkdir -p "$docs/docs" "$tree/DEBIAN"
install -m 644 README.md sagent.conf.example "$docs"
install -m 644 docs/*.md "$docs/docs"
install -m 644 LICENSE "$docs/copyright"
gzip -9n >"$docs/changelog.gz" <<EOF
sagent ($version) unstable; urgency=medium

  * Version $version.

 -- $maintainer  $(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
EOF

mkdir -p "$tree/usr/share/lintian/overrides"
cat >"$tree/usr/share/lintian/overrides/sagent" <<EOF
# The path is only in a list of the sandbox's folders that no mount may cover.
sagent: uses-dpkg-database-directly [usr/bin/sagent]
EOF

depends=$(library_dependencies)
cat >"$tree/DEBIAN/control" <<EOF
Package: sagent
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: $depends
Recommends: podman | docker.io | docker-ce, git
Suggests: mmdebstrap
Section: devel
Priority: optional
Description: run Claude Code or Codex in a hardened container
 The sclaude and scodex commands start a coding agent in a Docker or Podman
 container that holds the current folder and little else, so that the agent's
 permission prompts can be turned off without risking the computer.
EOF
(cd "$tree" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
chmod -R u=rwX,go=rX,a-s "$tree"
dpkg-deb --root-owner-group -Zxz --build "$tree" "$output/sagent_${version}_$architecture.deb"
