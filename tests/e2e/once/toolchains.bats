#!/usr/bin/env bats
# The default image's languages, and where what they install ends up.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

@test "Go comes at its first use even with no network, builds with cgo, and go install is on PATH at the next run" {
    printf 'module example.com/go-probe\ngo 1.21\n' >go.mod
    printf '%s\n' 'package main' '// int six(void) { return 6; }' 'import "C"' \
        'func main() { println("go", int(C.six())*7) }' >main.go
    inside sclaude --network none <<<'gofmt -l . && go install'
    assert_matches "$stderr" 'installing Go'
    inside <<<'go install'
    inside <<<'go-probe 2>&1; command -v go-probe'
    assert_lines "go 42" "$HOME/go/bin/go-probe"
}

@test "pip does not install Rust, and several first uses at once all work" {
    use_own_volumes
    inside <<<'pip download -q --no-index nothing 2>/dev/null || true; report started pgrep -f "toolchains us[e]"; ls /opt/sagent/pinned'
    assert_equal "$output" "started: no"
    inside <<<'for n in 0 1 2 3 4 5 6 7; do (sleep 0.$n; cargo --version) & done; wait; cargo --version'
    assert_equal "$(grep -c '^cargo ' <<<"$output")" 9
}

@test "Rust builds, tests and lints, and cargo install is on PATH at the next run" {
    inside sclaude --network allowlist --set SAGENT_NETWORK_ALLOW=none <<<'cargo --version'
    inside <<'EOS'
cargo new --vcs none rust-probe
cd rust-probe
echo 'fn main() { println!("rust {}", 6 * 7); } #[test] fn runs() { main() }' >src/main.rs
cargo fmt && cargo clippy --offline && cargo doc --offline
cargo test --offline
cargo install --offline --path .
EOS
    assert_matches "$output" '1 passed'
    inside <<<'rust-probe; command -v rust-probe'
    assert_lines "rust 42" "$HOME/.cargo/bin/rust-probe"
}

@test "rustup keeps a project's own toolchain in the volume, and sagent's for the rest" {
    inside <<'EOS'
mkdir -p own/bin own/lib pinned
printf '#!/bin/sh\necho own rustc\n' >own/bin/rustc
chmod +x own/bin/rustc
rustup toolchain link own "$PWD/own"
printf '[toolchain]\nchannel = "own"\n' >pinned/rust-toolchain.toml
EOS
    inside <<<'rustc --print sysroot; cd pinned; rustc'
    assert_matches "$output" '^/opt/sagent/pinned/rust-[0-9]'
    assert_lines "own rustc"
}

@test "uv python install lands in the volumes, and is on PATH at the next run" {
    inside <<'EOS'
mkdir -p python/bin python/lib/python3.9
printf '#!/bin/sh\necho own python\n' >python/bin/python3.9
chmod +x python/bin/python3.9
printf '# system configuration generated and used by the sysconfig module\nbuild_time_vars = {}\n' \
    >python/lib/python3.9/_sysconfigdata__linux.py
tar -czf python.tar.gz python
jq -n --arg arch "$(uname -m)" --arg url "file://$PWD/python.tar.gz" '{own: {name: "cpython", os: "linux",
    libc: "gnu", arch: {family: $arch}, major: 3, minor: 9, patch: 1, prerelease: "", url: $url}}' >list.json
uv python install --offline --python-downloads-json-url "$PWD/list.json" 3.9
rm -r ./*
EOS
    inside <<<'python3.9; command -v python3.9'
    assert_lines "own python" "$HOME/.local/bin/python3.9"
}

@test "Go and Rust belong to root, and version names them" {
    local versions
    inside <<'EOS'
go version >&2; rustc --version >&2
find /opt/sagent/pinned/* /usr/local/bin ! -user root -print -quit
go env GOVERSION | sed 's/^go/go /'
rustc --version | awk '{ print "rust", $2 }'
EOS
    versions=$output
    launch sagent version --json
    assert_equal "$(jq -r '.versions | "go \(.go)", "rust \(.rust)"' <<<"$output")" "$versions"
}

@test "what the shell wrappers installed in the volumes still runs" {
    use_own_volumes
    inside <<'EOS'
packages=$(env -u PYTHONUSERBASE python3 -m site --user-site)
mkdir -p "$packages" ~/.local/bin js
echo 'print("from pip")' >"$packages/earlier.py"
printf '#!/usr/bin/env python3\nimport earlier\n' >~/.local/bin/pip-earlier
chmod +x ~/.local/bin/pip-earlier
echo '{"name": "earlier", "version": "1.0.0", "bin": {"npm-earlier": "cli.js"}}' >js/package.json
printf '#!/usr/bin/env node\nconsole.log("from npm")\n' >js/cli.js
npm install --global --prefix ~/.npm-global --offline "./$(npm pack --offline --silent ./js)"
EOS
    inside <<'EOS'
pip-earlier
npm-earlier
python3 -m venv --without-pip /tmp/venv
report "in a venv" /tmp/venv/bin/python -c 'import earlier'
EOS
    assert_lines "from pip" "from npm" "in a venv: no"
}

@test "a version setting builds no image, works with no network, and yields to a project's pin" {
    with_env SAGENT_NODE_VERSION=22 SAGENT_GO_VERSION=none
    inside sclaude --network none <<<'node -p "parseInt(process.versions.node)"; npm prefix --global; report go go version'
    assert_lines 22 "$HOME/.npm-global/node-22" "go: no"
    assert_matches "$stderr" 'SAGENT_GO_VERSION is none'
    assert_equal "$(engine_calls build)" 0
    echo 26 >.nvmrc
    inside <<<'node -p "parseInt(process.versions.node)"'
    assert_lines 26
}

@test "the lines of SAGENT_DOCKERFILE meet the settings' Python, and can use Go" {
    printf '%s\n' 'RUN echo "word = 42" >"$(python -c "import site; print(site.getsitepackages()[0])")/mine.py"' \
        'RUN cd /tmp && echo "package main; func main() { println(43) }" >a.go && go build -o /usr/local/bin/mine a.go' >"$HOME/lines"
    with_env SAGENT_PYTHON_VERSION=3.13 "SAGENT_DOCKERFILE=$HOME/lines"
    inside <<<'python -c "import mine, sys; print(mine.word, sys.version_info.minor)"; mine 2>&1'
    assert_lines "42 13" 43
    remove_image "$(image_tag)"
}
