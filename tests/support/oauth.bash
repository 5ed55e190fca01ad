# shellcheck shell=bash
# The scripted subscription servers, as the HTTPS proxy of the host and of every container. Needs e2e.bash.

AUTHORITY=$SCRATCH/authority

make_authority() {
    local new=(openssl req -x509 -newkey rsa:2048 -nodes -days 2)
    mkdir -p "$AUTHORITY"
    "${new[@]}" -subj /CN=authority -keyout "$AUTHORITY/ca.key" -out "$AUTHORITY/ca.pem" 2>/dev/null
    "${new[@]}" -subj /CN=server -CA "$AUTHORITY/ca.pem" -CAkey "$AUTHORITY/ca.key" -keyout "$AUTHORITY/key" \
        -out "$AUTHORITY/server.pem" -addext basicConstraints=CA:FALSE \
        -addext 'subjectAltName=DNS:*.claude.com,DNS:*.anthropic.com,DNS:*.openai.com,DNS:chatgpt.com' 2>/dev/null
    cat "$AUTHORITY/key" >>"$AUTHORITY/server.pem"
}

# The tester's own agents must not be run.
path_without_agents() {
    local folder folders
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [[ -e $folder/claude || -e $folder/codex ]] || printf %s: "$folder"
    done
}

# Sets OAUTH_LOG. The host has no agent on its PATH, and each container trusts the authority in place of others.
start_oauth_server() {
    OAUTH_LOG=$TEST_DIR/oauth.log
    : >"$OAUTH_LOG"
    python3 -B "$SUPPORT/oauth_server.py" --log "$OAUTH_LOG" --announce "$TEST_DIR/oauth.url" \
        --tls "$AUTHORITY/server.pem" </dev/null >"$TEST_DIR/oauth.requests" 2>&1 3>&- &
    STARTED_PIDS+=($!)
    wait_for 30 test -s "$TEST_DIR/oauth.url"
    OAUTH_URL=$(<"$TEST_DIR/oauth.url")
    intercept "$ENGINE" "args=()
        for arg; do
            args+=(\"\$arg\")
            [[ \$arg != --pull=never ]] || args+=(--volume=$AUTHORITY/ca.pem:/etc/ssl/{added-authorities.pem,certs/ca-certificates.crt}:ro)
        done
        exec $SCRATCH/bin/$ENGINE \"\${args[@]}\""
    with_env "PATH=$BUILD_DIR:$TEST_DIR/intercepted:$(path_without_agents)" "HTTPS_PROXY=$OAUTH_URL" \
        "NODE_EXTRA_CA_CERTS=$AUTHORITY/ca.pem" "CODEX_CA_CERTIFICATE=$AUTHORITY/ca.pem" IS_SANDBOX=1 \
        DISABLE_AUTOUPDATER=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
}

# oauth REQUEST: see oauth_server.py.
oauth() { curl -fsS --noproxy '*' "$OAUTH_URL/$1"; }
