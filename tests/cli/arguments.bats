#!/usr/bin/env bats
# Which arguments are ours, help, exit statuses and --dry-run.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

YOLO=--dangerously-skip-permissions

@test "the name, or the word after sagent, picks the agent" {
    ok sagent claude --dry-run
    assert_starts claude "$YOLO"
    ok scodex --dry-run exec hi
    assert_starts codex --dangerously-bypass-approvals-and-sandbox exec hi
    ok sagent --dry-run codex --no-yolo exec hi
    assert_starts codex exec hi
}

@test "the agent's arguments arrive unchanged, and --dry-run prints them on one line" {
    local args=(-p "it's \$(two) \"words\"" "" $'a\nb\\' "*" status --read-only --help)
    ok sclaude --dry-run "${args[@]}"
    assert_equal "${#lines[@]}" 1
    assert_starts claude "$YOLO" "${args[@]}"
    refute_contains "$output" "target=$PWD,readonly"
}

@test "a -- before the agent's arguments is dropped, and a later one is the agent's" {
    ok sclaude --dry-run -- doctor --no-yolo
    assert_starts claude doctor --no-yolo
    ok scodex --dry-run mcp add x -- cmd --no-docker
    assert_starts codex mcp add x -- cmd --no-docker
    assert_contains "$output" /dev/fuse
}

@test "the yolo and docker options count anywhere before --, and the last wins" {
    ok sclaude --dry-run --yolo -p hi --no-yolo --no-docker
    assert_starts claude -p hi
    refute_contains "$output" /dev/fuse
    ok SAGENT_YOLO=0 SAGENT_DOCKER=0 sclaude --dry-run -p hi --yolo --docker
    assert_starts claude "$YOLO" -p hi
    assert_contains "$output" /dev/fuse
}

@test "options reach the plan, in both spellings" {
    mkdir "$HOME/a,b" "$HOME/data"
    ok sclaude --network=none --read-only --mount "~/a,b" --mount="$HOME/data:rw" --env A=1,2 --dry-run
    assert_contains "$output" " --network none "
    assert_contains "$output" "target=$WORKSPACE,readonly "
    assert_contains "$output" "\"target=$HOME/a,b\",readonly"
    assert_contains "$output" "target=$HOME/data "
    assert_contains "$output" " --env A "
}

@test "shell runs bash with its own arguments" {
    ok sclaude shell --dry-run -c "echo hi"
    assert_starts bash -c "echo hi"
}

@test "--dry-run creates and starts nothing" {
    ok sclaude --dry-run
    assert_only_looked
    assert_equal "$(ls -A "$HOME")" project
}

@test "no secret value is printed, logged or put in an argument" {
    local command
    with_env ANTHROPIC_API_KEY=fake-secret SAGENT_ENV=TOKEN=fake-secret SAGENT_DEBUG=1
    for command in "config list" "config list --json" status "status --json" doctor --dry-run; do
        # shellcheck disable=SC2086 # several words
        ok sclaude $command
        refute_contains "$output$stderr$(calls)" fake-secret
    done
    assert_contains "$output" " --env ANTHROPIC_API_KEY "
    assert_matches "$stderr" "debug: .*docker info"
}

@test "mistakes give 125 in a launch and 2 in a command, before any engine is asked" {
    local expected cause command
    while IFS='|' read -r expected cause command; do
        # shellcheck disable=SC2086 # several words
        cli $command
        assert_status "$expected"
        assert_contains "$stderr" "$cause"
        assert_equal "$output" ""
    done <<'ROWS'
125|--network needs a value|sclaude --network
125|not one of the choices|sclaude --network host
125|takes no value|sclaude --read-only=0
125|relative path|sclaude shell --mount docs
125|needs KEY=VALUE|sclaude --set MEMORY_LIMIT
125|did you mean MEMORY_LIMIT|scodex --set MEMORY_LIMT=1g
2|not a size|sclaude --set MEMORY_LIMIT=lots status
2|did you mean --json|sclaude status --jsno
2|does not take "now"|sclaude reset now
2|--dry-run is for running|sclaude --dry-run reset
2|did you mean status|sagent stauts
2|unknown command|sagent help nothing
2|did you mean unset|sagent config unste A
2|usage: sagent config get KEY|sagent config get
2|wrong arguments|sagent config get --project CPU_LIMIT
ROWS
    assert_equal "$(calls)" ""
}

