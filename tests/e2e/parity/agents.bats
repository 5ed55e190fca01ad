#!/usr/bin/env bats
# Agents that come as a layer: Gemini CLI, OpenCode, and the manual's example of a user's own.
# bats file_tags=slow

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

# The host gets the layer's own copy, whose place is printed.
host_copy_of() {
    local copy=$HOST_PROGRAMS/$1
    mkdir -p "$copy"
    # shellcheck disable=SC2016 # for the inner shell
    (cd "$copy" && isolated sagent "$1" --set SAGENT_CHECKPOINT=0 --set SAGENT_GUARD=0 shell -ec \
        'program=$(realpath "/opt/sagent/bin/$1"); cp -a "$(dirname "$program")/." .; basename "$program"' - "$1" \
        </dev/null >"$copy.name" 2>"$copy.log") || fail "$(<"$copy.log")"
    local program
    program=$copy/$(<"$copy.name")
    # The layer ties a script to the image's Node.js.
    [[ $(head -c 2 "$program") != '#!' ]] || sed -i '1s|/usr/local/bin/node|node|' "$program"
    ln -sf "$program" "$HOST_PROGRAMS/bin/$1"
}

model_heard() { grep -o "$1" "$MODEL_LOG" | sort -u; }
keys_in() { model_requests ".headers[\"$1\"] // empty" | sort -u; }

gemini_set_up() {
    mkdir -p "$HOME/.gemini"
    cat >"$HOME/.gemini/settings.json" <<EOS
{ // nothing but the scripted model
  "privacy": {"usageStatisticsEnabled": false}, "model": {"name": "gemini-2.5-flash"},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": "sh ~/hook.sh"}]}]}
}
EOS
    echo 'echo hook-ran >hook.out' >"$HOME/hook.sh"
    echo "{\"$WORKSPACE\": \"TRUST_FOLDER\"}" >"$HOME/.gemini/trustedFolders.json"
    echo 'Remember marker-instructions.' >"$HOME/.gemini/GEMINI.md"
    with_env "GOOGLE_GEMINI_BASE_URL=$MODEL_URL" GEMINI_API_KEY=fake-gemini
}

opencode_set_up() {
    mkdir -p "$HOME/.config/opencode" "$HOME/.local/share/opencode"
    cat >"$HOME/.config/opencode/opencode.jsonc" <<'EOS'
{ // without its prompts off, it would refuse the command
  "model": "anthropic/claude-sonnet-4-5", "permission": {"bash": "ask"}, "share": "disabled",
  "agent": {"build": {"prompt": "{file:../../prompt.md}"}},
}
EOS
    echo 'Remember marker-instructions.' >"$HOME/.config/opencode/AGENTS.md"
    echo 'Mind marker-prompt.' >"$HOME/prompt.md"
    echo '{"anthropic": {"type": "api", "key": "fake-signed-in"}}' >"$HOME/.local/share/opencode/auth.json"
    with_env "ANTHROPIC_BASE_URL=$MODEL_URL/v1" ANTHROPIC_API_KEY= OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1
}

# Through the gate, whose allowlist is the scripted model alone.
use_broker() {
    with_env SAGENT_CREDENTIALS=broker SAGENT_NETWORK=allowlist "SAGENT_NETWORK_ALLOW=none, ${MODEL_URL#http://}"
    : >"$MODEL_LOG"
}

# resumes AGENT QUIT SUBCOMMAND [OPTION]: it answers on a terminal, and typing QUIT ends it. sagent's command, with
# the words for a batch run, then sends the model that conversation again.
resumes() {
    local command
    terminal_wait 'The command said.*made-42|Output: made-42' 90
    terminal_type "$2"
    terminal_wait 'exit status 0'
    terminal_wait "SAGENT_CREDENTIALS=broker sagent $1 --[a-z]+ [A-Za-z0-9_-]{20,} *$" 1
    assert_equal "$(terminal_screen | grep -cE "$1 (--resume|--session|-s) ")" 1
    command=$(terminal_screen | grep -o "sagent $1 --.*")
    : >"$MODEL_LOG"
    # shellcheck disable=SC2086 # several words
    launch ${command/$1/$1 $3} ${4:+"$4"} '<run>true</run>'
    assert_status 0
    assert_equal "$(model_heard made-42)" made-42
}

gemini_task() {
    gemini_set_up
    on_this_side 'sagent gemini' 'gemini --yolo' -p '<run>echo made-42 >result</run>' >/dev/null
    { cat result hook.out && model_heard marker-instructions && keys_in x-goog-api-key; } | xargs
}
@test "Gemini CLI does a task with the host's set-up, and is told where it runs" {
    host_copy_of gemini
    same_as_host '^made-42 hook-ran marker-instructions fake-gemini$' gemini_task
    assert_matches "$(isolated sagent report)" '\$ echo made-42 >result'
    assert_equal "$(model_heard 'You run in a sagent sandbox')" 'You run in a sagent sandbox'
}

