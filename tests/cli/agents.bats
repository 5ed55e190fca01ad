#!/usr/bin/env bats
# Agents as descriptions: the built-in ones, and a user's own.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

ROOT=$BATS_TEST_DIRNAME/../..

# describe NAME [JQ FILTER]: the smallest description, changed by the filter.
describe() {
    mkdir -p "$HOME/.config/sagent/agents"
    jq "${2:-.}" <<<'{"format": 1, "package": "some-tool", "folder": ".tool"}' >"$HOME/.config/sagent/agents/$1.json"
}

@test "no code knows an agent by name, outside its description and its adapter" {
    local names file found=
    cd "$ROOT"
    names=$(basename -s .json src/agents/*.json | paste -sd '|')
    assert_contains "$names" claude
    for file in src/*.c src/*/*.[ch] src/*/*/*.[ch] include/sagent/*.h; do
        [[ $file != src/hoststate/adapter* ]] || continue
        # Comments may give an agent as a reason, and help may show a command. The shared image has two agents,
        # each with a setting for its version.
        found+=$(perl -0pe 's{("(?:\\.|[^"\\\n])*")|/\*.*?\*/}{$1}gs; s/\bs(claude|codex)\b//g' "$file" |
            grep -iE "$names|anthropic|openai" | grep -vE "_(CLAUDE|CODEX)_VERSION|version in the image|Claude Code's file history" |
            sed "s|^|$file: |") || true
    done
    assert_equal "$found" ""
}

@test "the manual lists every key that a user's description may have" {
    local key count=0
    while read -r key; do
        assert_contains "$(<"$ROOT/docs/agents.md")" "\`$key\`"
        count=$((count + 1))
    done < <(grep -vE 'BUILT_IN_ONLY|FIELD_UNUSED' "$ROOT/src/agents/format.c" | sed -n 's/^    {"\([a-z_.]*\)",.*/\1/p')
    ((count > 60))
}

@test "agents, help and completion know a user's own agent" {
    describe tool '.title = "My Tool"'
    ok sagent agents --json
    assert_json '[.agents[].command] | join(",")' 'sclaude,scodex,sagent gemini,sagent opencode,sagent tool'
    assert_json '.agents[-1] | "\(.built_in) \(.file) \(.package)"' "false $HOME/.config/sagent/agents/tool.json some-tool"
    ok sagent agents
    assert_matches "$output" 'tool +My Tool +sagent tool +some-tool +~/.config/sagent/agents/tool.json'
    ok sagent help
    assert_matches "$output" 'sagent tool .*My Tool'
    ok sagent complete -- sagent too
    assert_contains "$output" $'tool\tMy Tool'
    ok sagent complete -- sagent tool sta
    assert_matches "$output" '^status'
    cli sagent gemni
    assert_usage_error 'did you mean gemini'
    ok sclaude --dry-run agents
    assert_starts claude agents
}

@test "the smallest description runs, with a volume and a section of its own" {
    describe tool
    settings '[tool]' 'MEMORY_LIMIT = 3g'
    ok ANTHROPIC_API_KEY=fake sagent tool --dry-run hello
    assert_starts tool hello
    assert_contains "$output" sagent-tool.agent-config
    refute_contains "$output" sclaude-config
    refute_contains "$output" ANTHROPIC_API_KEY
    assert_setting MEMORY_LIMIT 3g sagent tool
    ok sclaude config get MEMORY_LIMIT
    refute_contains "$output" 3g
    ok sagent tool --network allowlist status
    cli SAGENT_CREDENTIALS=broker sagent tool --dry-run
    assert_status 125
    assert_contains "$stderr" 'add one under network.keys'
}

@test "a key that the broker can hold signs the agent in, and is a secret whatever its name" {
    describe tool '.network = {server: "https://a.example", keys: [{variable: "TOOL_PASS", header: "X-Key"}]}'
    ok TOOL_PASS=fake sagent tool --dry-run
    assert_contains "$output" '--env TOOL_PASS '
    describe tool '.network = {server: "https://a.example", keys: [{variable: "TOOL_PASS", header: "X-Key"}]} |
        .variables.own = ["TOOL_*"]'
    ok TOOL_PASS=fake SAGENT_CREDENTIALS=none sagent tool --dry-run
    refute_contains "$output" TOOL_PASS
}