@test "help needs no engine, under any name, and each command that it lists has its own" {
    local name commands
    for name in sagent sclaude scodex; do
        ok "$name" --help
        assert_contains "$output" --dry-run
    done
    commands=$(sed -n '/^Commands/,/^$/s/^  \([a-z-]*\) .*/\1/p' <<<"$output")
    assert_contains "$commands" reset-caches
    for name in $commands; do
        ok sclaude help "$name"
        assert_contains "$output" "usage: sclaude $name"
    done
    ok sclaude reset --help
    assert_contains "$output" "usage: sclaude reset"
    ok sagent
    assert_contains "$output" Usage
    assert_equal "$(calls)" ""
}

@test "without an engine version, status and dockerfile work, doctor gives 1 and build 125" {
    uninstall docker
    ok sclaude --version
    assert_matches "$output" '^sagent [0-9]+\.[0-9]+'
    ok sclaude status --json
    assert_json '.problems[0].cause' "no container engine answers"
    ok sclaude dockerfile
    assert_matches "$output" '^FROM '
    cli sclaude doctor --json
    assert_status 1
    assert_json '.checks[] | select(.name == "engine").status' FAIL
    cli sclaude --build
    assert_refused "no container engine"
}

@test "an engine that cannot start the sandbox gives 125 with its own message" {
    : >"$STUB/has-image"
    stub_fails docker run "no space left on device"
    cli sclaude
    assert_refused "no space left on device"
}

@test "signing in runs on the owner's volume, with no workspace, unless the host is signed in" {
    local words
    for words in 'sclaude --dry-run auth login' 'sclaude --dry-run auth login --console' 'scodex --dry-run -c a=b login'; do
        # shellcheck disable=SC2086 # several words
        ok $words
        assert_matches "$output" "--volume ${words%% *}-config-sign-in[^ ]*:/sign-in"
        refute_contains "$output" --mount
    done
    for words in 'sclaude --dry-run auth logout' 'scodex --dry-run login status' 'sclaude --dry-run shell auth login' \
        'sclaude --dry-run --network none auth login' 'SAGENT_CREDENTIALS=none sclaude --dry-run auth login'; do
        # shellcheck disable=SC2086 # several words
        ok $words
        refute_contains "$output" -sign-in
    done
    echo '{"primaryApiKey": "fake"}' >"$HOME/.claude.json"
    ok sclaude --dry-run auth login
    refute_contains "$output" -sign-in
    ok SAGENT_SIGN_IN=sandbox sclaude --dry-run auth login
    assert_contains "$output" -sign-in
}

@test "where an organisation manages Claude, our settings go on its command line" {
    mkdir "$HOME/.claude"
    echo '{}' >"$HOME/.claude/remote-settings.json"
    ok sclaude --dry-run -p hi
    assert_starts claude "$YOLO" -p hi
    echo '{"model": "theirs"}' >"$HOME/.claude/remote-settings.json"
    ok sclaude --dry-run -p hi
    assert_starts claude "$YOLO" --settings /dev/shm/sagent/claude-settings.json -p hi
    ok sclaude --dry-run --settings=mine.json
    assert_starts claude "$YOLO" --settings=mine.json
    ok sclaude --dry-run remote-control
    assert_starts claude remote-control
}

@test "settings that come through a pipe can ask for permission checks too" {
    ok sclaude --dry-run --settings <(echo '{"model": "opus"}')
    assert_contains "$output" --dangerously-skip-permissions
    ok sclaude --dry-run --settings <(echo '{"permissions": {"defaultMode": "plan"}}')
    refute_contains "$output" --dangerously-skip-permissions
}