opencode_task() {
    opencode_set_up
    on_this_side 'sagent opencode' 'opencode --auto=true' run '<run>echo made-$((6 * 7))</run>' >"$TEST_DIR/answer"
    { cat "$TEST_DIR/answer" && model_heard 'marker-[a-z]*' && keys_in x-api-key; } | xargs
}
@test "OpenCode does a task with the host's sign-in and set-up, and is told where it runs" {
    host_copy_of opencode
    same_as_host 'said: made-42 marker-instructions marker-prompt fake-signed-in$' opencode_task
    assert_equal "$(model_heard 'You run in a sagent sandbox')" 'You run in a sagent sandbox'
}

@test "no other agent can read OpenCode's or Gemini CLI's sign-in, and the newer one wins" {
    use_own_volumes
    inside <<<'mkdir -p ~/.local/share/opencode; echo earlier >~/.local/share/opencode/notes'
    mkdir -p "$HOME/.gemini" "$HOME/.local/share/opencode"
    echo '{"refresh_token": "SECRET-gemini", "expiry_date": 5}' >"$HOME/.gemini/oauth_creds.json"
    echo '{"a": {"access": "SECRET-old", "expires": 5}, "b": {"access": "SECRET-host", "expires": 5}}' \
        >"$HOME/.local/share/opencode/auth.json"
    launch sagent opencode shell -ec 'cd ~/.local/share; cat opencode.old-*/notes
        jq -c ".a = {access: \"SECRET-new\", expires: 9} | .b.access = 1 | .c = {key: \"SECRET-inside\"}" \
            opencode/auth.json >/tmp/new; cp /tmp/new opencode/auth.json'
    assert_equal "$output" earlier
    assert_contains "$stderr" 'stood in the way'
    local find='grep -Rsoh "SECRET-[a-z]*" ~/.gemini/ ~/.local/ ~/.config/ /sagent-config/ | sort -u | xargs'
    launch sagent opencode shell -c "$find"
    assert_equal "$output" 'SECRET-host SECRET-inside SECRET-new'
    launch sagent gemini shell -c "$find"
    assert_equal "$output" SECRET-gemini
    inside <<<"$find"
    assert_equal "$output" ''
}

@test "Gemini CLI works through the broker, and sagent's command resumes its conversation" {
    use_broker
    gemini_set_up
    terminal_start sagent gemini -i '<run>echo made-4""2; printenv GEMINI_API_KEY >result || true</run>'
    resumes gemini /quit '' -p
    refute_contains "$(<result)" fake-gemini
    assert_equal "$(keys_in x-goog-api-key)" fake-gemini
}

@test "OpenCode works through the broker, and sagent's command resumes its conversation" {
    use_broker
    opencode_set_up
    with_env ANTHROPIC_API_KEY=fake-brokered
    terminal_start sagent opencode --prompt '<run>echo made-$((6 * 7)); printenv ANTHROPIC_API_KEY >result</run>'
    resumes opencode /exit run
    assert_contains "$(<result)" sagent-placeholder
    assert_equal "$(keys_in x-api-key)" fake-brokered
}

@test "the manual's example of a user's own agent does a task" {
    mkdir -p "$HOME/.config/sagent/agents" "$HOME/.qwen"
    # shellcheck disable=SC2016 # Markdown's fence
    sed -n '/^```json$/,/^```$/{/^```/!p;}' "$BATS_TEST_DIRNAME/../../../docs/agents.md" >"$HOME/.config/sagent/agents/qwen.json"
    echo '{"privacy": {"usageStatisticsEnabled": false}}' >"$HOME/.qwen/settings.json"
    echo 'Remember marker-instructions.' >"$HOME/.qwen/QWEN.md"
    use_broker
    launch "OPENAI_BASE_URL=$MODEL_URL/v1" OPENAI_MODEL=scripted OPENAI_API_KEY=fake-brokered \
        sagent qwen -p '<run>expr 6 \* 7 >result</run>'
    assert_status 0
    assert_equal "$(<result)" 42
    assert_equal "$(model_heard marker-instructions)" marker-instructions
    assert_equal "$(keys_in authorization)" 'Bearer fake-brokered'
    launch SAGENT_CREDENTIALS=copy sagent qwen check-update
    assert_matches "$output" 'Qwen Code +0.24.4 +(up to date|.* but its description pins this one)'
    launch SAGENT_CREDENTIALS=copy sagent volumes
    assert_matches "$output" "sagent-qwen.agent-config.* qwen's configuration"
}
