#!/usr/bin/env bats
# What the image holds, and what its tag depends on.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

@test "the image is Debian 13 with both agents, the everyday tools and a UTF-8 locale" {
    inside <<'EOS'
. /etc/os-release
echo "$ID $VERSION_ID" "$(locale charmap)"
for tool in claude codex git git-lfs gh make rg jq less curl node npm python3 pip uv; do
    "$tool" --version >/dev/null
done
ssh -V
command -v editor || command -v vi
echo 'int main(void) { return 0; }' >/tmp/a.c
cc -o /tmp/a /tmp/a.c && c++ -o /tmp/a /tmp/a.c
/tmp/a
python3 -c 'import sqlite3, ssl, sys; assert sys.version_info >= (3, 13)'
node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'
python3 -m venv /tmp/venv
bash -lc 'command -v claude && command -v node && command -v uv'
EOS
    assert_lines "debian 13 UTF-8"
}

@test "Codex starts without Node.js, and gets the variables that its own launcher would set" {
    inside <<'EOS'
variables_from() {
    "$1" app-server < <(sleep 30) >/dev/null 2>&1 &
    timeout 20 sh -c "until readlink /proc/$!/exe | grep -q '/codex$' && grep -q . /proc/$!/environ; do sleep 0.05; done"
    grep -zv '^_=\|^SHLVL=' "/proc/$!/environ" | sort -z | tr '\0' '\n'
    kill $!
}
export HTTPS_PROXY=http://127.0.0.1:9
diff <(variables_from codex) <(variables_from /opt/sagent/agents/bin/codex) >&2
variables_from codex
NODE_OPTIONS=--no-such-option codex --version
EOS
    assert_lines CODEX_MANAGED_BY_NPM=1
}

@test "Node.js is given the added authorities, and at most one of Mozilla's" {
    inside <<'EOS'
bodies() { awk -v RS='-----END CERTIFICATE-----' '{ gsub(/.*BEGIN CERTIFICATE-----|[\r\n]/, "") } $0' "$@" | sort -u; }
diff <(bodies /etc/ssl/certs/ca-certificates.crt) <(bodies "$NODE_EXTRA_CA_CERTS" /usr/share/ca-certificates/mozilla/*) >&2
comm -12 <(bodies "$NODE_EXTRA_CA_CERTS") <(bodies /usr/share/ca-certificates/mozilla/*) | wc -l
EOS
    assert_matches "$output" '^[01]$'
}

@test "the toolchains and the agents belong to root" {
    inside <<'EOS'
for tool in node npm python3 uv gh claude codex; do
    path=$(realpath "$(command -v "$tool")")
    stat -c %u "$path" "${path%/*}"
done | sort -u
EOS
    assert_equal "$output" 0
}

@test "npm -g and pip --user land in the volumes, on PATH" {
    inside <<'EOS'
mkdir js probe-1.dist-info
echo '{"name": "probe", "version": "1.0.0", "bin": {"npm-probe": "cli.js"}}' >js/package.json
printf '#!/usr/bin/env node\nconsole.log("from npm")\n' >js/cli.js
npm install --global --offline "./$(npm pack --offline --silent ./js)"

echo 'def main(): print("from pip")' >probe.py
printf 'Metadata-Version: 2.1\nName: probe\nVersion: 1\n' >probe-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >probe-1.dist-info/WHEEL
printf '[console_scripts]\npip-probe = probe:main\n' >probe-1.dist-info/entry_points.txt
touch probe-1.dist-info/RECORD
python3 -m zipfile -c probe-1-py3-none-any.whl probe.py probe-1.dist-info
pip install --user --no-index --disable-pip-version-check probe-1-py3-none-any.whl
rm -r ./*
EOS
    inside <<<'npm-probe; pip-probe; command -v npm-probe pip-probe'
    assert_lines "from npm" "from pip"
    assert_matches "$output" "^$HOME/"'\.local/python-[0-9.]+/bin/pip-probe$'
    assert_matches "$output" "^$HOME/"'\.npm-global/.*npm-probe$'
}

@test "the tag follows the image's content, not run-time limits" {
    local tag
    tag=$(image_tag)
    assert_matches "$tag" '^(localhost/)?sagent-sandbox:[0-9a-f]+$'
    engine image inspect "$tag" >/dev/null
    settings MEMORY_LIMIT=1g CPU_LIMIT=1 PIDS_LIMIT=99 SAGENT_NETWORK=none
    assert_equal "$(image_tag)" "$tag"
    [ "$(image_tag SAGENT_APT_PACKAGES=sl)" != "$tag" ]
    [ "$(image_tag SAGENT_CODEX_VERSION=0.1.0)" != "$tag" ]
}

@test "version names the agents that are in the image" {
    local versions version
    inside <<<'{ claude --version; codex --version; } | grep -oE "[0-9]+\.[0-9]+\.[0-9]+"'
    versions=$output
    assert_equal "${#lines[@]}" 2
    launch sagent version
    for version in $versions; do
        assert_contains "$output" "$version"
    done
}

@test "a CA bundle that is missing or holds no certificate stops the launch before any build" {
    echo 'not a certificate' >"$TEST_DIR/bad.pem"
    launch "SAGENT_CA_BUNDLE=$TEST_DIR/bad.pem" sclaude shell -c 'echo ran'
    assert_refused 'bad\.pem'
    launch "SAGENT_CA_BUNDLE=$TEST_DIR/missing.pem" sclaude shell -c 'echo ran'
    assert_refused 'missing\.pem'
    assert_equal "$(engine_calls build)" 0
}
