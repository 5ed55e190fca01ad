#!/usr/bin/env bash
# Stands in for the guest's hook under bare-engine.sh. Usage: bare-hook.sh [@SESSION] EVENT [TEXT] | call COMMAND | notify TEXT
set -eu
export SESSION=@one
[[ $1 != @* ]] || { SESSION=$1 && shift; }
ask() {
    local stem=$BARE_SHARED/spool/$1.$RANDOM$RANDOM
    printf %s "$2" >"$stem.new" && mv "$stem.new" "$stem.ask"
    until [[ -e $stem.ok || -e $stem.no ]]; do sleep 0.002; done
    rm "$stem.ok" 2>/dev/null || { cat "$stem.no" >&2 && return 1; }
}
tell() { ask activity "$(jq -cn --arg event "$1" --arg text "${2:-}" '{$event, $text, session: env.SESSION, call: $text}')"; }

case $1 in
notify) ask notify "$2" ;;
call)
    tell call_begins "$2"
    bash -c "$2" || true
    tell call_ends "$2"
    tell screen_moves # the host answers this one only after it has taken the step
    ;;
*) tell "$@" ;;
esac
