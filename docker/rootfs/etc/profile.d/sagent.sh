# shellcheck shell=sh
# Without SAGENT_PATH, the engine's own `exec` has started this shell, as an editor does.
[ -n "${SAGENT_PATH:-}" ] || eval "$(/opt/sagent/bin/sagent-guest environment)"
# Debian's /etc/profile resets PATH, and agents run their commands in login shells.
PATH=${SAGENT_PATH:-$PATH}
