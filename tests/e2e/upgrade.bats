#!/usr/bin/env bats
# The volumes and the state that release 0.1 wrote. tests/formats has them, and the script that made them.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

OLD=/var/tmp/sagent-format-2/home/project

hash_of() { python3 -c 'import hashlib, sys; print(hashlib.sha256(sys.argv[1].encode()).hexdigest()[:int(sys.argv[2])])' "$@"; }

# Stores are named after the workspace's path, and nested ones after the user's id too. Nothing else is altered.
restore_state() {
    local state=$HOME/.local/state/sagent store
    mv "$state/trusted-1/$(hash_of "$OLD" 64)" "$state/trusted-1/$(hash_of "$PWD" 64)"
    for store in checkpoints copies writable; do
        mv "$state/$store-1/$(hash_of "$OLD" 12)" "$state/$store-1/$(hash_of "$PWD" 12)"
    done
    sed -i.old "s|$OLD|$PWD|g" "$state"/{checkpoints-1/*/{workspace,runs/*},trusted-1/*/approved.json,logs-1/*/log.json}
}

restore_volumes() {
    local archive name options=()
    for archive in "$HOME"/volumes/*.tar; do
        name=$(basename "$archive" .tar)
        options+=(--volume "$name$VOLUME_SUFFIX:/volumes/$name:nocopy")
    done
    # sagent's own command, for its engine-specific options, cut off before the first of the sandbox's.
    eval "local run=($(isolated sclaude --dry-run 2>/dev/null | sed 's/ --name .*//'))"
    # shellcheck disable=SC2154 # set by eval
    run engine "${run[@]:1}" --network none --user 0 --cap-add={CHOWN,DAC_OVERRIDE,FOWNER,FSETID} "${options[@]}" \
        --volume "$HOME/volumes:/archives:ro" "$(image_tag)" bash -ec '
        for volume in /volumes/*; do tar -x --xattrs --xattrs-include="user.*" -f /archives/${volume##*/}.tar -C $volume; done
        chown -R -h --from=$(</archives/uid) $2 /volumes/*
        cd /volumes/sagent-containers/sagent-1
        old=$(</archives/uid)-$0 new=${2%:*}-$1
        mv $old $new
        database=$new/0/storage/db.sql
        in_hex() { printf %s $1 | od -An -tx1 | tr -d " \n"; }
        sqlite3 $database .dump | sed "s/$old/$new/g; s/$(in_hex $old)/$(in_hex $new)/g" | sqlite3 /tmp/renamed
        cat /tmp/renamed >$database' \
        "$(hash_of "$OLD" 12)" "$(hash_of "$PWD" 12)" "$(id -u):$(id -g)"
    assert_status 0
}

setup() {
    e2e_setup
    use_own_volumes
    tar -xzf "$SUPPORT/../formats/2.tar.gz" --no-same-owner -C "$HOME"
    cd "$HOME/project" || return
    restore_state
    restore_volumes
}

assert_nested_store_is_whole() {
    [[ ! $(why_not_nested) ]] || skip "$(why_not_nested)"
    inside "$@" <<'EOS'
docker ps --all --format '{{.Names}}'
docker run --rm --volume data:/data tiny /catatonit --version >/dev/null
podman unshare sh -c 'cat "$0/table"; stat -c %u "$0/table"' "$(podman volume inspect --format '{{.Mountpoint}}' data)"
EOS
    assert_lines kept rows 999
}

@test "a project gets a home of its own with its nested containers, and is told once where the old one is" {
    inside <<<'report old-home cat ~/.npmrc; report old-history cat /sclaude-config/history.jsonl'
    assert_lines "old-home: no" "old-history: no"
    assert_contains "$stderr" "kept in the volume sagent-rootfs$VOLUME_SUFFIX"
    mkdir "$HOME/other" && cd "$HOME/other"
    inside <<<'find ~/.local/share/containers -name table'
    assert_equal "$output$(grep volume <<<"$stderr")" ""

    # What the host kept follows a move, although only 0.1 had been in that folder.
    mv "$HOME/project" "$HOME/moved" && cd "$HOME/moved"
    launch sagent logs && assert_equal "$output" "from the log"
    launch sagent config get PIDS_LIMIT && assert_equal "$output" 777
    launch SAGENT_ASSUME_YES=1 sagent changes undo && assert_status 0
    launch sagent changes apply idea && assert_status 0
    assert_equal "$(cat file from-copy | xargs)" "one idea"
    assert_nested_store_is_whole
    assert_nested_store_is_whole SAGENT_HOME=shared
}

@test "SAGENT_HOME=shared has the old volumes whole, and makes no others but the toolchains'" {
    local before
    before=$(volumes_with_suffix "$VOLUME_SUFFIX")
    inside SAGENT_HOME=shared <<<'cat ~/.npmrc /home/agent/.npmrc {~/.claude,/sclaude-config}/history.jsonl; old-tool'
    assert_equal "$(xargs <<<"$output")" "token-of-the-shared-home token-of-the-shared-home typed-prompt typed-prompt old tool"
    assert_equal "$(volumes_with_suffix "$VOLUME_SUFFIX" | grep -vE 'toolchains|sign-in')" "$before"
    assert_nested_store_is_whole SAGENT_HOME=shared
}

@test "nested containers that a sandbox is using are not copied until it has ended" {
    [[ ! $(why_not_nested) ]] || skip "$(why_not_nested)"
    start_sandbox SAGENT_HOME=shared sclaude
    launch scodex shell -c true
    assert_status 125
    assert_contains "$stderr" "a running sandbox is using them"
    kill "$SANDBOX_PID"
    wait_for 30 is_gone "$SANDBOX_PID"
    assert_nested_store_is_whole
}
