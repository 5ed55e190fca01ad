#!/usr/bin/env bats
# The manual's task pages. Each test takes the commands from its page and runs every one of them, in order.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"
# shellcheck source=../../support/network.bash
source "$SUPPORT/network.bash"

DOCS=$BATS_TEST_DIRNAME/../../../docs

setup_file() { start_model; }
teardown_file() { stop_model; }

# A user who is signed in to both agents and answers yes, in a repository with one commit.
setup() {
    e2e_setup
    use_model
    with_env SAGENT_ASSUME_YES=1 "OPENAI_BASE_URL=$MODEL_URL/v1"
    mkdir "$HOME/.codex"
    jq -n --arg key "$FAKE_OPENAI_KEY" '{OPENAI_API_KEY: $key}' >"$HOME/.codex/auth.json"
    echo 'analytics.enabled = false' >"$HOME/.codex/config.toml"
    jq -n --arg here "$WORKSPACE" --arg key "${FAKE_ANTHROPIC_KEY: -20}" \
        '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    printf '[user]\nname = Test\nemail = test@example.test\n' >"$HOME/.gitconfig"
    echo 'Helo, world' >README.md
    printf '%s\n' .env node_modules >.gitignore
    echo PASSWORD=swordfish >.env
    git init -q -b main . && git add . && git commit -qm first
}

teardown() {
    isolated sagent stop >/dev/null 2>&1 || true
    [[ ! ${MOCK_NAME:-} ]] || stop_mock
    e2e_teardown
}

# open_page NAME [SED_SCRIPT]: sets UNREAD to the lines of its examples, with "$ " before each command.
open_page() {
    local line
    UNREAD=()
    while IFS= read -r line; do
        UNREAD+=("$line")
    done < <(awk '/^```/ { kind = substr($0, 4); next } kind == "sh" { print "$ " $0 } kind == "console"' "$DOCS/$1.md" | sed "${2:-}")
}

