#!/usr/bin/env bats
# The real agents' steps and activity, by their own hooks.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    with_env SAGENT_ASSUME_YES=1
    : >"$MODEL_LOG"
    mkdir -p "$TEST_DIR/desktop-tools" "$HOME/.claude"
    printf '#!/bin/sh\necho "$*" >>%s/desktop\n' "$TEST_DIR" >"$TEST_DIR/desktop-tools/notify-send"
    chmod +x "$TEST_DIR/desktop-tools/notify-send"
    with_env "PATH=$BUILD_DIR:$TEST_DIR/desktop-tools:$SCRATCH/bin:$PATH"
}

teardown() {
    isolated sagent stop >/dev/null 2>&1 || true
    e2e_teardown
}

# skip_welcome true|false: whether the folder is trusted.
skip_welcome() {
    jq -n --arg here "$WORKSPACE" --arg key "${FAKE_ANTHROPIC_KEY: -20}" --argjson trusted "$1" '{hasCompletedOnboarding: true,
        customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: $trusted}}}' >"$HOME/.claude.json"
}

steps() { isolated sagent changes steps --json | jq -c "[.steps[] | $1]"; }
doing() { isolated sagent ps --json | jq -r ".sandboxes[] | select(.workspace == \"$WORKSPACE\") | \"\(.activity): \(.doing)\""; }
is_doing() { [[ $(doing) =~ $1 ]]; }
desktop_shows() { grep -qsE "$1" "$TEST_DIR/desktop"; }

ask() {
    terminal_type "<run>$1; echo done-\$(($2 + 100))</run>"
    terminal_wait "said: done-$(($2 + 100))"
    wait_for 30 is_doing ^idle
}

@test "Claude's bad step is taken back while it runs, and it is told" {
    skip_welcome true
    git init -q . && echo Delete >a.c && { echo Delete && seq 20; } >a.h && git add .
    terminal_start sclaude
    terminal_wait 'bypass permissions'
    ask 'echo good >>a.c; echo made >new.c' 1
    echo mine >>a.h
    ask 'sed -i s/Delete/BROKEN/ a.c a.h; git clean -fq' 2
    assert_equal "$(steps '[.by, .changed]')" '[["agent",["a.c","new.c"]],["other",["a.h"]],["agent",["a.c","a.h","new.c"]]]'
    launch sagent changes undo --step 3
    assert_status 0
    assert_equal "$(cat a.c new.c | xargs) $(sed -n '1p;$p' a.h | xargs)" "Delete good made Delete mine"
    ask true 3
    assert_matches "$(<"$MODEL_LOG")" 'has just taken back what this did: sed -i s/Delete'
    terminal_type /exit
    terminal_wait 'exit status 0'
    launch sagent report
    assert_matches "$output" '^Session +[0-9a-f-]{36}'
    assert_matches "$output" '\$ sed -i s/Delete/BROKEN/'
}

@test "a batch run's command is a step, beside the user's own hooks, and the log shows it" {
    echo '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch /dev/shm/own-hook"}]}]}}' >"$HOME/.claude/settings.json"
    launch sclaude --detach -p '<run>cp /dev/shm/own-hook claude</run>'
    launch sagent logs -f
    assert_status 0
    assert_matches "$stderr" '\$ cp /dev/shm/own-hook claude'
    assert_matches "$stderr" 'step 1: 1 added'
    assert_equal "$(steps '[.by, .command]')" '[["agent","cp /dev/shm/own-hook claude"]]'
    wait_for 10 desktop_shows 'has finished .*1 added'
    launch scodex exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check '<run>touch codex</run>'
    assert_equal "$(steps '[.by, .command]')" '[["agent","touch codex"]]'
}

@test "ps and the desktop tell a detached Claude that waits, works and has finished, and its log has no spinner" {
    skip_welcome false
    launch sclaude --detach '<run>sleep 6; echo made-$((6 * 7))</run>'
    wait_for 60 is_doing '^waiting: .*(trust|Trust)'
    wait_for 10 desktop_shows 'is waiting for you'
    terminal_start sagent attach
    terminal_wait 'trust this folder'
    terminal_shows '❯.*Yes' || terminal_keys Down
    terminal_wait '❯.*Yes'
    terminal_keys Enter
    wait_for 60 is_doing '^working: sleep 6'
    terminal_keys -H 1c
    wait_for 60 is_doing '^idle'
    wait_for 10 desktop_shows 'has finished .*made-42'
    launch sagent stop
    launch sagent logs
    assert_equal "$(grep -c 'The command said: made-42' <<<"$output")" 1
    (($(grep -c '…' <<<"$output") < 8)) || fail "$output"
}

@test "the user's notification hooks, and a refused host, reach the desktop" {
    jq -n '{hooks: {Stop: [{hooks: [$ARGS.positional[] | {type: "command", command: .}]}]}}' --args \
        'notify-send -u low One "from notify-send"' 'terminal-notifier -title Two -message "from terminal-notifier"' \
        "osascript -e 'display notification \"from \\\"osascript\\\"\" with title \"Three\"'" >"$HOME/.claude/settings.json"
    launch SAGENT_NETWORK=allowlist "SAGENT_NETWORK_ALLOW=none,${MODEL_URL#http://}" \
        SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 sclaude -p '<run>curl https://one.example.test https://one.example.test</run>'
    refute_contains "$stderr" hook
    assert_equal "$(grep -o 'says .*' "$TEST_DIR/desktop" | sort)" 'says One: from notify-send
says Three: from "osascript"
says Two: from terminal-notifier'
    assert_equal "$(grep -c 'sagent network allow one.example.test' "$TEST_DIR/desktop")" 1
    launch sagent report
    assert_matches "$output" '^(Refused)? +one.example.test'
    assert_matches "$output" '^Hosts +127.0.0.1:'
}
