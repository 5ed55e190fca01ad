#!/usr/bin/env bats
# What must not come along unasked: a proxy's password, and a host that only Go needs.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

# assert_go_storage STATUS
assert_go_storage() {
    cli SAGENT_NETWORK=allowlist sclaude network check storage.googleapis.com
    assert_status "$1"
}

@test "without credentials, the engine is left no proxy variable to fill in" {
    local name
    ok SAGENT_CREDENTIALS=none sclaude --dry-run
    for name in {HTTP,HTTPS,FTP,ALL,NO}_PROXY {http,https,ftp,all,no}_proxy; do
        assert_matches "$output" "--env '?$name='? "
    done
    ok SAGENT_NETWORK=allowlist sclaude --dry-run
    assert_matches "$output" "--env '?FTP_PROXY='? "
}

@test "a Go project keeps its host when the agent changes go.mod" {
    touch go.mod
    r 'echo module example.test >go.mod'
    assert_go_storage 0
}

@test "a go.mod that the agent wrote opens nothing, in a subfolder or a new worktree either" {
    git init -q && commit_all
    r 'mkdir sub; touch go.mod sub/go.mod; git add .; git commit -qm go'
    r true
    assert_go_storage 1
    git worktree add -q "$HOME/linked"
    cd sub && assert_go_storage 1
    cd "$HOME/linked" && assert_go_storage 1
}

@test "nor does one that comes from a copy" {
    r --copy 'touch go.mod'
    apply
    r true
    assert_go_storage 1
}
