#!/usr/bin/env bats
# Installing from a clone and from the .deb. It is in root/ because it needs the sources. Both
# binaries build one layer with a sample of the tools.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

VARIANT=(SAGENT_NODE_VERSION=24 SAGENT_PYTHON_VERSION=3.13 SAGENT_GO_VERSION=none SAGENT_RUST_VERSION=none
    "SAGENT_TOOLS=typescript,maven,kubectl")
TASK='<run>echo made-$((6 * 7))</run>'

make_here() { make -s -C "$BATS_TEST_DIRNAME/../../.." BUILD="$SCRATCH/build" OUT="$TEST_DIR" "$@"; }

setup_file() {
    # make links the program anew, and other files of tests are running the one in BUILD_DIR.
    mkdir "$SCRATCH/build" && cp -Rp "$BUILD_DIR"/{obj,gen} "$SCRATCH/build"
    VARIANT_TAGS=$SCRATCH/variant-tags
    export VARIANT_TAGS
    : >"$VARIANT_TAGS"
    start_model
}

teardown_file() {
    local tag
    stop_model
    while read -r tag; do
        remove_image "$tag"
    done <"$VARIANT_TAGS"
}

# assert_builds_and_runs PROGRAM: the layers of an earlier build are kept, under another name.
assert_builds_and_runs() {
    local tag
    tag=$(image_tag "${VARIANT[@]}")
    if engine tag "$tag" "sagent-test-layers:${TEST_DIR##*.}x" 2>/dev/null; then
        echo "sagent-test-layers:${TEST_DIR##*.}x" >>"$VARIANT_TAGS"
        engine rmi "$tag"
    fi
    use_model
    launch "${VARIANT[@]}" "$1" -p "$TASK"
    assert_status 0
    image_tag "${VARIANT[@]}" >>"$VARIANT_TAGS"
    assert_matches "$stderr" 'built sagent-sandbox:'
    assert_matches "$output" '^The command said: made-42'
}

@test "installed from a clone that is then deleted, it builds its image and runs the agent" {
    make_here dist
    assert_contains "$(<"$TEST_DIR/sagent.rb")" "sha256 \"$(sha256sum "$TEST_DIR"/sagent-*.tar.gz | cut -d ' ' -f 1)\""
    tar -xzf "$TEST_DIR"/sagent-*.tar.gz --strip-components 1 --no-same-owner
    git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm sources
    git clone -q "file://$PWD" "$TEST_DIR/clone"
    make -s -j2 -C "$TEST_DIR/clone" CFLAGS=-O0 FORTIFY=
    isolated "$TEST_DIR/clone/build/sagent" install
    rm -rf "$TEST_DIR/clone" .git ./*
    assert_builds_and_runs "$HOME/.local/bin/sclaude"
}

@test "the .deb is lintian-clean, and once installed builds its image and runs the agent" {
    command -v dpkg >/dev/null || skip "this is no Debian system"
    make_here deb
    lintian --fail-on error,warning "$TEST_DIR"/sagent_*.deb
    # Its dependencies are checked against this computer, and its files go to a scratch root.
    apt-get --simulate --no-install-recommends install "$TEST_DIR"/sagent_*.deb
    mkdir -p "$TEST_DIR/root/var/lib/dpkg"
    PATH=$PATH:/usr/sbin:/sbin dpkg --root "$TEST_DIR/root" --log /dev/null --force-not-root,depends \
        --install "$TEST_DIR"/sagent_*.deb
    assert_builds_and_runs "$TEST_DIR/root/usr/bin/sclaude"
}

@test "make install keeps a shell wrapper, and make uninstall removes all else" {
    mkdir -p prefix/bin
    echo wrapper >prefix/bin/sclaude
    make_here install PREFIX="$PWD/prefix"
    make_here install PREFIX="$PWD/prefix"
    cmp prefix/bin/sclaude "$SCRATCH/build/sagent"
    make_here uninstall PREFIX="$PWD/prefix"
    assert_equal "$(find prefix ! -type d -print -exec cat {} +)" $'prefix/bin/sclaude.old\nwrapper'
}

@test "Java and a sample of the tools work, and Go and Rust can be left out" {
    echo 'class Probe { public static void main(String[] a) { System.out.println("java " + 6 * 7); } }' >Probe.java
    echo 'const n: number = 6 * 7; console.log("typescript", n);' >probe.ts
    inside "${VARIANT[@]}" sclaude --network none <<'EOS'
javac Probe.java && java Probe
echo "authorities: $(keytool -list -cacerts -storepass changeit | grep -c trustedCertEntry)"
tsc probe.ts && node probe.js
mvn --batch-mode --version
kubectl version --client
report go go version
report rust cargo --version
javac -version
EOS
    assert_lines "java 42" "typescript 42" "go: no" "rust: no"
    assert_matches "$output" '^authorities: [0-9]{3}'
    assert_matches "$output" 'runtime: /opt/sagent/pinned/openjdk-'
    assert_matches "$output" '^Client Version: v1\.'
    assert_matches "$output" '^javac 25\.'
}

# install_probes WORD: prints a script that installs an npm and a pip package whose programs print WORD.
install_probes() {
    cat <<EOS
cd "\$(mktemp -d)" && mkdir js probe-1.dist-info
echo '{"name": "probe", "version": "1.0.0", "bin": {"npm-probe": "cli.js"}}' >js/package.json
printf '#!/bin/sh\necho npm $1\n' >js/cli.js
npm install --global --offline "./\$(npm pack --offline --silent ./js)"
echo 'def $1(): print("pip $1")' >probe.py
printf 'Metadata-Version: 2.1\nName: probe\nVersion: 1\n' >probe-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >probe-1.dist-info/WHEEL
printf '[console_scripts]\npip-probe = probe:$1\n' >probe-1.dist-info/entry_points.txt
touch probe-1.dist-info/RECORD
python3 -m zipfile -c probe-1-py3-none-any.whl probe.py probe-1.dist-info
pip install --user --no-index --disable-pip-version-check probe-1-py3-none-any.whl
EOS
}

@test "two Node and two Python versions keep their own installs in the same volumes" {
    use_own_volumes
    inside < <(install_probes newer)
    inside "${VARIANT[@]}" < <(install_probes older)
    inside <<<'npm-probe; pip-probe'
    assert_equal "$output" $'npm newer\npip newer'
    inside "${VARIANT[@]}" <<<'npm-probe; pip-probe'
    assert_equal "$output" $'npm older\npip older'
}
