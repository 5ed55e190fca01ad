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

# Later commands find those programs, and talk to the scripted model alone.
use_host() {
    use_model
    with_env "PATH=$HOST_PROGRAMS/bin:$PATH" IS_SANDBOX=1 DISABLE_AUTOUPDATER=1 \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 CLAUDE_CODE_MAX_RETRIES=1 "HTTPS_PROXY=$MODEL_PROXY_URL" NO_PROXY=127.0.0.1
}
