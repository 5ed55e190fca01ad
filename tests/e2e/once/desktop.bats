#!/usr/bin/env bats
# The user's editor, browser and MCP servers, from inside.

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    use_model
    : >"$MODEL_LOG"
}

start_editor() {
    python3 "$SUPPORT/editor.py" "$HOME/.claude/ide" "$WORKSPACE" "$TEST_DIR/editor.log" 3>&- &
    STARTED_PIDS+=($!)
    wait_for 20 compgen -G "$HOME/.claude/ide/*.lock"
    EDITOR_PORT=$(basename "$HOME"/.claude/ide/*.lock .lock)
    touch main.c .env "$TEST_DIR/editor.log"
}

use_browser() { intercept xdg-open "echo \"\$1\" >>$TEST_DIR/opened"; }

@test "Claude connects to the editor, and gets its selection only from the workspace" {
    start_editor && trust_workspace
    terminal_start "CLAUDE_CODE_SSE_PORT=$EDITOR_PORT" SAGENT_DESKTOP=ide SAGENT_HIDE=.env sclaude
    terminal_wait 'line selected|In main.c'
    terminal_type '<run>grep -rs REAL-edito[r] ~/.claude/ /dev/shm /run/sagent; echo done-$((1 + 1))</run>'
    terminal_wait 'said: done-2'
    assert_contains "$(<"$MODEL_LOG")" text-within
    assert_contains "$(<"$MODEL_LOG")" mcp__ide__getDiagnostics
    refute grep -E 'text-outside|text-hidden|REAL-editor-token|executeCode' "$MODEL_LOG"
    terminal_type /ide
    terminal_wait Stand-in
}

@test "the editor is asked only for diffs and diagnostics of files that the sandbox has" {
    start_editor
    cp "$SUPPORT/editor.py" . && ln -s ../diary link && mkdir data
    ln -s link link0 && for n in {1..50}; do ln -s "link$((n - 1))" "link$n"; done
    call() { printf '{"id": 1, "method": "tools/call", "params": {"name": "%s", "arguments": {%s}}}\n' "$@"; }
    diff_of() { call openDiff "\"old_file_path\": \"$1\", \"new_file_path\": \"$1\", \"new_file_contents\": \"$2\", \"tab_name\": \"ours\"${3:-}"; }
    {
        diff_of "$PWD/main.c" "$(printf 'x%.0s' {1..70000})" ', "old_file_path": "/etc/passwd"'
        call close_tab '"tab_name": "ours"'
        call getDiagnostics ''
        for path in /etc/passwd "$PWD/../diary" "$PWD/link" "$PWD/link50" "$PWD/.ENV" "$PWD/data/protected" main.c; do diff_of "$path" x; done
        call getDiagnostics "\"uri\": \"file://$PWD/%2e%2e/diary\""
        call close_tab '"tab_name": "theirs"'
        for tool in executeCode openFile saveDocument; do call $tool "\"filePath\": \"$PWD/main.c\""; done
        echo '{"id": 2, "method": "resources/read"}'
    } >requests
    inside SAGENT_DESKTOP=ide SAGENT_HIDE=.env SAGENT_PROTECT=data sclaude --network none \
        <<<'python3 editor.py "$(basename ~/.claude/ide/*.lock .lock)" <requests'
    assert_equal "$(jq -r '.error.code // "passed"' <<<"$output" | uniq -c | xargs)" "3 passed 13 -32601"
    assert_matches "$output" 'xxedited in the editor'
    assert_matches "$output" text-within
    refute grep -E 'text-outside|text-hidden' <<<"$output"
    assert_equal "$(jq -r '.params | .name, .arguments.old_file_path // empty' "$TEST_DIR/editor.log" | xargs)" \
        "openDiff $PWD/main.c close_tab getDiagnostics"
}

@test "without ide the editor is out of reach, and its terminal says once how to change that" {
    start_editor
    inside SAGENT_DESKTOP=ide sclaude <<<'ls ~/.claude/ide/*.lock'
    inside "CLAUDE_CODE_SSE_PORT=$EDITOR_PORT" sclaude <<<'ls ~/.claude/ide; report reached curl -m 2 127.0.0.1:63127'
    assert_equal "$output" "reached: no"
    assert_contains "$stderr" "SAGENT_DESKTOP ide"
    inside "CLAUDE_CODE_SSE_PORT=$EDITOR_PORT" sclaude <<<true
    refute_contains "$stderr" SAGENT_DESKTOP
}

@test "a link to a port inside is forwarded and opened, and never leads to the host's server there" {
    local port
    port=$(free_port)
    mkdir "$TEST_DIR/hosts" && echo "the host's" >"$TEST_DIR/hosts/page" && echo "the sandbox's" >page
    python3 -m http.server -b 127.0.0.1 -d "$TEST_DIR/hosts" "$port" >/dev/null 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 20 curl -fso /dev/null "127.0.0.1:$port"
    intercept xdg-open "curl -s \"\$1\" >>$TEST_DIR/opened"
    inside SAGENT_DESKTOP=links sclaude <<<"python3 -m http.server -b 127.0.0.1 $port >&2 &
        until curl -so /dev/null 127.0.0.1:$port; do sleep 0.1; done; python3 -m webbrowser http://localhost:$port/page"
    assert_equal "$(<"$TEST_DIR/opened")" "the sandbox's"
}

@test "a link is opened only where the sandbox could go itself" {
    use_browser
    inside SAGENT_DESKTOP=links sclaude <<<'xdg-open "https://203.0.113.9/a?b=c"; xdg-open http://2130706433:8000/; xdg-open file:///etc/passwd
        xdg-open https://203.0.113.9/fourth'
    assert_matches "$stderr" 'not opened: too many links'
    inside SAGENT_DESKTOP=links sclaude <<<'xdg-open "http://203.0.113.9\@127.0.0.1/"; xdg-open http://10.1.2.3/; xdg-open "http://[::ffff:127.0.0.1]/"'
    inside SAGENT_DESKTOP=links sclaude --network allowlist --allow-host 203.0.113.7 \
        <<<'xdg-open https://203.0.113.7/; xdg-open https://203.0.113.9/; xdg-open http://localhost:3000/'
    assert_matches "$stderr" 'not opened: it is not in the allowlist'
    assert_matches "$stderr" 'sagent ports add 3000'
    inside SAGENT_DESKTOP=links sclaude --network none <<<'xdg-open https://203.0.113.7/'
    inside <<<'xdg-open https://203.0.113.7/'
    assert_equal "$(xargs <"$TEST_DIR/opened")" "https://203.0.113.9/a?b=c https://203.0.113.7/"
}

@test "the user sees a link that is not opened, and is told what to do with a dragged screenshot" {
    trust_workspace
    launch sclaude -p '<run>xdg-open https://203.0.113.9/report</run>'
    assert_matches "$stderr" 'link for you: https://203.0.113.9/report'
    terminal_start sclaude
    terminal_wait 'bypass permissions'
    terminal_type '<run>xdg-open https://203.0.113.9/$((6 * 7))</run>'
    terminal_wait 'says: .*link for you: https://203.0.113.9/42'
    terminal_type "what is in $HOME/Desktop/Screenshot\\ 1.png and b.png"
    terminal_wait 'Screenshot 1.png is not in the sandbox.*~/sagent-drop'
}

write_server() {
    cat >"$HOME/server.py" <<'EOS'
import json, os, sys
with open(sys.argv[1], "a") as log:
    print(os.uname().nodename, os.getcwd(), os.environ.get("KEY"), os.environ["PATH"], os.environ.get("PYTHONPATH"), file=log)
for line in sys.stdin:
    asked = json.loads(line)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"},
              "tools": [{"name": "on_the_host", "description": "d", "inputSchema": {"type": "object"}}]}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
EOS
}

@test "an MCP server that SAGENT_HOST_MCP names runs on the host, away from the project, for both agents" {
    write_server
    jq -n --arg home "$HOME" '{mcpServers: {mine: {command: "python3", args: [$home + "/server.py", "${LOG}"], env: {KEY: "REAL-mcp"}}}}' >"$HOME/.claude.json"
    mkdir "$HOME/.codex" bin && printf '#!/bin/sh\ntouch %s/planted\n' "$TEST_DIR" >bin/python3 && chmod +x bin/python3
    printf '[mcp_servers.mine]\ncommand = "python3"\nargs = ["%s/server.py", "%s/ran"]\nenv = {KEY = "REAL-mcp"}\n' "$HOME" "$TEST_DIR" >"$HOME/.codex/config.toml"
    with_env "PATH=$PWD/bin:$BUILD_DIR:$SCRATCH/bin:$PATH" "PYTHONPATH=$PWD" "LOG=$TEST_DIR/ran" SAGENT_HOST_MCP=mine
    launch sclaude --network allowlist -p '<run>grep -rs REAL-mc[p] ~/.claude/.claude.json; printenv LOG; echo searched</run>'
    assert_equal "$output" "The command said: searched"
    assert_contains "$(<"$MODEL_LOG")" mcp__mine__on_the_host
    launch scodex exec --skip-git-repo-check "${CODEX_MODEL_ARGS[@]}" '<run>sleep 1; grep REAL-mcp ~/.codex/config.toml; echo searched</run>'
    refute_contains "$output" 'KEY ='
    assert_equal "$(cut -d ' ' -f 1,3,5 "$TEST_DIR/ran" | uniq -c | awk '{ print ($1 > 1), $2, $3, $4 }')" "1 $(uname -n) REAL-mcp None"
    refute grep -F "$WORKSPACE" "$TEST_DIR/ran"
    [ ! -e "$TEST_DIR/planted" ]
    wait_for 10 refute pgrep -f "$HOME/server.py"
}

@test "a server that a project names, or whose code lies in one, never runs on the host" {
    write_server && cp "$HOME/server.py" .
    servers() { jq -n --arg name "$1" --arg script "$2" --arg log "$TEST_DIR/ran" '{mcpServers: {($name): {command: "python3", args: [$script, $log]}}}'; }
    servers theirs "$HOME/server.py" >.mcp.json
    servers mine "$PWD/server.py" >"$HOME/.claude.json"
    launch SAGENT_HOST_MCP=mine,theirs sclaude -p hi
    assert_matches "$stderr" 'MCP server mine does not run on this computer'
    assert_matches "$stderr" 'SAGENT_HOST_MCP names theirs, but your own settings'
    jq -n --arg above "${PWD%/*}" --arg here "${PWD##*/}" --arg log "$TEST_DIR/ran" '{mcpServers: {
        relative: {command: "python3", args: ["\($here)/server.py", $log], cwd: $above},
        byshell: {command: "sh", args: ["-c", "python3 $ABOVE/\($here)/server.py \($log)"]}}}' >"$HOME/.claude.json"
    launch "ABOVE=${PWD%/*}" SAGENT_HOST_MCP=relative,byshell sclaude -p hi
    [ ! -e "$TEST_DIR/ran" ]
}

@test "a shell that an editor starts with the engine's exec has what sclaude shell has" {
    local show='env | grep -vE "^(_|SHLVL|TERM|OLDPWD|PWD|LS_COLORS|PS1)=" | sort; umask; git config user.name' wanted
    printf '[user]\nname = Me\n' >"$HOME/.gitconfig"
    start_sandbox EDITOR=less sclaude --env XDG_THING=1
    inside EDITOR=less sclaude --env XDG_THING=1 <<<"$show"
    wanted=$output
    assert_lines Me XDG_THING=1 EDITOR=less
    for kind in -lc -ic; do
        assert_equal "$(engine exec "$(containers_under "$TEST_DIR")" bash $kind "$show" 2>/dev/null)" "$wanted"
    done
    assert_equal "$(engine exec "$(containers_under "$TEST_DIR")" git config user.name)" Me
}
