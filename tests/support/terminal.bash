# shellcheck shell=bash
# A real terminal for one command: a private tmux server. Needs scratch.bash.

terminal() {
    LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$TEST_DIR/tmux" "$@"
}

# terminal_start COMMAND...: runs it isolated, in the current folder; "exit status N" shows when it ends.
terminal_start() {
    scratch_env
    # shellcheck disable=SC2016 # for the inner shell
    terminal new-session -d -x 120 -y 40 -c "$PWD" \
        bash -c '"$@"; echo "exit status $?"; sleep 600' - env -i "${SCRATCH_ENV[@]}" "$@" 3>&-
}

terminal_stop() {
    [[ -S $TEST_DIR/tmux ]] || return 0
    terminal kill-server 2>/dev/null || true
    rm -f "$TEST_DIR/tmux"
}

terminal_screen() { terminal capture-pane -p -J; }
terminal_shows() { grep -qE -e "$1" <<<"$(terminal_screen)"; }
terminal_keys() { terminal send-keys "$@"; }

# terminal_wait REGEX [SECONDS]
terminal_wait() {
    wait_for "${2:-60}" terminal_shows "$1" && return
    terminal_screen >&2
    return 1
}

# Types a line. The pause keeps the agents from taking Enter as part of a paste.
terminal_type() {
    terminal_keys -l -- "$1"
    sleep 0.5
    terminal_keys Enter
}
