#!/usr/bin/env bats
# Conversations continue in both directions. The "host's" agent is the same program, run in a sandbox
# that has the scratch home's configuration folder mounted in place of its own.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    mkdir -p "$HOME/.claude" "$HOME/.codex"
    PROJECT_FOLDER=$HOME/.claude/projects/${WORKSPACE//[^A-Za-z0-9]/-}
}

on_host() {
    launch SAGENT_SESSIONS=0 "$1" --mount "$HOME/.claude:rw" --mount "$HOME/.codex:rw" shell -c \
        "CLAUDE_CONFIG_DIR=$HOME/.claude CODEX_HOME=$HOME/.codex \"\$@\"" - "${@:2}"
    assert_status 0
}

# The model's latest request carries the whole conversation.
assert_conversation() {
    local word latest
    assert_status 0
    latest=$(grep -F "${*: -1}" "$MODEL_LOG" | tail -n 1)
    for word; do assert_contains "${latest:-none}" "$word"; done
}

@test "Claude continues a conversation in both directions" {
    launch sclaude -p aardvark
    on_host sclaude claude -p --continue badger
    assert_conversation aardvark badger
    on_host sclaude claude -p capybara
    launch sclaude -p --continue dormouse
    assert_conversation capybara dormouse
}

@test "Codex resumes in both directions through OPENAI_BASE_URL, and its databases stay apart" {
    with_env "OPENAI_BASE_URL=$MODEL_URL/v1" "CODEX_API_KEY=$FAKE_OPENAI_KEY"
    local exec=(exec --skip-git-repo-check -c analytics.enabled=false)
    launch scodex "${exec[@]}" echidna
    assert_conversation echidna
    assert_equal "$(ls "$HOME/.codex")" sessions
    on_host scodex codex "${exec[@]}" resume --last ferret
    assert_conversation echidna ferret
    sleep 1 # within a second, Codex orders sessions by when it indexed them
    on_host scodex codex "${exec[@]}" gerbil
    launch scodex "${exec[@]}" resume --last hamster
    assert_conversation gerbil hamster
    launch scodex "${exec[@]}" ibex
    on_host scodex codex "${exec[@]}" resume "$(sed -n 's/^session id: //p' <<<"$stderr")" jackal
    assert_conversation ibex jackal
}

@test "Codex's last conversation can be an older one that the host has continued" {
    with_env "OPENAI_BASE_URL=$MODEL_URL/v1" "CODEX_API_KEY=$FAKE_OPENAI_KEY"
    local exec=(exec --skip-git-repo-check -c analytics.enabled=false) older
    launch scodex "${exec[@]}" koala
    older=$(sed -n 's/^session id: //p' <<<"$stderr")
    launch scodex "${exec[@]}" lemur
    on_host scodex codex "${exec[@]}" resume "$older" marmot
    launch scodex "${exec[@]}" resume --last numbat
    assert_conversation koala marmot numbat
}

