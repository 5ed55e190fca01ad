# shellcheck shell=bash
# Starts the scripted model server and points the real agents at it. Needs scratch.bash.

FAKE_ANTHROPIC_KEY=sk-ant-fake-key-for-the-scripted-model
FAKE_OPENAI_KEY=sk-fake-key-for-the-scripted-model

# The server is on this computer's loopback, and sagent forwards the ports that an agent's variables and arguments
# name. Sets MODEL_URL, MODEL_PROXY_URL and MODEL_LOG (one JSON line a request).
start_model() {
    local folder
    folder=$(mktemp -d "$SCRATCH/model.XXXXXX")
    export MODEL_PID MODEL_URL MODEL_PROXY_URL MODEL_LOG=$folder/requests.jsonl
    python3 "$SUPPORT/model_server.py" --log "$MODEL_LOG" --announce "$folder/url" --announce-proxy "$folder/proxy" \
        </dev/null >"$folder/output" 2>&1 3>&- &
    MODEL_PID=$!
    if ! wait_for 30 model_is_settled "$folder" || [[ ! -s $folder/url ]]; then
        cat "$folder/output" >&2
        return 1
    fi
    MODEL_URL=$(<"$folder/url") MODEL_PROXY_URL=$(<"$folder/proxy")
}

model_is_settled() { [[ -s $1/url ]] || is_gone "$MODEL_PID"; }

stop_model() {
    [[ ${MODEL_PID:-} ]] || return 0
    kill "$MODEL_PID" 2>/dev/null || true
    wait_for 30 is_gone "$MODEL_PID"
}

# Later launches talk to the scripted model alone: its second port is their HTTPS proxy, and refuses to be one.
# Codex takes its server from the arguments that this leaves in CODEX_MODEL_ARGS.
use_model() {
    local settings=CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1,CLAUDE_CODE_MAX_RETRIES=1
    with_env "ANTHROPIC_BASE_URL=$MODEL_URL" "ANTHROPIC_API_KEY=$FAKE_ANTHROPIC_KEY" "OPENAI_API_KEY=$FAKE_OPENAI_KEY" \
        "SAGENT_ENV=$settings,HTTPS_PROXY=$MODEL_PROXY_URL,NO_PROXY=127.0.0.1"
    # shellcheck disable=SC2034 # for the caller
    CODEX_MODEL_ARGS=(-c model_provider=scripted -c analytics.enabled=false -c check_for_update_on_startup=false
        -c "model_providers.scripted={name=\"scripted\",base_url=\"$MODEL_URL/v1\",env_key=\"OPENAI_API_KEY\"}")
}

# Claude Code then goes straight to its prompt.
trust_workspace() {
    jq -n --arg here "$WORKSPACE" --arg key "${FAKE_ANTHROPIC_KEY: -20}" '{hasCompletedOnboarding: true,
        customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
}
