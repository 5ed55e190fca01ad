#!/usr/bin/env bats
# What is mounted from the host, and what is refused.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

# refused REGEX [NAME=VALUE...] sclaude OPTION...
refused() {
    launch "${@:2}" shell -c 'echo ran'
    assert_refused "$1"
    assert_equal "$(engine_calls 'run|create')" 0
}

@test "the workspace is mounted read-write at its physical path, however odd" {
    local odd="$TEST_DIR/a b, \"é\": it's \$x=1"
    mkdir "$odd"
    echo from-host >"$odd/in"
    ln -s "$odd" "$TEST_DIR/link"
    cd "$TEST_DIR/link"
    inside "PWD=$PWD" <<<'pwd -P; cat in; echo from-sandbox >out'
    assert_lines "$odd" from-host
    assert_equal "$(<"$odd/out")" from-sandbox
}

@test "--read-only protects the workspace" {
    echo kept >file
    inside sclaude --read-only <<<'cat file; report create touch new; report remove rm file'
    assert_lines kept "create: no" "remove: no"
    assert_equal "$(ls)" file
}

@test "the default drop folder is created private and is writable" {
    inside <<<"echo handed-over >'$HOME/sagent-drop/note'"
    assert_equal "$(<"$HOME/sagent-drop/note")" handed-over
    assert_equal "$(mode_of "$HOME/sagent-drop")" 700
}

@test "the drop folder can be moved or left out" {
    mkdir "$TEST_DIR/drop"
    inside "SAGENT_DROP_DIR=$TEST_DIR/drop" <<<'touch ../drop/note'
    [ -e "$TEST_DIR/drop/note" ]
    inside SAGENT_DROP_DIR=none <<<"report drop test -e '$HOME/sagent-drop'"
    assert_lines "drop: no"
    [ ! -e "$HOME/sagent-drop" ]
}

@test "extra mounts are read-only unless they end in :rw" {
    mkdir "$TEST_DIR"/{docs,out,listed}
    echo manual >"$TEST_DIR/docs/file"
    inside "SAGENT_EXTRA_MOUNTS=$TEST_DIR/listed" sclaude --mount "$TEST_DIR/docs" --mount "$TEST_DIR/out:rw" <<'EOS'
cat ../docs/file
report listed test -d ../listed
for folder in docs listed out; do report "write $folder" touch "../$folder/new"; done
EOS
    assert_lines manual "listed: yes" "write docs: no" "write listed: no" "write out: yes"
    [ -e "$TEST_DIR/out/new" ]
}

@test "a workspace under /tmp is not hidden by the tmpfs" {
    [[ $(uname -s) == Linux ]] || skip "the engine's VM does not share /tmp"
    cd "$BATS_TEST_TMPDIR"
    echo visible >file
    inside <<<'cat file; report scratch mktemp; report tmpfs mountpoint -q /tmp'
    assert_lines visible "scratch: yes" "tmpfs: no"
}

@test "/, the home folder and anything above it are refused as the workspace" {
    cd /
    refused 'root folder' sclaude
    refused 'root folder' SAGENT_ALLOW_HOME=1 sclaude
    cd "$HOME"
    refused SAGENT_ALLOW_HOME sclaude
    cd "$TEST_DIR"
    refused SAGENT_ALLOW_HOME sclaude
}

@test "SAGENT_ALLOW_HOME mounts the home folder with sagent's own folders masked" {
    settings '# the original'
    mkdir -p "$HOME/.local/state/sagent"
    touch "$HOME/.local/state/sagent/marker" "$HOME/visible"
    cd "$HOME"
    inside SAGENT_ALLOW_HOME=1 <<'EOS'
report home test -e visible
report state test -e .local/state/sagent/marker
echo SAGENT_EXTRA_MOUNTS=/ >.config/sagent/sagent.conf || true
EOS
    assert_lines "home: yes" "state: no"
    assert_equal "$(<.config/sagent/sagent.conf)" '# the original'
}

@test "sagent's state is never mounted, and its settings only read-only" {
    settings '# the original'
    mkdir -p "$HOME/.local/state/sagent"
    ln -s "$HOME/.local/state" "$TEST_DIR/alias"
    refused state sclaude --mount "$HOME/.local/state/sagent"
    refused state sclaude --mount "$TEST_DIR/alias"
    refused settings sclaude --mount "$HOME/.config/sagent:rw"
    inside sclaude --mount "$HOME/.config/sagent" <<<"cat '$HOME/.config/sagent/sagent.conf'"
    assert_lines '# the original'
}

@test "a folder that holds the engine's socket is refused" {
    [[ $ENGINE == docker && -S /run/docker.sock ]] || skip "needs Docker's socket in /run"
    refused socket sclaude --dry-run --mount /run
}

@test "a mount through a symlink that the agent could have planted is refused" {
    mkdir "$TEST_DIR/private"
    ln -s "$TEST_DIR/private" planted
    refused link sclaude --mount "$WORKSPACE/planted"
}

@test "system, relative, missing and repeated extra mounts are refused" {
    mkdir "$TEST_DIR/docs" relative
    ln -s docs "$TEST_DIR/alias"
    refused /usr sclaude --mount /usr
    refused 'relative|absolute' sclaude --mount relative
    refused "$TEST_DIR/missing" sclaude --mount "$TEST_DIR/missing"
    refused 'twice|repeat|already|more than once' sclaude --mount "$TEST_DIR/docs" --mount "$TEST_DIR/alias:rw"
    [ ! -e "$TEST_DIR/missing" ]
}

@test "the agent does not start when the engine has left out a mount within the workspace" {
    local path
    git init -q . && mkdir -p 'odd name' data && echo swordfish | tee 'odd name/.env' >data/set
    with_env SAGENT_HIDE=.env SAGENT_PROTECT=data/ SAGENT_PRIVATE_DIRS=node_modules
    inside <<<true
    for path in 'odd name/.env' data .git/hooks node_modules; do
        intercept "$ENGINE" "for word; do
            shift
            [[ \$word != *',target=$WORKSPACE/$path'?(,readonly) ]] || word=type=tmpfs,target=/mnt
            set -- \"\$@\" \"\$word\"
        done
        real \"\$@\""
        launch sclaude shell -c 'echo started'
        assert_refused "$WORKSPACE/$path "
    done
}

@test "a mount that the agent cannot reach counts as there" {
    mkdir 'odd \ name' && touch 'odd \ name/.env' && chmod 0 'odd \ name'
    launch SAGENT_HIDE=.env sclaude shell -c true
    chmod 700 'odd \ name'
    assert_status 0
    assert_contains "$(<"$ENGINE_LOG")" "name/.env,readonly"
}

@test "a sandbox in a VM is ended when it loses such a mount just after its start" {
    pose_as_desktop
    echo swordfish >.env
    in_background SAGENT_HIDE=.env sclaude shell -c 'touch started; sleep 20'
    wait_for 60 test -e started
    # Linux drops a mount when the file under it is replaced from outside.
    echo swordfish >new && mv new .env
    wait_for_background
    assert_refused "$WORKSPACE/.env \(hidden\)"
}

@test "two runs that overlap leave no private folder in the project" {
    with_env SAGENT_PRIVATE_DIRS=deep/private
    start_sandbox sclaude
    local first=$SANDBOX_PID
    start_sandbox scodex
    kill "$first" && wait_for 30 is_gone "$first"
    [ -d deep/private ]
    kill "$SANDBOX_PID" && wait_for 30 is_gone "$SANDBOX_PID"
    assert_equal "$(ls -A)" ""
}
