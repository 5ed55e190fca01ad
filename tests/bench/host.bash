# shellcheck shell=bash
# The sandbox against the host, with the same programs on both. Part of bench.sh.

# shellcheck source=../support/model.bash
source "$SUPPORT/model.bash"
# shellcheck source=../support/host.bash
source "$SUPPORT/host.bash"

on_host() { (use_host && exec_isolated "$@"); }
in_sandbox() { (use_model && exec_isolated "OPENAI_BASE_URL=$MODEL_URL/v1" "$@"); }

# Both agents then go straight to their prompt.
skip_welcomes() {
    jq -n --arg here "$PWD" --arg key "${FAKE_ANTHROPIC_KEY: -20}" '{hasCompletedOnboarding: true,
        customApiKeyResponses: {approved: [$key]}, projects: {($here): {hasTrustDialogAccepted: true}}}' >"$HOME/.claude.json"
    echo '{"skipDangerousModePermissionPrompt": true}' >"$HOME/.claude/settings.json"
    mkdir -p "$HOME/.codex"
    jq -n --arg key "$FAKE_OPENAI_KEY" '{OPENAI_API_KEY: $key}' >"$HOME/.codex/auth.json"
    printf '%s\n' analytics.enabled=false check_for_update_on_startup=false features.daemon_auto_start=false \
        "[projects.\"$PWD\"]" 'trust_level="trusted"' >"$HOME/.codex/config.toml"
}

measure_agents() {
    cd "$SCRATCH/usual" || return
    copy_agents_out
    start_model
    skip_welcomes
    local claude="claude --dangerously-skip-permissions" screen="python3 $BENCH/first_screen.py"
    local codex="codex --dangerously-bypass-approvals-and-sandbox -c 'openai_base_url=\"$MODEL_URL/v1\"'"
    compare "claude -p hi" "on_host $claude -p hi" "sclaude -p hi" "in_sandbox sclaude -p hi" \
        "The engine's command, running true" "isolated $(bare_command true)"
    compare "codex exec hi" "on_host $codex exec hi" "scodex exec hi" "in_sandbox scodex exec hi"
    SELF_TIMED=1 compare "claude, until its prompt is drawn" "on_host $screen bypass $claude" \
        "sclaude" "in_sandbox $screen bypass sclaude"
    SELF_TIMED=1 compare "codex, until its prompt is drawn" "on_host $screen YOLO $codex" \
        "scodex" "in_sandbox $screen YOLO scodex"
    stop_model
}

# 200 packages of 25 files each, as tarballs, so that no registry's speed counts.
make_node_project() {
    local number
    mkdir -p packages/package
    seq -f 'exports.value%g = 1;' 2500 | split -l 100 --additional-suffix=.js - packages/package/
    for number in {1..200}; do
        echo "{\"name\": \"p$number\", \"version\": \"1.0.0\"}" >packages/package/package.json
        tar -C packages -czf "packages/p$number.tgz" package
    done
    echo '{}' >package.json
    on_host npm install --offline --no-audit --no-fund --no-update-notifier ./packages/*.tgz >/dev/null
}

# compare_work LABEL SCRIPT: the script is timed where it runs, so that the launch does not count.
compare_work() {
    # shellcheck disable=SC2016 # for the script
    printf 'start=${EPOCHREALTIME/[.,]/}\n%s >/dev/null || exit\necho $((${EPOCHREALTIME/[.,]/} - start))\n' "$2" >.git/work
    SELF_TIMED=1 PAUSE=0.5 compare "$1, on the host" "on_host bash .git/work" "The same inside" "isolated sclaude shell .git/work"
}

measure_work() {
    local MODEL_URL=http://127.0.0.1:9 MODEL_PROXY_URL=http://127.0.0.1:9 ROUNDS=$((ROUNDS / 2))
    copy_agents_out
    copy_out toolchains/git git
    isolated sclaude shell -c "go version" </dev/null >/dev/null 2>&1
    copy_out "pinned/$(isolated sclaude shell -c "cd /opt/sagent/pinned; echo go-*" </dev/null 2>/dev/null)" go
    make_repository "$SCRATCH/work" 50000
    printf '%s\n' node_modules packages 'package*.json' >.git/info/exclude
    make_node_project
    settle
    compare_work "git status in 50,000 files" "git status"
    compare_work "npm ci of 200 packages" "npm ci --offline --no-audit --no-fund --no-update-notifier"
    compare_work "Compiling Go's fmt and all it needs" "GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0 go build -a fmt"
}
