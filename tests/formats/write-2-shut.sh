#!/usr/bin/env bash
# Makes 2-shut.tar.gz: what 0.1 left when it was killed while it had a shut folder open, for the guard or a checkpoint.
# Usage: write-2-shut.sh BUILD_FOLDER, as an ordinary user. The build is of commit c3038de.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
top=/var/tmp/sagent-format-2
mkdir "$top"
trap 'rm -rf "$top"' EXIT
mkdir -p "$top/bin" "$top/home/"{guarded,recorded}
git -C "$here" show c3038de:tests/support/bare-engine.sh >"$top/bin/docker"
chmod +x "$top/bin/docker"
cc -D_GNU_SOURCE -shared -fPIC -o "$top/fault.so" "$here/../model/fault.c" -ldl

# kill_while_open FOLDER SETTING
kill_while_open() {
    cd "$top/home/$1"
    mkdir shut && : >"$top/counter"
    env -i HOME="$top/home" PATH="$build:$top/bin:$PATH" SAGENT_CONTAINER_ENGINE=docker SAGENT_SESSIONS=0 "$2" \
        LD_PRELOAD="$top/fault.so" FAULT=stop FAULT_COUNTER="$top/counter" FAULT_UNDER="$PWD" \
        sclaude shell -c 'chmod 0 shut' </dev/null &
    until grep -q '^State:.*stopped' "/proc/$!/status"; do sleep 0.1; done
    pkill -KILL -P $! -x sandbox-reaper
    kill -KILL $!
}

build=$1
kill_while_open recorded SAGENT_GUARD=0
mv "$top/home/.local/state/sagent/runs" "$top/runs" # or the next launch would close that run
kill_while_open guarded SAGENT_CHECKPOINT=0
tar -czf "$here/2-shut.tar.gz" --owner=0 --group=0 --numeric-owner --exclude="runs/*/shut*" -C "$top/home" \
    guarded recorded .local/state/sagent/{checkpoints-1,runs}
