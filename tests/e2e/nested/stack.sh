#!/bin/bash
# stack.sh NAME OTHER: runs the Compose project and Testcontainers, while sandbox OTHER does the same.
set -eu
export DOCKER_BUILDKIT=0
trap 'touch "up.$1"' EXIT

echo "slot: $(basename "$(readlink /run/podman/store)")"
if docker image inspect base >/dev/null 2>&1; then
    echo "had the image: yes"
else
    echo "had the image: no"
    docker load --input base.tar >&2
fi
docker compose up --build --wait >&2
touch "up.$1"
until [[ -e up.$2 ]]; do sleep 0.2; done

curl -fsS http://localhost:8080/cgi-bin/query
echo "running: $(docker ps --format '{{.Names}}' | sort | xargs)"
# shellcheck disable=SC2016 # for the container's shell
docker compose exec -T db sh -c 'echo "server: $(stat -c %u "/proc/$(head -n 1 /data/db/postmaster.pid)")"
    echo "tmpfs: $(stat -c "%a %u" /data) $(findmnt -rno SIZE /data) $(findmnt -no OPTIONS /data | grep -o noexec)"'
docker compose exec --detach db sh -c 'trap "" INT TERM; exec sleep 4321'
SECONDS=0
docker compose down >&2
echo "seconds to go down: $SECONDS"
echo "left: $(pgrep -cf '^(postgres|busybox|sleep 4321)')"

# Ryuk's image would need a registry.
TESTCONTAINERS_RYUK_DISABLED=true node reach.mjs
