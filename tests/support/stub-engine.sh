#!/usr/bin/env bash
# Stands in for docker or podman, by the name it is linked as. It logs each call to $STUB/calls and
# answers from files in $STUB. It can start nothing.
name=${0##*/}
echo "$name $*" >>"$STUB/calls"
export -p >"$STUB/environment-of-$1"

show() { [[ ! -f $STUB/$1 ]] || cat "$STUB/$1"; }

# The helpers that examine the network find it in order.
case $* in
run*role=helper*TCP4-LISTEN*) echo TCP4:nowhere && exec cat ;;
run*role=helper*connect-timeout*) read -r && echo tried && exit ;;
run*role=helper*" cat /etc/resolv.conf") exit ;;
esac

[[ ! -f $STUB/$name.hangs-on-$1 ]] || exec sleep 60
if [[ -f $STUB/$name.fails-on-$1 ]]; then
    show "$name.fails-on-$1" >&2
    exit 1
fi

case "$1 $2" in
"network inspect")
    echo '[{"Id": "0123456789ab", "Driver": "bridge", "Options": {"com.docker.network.bridge.enable_icc": "false"}}]'
    ;;
"info --format")
    echo "WARNING: engines warn on stderr" >&2
    show "$name.info"
    ;;
"image inspect") [[ -f $STUB/has-image ]] ;;
"image ls") show listed-image ;;
"volume ls") show volumes ;;
"volume rm") printf '%s\n' "${@:3}" >>"$STUB/removed" ;;
"ps --quiet") show containers ;;
"container inspect") show details ;;
"stop "*) ;;
"build "* | "import "*) cat >"$STUB/input-of-$1" ;;
"ps "*) for word; do [[ $word != volume=* ]] || show "holders-of-${word#volume=}"; done ;;
*)
    echo "the stub cannot $1" >&2
    exit 125
    ;;
esac
