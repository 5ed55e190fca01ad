#!/usr/bin/env bats
# What a run is doing and has done: ps, notifications, logs and its report.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    HOOK=$SUPPORT/bare-hook.sh
    printf '#!/bin/sh\nprintf "%%s|" "$@" >>%s/desktop; echo >>%s/desktop\n' "$TEST_DIR" "$TEST_DIR" >"$TEST_DIR/bin/notify-send"
    chmod +x "$TEST_DIR/bin/notify-send"
    ln -s notify-send "$TEST_DIR/bin/osascript"
    : >"$TEST_DIR/desktop"
}

doing() { isolated sagent ps --json | jq -c '[.sandboxes[] | .activity, .doing]'; }

# detached [--OPTION...] SCRIPT: runs it in the background to its end. Sets ID.
detached() {
    ok sclaude --detach "${@:1:$#-1}" shell -ec "${!#}"
    ID=$output
    cli sagent logs -f "$ID"
}

@test "ps shows what a run is doing" {
    start_agent
    agent prompted 'do it'
    assert_equal "$(doing)" '["working",null]'
    agent call_begins $'sleep 99\n\e[2Jx'
    assert_equal "$(doing)" '["working","sleep 99 ⏎ \\x1b[2Jx"]'
    agent asks 'may it?'
    ok sagent ps
    assert_matches "$output" 'waiting [0-9]+s: may it\?$'
    agent finishes 'Done.'
    assert_equal "$(doing)" '["idle",null]'
    assert_equal "$(<"$TEST_DIR/desktop")" ""
}

@test "ps lists ended runs whose work is still to be looked at" {
    r 'touch seen'
    r --copy=idea 'touch file'
    detached 'touch made; exit 3'
    assert_equal "$(isolated sagent ps --json | jq -c '[.ended[] | [.copy, .ending]]')" \
        '[[null,"it ended with status 3"],["idea","it ended with status 0"]]'
    apply idea
    ok sagent ps
    assert_matches "$output" "^$ID .* 1 added +it ended with status 3"
    refute_contains "$output" idea
}

@test "a detached run that waits, finishes or fails reaches the desktop" {
    detached "$HOOK screen_rests 'Trust this folder?'; $HOOK screen_moves; touch file"
    detached 'exit 3'
    assert_equal "$(grep -o 'Sandbox: [^|]*|[^.|]*' "$TEST_DIR/desktop")" "\
Sandbox: the shell in project is waiting for you|Trust this folder?
Sandbox: the shell in project has finished|it ended with status 0; 1 added
Sandbox: the shell in project has failed|it ended with status 3"
    : >"$TEST_DIR/desktop"
    with_env SAGENT_DESKTOP=none
    detached "$HOOK notify hello"
    assert_matches "$stderr" SAGENT_DESKTOP=notify
    assert_equal "$(<"$TEST_DIR/desktop")" ""
}

@test "the sandbox's own notifications stay text, are marked, and are few" {
    [[ $(uname -s) == Linux ]] || skip "the other tool has no markup"
    r "for n in 1 2 3 4 5 6; do $HOOK notify '--help
<a href=\"x\">\$(id) & \\n</a>'; done"
    assert_equal "$(uniq -c "$TEST_DIR/desktop" | sed 's/^ *//')" \
        '3 --app-name=sagent|--|Sandbox: the shell in project says|--help: &lt;a href="x"&gt;$(id) &amp; \\n&lt;/a&gt;|'
}

@test "a log keeps its start and its end, is counted, and shows the steps" {
    detached "echo first; $HOOK call 'touch file'; yes | head -c 100000000; echo last"
    assert_matches "$stderr" '^sagent: \$ touch file'
    assert_matches "$stderr" '^sagent: step 1: 1 added'
    isolated sagent logs 1 >"$TEST_DIR/log" 2>"$TEST_DIR/err"
    assert_equal "$(grep -v '^y$' "$TEST_DIR/log" | xargs)" "first last"
    assert_matches "$(<"$TEST_DIR/err")" 'part of the output is left out'
    (($(du -sm "$STATE/logs-1" | cut -f1) <= 26))
    assert_equal "$(isolated sagent volumes --json | jq '.folders[] | select(.name == "logs") | .size > 16000000')" true
}

@test "a report keeps what was observed apart from what was said, under either id" {
    git init -q && commit_all && git clone -q --bare . "$HOME/remote" && git remote add origin "$HOME/remote" && git fetch -q
    with_env ANTHROPIC_API_KEY=fake-key-value
    start_agent
    agent prompted 'ship it'
    agent call 'echo x >file; git add file; git commit -qm "Add a file"; git push -q origin main'
    agent call 'git config core.pager evil'
    ok sagent report
    assert_matches "$output" '^End +it is still running'
    end_runs
    ok sagent report 1
    local page=$output id
    for line in 'Run +1, sclaude-' 'End +it ended with status 0' 'Secrets +.*ANTHROPIC_API_KEY' ' +network: open' 'Files +added file' \
        'Commits +[0-9a-f]+ Add a file' 'Pushes +origin/main, to ' 'Hosts +not known' 'Notices +.*core.pager'; do
        assert_matches "${page%%What the sandbox said*}" "^$line"
    done
    refute_contains "${page%%What the sandbox said*}" 'git push'
    assert_matches "${page##*What the sandbox said}" '\$ echo x >file'
    refute_contains "$page$(cat "$STATE"/reports-1/*/*)" fake-key-value
    id=$(listed '.runs[0].sandbox' | tr -d '"')
    cd "$HOME"
    ok sagent report "${id##*-}"
    assert_equal "$output" "$page"
    undo "$id" -- "$WORKSPACE/file"
    [ ! -e "$WORKSPACE/file" ]
    cli sagent report
    assert_usage_error 'no report for this folder'
}

@test "a killed run and a run in a copy have reports too" {
    git init -q && commit_all
    r --copy 'touch file; git add file; git commit -qm "In the copy"'
    ok sagent report
    assert_matches "$output" '^Commits +[0-9a-f]+ In the copy'
    start_run 'touch made'
    kill -KILL "$RUN_PID"
    end_runs
    wait_for 20 eval 'isolated sagent report | grep -q "^End .*sagent was killed"'
}
