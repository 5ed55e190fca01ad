#!/usr/bin/env bats
# Building an image. A new CA makes a tag that no engine has, so one build serves every test here.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

# make_server_certificate NAME: NAME-ca.pem, and NAME.pem (certificate and key) for localhost.
make_server_certificate() {
    openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj "/CN=sagent test $1" -keyout "$1-ca.key" -out "$1-ca.pem" \
        -addext keyUsage=critical,keyCertSign
    openssl req -newkey rsa:2048 -nodes -subj /CN=localhost -keyout "$1.key" -out "$1.csr"
    printf '%s\n' subjectAltName=DNS:localhost authorityKeyIdentifier=keyid >"$1.ext"
    openssl x509 -req -days 2 -in "$1.csr" -CA "$1-ca.pem" -CAkey "$1-ca.key" -set_serial 1 -extfile "$1.ext" -out "$1.pem"
    cat "$1.key" >>"$1.pem"
}

setup_file() {
    export CERTIFICATES=$SCRATCH/certificates
    mkdir "$CERTIFICATES"
    cd "$CERTIFICATES" || return
    make_server_certificate trusted
    make_server_certificate stranger
    # With the host's own anchors, so that the build also gets through an inspecting proxy.
    cat trusted-ca.pem /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt >bundle.pem 2>/dev/null || true
    VARIANT_TAG=$(image_tag "SAGENT_CA_BUNDLE=$CERTIFICATES/bundle.pem")
    export VARIANT_TAG
}

teardown_file() {
    [[ ! ${VARIANT_TAG:-} ]] || remove_image "$VARIANT_TAG"
    remove_image "$(image_tag SAGENT_CODEX_VERSION=999.0.0)"
}

# The path of each request that the server at NAME got. A client that distrusts it sends none.
clients_that_reached() {
    [[ ! -e $1.jsonl ]] || jq -r '.path | split("/")[1] | split("?")[0]' "$1.jsonl" | sort -u | xargs
}

@test "two first launches at once build once, with progress on stderr" {
    local name pid
    with_env "SAGENT_CA_BUNDLE=$CERTIFICATES/bundle.pem"
    refute engine image inspect "$VARIANT_TAG"
    for name in a b; do
        mkdir "$name"
        (cd "$name" && exec_isolated sclaude shell -c 'echo ran') </dev/null >"$name.out" 2>"$name.err" 3>&- &
        STARTED_PIDS+=($!)
    done
    for pid in "${STARTED_PIDS[@]}"; do
        wait "$pid" || fail "$(cat a.err b.err)"
    done
    assert_equal "$(cat a.out b.out)" $'ran\nran'
    assert_equal "$(grep -cF -e "--tag $VARIANT_TAG" "$ENGINE_LOG")" 1
    assert_matches "$(cat a.err b.err)" '[0-9]+ ?(/|of) ?[0-9]+'
    engine image inspect "$VARIANT_TAG" >/dev/null
}

@test "every client trusts SAGENT_CA_BUNDLE, and still distrusts a stranger" {
    cp "$SUPPORT/model_server.py" "$SUPPORT/tls-clients.sh" "$CERTIFICATES"/{trusted,stranger}.pem .
    use_own_volumes
    inside "SAGENT_CA_BUNDLE=$CERTIFICATES/bundle.pem" sclaude --network none <<'EOS'
for name in trusted stranger; do
    python3 model_server.py --host localhost --tls $name.pem --log $name.jsonl --announce $name.url 2>/dev/null &
    timeout 20 sh -c "until [ -s $name.url ]; do sleep 0.1; done"
    ./tls-clients.sh "$(<$name.url)"
done
EOS
    assert_equal "$(clients_that_reached trusted)" "apt claude codex curl git node npm openssl pip python requests uv"
    assert_equal "$(clients_that_reached stranger)" ""
}

@test "a failed build names its likely cause and keeps its full log" {
    local log
    launch SAGENT_CODEX_VERSION=999.0.0 sclaude shell -c 'echo ran'
    assert_refused 'SAGENT_\*_VERSION'
    log=$(grep -oE '(~|/)[^ ]*\.log' <<<"$stderr" | grep -E "^(~|$HOME)" | tail -n 1)
    assert_matches "$(<"${log/#\~/$HOME}")" 'Debian packages' # the first step, long before the one that failed
    refute engine image inspect "$(image_tag SAGENT_CODEX_VERSION=999.0.0)"
}

@test "an image that was removed since the last launch is built again in the same launch" {
    with_env "SAGENT_CA_BUNDLE=$CERTIFICATES/bundle.pem"
    inside <<<true
    engine tag "$VARIANT_TAG" "sagent-test:kept$VOLUME_SUFFIX" # its layers, for a short build
    engine rmi "$VARIANT_TAG"
    run --separate-stderr isolated sclaude shell -c cat <<<piped 3>&-
    engine rmi "sagent-test:kept$VOLUME_SUFFIX"
    assert_status 0
    assert_equal "$output" piped
    assert_matches "$stderr" "built $VARIANT_TAG"
    refute_contains "$stderr" rror
}

@test "Ctrl+C ends a build, and leaves no image, no builder and no lock" {
    local variant=(SAGENT_APT_PACKAGES=cowsay)
    in_background "${variant[@]}" sclaude shell -c 'touch ran'
    wait_for 120 grep -q 'your Debian packages' "$TEST_DIR/err"
    builder=$(pgrep -P "$SANDBOX_PID")
    kill -INT "$SANDBOX_PID"
    wait_for 10 is_gone "$SANDBOX_PID"
    wait_for_background
    assert_status 130
    is_gone "$builder"
    [ ! -e ran ]
    [ ! -e "$HOME/.local/state/sagent/build" ]
    flock --nonblock "$HOME/.local/state/sagent/build.lock" true
    refute engine image inspect "$(image_tag "${variant[@]}")"
}