@test "a mistake is refused with its file and its key" {
    local filter message
    while IFS='#' read -r filter message; do
        describe tool "$filter"
        cli sagent tool --dry-run
        assert_status 125
        assert_contains "$stderr" "/.config/sagent/agents/tool.json: $message"
    done <<'EOS'
del(.format)#format: it is missing
.format = 2 | .later = 1#format: this sagent reads 1, not 2
[.]#it must be one JSON object
del(.package)#package: it is missing
.pakage = "x"#pakage: there is no such key
.setup.file = []#setup.file: there is no such key
.["setup.files"] = []#setup.files: there is no such key
.setup = []#setup: it must be an object
.setup.files = "a"#setup.files: it must be a list
.needs_display = "yes"#needs_display: it must be true or false
.title = "a\u001b[2J"#title: "a\x1b[2J" is not plain text
.package = "x\u0000y"#it has a NUL
.package = "x; id"#package: "x; id" is not the name of an npm package
.package = "--global"#package: "--global" is not
.package = "user/repo"#package: "user/repo" is not
.version = "1 $(id)"#version: "1 $(id)" is not a version
.folder = "../x"#folder: "../x" is not
.folder = "a,target=/etc"#folder: "a,target=/etc" is not
.folder = ".local/share"#folder: ".local/share" is not
.folder = ".agents"#folder: ".agents" is not
.folder = ".ssh/x"#folder: ".ssh/x" is not
.transcripts.folder = "."#transcripts.folder: "." is not
.sign_in = {file: "a", tokens: ["b"], lasting: ["c"]}#sign_in.expiry: it is missing, and sign_in.lasting needs it
.sign_in.renew.seconds_before = "5"#sign_in.renew.seconds_before: it must be a number of seconds
.sign_in.file = "auth.json"#sign_in.tokens: it is missing, and sign_in.file needs it
.wrapper = "sclaude"#wrapper: only a built-in agent
.network = {server: "https://a.example", keys: [{variable: "K", header: "A b"}]}#network.keys[0].header: "A b" is not
.network.server = "*.example"#network.server: "*.example" is not
.arguments.options = [{names: []}]#arguments.options[0].names: it is missing
.arguments.options = [{names: ["-f"], path: "read"}]#arguments.options[0].takes:
.setup.keys = [{path: "a", kind: "nice"}]#setup.keys[0].kind: "nice" is not one of its choices
.setup.keys = [{path: "a", kind: "provider"}]#setup.provider: it is missing
.resume = {word: "-r", leads: [" "]}#resume.leads: " " is not
.folder = ".gemini/tool"#folder: .gemini/tool overlaps Gemini CLI's .gemini
.more_folders = [".claude"]#more_folders: .claude overlaps Claude Code's .claude
.sign_in = {file: "auth.json", tokens: ["key"], folder: ".local/share/opencode"}#sign_in.folder: .local/share/opencode overlaps OpenCode's
.variables.own = ["*_KEY"]#variables.own: it lets in ANTHROPIC_API_KEY, which signs Claude Code in
.variables = {own: ["OPENAI_*", "CODEX_*"], sign_in: ["OPENAI_API_KEY"]}#variables.own: it lets in CODEX_API_KEY
EOS
    printf '{"format": 1,\n"package": "a", "package": "b"}' >"$HOME/.config/sagent/agents/tool.json"
    cli sagent tool
    assert_contains "$stderr" 'package: it is there twice'
    printf '{"format": 1,\n"package" "a"}' >"$HOME/.config/sagent/agents/tool.json"
    cli sagent tool
    assert_contains "$stderr" 'line 2: it is not valid JSON'
    printf '{"format": 1,\n\n  // mine\n"package": "a"}' >"$HOME/.config/sagent/agents/tool.json"
    cli sagent tool
    assert_contains "$stderr" $'line 3: it is not valid JSON\n  look there for a comment'
}

@test "a broken description stops no other agent and no command" {
    describe good
    describe bad '.nonsense = 1'
    describe claude && describe status && describe 'Odd name'
    mkfifo "$HOME/.config/sagent/agents/pipe.json"
    settings '[bad]' 'MEMORY_LIMIT = 3g'
    ok sclaude --dry-run
    assert_starts claude --dangerously-skip-permissions
    refute_contains "$stderr" bad
    ok sagent good --dry-run
    ok sagent status --json
    assert_json .agent claude
    cli sagent agents --json
    assert_status 1
    assert_json '.agents[-1].name, (.problems | length)' $'good\n5'
    assert_contains "$stderr" 'status.json: `sagent status` is a command'
}

