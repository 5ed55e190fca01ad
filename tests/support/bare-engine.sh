#!/usr/bin/env bash
# Stands in for docker, for tests of what sagent does around a run. It confines nothing: it runs the test's own
# command right here, in the folder that would be mounted as the workspace.
unset LD_PRELOAD
case $1 in
info)
    echo '{"ServerVersion": "28.1.0", "Name": "bare", "NCPU": 16, "MemTotal": 68719476736, "MemoryLimit": true,
        "SwapLimit": true, "CpuCfsQuota": true, "PidsLimit": true, "OperatingSystem": "Docker Desktop",
        "Runtimes": {"runc": {}}, "SecurityOptions": ["name=seccomp,profile=builtin"]}'
    exit
    ;;
network)
    echo '[{"Id": "0123456789ab", "Driver": "bridge", "Options": {"com.docker.network.bridge.enable_icc": "false"}}]'
    exit
    ;;
kill) # the command, and what it has started
    read -r pid <"$HOME/../running-${!#}" && pkill -KILL -P "$pid"
    exec kill -KILL "$pid"
    ;;
pause | unpause) echo "$1" >>"$HOME/../freezer" && exit ;;
run) ;;
*) exit 0 ;;
esac

# The helpers that examine the network.
case $* in
*role=helper*TCP4-LISTEN*) echo TCP4:nowhere && exec cat ;;
*role=helper*connect-timeout*) read -r && echo tried && exit ;;
*role=helper*" cat /etc/resolv.conf") exit 0 ;;
esac

while [[ $1 != /opt/sagent/bin/sagent-guest ]]; do
    case $1 in
    sagent.role=helper) exit 0 ;;
    --name) name=$2 ;;
    sagent.workspace=*) workspace=${1#*=} ;;
    type=bind,source=*,target=*)
        source=${1#*source=} source=${source%%,target=*} target=${1#*,target=} target=${target%%,*}
        [[ $target != "$workspace" ]] || folder=$source
        [[ $target != /run/sagent ]] || shared=$source
        ;;
    esac
    shift || exit 125
done
[[ $3 == bash ]] || exit 125 # never a real agent

until [[ -e $shared/handover.json ]]; do
    [[ -d $shared/spool ]] || exit 125
    sleep 0.005
done
[[ -s $shared/handover.json ]] || exit 125
[[ ! ${KEEP_HANDOVER:-} ]] || cp "$shared/handover.json" "$KEEP_HANDOVER"
rm "$shared/handover.json"
: >"$shared/spool/ready.0.ask"
echo $$ >"$HOME/../running-$name"
cd "$folder" && BARE_SHARED=$shared exec "${@:3}"
