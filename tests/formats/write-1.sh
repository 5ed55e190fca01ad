#!/usr/bin/env bash
# Makes 1.tar.gz: two projects, and all that sagent stored for them when every format had version 1.
# Usage: write-1.sh BUILD_FOLDER, which holds a build of commit 369bae4.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
top=/var/tmp/sagent-format-1
mkdir "$top"
trap 'rm -rf "$top"' EXIT
mkdir -p "$top/bin" "$top/home/project"
ln -s "$here/../support/bare-engine.sh" "$top/bin/docker"
printf '[user]\nname = Test\nemail = test@example.test\n' >"$top/home/.gitconfig"
cd "$top/home/project"

env -i HOME="$top/home" PATH="$1:$top/bin:$PATH" SAGENT_CONTAINER_ENGINE=docker SAGENT_ASSUME_YES=1 SAGENT_SESSIONS=0 \
    bash -e <<'EOS'
git init -q -b main --template=
mkdir -p a/in a-b ignored empty
echo ignored/ >.gitignore
for file in a/in/f a-b/f a.b ignored/f; do echo one >$file; done
seq 400000 | cut -c1 >large
ln -s a.b link
git add .gitignore a a-b a.b
git commit -qm first

sclaude --copy=kept shell -ec 'echo copy >a.b; git commit -qam copy; echo new >ignored/new' </dev/null
sclaude --copy=plain shell -ec 'echo plain >plain' </dev/null
sclaude shell -ec 'rm -r a link empty; echo two >a-b/f; echo more >>large; chmod 755 a.b' </dev/null
sclaude shell -ec 'git config core.editor my-editor; mkdir .git/hooks; echo hook >.git/hooks/pre-push; echo three >a-b/f' </dev/null
sagent changes undo 2 -- a-b </dev/null

# A run that a power cut has ended.
git init -q -b main --template= ../cut && cd ../cut && echo one >file
sclaude shell -ec 'kill -KILL $(pgrep -P $PPID -x sandbox-reaper) $PPID; git config core.pager planted; echo two >file' </dev/null || true
until grep -q two file; do sleep 0.1; done
EOS
tar -czf "$here/1.tar.gz" --owner=0 --group=0 --numeric-owner -C "$top/home" project cut \
    .local/state/sagent/{checkpoints-1,copies-1,runs}