@test "no agent gets a folder through which it could change a description" {
    describe tool
    mv "$HOME/.config/sagent/agents/tool.json" . && ln -s "$PWD/tool.json" "$HOME/.config/sagent/agents"
    cli sclaude --dry-run
    assert_status 125
    assert_contains "$stderr" 'could rewrite how an agent is described in ~/.config/sagent/agents/tool.json'
    ok sclaude --read-only --dry-run
    rm "$HOME/.config/sagent/agents/tool.json"
    cli sclaude --mount "$HOME/.config/sagent/agents:rw" --dry-run
    assert_contains "$stderr" 'could rewrite how an agent is described'
    mkdir "$HOME/elsewhere" && : >"$HOME/elsewhere/my.conf"
    ok "SAGENT_CONFIG_FILE=$HOME/elsewhere/my.conf" SAGENT_ALLOW_HOME=1 sclaude --mount "$HOME:rw" --dry-run
    assert_matches "$output" "$HOME/elsewhere/agents,(readonly|ro)"
}

@test "a copy of a built-in description works as a user's own" {
    describe tool
    cp "$ROOT/src/agents/opencode.json" "$HOME/.config/sagent/agents/tool.json"
    ok sagent tool --dry-run run hi
    assert_starts tool --auto=true run hi
}

@test "Gemini CLI and OpenCode get their flag only where it fits" {
    ok sagent gemini --dry-run -p hi
    assert_starts gemini --yolo -p hi
    ok sagent gemini --dry-run --approval-mode plan
    assert_starts gemini --approval-mode plan
    ok sagent gemini --dry-run mcp list
    assert_starts gemini mcp list
    ok sagent opencode --dry-run auth list
    assert_starts opencode auth list
    ok sagent opencode --dry-run --print-logs --log-level DEBUG --pure models
    assert_starts opencode --print-logs --log-level DEBUG --pure models
    ok sagent gemini --dry-run -d mcp list
    assert_starts gemini -d mcp list
    ok sagent opencode --no-yolo --dry-run run hi
    assert_starts opencode run hi
}

