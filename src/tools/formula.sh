#!/bin/sh
# Prints a Homebrew formula for a source tarball.
# Usage: formula.sh TARBALL URL
set -eu
checksum=$(openssl dgst -sha256 -r "$1" | cut -d ' ' -f 1)
cat <<EOF
class Sagent < Formula
  desc "Runs a coding agent in a hardened Docker or Podman container"
  url "$2"
  sha256 "$checksum"
  license "MIT"

  depends_on "pkgconf" => :build
  depends_on "cjson"
  depends_on "inih"
  depends_on "libmd"

  on_linux do
    depends_on "libbsd"
  end

  def install
    system "make", "install", "PREFIX=#{prefix}"
  end

  test do
    assert_match "FROM", shell_output("#{bin}/sagent dockerfile")
  end
end
EOF
