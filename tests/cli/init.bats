#!/usr/bin/env bats
# Writing a first .sagent.conf.
# shellcheck disable=SC2016 # the dollar signs are the project's own

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

@test "a devcontainer.json is carried over, and the rest is named" {
    mkdir .devcontainer
    cat >.devcontainer/devcontainer.json <<'JSON'
// A comment
{
    "postCreateCommand": {"a": "cd web && echo $(date) # note", "b": ["touch", "a b"]},
    "image": "example.test/python:1-3.12-bookworm", /* another */
    "features": {
        "example.test/node:1": {"version": "22"},
        "example.test/java:1": {"installMaven": true, "jdkDistro": "x"},
        "example.test/apt-packages:1": {"packages": "libpq-dev,jq"},
        "example.test/cobol:1": {},
    },
    "containerEnv": {"URL": "http://a/b,c,}", "DIR": "c:\\", "TOKEN": "${localEnv:TOKEN}", "P": "${containerEnv:P}:x"},
    "forwardPorts": [3000, "db:5432",],
    "onCreateCommand": "make",
    "initializeCommand": "touch planted",
    "privileged": true,
}
JSON
    ok sagent init
    local named
    for named in cobol jdkDistro 'variable P' db:5432 initializeCommand privileged; do
        assert_contains "$stderr" "$named"
    done
    assert_setting SAGENT_PORTS none
    ok SAGENT_ASSUME_YES=1 sagent trust
    assert_setting SAGENT_PYTHON_VERSION 3.12
    assert_setting SAGENT_NODE_VERSION 22
    assert_setting SAGENT_TOOLS maven
    assert_setting SAGENT_APT_PACKAGES 'libpq-dev, jq'
    assert_setting SAGENT_ENV 'URL=http://a/b\,c\,}, DIR=c:\, TOKEN'
    assert_setting SAGENT_PORTS 3000
    assert_setting SAGENT_SETUP "make && sh -c 'cd web && echo \$(date) # note' && touch 'a b'"
}

@test "no text in it becomes another setting or item" {
    printf '%s' '{"containerEnv": {"A": "1\nSAGENT_GUARD = 0", "B": "1, GH_TOKEN", "C\n": "x"}, "appPort": "none"}' \
        >.devcontainer.json
    ok sagent init
    assert_equal "$(grep -v '^#' .sagent.conf)" 'SAGENT_ENV = B=1\, GH_TOKEN'
}

@test "lock files and package lists are enough" {
    touch pnpm-lock.yaml package-lock.json
    printf '# tools\r\nlibpq-dev\r\n' >Aptfile
    ok sagent init
    assert_lines 'SAGENT_APT_PACKAGES = libpq-dev' 'SAGENT_TOOLS = pnpm' 'SAGENT_SETUP = pnpm install --frozen-lockfile'
}

@test "it replaces nothing, and writes nothing from bad input" {
    printf '{\n"image": "a"\n"b": 1}' >.devcontainer.json
    cli sagent init
    assert_usage_error "devcontainer.json: .*line 3"
    rm .devcontainer.json
    mkfifo .devcontainer.json
    cli sagent init
    assert_usage_error "plain file"
    refute test -e .sagent.conf
    rm .devcontainer.json
    ln -s "$HOME/elsewhere" .sagent.conf
    cli sagent init
    assert_refused "here already"
    refute test -e "$HOME/elsewhere"
}

@test "what would break or mislead in the sandbox is named, not carried over" {
    cat >.devcontainer.json <<'JSON'
{
    "features": {"x/go:1": {"version": 1.20}, "x/node:1": {"version": "lts/*"}, "x/git-lfs:1": {}},
    "containerEnv": {"PATH": "/opt/bin", "DATA": "/workspaces/app/data"},
    "postCreateCommand": "sudo apt-get install -y sl"
}
JSON
    ok sagent init
    assert_equal "$(grep -v '^#' .sagent.conf)" 'SAGENT_SETUP = sudo apt-get install -y sl'
    assert_matches "$stderr" 'x/go:1: .*quotes'
    assert_contains "$stderr" 'variable PATH'
    assert_contains "$stderr" 'variable DATA'
    assert_matches "$stderr" 'apt installs .*SAGENT_APT_PACKAGES'
    refute_contains "$stderr" x/node
    refute_contains "$stderr" git-lfs
}

@test "a command still finds the workspace's folder" {
    mkdir sub
    echo '{"postCreateCommand": "cd sub && touch \"${containerWorkspaceFolder}/made\""}' >.devcontainer.json
    ok sagent init
    ok SAGENT_ASSUME_YES=1 sagent trust
    ok sagent config get SAGENT_SETUP
    bash -c "$output"
    [ -e made ]
}

@test "a version file makes the setting needless" {
    echo '{"image": "python:3.12", "features": {"x/node:1": {"version": 22}}}' >.devcontainer.json
    echo 22 >.nvmrc
    ok sagent init
    assert_equal "$(grep -v '^#' .sagent.conf)" 'SAGENT_PYTHON_VERSION = 3.12'
}

@test "paths of the dev container's image stay out, and a URL's path comes" {
    echo '{"containerEnv": {"GIT_CONFIG_GLOBAL": "/x", "CLAUDE_CONFIG_DIR": "/y", "CARGO_TARGET_DIR": "/build",
        "OPTIONS": "--require /usr/lib/x.js", "BASE_PATH": "/api"}}' >.devcontainer.json
    ok sagent init
    assert_equal "$(grep -v '^#' .sagent.conf)" 'SAGENT_ENV = BASE_PATH=/api'
    assert_contains "$stderr" CLAUDE_CONFIG_DIR
}

@test "lock files are found two folders down, and their names stay text" {
    local folder
    for folder in "it's \$(touch x)" apps/web apps/other/deep site site/stray dist node_modules/a tests/fixture ../outside; do
        mkdir -p "$folder" && touch "$folder/package-lock.json"
    done
    ln -s ../outside link
    ok sagent init
    ok SAGENT_ASSUME_YES=1 sagent trust
    ok sagent config get SAGENT_SETUP
    mkdir "$TEST_DIR/tools"
    printf '#!/bin/sh\necho "${PWD##*/} $1"\n' >"$TEST_DIR/tools/npm" && chmod +x "$TEST_DIR/tools/npm"
    assert_equal "$(PATH=$TEST_DIR/tools:$PATH bash -c "$output")" "$(printf '%s ci\n' web "it's \$(touch x)" site)"
}