@test "of every agent's keys and volumes, each gets only its own" {
    local name agent wanted
    describe tool '.variables = {own: ["TOOL_*"], sign_in: ["TOOL_API_KEY"]}'
    for name in $(jq -r '.variables | .sign_in[], .secret[]?' "$ROOT"/src/agents/*.json) TOOL_API_KEY \
        ANTHROPIC_ADMIN_KEY ANTHROPIC_CUSTOM_HEADERS OPENAI_ADMIN_KEY CLAUDE_CODE_OAUTH_REFRESH_TOKEN; do
        with_env "$name=fake"
    done
    # A project's settings can ask for none.
    echo '{"mcp": {"x": {"environment": {"A": "{env:CLAUDE_CODE_OAUTH_TOKEN}"}}}}' >opencode.json
    mkdir .gemini && echo '{"mcpServers": {"x": {"env": {"A": "$CODEX_API_KEY"}}}}' >.gemini/settings.json
    while read -r agent wanted; do
        ok sagent "$agent" --dry-run
        assert_equal "$(grep -oE '[ =][a-z.-]+-config' <<<"$output" | cut -c 2- | sort -u | xargs) \
$(grep -oE '\b[A-Z_]+_(KEY|TOKEN|BEDROCK|HEADERS|AUTH_CONTENT)\b' <<<"$output" | LC_ALL=C sort -u | xargs)" "$wanted"
    done <<EOS
claude sclaude-config ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_CUSTOM_HEADERS \
ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK CLAUDE_CODE_OAUTH_REFRESH_TOKEN \
CLAUDE_CODE_OAUTH_TOKEN
codex scodex-config CODEX_ACCESS_TOKEN CODEX_API_KEY OPENAI_API_KEY
gemini sagent-gemini.agent-config GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_CLOUD_ACCESS_TOKEN
opencode sagent-opencode.agent-config ANTHROPIC_API_KEY DEEPSEEK_API_KEY GOOGLE_GENERATIVE_AI_API_KEY GROQ_API_KEY \
MISTRAL_API_KEY OPENAI_API_KEY OPENCODE_API_KEY OPENCODE_AUTH_CONTENT OPENROUTER_API_KEY XAI_API_KEY
tool sagent-tool.agent-config TOOL_API_KEY
EOS
}

@test "a description with the keys that once guarded a sign-out still loads" {
    describe tool '.sign_in = {sign_outs: ["auth logout"], never_revoke: {name: "NO_REVOKE", value: "1"}}'
    ok sagent tool --dry-run auth logout
    refute_contains "$output" NO_REVOKE
}

@test "no link, pattern or folder of a set-up brings an agent's sign-in along" {
    mkdir -p "$HOME"/{.claude,.codex,.gemini,.config/opencode}
    echo '{}' | tee "$HOME"/{.claude/{.credentials.json,CLAUDE.md},.claude.json,.codex/{auth.json,AGENTS.md}} >/dev/null
    ln -s "$HOME/.claude" "$HOME/.config/opencode/agents"
    ok sagent opencode status
    assert_matches "$output" 'set-up +1 file from'
    ln -s "$HOME/.claude.json" "$HOME/.gemini/notes.md" && ln -s "$HOME/.claude/CLAUDE.md" "$HOME/.gemini/GEMINI.md"
    ok sagent gemini status
    assert_matches "$output" 'set-up +1 file from'
    describe tool '.folder = ".codex" | .setup = {files: ["*"], home_folders: [".claude"]}'
    ok sagent tool status
    assert_matches "$output" 'set-up +2 files from'
    assert_contains "$output$stderr" 'left out ~/.codex/auth.json, which holds a sign-in'
}

@test "the files that OpenCode's settings name come along, and a key among them only with credentials" {
    mkdir -p "$HOME"/{.config,dotfiles/a/b,.ssh,"my skills"/a}
    ln -s "$HOME/dotfiles/a/b" "$HOME/.config/opencode"
    touch "$HOME"/{key,review.md,plug\ in.js,.ssh/id,"my skills"/a/SKILL.md}
    jq -n --arg home "$HOME" '{provider: {x: {options: {apiKey: "{file:~/key}", other: "{file:~/key}"}}},
        agent: {a: {prompt: "Mind {file:../../review.md} and {file:~/.ssh/id}"}},
        plugin: ["from-npm", "file://\($home)/plug%20in.js"], skills: {paths: ["~/my skills"]}}' \
        >"$HOME/.config/opencode/opencode.json"
    brought() { jq -r '[.host_state[] | select(.name == "named file" and .shared).detail | split(",")[0]] | sort | join("|")' <<<"$output"; }
    ok sagent opencode status --json
    assert_equal "$(brought)" '~/key|~/my skills|~/plug in.js|~/review.md'
    ok SAGENT_CREDENTIALS=none sagent opencode status --json
    assert_equal "$(brought)" '~/my skills|~/plug in.js|~/review.md'
}

@test "each agent gets its own hosts" {
    with_env GEMINI_API_KEY=fake
    with_env SAGENT_NETWORK=allowlist
    ok sagent gemini network check generativelanguage.googleapis.com
    ok sagent opencode network check openrouter.ai
    cli sagent gemini network check api.anthropic.com
    assert_status 1
    cli SAGENT_CREDENTIALS=broker sagent gemini network check oauth2.googleapis.com
    assert_status 1
}

@test "OpenCode's sign-in and settings are found where XDG puts them, comments and all" {
    mkdir -p "$HOME/data/opencode" "$HOME/config/opencode"
    with_env "XDG_DATA_HOME=$HOME/data" "XDG_CONFIG_HOME=$HOME/config" WORK_KEY=fake
    echo '{"openai": {"type": "api", "key": "fake"}}' >"$HOME/data/opencode/auth.json"
    printf '%s\n' '{ // ours' '"model": "work/big", /* "a\\" */ "x": "c:\\",' \
        '"provider": {"work": {"options": {"baseURL": "https://llm.example.test/v1", "apiKey": "{env:WORK_KEY}",},},},}' \
        >"$HOME/config/opencode/opencode.jsonc"
    ok sagent opencode status
    assert_matches "$output" 'sign-in +.*~/data/opencode/auth.json'
    refute_contains "$output$stderr" 'not valid JSON'
    ok SAGENT_CREDENTIALS=broker sagent opencode status
    assert_matches "$output" 'WORK_KEY +a placeholder'
    ok SAGENT_NETWORK=allowlist sagent opencode network check llm.example.test
}
