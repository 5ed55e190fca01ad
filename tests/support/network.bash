# shellcheck shell=bash
# A mock internet in a container, and an engine that points the gate at it. Needs scratch.bash.

# Sets MOCK (its address), MOCK_LOG and MOCK_CA. Its certificate covers *.example.test and GitHub.
start_mock() {
    local folder image
    folder=$(mktemp -d "$SCRATCH/mock.XXXXXX")
    image=$(isolated sagent version --json | jq -er .image)
    export MOCK MOCK_LOG=$folder/log MOCK_CA=$folder/ca.pem MOCK_NAME=mock$VOLUME_SUFFIX GATE_ENGINE=$folder/bin/$ENGINE
    cp "$SUPPORT/mock_internet.py" "$folder"
    : >"$MOCK_LOG"
    openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=mock -keyout "$folder/key" -out "$MOCK_CA" \
        -addext 'subjectAltName=DNS:*.example.test,DNS:badexample.test,DNS:github.com,DNS:api.github.com' 2>/dev/null
    cat "$folder/key" "$MOCK_CA" >"$folder/server.pem"
    chmod -R a+rwX "$folder"
    # sagent's own command, for its engine-specific options, cut off before the first of the sandbox's.
    eval "local run=($(cd "$folder" && isolated sclaude --dry-run 2>/dev/null | sed 's/ --name .*//'))"
    # shellcheck disable=SC2154 # set by eval
    engine "${run[@]:1}" --name "$MOCK_NAME" --label "sagent.workspace=$folder" --network bridge --user 0 \
        --cap-add NET_BIND_SERVICE --volume "$folder:/mock" "$image" python3 /mock/mock_internet.py /mock/log /mock/server.pem \
        </dev/null >"$folder/address" 2>"$folder/errors" 3>&- &
    wait_for 60 test -s "$folder/address" || { cat "$folder/errors" >&2 && return 1; }
    MOCK=$(<"$folder/address")

    # Only the gate is changed. Its own network leads to no container, so it joins the mock's. It gets the mock's
    # resolver and, unless told otherwise, trusts its certificate.
    mkdir "$folder/bin"
    cat >"$GATE_ENGINE" <<EOS
#!/usr/bin/env bash
[[ " \$* " == *" sagent.role=gate "* && " \$* " != *" volume "* ]] || exec "$SCRATCH/bin/$ENGINE" "\$@"
args=()
while ((\$#)); do
    case "\$1 \${2:-}" in
    "--network "*)
        args+=(--network bridge --dns $MOCK)
        [[ \${DISTRUST:-} ]] || args+=(--volume $MOCK_CA:/etc/ssl/certs/ca-certificates.crt:ro)
        shift
        ;;
    "--mount "*target=/etc/resolv.conf*) shift ;;
    *) args+=("\$1") ;;
    esac
    shift
done
exec "$SCRATCH/bin/$ENGINE" "\${args[@]}"
EOS
    chmod +x "$GATE_ENGINE"
}

stop_mock() { engine kill "$MOCK_NAME" >/dev/null; }

use_mock() {
    with_env "SAGENT_CONTAINER_ENGINE=$GATE_ENGINE"
    cp "$MOCK_CA" mock.pem
    : >"$MOCK_LOG"
}
