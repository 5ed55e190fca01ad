#!/bin/sh
# Stands on PATH under the engine's name. sagent runs with a scratch HOME, but the engine keeps its
# images and contexts in the real one. Each call is also logged, for tests that count or read them.
[ -z "${ENGINE_LOG:-}" ] || printf '%s\n' "$(printf '%s' "$*" | tr '\n' ' ')" >>"$ENGINE_LOG"
unset XDG_CACHE_HOME
export HOME="$ENGINE_HOME" XDG_CONFIG_HOME="$ENGINE_CONFIG_HOME" XDG_DATA_HOME="$ENGINE_DATA_HOME"
export PODMAN_IGNORE_CGROUPSV1_WARNING=1 # Podman 5 would add it, with the time, to every stderr
if [ "${POSE_AS_DESKTOP:-}" ] && [ "$1" = info ]; then
    "$ENGINE_PATH" "$@" | jq -c '.OperatingSystem = "Docker Desktop"'
    exit
fi
exec "$ENGINE_PATH" "$@"
