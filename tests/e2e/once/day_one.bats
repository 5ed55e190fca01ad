#!/usr/bin/env bats
# What a user expects from the first launch on: warnings that are seen, and their own defaults.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    : >"$MODEL_LOG"
}

@test "warnings from both sides stand in Claude's own screen, and Claude is told" {
    trust_workspace
    with_env SAGENT_SETUP=false SAGENT_SSH_AGENT=1
    terminal_start sclaude
    terminal_wait 'says: .*warning'
    assert_matches "$(terminal_screen | sed -n '/says:/,$p' | xargs -0 | tr -s ' \n' ' ')" 'SAGENT_SSH_AGENT.*SAGENT_SETUP did not finish'
    terminal_type '<run>echo done-$((1 + 1))</run>'
    terminal_wait 'said: done-2'
    assert_matches "$(<"$MODEL_LOG")" 'the user was told.*SAGENT_SETUP did not finish'
    refute_contains "$(<"$MODEL_LOG")" SAGENT_SSH_AGENT
}

@test "a kill at the memory limit is explained to the agent, and at exit" {
    limits_are_enforced && [[ $(uname -s) == Linux ]] || skip "the limit cannot be seen"
    settings MEMORY_LIMIT=1g
    launch sclaude -p '<run>python3 -c "bytearray(1) * (2 ** 31)"</run>'
    assert_matches "$stderr" 'killed at the memory limit.*MEMORY_LIMIT'
    assert_matches "$(<"$MODEL_LOG")" 'killed at the memory limit.*MEMORY_LIMIT'
}

@test "the umask comes along, and so does an editor that the image has" {
    umask 002
    inside EDITOR=/opt/homebrew/bin/less 'VISUAL=code --wait' sclaude <<<'touch file; git var GIT_EDITOR; env | grep -c SAGENT_USERS || true'
    assert_equal "$(mode_of file) $(xargs <<<"$output")" "664 less 0"
    umask 077
    inside EDITOR=less sclaude --env EDITOR=true <<<'touch private; git var GIT_EDITOR'
    assert_equal "$(mode_of private) $output" "600 true"
    start_sandbox EDITOR=less sclaude
    umask 022
    inside sclaude --env EDITOR=true <<<'uname -n; umask; git var GIT_EDITOR'
    assert_lines "$SANDBOX_HOSTNAME" 0022 true
}

@test "the wrappers' settings for attribution and for a nightly Rust take effect" {
    launch sclaude -p hi
    assert_matches "$(<"$MODEL_LOG")" Co-Authored-By
    : >"$MODEL_LOG"
    settings SAGENT_AI_ATTRIBUTION=0 SAGENT_RUST_VERSION=nightly
    launch sclaude -p hi
    assert_status 0
    refute_contains "$(<"$MODEL_LOG")" Co-Authored-By
    inside sclaude --network none <<<'cargo --version 2>&1 || true'
    assert_contains "$output" nightly
}

@test "pnpm's store is in the home, at the path of the host's" {
    settings SAGENT_TOOLS=pnpm
    inside "PNPM_HOME=$HOME/tools/pnpm" sclaude <<<'pnpm store path'
    engine rmi "$(image_tag)" >/dev/null 2>&1 || true
    assert_equal "${output%/v*}" "$HOME/tools/pnpm/store"
}
