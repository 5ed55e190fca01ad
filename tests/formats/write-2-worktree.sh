#!/usr/bin/env bash
# Makes 2-worktree.tar.gz: a repository with a linked worktree, and the checkpoints and copies that 0.1 stored for both.
# Usage: write-2-worktree.sh BUILD_FOLDER, which holds a build of commit c3038de.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
top=/var/tmp/sagent-format-2
mkdir "$top"
trap 'rm -rf "$top"' EXIT
mkdir -p "$top/bin" "$top/home/project"
git -C "$here" show c3038de:tests/support/bare-engine.sh >"$top/bin/docker"
chmod +x "$top/bin/docker"
printf '[user]\nname = Test\nemail = test@example.test\n' >"$top/home/.gitconfig"
cd "$top/home/project"

env -i HOME="$top/home" PATH="$1:$top/bin:$PATH" SAGENT_CONTAINER_ENGINE=docker SAGENT_ASSUME_YES=1 SAGENT_SESSIONS=0 \
    bash -e <<'EOS'
git init -q -b main --template=
echo build/ >.gitignore && echo one >file && mkdir build && echo built >build/out
seq 400000 | cut -c1 >large
git add . && git commit -qm first
git worktree add -q -b topic ../linked
echo ../../../../linked/.git >.git/worktrees/linked/gitdir # it is in the checkpoint, and must be true wherever this is unpacked
sclaude --copy=merged shell -ec 'echo merged >merged; git add merged; git commit -qm merged' </dev/null
sagent changes apply --commits merged </dev/null
sclaude shell -ec 'rm large' </dev/null
cd ../linked
sclaude --copy=waiting shell -ec 'echo waiting >waiting' </dev/null
sclaude shell -ec 'echo two >file; git commit -qam agent' </dev/null
EOS

tar -czf "$here/2-worktree.tar.gz" --owner=0 --group=0 --numeric-owner -C "$top/home" project linked \
    .local/state/sagent/{checkpoints,copies}-1