# take WORDS [SCRIPT]: sets TYPED to the page's next command, which must hold those words, and SHOWN to the output that
# the page gives for it. The script is what the model does about the prompt at the command's end.
take() {
    TYPED=${UNREAD[0]:-} SHOWN=()
    TYPED=${TYPED#'$ '}
    assert_contains "$TYPED" "$1"
    UNREAD=("${UNREAD[@]:1}")
    while [[ ${UNREAD[0]:-$ } != '$ '* ]]; do
        SHOWN+=("${UNREAD[0]}")
        UNREAD=("${UNREAD[@]:1}")
    done
    [[ ! ${2:-} ]] || TYPED+=$(printf %q " <run>$2</run>")
}

# [EXITS=STATUS] step WORDS [SCRIPT]: runs the next command, which must print what the page shows.
step() {
    take "$@"
    launch bash -c "$TYPED"
    assert_status "${EXITS:-0}"
    assert_lines ${SHOWN[@]+"${SHOWN[@]}"}
}

step_in_terminal() {
    take "$@"
    terminal_start bash -c "$TYPED"
}

leave_claude() {
    terminal_type /exit
    terminal_wait 'exit status 0'
}

assert_page_is_done() { assert_equal "${UNREAD[*]:-}" ""; }

# npm_project SCRIPTS_JSON: one that needs no network.
npm_project() {
    printf '%s\n' audit=false update-notifier=false >.npmrc
    jq -n --argjson scripts "$1" '{name: "app", version: "1.0.0", $scripts}' >package.json
    jq '{name, version, lockfileVersion: 3, packages: {"": {name, version}}}' package.json >package-lock.json
}

serves() { [[ $(curl -fsS -m 5 --noproxy '*' "http://localhost:$1/README.md" 2>/dev/null) == 'Helo, world' ]]; }

@test "the first run" {
    mkdir "$HOME/notes" ../other-project && touch "$HOME/notes/plan.md"
    open_page first-run
    step build
    step_in_terminal sclaude
    terminal_wait 'bypass permissions'
    leave_claude
    assert_equal "$(containers_under "$WORKSPACE")" ""
    step 'scodex exec' 'echo new >CHANGELOG.md'
    step 'sclaude -p' 'sed -i s/Helo/Hello/ README.md'
    assert_equal "$(<README.md)" 'Hello, world'
    step changes
    refute_contains "$output" CHANGELOG
    step diff
    step undo
    assert_equal "$(cat README.md CHANGELOG.md | xargs)" 'Helo, world new'
    step status
    assert_contains "$output" sagent-drop
    assert_contains "$output" ANTHROPIC_API_KEY
    step 'ls ..'
    assert_lines project
    refute_contains "$output" other-project
    step --mount
    assert_equal "$output" plan.md
    assert_page_is_done
}

@test "a web project" {
    local server unforeseen database
    server=$(free_port) unforeseen=$(free_port) database=$(free_port)
    npm_project '{"prepare": "git config core.hooksPath .husky"}'
    python3 -m http.server --bind 127.0.0.1 "$database" </dev/null >/dev/null 2>&1 3>&- &
    STARTED_PIDS+=($!)
    open_page web-project "s/ 5173/ $server/; s/ 6006\$/ $unforeseen/; s/ 5432/ $database/"
    step SAGENT_HIDE
    step 'npm install'
    assert_matches "$stderr" 'undid .*core.hooksPath'
    refute git config core.hooksPath
    step accept
    assert_equal "$(git config core.hooksPath)" .husky

    step_in_terminal --publish "for port in $server $unforeseen; do setsid -f python3 -m http.server -b 127.0.0.1 \$port >/dev/null 2>&1; done"
    terminal_wait 'The command said'
    wait_for 30 serves "$server"
    refute serves "$unforeseen"
    step 'sagent ports'
    assert_contains "$output" "$unforeseen"
    step 'ports add'
    serves "$unforeseen"
    leave_claude
    refute serves "$server"
    refute serves "$unforeseen"

    step --host-port "cat .env; curl -s localhost:$database/README.md"
    assert_contains "$output" 'Helo, world'
    refute_contains "$output" swordfish
    step SAGENT_PORTS
    step SAGENT_HOST_PORTS
    launch sclaude status --json
    assert_equal "$(jq -r '"\(.ports[]) \(.host_ports[])"' <<<"$output")" "$server $database"
    assert_page_is_done
}

@test "several agents at once" {
    local name hold="until [ -e $HOME/sagent-drop/go ]; do sleep 0.1; done"
    open_page parallel-agents
    for name in api docs; do
        step "--detach --copy=$name" "$hold; echo $name >$name.txt; git add .; git commit -qm $name"
    done
    step '--detach --copy=trial' "$hold; echo trial >trial.txt"
    step 'sagent ps'
    for name in api docs trial; do
        assert_matches "$output" "$WORKSPACE +detached +$name "
    done
    touch "$HOME/sagent-drop/go"
    for name in api docs trial; do
        step "--copy=$name logs"
        assert_contains "$output" 'The command said'
    done
    assert_equal "$(git status --porcelain)" ""
    git commit -q --allow-empty -m meanwhile

    step 'diff api'
    assert_lines +api
    step 'apply --commits api'
    assert_equal "$(git log --no-merges --format=%s | sort | xargs) $(git status --porcelain)" 'api first meanwhile '
    step 'apply docs'
    assert_equal "$(git status --porcelain), $(git log -1 --format=%s sagent/docs)" '?? docs.txt, docs'
    step discard
    refute isolated sagent changes diff trial
    step restore
    launch sagent changes diff trial
    assert_lines +trial
    [ ! -e trial.txt ]
    assert_page_is_done
}

@test "a locked-down run" {
    # The gate resolves names through the mock, so the agent can reach nothing but the model.
    start_mock
    with_env ANTHROPIC_API_KEY=REAL-key SAGENT_ENV=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    use_mock
    : >"$MODEL_LOG"
    open_page locked-down s/example.com/example.test/
    for _ in {1..6}; do
        step 'config set --project'
    done
    step status
    assert_matches "$output" 'network +allowlist'
    refute_contains "$output" sagent-drop
    step --copy "echo key=\$ANTHROPIC_API_KEY; grep Seccomp: /proc/self/status; pbpaste; curl -s https://docs.example.test; echo built >result"
    assert_contains "$output" key=sagent-placeholder
    assert_matches "$output" 'Seccomp:\s+2'
    assert_contains "$output" 'clipboard is not shared'
    assert_equal "$(model_requests 'select(.path | startswith("/v1/messages")).headers["x-api-key"]' | sort -u)" REAL-key
    [ ! -e result ]
    [ ! -e "$HOME/.claude/projects" ]
    step diff
    assert_lines +built
    step 'network log'
    assert_matches "$output" 'docs.example.test +443 +refused'
    EXITS=1 step 'network check'
    step 'network allow'
    launch sclaude network check docs.example.test
    assert_status 0
    assert_page_is_done
}

@test "a team's set-up" {
    local port
    port=$(free_port)
    npm_project '{"prepare": "echo once >>installed", "test": "cat .env installed"}'
    echo "{\"forwardPorts\": [$port]}" >.devcontainer.json
    open_page team "s/ 3000/ $port/"
    step init
    step SAGENT_HIDE
    step MEMORY_LIMIT
    step 'git add'
    step 'git commit'
    assert_equal "$(isolated sclaude config get MEMORY_LIMIT 2>/dev/null)" 8g
    step trust
    assert_lines 'Widens access: SAGENT_PORTS' 'Runs code: SAGENT_SETUP'
    assert_equal "$(isolated sclaude config get MEMORY_LIMIT)" 6g
    step 'sclaude -p' 'npm test'
    assert_matches "$output" '^once$'
    refute_contains "$output" swordfish
    step 'config set'
    step 'config get'
    assert_page_is_done
}

@test "when something fails" {
    open_page troubleshooting
    step doctor
    assert_matches "$output" '^PASS'
    step status
    assert_matches "$output" 'SAGENT_VOLUME_SUFFIX.*environment'

    launch sclaude --detach shell -c 'rm -rf README.md .env .git/*; touch ruined; exec sleep 300'
    wait_for 60 test -e ruined
    step stop
    step list
    assert_contains "$output" deleted
    step undo
    assert_equal "$(git log --format=%s) $(<.env) $(git status --porcelain)" 'first PASSWORD=swordfish '

    step --dry-run
    assert_matches "$output" "$ENGINE .*run .*--dangerously-skip-permissions"
    step SAGENT_DEBUG
    assert_matches "$stderr" "$ENGINE .*run .*ANTHROPIC_API_KEY"
    refute_contains "$stderr" "$FAKE_ANTHROPIC_KEY"
    assert_page_is_done
}
