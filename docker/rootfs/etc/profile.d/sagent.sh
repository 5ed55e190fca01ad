# shellcheck shell=sh
# Debian's /etc/profile resets PATH, and agents run their commands in login shells.
if [ -n "${SAGENT_PATH:-}" ]; then
    PATH=$SAGENT_PATH
fi