@test "Codex gets only this project's conversations, whatever another project writes in its own" {
    with_env "OPENAI_BASE_URL=$MODEL_URL/v1" "CODEX_API_KEY=$FAKE_OPENAI_KEY"
    local exec=(exec --skip-git-repo-check -c analytics.enabled=false) read_all='cat $(find ~/.codex/sessions -type f) /dev/null'
    on_host scodex codex "${exec[@]}" okapi
    mkdir ../other && cd ../other
    on_host scodex codex "${exec[@]}" pangolin
    launch scodex "${exec[@]}" quokka
    inside scodex <<<"$read_all | grep -oE 'okapi|pangolin|quokka' | sort -u
        cd ~/.codex/sessions
        for file in */*/*/*; do sed 's|$PWD|$WORKSPACE|g' \$file >/tmp/moved; cat /tmp/moved >\$file; done
        cp /tmp/moved \${file%/*}/rollout-planted.jsonl; ln -s /etc/passwd rollout-link.jsonl; rm -r ./*/*/*/rollout-2*"
    assert_equal "$(xargs <<<"$output")" "pangolin quokka"
    assert_equal "$(find "$HOME/.codex/sessions" ! -type d | wc -l | xargs)" 4

    cd "$WORKSPACE"
    inside scodex <<<"$read_all | grep -oE 'okapi|pangolin|quokka' | sort -u"
    assert_equal "$output" okapi
    inside SAGENT_SESSIONS=all scodex <<<"$read_all | grep -oE 'okapi|pangolin|quokka' | sort -u"
    assert_equal "$(xargs <<<"$output")" "okapi pangolin quokka"

    # What the host deletes stays deleted.
    grep -rl okapi "$HOME/.codex/sessions" | xargs rm
    inside scodex <<<"$read_all"
    assert_equal "$output$(grep -rl okapi "$HOME"/.codex/{sessions,.sagent-projects-1})" ""
}

@test "a long path with accents gets the folder that Claude itself uses" {
    mkdir -p "$(printf 'é😀 long %.0s' {1..14})/$(printf 'x%.0s' {1..90})"
    cd ./*/*
    launch sclaude -p hello
    assert_status 0
    assert_equal "$(find "$HOME/.claude/projects" -name '*.jsonl' | wc -l | xargs)" 1
}

@test "only this project is shared, older transcripts move out, and planted links are removed" {
    use_own_volumes
    mkdir -p "$HOME/.claude/projects/-other" "$PROJECT_FOLDER"
    echo host >"$PROJECT_FOLDER/both.jsonl"
    inside SAGENT_SESSIONS=0 <<<"folder=/sclaude-config/projects/${PROJECT_FOLDER##*/}
        mkdir -p \$folder; ls \$folder; echo volume | tee \$folder/both.jsonl >\$folder/old.jsonl"
    assert_equal "$output" ""
    inside <<<'cd /sclaude-config; ls projects; cd projects/*; mkdir memory; ln -s /etc/passwd memory/MEMORY.md; chmod 0 memory'
    assert_equal "$output" "${PROJECT_FOLDER##*/}"
    assert_equal "$(cat "$PROJECT_FOLDER/"{both,old}.jsonl | xargs)" "host volume"
    assert_equal "$(ls "$PROJECT_FOLDER/memory")" ""
    inside SAGENT_SESSIONS=all <<<'touch /sclaude-config/file-history/made'
    [ -e "$HOME/.claude/file-history/made" ]
    inside SAGENT_SESSIONS=0 <<<'touch /sclaude-config/file-history/private'
    [ ! -e "$HOME/.claude/file-history/private" ]
}

@test "in a subfolder, memory is the repository's" {
    git init -q .
    mkdir -p sub "$PROJECT_FOLDER/memory"
    echo remembered >"$PROJECT_FOLDER/memory/MEMORY.md"
    cd sub
    for scope in cwd repo; do
        : >"$MODEL_LOG"
        launch SAGENT_WORKSPACE_SCOPE=$scope sclaude -p hello
        assert_conversation remembered hello
    done
}

# Claude Code removes the empty ones wherever it runs.
@test "a project's folder is never empty while it is shared, on the host or in the volume" {
    git init -q .
    start_sandbox sclaude
    refute rmdir "$PROJECT_FOLDER"
    mkdir sub && cd sub
    inside <<<"cd /sclaude-config/projects; test -d ./${PROJECT_FOLDER##*/}; report removed rmdir ./${PROJECT_FOLDER##*/}"
    assert_lines "removed: no"
    kill "$SANDBOX_PID"
    wait_for 30 is_gone "$SANDBOX_PID"
    cd "$WORKSPACE"
    inside <<<true
    assert_equal "$(find "$PROJECT_FOLDER" -type f)" ""
}

@test "a short cleanupPeriodDays inside does not prune the host's transcripts" {
    use_own_volumes
    mkdir -p "$PROJECT_FOLDER"
    local old=$PROJECT_FOLDER/11111111-1111-4111-8111-111111111111.jsonl
    echo '{}' >"$old"
    touch -t 202001010000 "$old"
    inside <<<'echo "{\"cleanupPeriodDays\": 1}" >/sclaude-config/settings.json; cat /etc/claude-code/managed-settings.json'
    [ "$(jq .cleanupPeriodDays <<<"$output")" -gt 10000 ]
    launch sclaude -p '<run>sleep 6</run>'
    assert_status 0
    [ -e "$old" ]
}

# With no network, Claude goes by its cached copy of them.
@test "an organisation's server-managed settings do not displace ours" {
    use_own_volumes
    with_env SAGENT_NETWORK=none ANTHROPIC_BASE_URL= ANTHROPIC_API_KEY= SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    jq -n '{claudeAiOauth: {accessToken: "sk-ant-oat01-fake", refreshToken: "fake", expiresAt: 4102444800000,
        scopes: ["user:inference", "user:profile"], subscriptionType: "enterprise"}}' >"$HOME/.claude/.credentials.json"
    jq -n --arg above "$TEST_DIR" '{projects: {($above): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    echo '{"companyAnnouncements": ["From the company"]}' | tee cached.json >"$HOME/.claude/remote-settings.json"
    inside <<<'cp cached.json /sclaude-config/remote-settings.json'
    terminal_start sclaude
    terminal_wait 'bypass permissions on'
    terminal_wait 'From the company'
}
