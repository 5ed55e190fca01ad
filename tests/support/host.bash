# shellcheck shell=bash
# The agents as they run without sagent, for comparison. Needs scratch.bash and model.bash.

# The host gets the image's own programs, so that only the sandbox differs.
HOST_PROGRAMS=$SCRATCH/host-programs

# copy_out FOLDER PROGRAM...: copies a folder below the image's /opt/sagent, and links its programs into bin/.
copy_out() {
    [[ ! -d $HOST_PROGRAMS/${1##*/} ]] || return 0
    mkdir -p "$HOST_PROGRAMS/bin"
    # shellcheck disable=SC2016 # for the inner shell
    (cd "$HOST_PROGRAMS" && isolated sclaude --set SAGENT_CHECKPOINT=0 --set SAGENT_GUARD=0 shell -ec \
        'cp -a "/opt/sagent/$0" .; for name; do ln -s "../${0##*/}/bin/$name" bin; done' "$@" </dev/null 2>"$SCRATCH/copy.log") ||
        { cat "$SCRATCH/copy.log" >&2 && return 1; }
}

copy_agents_out() {
    copy_out agents claude codex
    copy_out toolchains/nodejs node npm npx
    sed -i --follow-symlinks '1s|/usr/local/bin/node|node|' "$HOST_PROGRAMS/bin/codex"
}

# A second scripted model, on the loopback, with the same log. Sets HOST_MODEL_URL.
start_host_model() {
    local announced
    announced=$(mktemp -u "$SCRATCH/url.XXXXXX")
    python3 "$SUPPORT/model_server.py" --host 127.0.0.1 --log "$MODEL_LOG" --announce "$announced" \
        </dev/null >/dev/null 2>&1 3>&- &
    export HOST_MODEL_PID=$! HOST_MODEL_URL
    wait_for 30 test -s "$announced"
    HOST_MODEL_URL=$(<"$announced")
}

stop_host_model() { [[ ! ${HOST_MODEL_PID:-} ]] || kill "$HOST_MODEL_PID"; }

# Later commands find those programs, and talk to that model alone.
use_host() {
    MODEL_URL=$HOST_MODEL_URL
    use_model
    with_env "PATH=$HOST_PROGRAMS/bin:$PATH" IS_SANDBOX=1 DISABLE_AUTOUPDATER=1 \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_MAX_RETRIES=1 "HTTPS_PROXY=$MODEL_URL" NO_PROXY=127.0.0.1
}
