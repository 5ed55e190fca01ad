# shellcheck shell=bash disable=SC2034,SC2154 # the tests read these variables, and bats sets its own
# The real sagent and the real git, with bare-engine.sh in place of a container.

# shellcheck source=cli.bash
source "${BASH_SOURCE[0]%/*}/cli.bash"

bare_setup() {
    TEST_DIR=$(cd "$BATS_TEST_TMPDIR" && pwd -P)
    export HOME=$TEST_DIR/home
    WORKSPACE=$HOME/project STATE=$HOME/.local/state/sagent CONF=$HOME/.config/sagent/sagent.conf
    ADDED_ENV=() STARTED_PIDS=()
    mkdir -p "$WORKSPACE" "$TEST_DIR/bin"
    ln -s "$SUPPORT/bare-engine.sh" "$TEST_DIR/bin/docker"
    printf '[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n' \
        >"$HOME/.gitconfig"
    cd "$WORKSPACE" || return
}

bare_teardown() {
    local pid
    touch "$TEST_DIR/go"
    for pid in ${STARTED_PIDS[@]+"${STARTED_PIDS[@]}"}; do wait "$pid" || true; done
    chmod -R u+rwX "$TEST_DIR"
}

setup() { bare_setup; }
teardown() { bare_teardown; }

# Permissions bind root too, as they would a user.
scratch_env() {
    SCRATCH_ENV=("HOME=$HOME" "PATH=$BUILD_DIR:$TEST_DIR/bin:$PATH" "PWD=$PWD" SAGENT_CONTAINER_ENGINE=docker
        SAGENT_ASSUME_YES=1 SAGENT_SIGN_IN=sandbox SAGENT_CLIPBOARD=0 ${ADDED_ENV[@]+"${ADDED_ENV[@]}"})
    ((EUID != 0)) || SCRATCH_ENV+=(setpriv "--bounding-set=-dac_override,-dac_read_search,-fowner" env)
}

# r [NAME=VALUE...] [--OPTION...] SCRIPT: a run, which must succeed.
r() {
    local variables=()
    while [[ $# -gt 1 && $1 != -* ]]; do variables+=("$1") && shift; done
    ok ${variables[@]+"${variables[@]}"} sclaude "${@:1:$#-1}" shell -ec "${!#}"
}

changes() { cli sagent changes "$@"; }
undo() { ok sagent changes undo "$@"; }
apply() { ok sagent changes apply "$@"; }
listed() { isolated sagent changes list --json | jq -c "$1"; }

# start_run [--OPTION...] SCRIPT: it runs the script, and then waits for `end_runs`. Sets RUN_PID.
start_run() {
    local started
    started=$(mktemp -u "$TEST_DIR/started.XXXXXX")
    exec_isolated sclaude "${@:1:$#-1}" shell -ec "${!#}; touch $started; until [ -e $TEST_DIR/go ]; do sleep 0.02; done" \
        </dev/null >/dev/null 2>"$TEST_DIR/err" 3>&- &
    RUN_PID=$!
    STARTED_PIDS+=("$RUN_PID")
    wait_for 20 test -e "$started"
}

end_runs() {
    touch "$TEST_DIR/go"
    wait "${STARTED_PIDS[@]}" || true
    rm "$TEST_DIR/go"
    STARTED_PIDS=()
}

commit_all() { git add -A && git commit -qm "${1:-first}" --allow-empty; }
store() { echo "$STATE"/checkpoints-1/*; }
tree() { python3 "$SUPPORT/random_tree.py" describe; }
random_file() { head -c "$2" /dev/urandom >"$1"; }

can_preload() { [[ $(uname -s) == Linux && ! -e $BUILD_DIR/emulated ]] || skip "needs a native build on Linux"; }

# with_fault NAME=VALUE...: see tests/model/fault.c.
with_fault() {
    can_preload
    [[ -e $BATS_FILE_TMPDIR/fault.so ]] || cc -D_GNU_SOURCE -shared -fPIC -o "$BATS_FILE_TMPDIR/fault.so" "$SUPPORT/../model/fault.c" -ldl
    FAULT=("LD_PRELOAD=$BATS_FILE_TMPDIR/fault.so" "FAULT_COUNTER=$(mktemp "$TEST_DIR/counter.XXXXXX")" "$@")
}

# start_agent [--OPTION...]: a run that does what `agent` gives it, as bare-hook.sh's arguments.
start_agent() {
    : >"$TEST_DIR/orders"
    start_run "$@" "(until [ -e $TEST_DIR/go ]; do
        if [ -s $TEST_DIR/orders ]; then eval \"$SUPPORT/bare-hook.sh \$(cat $TEST_DIR/orders)\" || true; : >$TEST_DIR/orders; fi
        sleep 0.01; done) & true"
}

agent() {
    printf '%q ' "$@" >"$TEST_DIR/order" && mv "$TEST_DIR/order" "$TEST_DIR/orders"
    wait_for 30 test ! -s "$TEST_DIR/orders"
    sleep 0.1 # a look straight after another is left out
}
