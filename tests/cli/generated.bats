#!/usr/bin/env bats
# What is made from the command and settings tables: completion, the man page and the settings' reference.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"
# shellcheck source=../support/terminal.bash
source "$SUPPORT/terminal.bash"

SOURCES=$BATS_TEST_DIRNAME/../..

teardown() { terminal_stop; }

# assert_completes SHELL START_UP: presses Tab in the real shell.
assert_completes() {
    local typed expected
    touch notes.txt
    # shellcheck disable=SC2086 # a command and its options
    terminal_start TERM=xterm LANG=C.UTF-8 "PATH=$BUILD_DIR:$PATH" $1
    terminal_keys "$2; printf 'is %s\n' ready" Enter
    terminal_wait "is ready"
    while IFS='|' read -r typed expected; do
        terminal_keys C-u "$typed" Tab "!"
        terminal_wait "$expected" 20
    done <<'ROWS'
sclaude dockerf|sclaude dockerfile !
scodex tools enable bun kube|scodex tools enable bun kubectl !
sagent --network=no|sagent --network=none !
sclaude --set MEMORY_L|sclaude --set MEMORY_LIMIT=!
sclaude --set SAGENT_SIGN_IN=sa|sclaude --set SAGENT_SIGN_IN=sandbox !
sclaude -p not|sclaude -p notes.txt !
ROWS
}

# shellcheck disable=SC2016 # for that shell
@test "bash completes" { assert_completes "bash --norc" 'eval "$(sagent completion bash)"'; }

# shellcheck disable=SC2016
@test "zsh completes" {
    assert_completes "zsh -f" 'autoload compinit; compinit -u; eval "$(sagent completion zsh)"'
}

@test "zsh completes from a file on fpath" {
    mkdir "$HOME/functions"
    isolated sagent completion zsh >"$HOME/functions/_sagent"
    assert_completes "zsh -f" 'fpath+=(~/functions); autoload compinit; compinit -u'
}

@test "fish completes" { assert_completes "fish --no-config" 'sagent completion fish | source'; }

@test "completion follows the command line, and offers nothing among the agent's arguments" {
    local typed expected words
    while IFS='|' read -r typed expected; do
        read -ra words <<<"$typed"
        ok sagent complete -- "${words[@]/#_/}"
        assert_equal "$(cut -f1 <<<"$output" | xargs)" "$expected"
    done <<'ROWS'
sagent cod|codex
sagent man|manual
sclaude man|
sagent codex --env A --read-only reset|reset reset-caches
sclaude config set --project SAGENT_YOLO _|0 1
sclaude config get SAGENT_YOLO _|
sclaude status --j|--json
sclaude help dock|dockerfile
sclaude completion _|bash zsh fish
sclaude -- stat|
scodex exec --re|
sclaude shell -c --re|
ROWS
    cli sagent completion csh
    assert_usage_error "bash.zsh.fish"
}

@test "each subcommand that help shows is completed" {
    local command subcommand count=0
    for command in $(isolated sagent complete -- sagent help "" | cut -f1); do
        for subcommand in $(isolated sagent help "$command" | sed -nE "s/^  $command \[?([a-z]+).*/\1/p"); do
            ok sagent complete -- sagent "$command" ""
            assert_matches "$output" "^$subcommand\$"
            count=$((count + 1))
        done
    done
    ((count > 0))
}

@test "the words of sagent's own commands stay the agent's under the other names" {
    ok sclaude --no-yolo --dry-run manual
    assert_matches "$output" ' manual$'
}

@test "the man page formats without a warning, and has every command, option and setting" {
    local word page
    isolated sagent manual >sagent.1
    run --separate-stderr groff -man -ww -Tascii -P-cbou sagent.1
    assert_equal "$status $stderr" "0 "
    page=$output
    for word in $(isolated sagent help | sed -nE '/^Commands/,$s/^  ([a-z-]+) .*/\1/p') \
        $(isolated sagent config list --json | jq -r 'keys[]'); do
        assert_matches "$page" "^ {5,7}(sagent )?$word( |\$)"
    done
}

@test "sagent.conf.example is what config example prints" {
    isolated sagent config example | diff "$SOURCES/sagent.conf.example" -
}

@test "the settings page has each setting's default and meaning" {
    ok sagent config list --json
    isolated sagent config example | jq -Rrs --argjson settings "$output" --arg home "$HOME" '
        scan("# (.*)\n#([A-Z_]+) = ") as [$help, $key] | ($settings[$key].value | split($home) | join("~")) as $value
        | "| `\($key)` | \(if $value == "" then "unset" else "`\($value)`" end) | \($help) |"' >expected
    sed -n '/^| Setting | Default/,/^$/p' "$SOURCES/docs/settings.md" | grep '^| `' | diff - expected
}
