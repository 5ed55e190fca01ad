#!/usr/bin/env bats
# The default image's languages, and where what they install ends up.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

@test "Go builds with cgo, and go install is on PATH at the next run" {
    printf 'module example.com/go-probe\ngo 1.21\n' >go.mod
    printf '%s\n' 'package main' '// int six(void) { return 6; }' 'import "C"' \
        'func main() { println("go", int(C.six())*7) }' >main.go
    inside <<<'gofmt -l . && go install'
    inside <<<'go-probe 2>&1; command -v go-probe'
    assert_lines "go 42" "$HOME/go/bin/go-probe"
}

@test "Rust builds, tests and lints, and cargo install is on PATH at the next run" {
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

@test "rustup keeps a project's own toolchain in the volume, and the image's for the rest" {
    inside <<'EOS'
mkdir -p own/bin own/lib pinned
printf '#!/bin/sh\necho own rustc\n' >own/bin/rustc
chmod +x own/bin/rustc
rustup toolchain link own "$PWD/own"
printf '[toolchain]\nchannel = "own"\n' >pinned/rust-toolchain.toml
EOS
    inside <<<'rustc --print sysroot; cd pinned; rustc'
    assert_lines /opt/sagent/toolchains/rust "own rustc"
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
find /opt/sagent/toolchains /usr/local/bin ! -user root -print -quit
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
