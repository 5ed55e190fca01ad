#!/usr/bin/env bash
# Makes 2.tar.gz: a project, what sagent 0.1 stored for it on the host, and the volumes that all projects shared.
# Usage: write-2.sh BUILD_FOLDER OUTPUT, as an ordinary user who can use Docker. The build is of commit c3038de.
set -euo pipefail
top=/var/tmp/sagent-format-2 suffix=-format-2
volumes=(sclaude-config sagent-{rootfs,share,containers,npm,pip,apt-cache,apt-lists})
mkdir "$top"
trap 'cd /; docker volume rm -f "${volumes[@]/%/$suffix}" >/dev/null; rm -rf "$top"' EXIT
mkdir -p "$top/home/project" "$top/volumes"
cd "$top/home/project"
run() {
    env -i HOME="$top/home" PATH="$1:$PATH" SAGENT_CONTAINER_ENGINE=docker SAGENT_ASSUME_YES=1 \
        SAGENT_VOLUME_SUFFIX=$suffix "${@:2}"
}

run "$1" bash -e <<'EOS'
git init -q -b main --template= && echo one >file
echo 'PIDS_LIMIT = 777' >.sagent.conf && sagent trust >/dev/null
sclaude --copy=idea shell -ec 'echo idea >from-copy' </dev/null
sclaude --detach shell -c 'echo from the log' </dev/null && sagent logs -f
sclaude shell -ec '
    echo two >file
    echo token-of-the-shared-home >~/.npmrc
    echo typed-prompt >/sclaude-config/history.jsonl
    mkdir tool && echo "{\"name\": \"old-tool\", \"version\": \"1.0.0\", \"bin\": \"t\"}" >tool/package.json
    printf "#!/bin/sh\necho old tool\n" >tool/t && npm install -g --offline --install-links ./tool && rm -r tool
    tar -c -C /usr/bin catatonit | docker import - tiny
    docker run --name kept --volume data:/data tiny /catatonit --version
    data=$(podman volume inspect --format "{{.Mountpoint}}" data)
    podman unshare sh -c "echo rows >$data/table && chown 999 $data/table"' </dev/null
EOS

image=$(run "$1" sagent version --json | jq -r .image)
for volume in "${volumes[@]}"; do
    docker run --rm --network none --user 0 --volume "$volume$suffix:/volume:ro,nocopy" "$image" \
        tar -c --xattrs --numeric-owner --exclude .npm -C /volume . >"$top/volumes/$volume.tar"
done
id -u >"$top/volumes/uid"
tar -czf "$2" --owner=0 --group=0 --numeric-owner -C "$top" volumes -C home project \
    .local/state/sagent/{checkpoints,copies,trusted,logs,writable}-1
