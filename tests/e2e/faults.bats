#!/usr/bin/env bats
# A host or an engine in a bad way. Each case ends in success or in one message.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

setup() {
    e2e_setup
    echo precious >work
}

assert_undo_works() {
    inside <<<'rm work'
    launch SAGENT_ASSUME_YES=1 sclaude changes undo
    assert_status 0
    assert_equal "$(<work)" precious
}

@test "closed stdin, stdout or stderr" {
    isolated sclaude shell -c 'cat; touch no-stdin' <&- 3>&-
    isolated sclaude shell -c 'echo lo""st; touch no-stdout' </dev/null >&- 3>&-
    isolated sclaude shell -c 'echo lo""st >&2; touch no-stderr' </dev/null 2>&- 3>&-
    ls no-stdin no-stdout no-stderr
    refute grep -r lost "$HOME"
}

@test "a reader that goes away ends the sandbox" {
    assert_equal "$(isolated sclaude shell -c yes </dev/null 2>/dev/null 3>&- | head -n 1)" y
    assert_equal "$(containers_under "$WORKSPACE")" ""
}

@test "the working folder is deleted before the launch, or during it" {
    mkdir gone && cd gone && rmdir ../gone
    launch sclaude shell -c true
    assert_refused 'folder no longer exists'

    mkdir "$WORKSPACE/going" && cd "$WORKSPACE/going"
    start_sandbox sclaude
    cd .. && rmdir going
    kill "$SANDBOX_PID"
    wait_for 30 is_gone "$SANDBOX_PID"
    assert_equal "$(containers_under "$WORKSPACE")$(ls "$HOME/.local/state/sagent/runs")" ""
    assert_equal "$(ls)" work
}

@test "a cache folder that cannot be written changes nothing" {
    local usual
    inside <<<true # for what is said only once
    inside <<<true
    usual=$stderr
    rm -r "$HOME/.cache/sagent"
    chmod 555 "$HOME/.cache"
    inside <<<true
    assert_equal "$stderr" "$usual"
    inside XDG_CACHE_HOME=/proc/nowhere <<<true
    assert_equal "$stderr" "$usual"
}

@test "a state folder that cannot be written stops the launch" {
    launch XDG_STATE_HOME=/proc/nowhere sclaude shell -c 'rm work'
    assert_one_message 'cannot create /proc/nowhere'
    [ -e work ]
}

@test "with every stored file cut short, a launch works and its checkpoint is whole" {
    local share file
    sleep 3 # until the checkpoint trusts the file's stamp
    for share in 2 1000000; do
        inside sclaude --copy <<<'echo kept >in-copy'
        inside <<<true
        while IFS= read -r file; do
            chmod u+w "$file"
            truncate -s $(($(wc -c <"$file") / share)) "$file"
        done < <(find "$HOME/.cache" "$HOME/.local/state" -type f -not -path '*/copies-1/*/tree/*')
        assert_undo_works
        assert_equal "$(cat "$HOME"/.local/state/sagent/copies-1/*/*/tree/in-copy)" kept
    done
    launch sclaude changes diff default
    assert_matches "$stderr" 'record of the copy .* is damaged'
    assert_matches "$stderr" 'its files are in'
}

@test "an engine that warns before every answer" {
    intercept "$ENGINE" 'echo "WARNING: this engine is chatty" >&2; real "$@"'
    inside <<<'cat work'
    assert_equal "$output" precious
}

@test "an engine that hangs after it was last asked" {
    intercept "$ENGINE" "[[ ! -e $TEST_DIR/hangs ]] || exec sleep 600; real \"\$@\""
    inside <<<true
    touch "$TEST_DIR/hangs"
    in_background SAGENT_ENGINE_TIMEOUT_SECONDS=1 sclaude shell -c 'rm work'
    wait_for 100 is_gone "$SANDBOX_PID"
    wait_for_background
    assert_one_message 'is not responding'
    rm "$TEST_DIR/hangs"
    inside <<<'cat work'
    assert_equal "$output$(ls "$HOME/.local/state/sagent/runs")" precious
}

@test "a warm launch asks the engine nothing, until the engine's configuration changes" {
    [[ $(uname -s) == Linux ]] || skip "an engine in a VM is always asked"
    inside <<<true
    : >"$ENGINE_LOG"
    inside <<<true
    assert_equal "$(wc -l <"$ENGINE_LOG")" 1
    mkdir -p "$HOME/.config/containers" && touch "$HOME/.config/containers/containers.conf"
    inside <<<true
    assert_equal "$(engine_calls info)" 1
}

@test "a refusal never rests on the cache" {
    [[ $(uname -s) == Linux ]] || skip "an engine in a VM is always asked"
    inside <<<true
    echo '{"ServerVersion": "1", "SecurityOptions": ["name=rootless"]}' | tee "$HOME"/.cache/sagent/engine-1/*/info
    inside <<<'cat work'
    assert_equal "$(engine_calls info)" 2
}

@test "volumes that were removed since the last launch are made again" {
    use_own_volumes
    inside <<<true
    volumes_with_suffix "$VOLUME_SUFFIX" | while read -r volume; do engine volume rm "$volume"; done
    inside <<<'touch ~/new /sclaude-config/new'
}

@test "a launch that loses the race to make a volume tries again, but not for ever" {
    local lose="echo 'Error: creating named volume \"v\": volume already exists' >&2; exit 125"
    intercept "$ENGINE" "if [[ \$* == *role=sandbox* ]] && mkdir $TEST_DIR/lost 2>/dev/null; then $lose; fi; real \"\$@\""
    run --separate-stderr isolated sclaude shell -c cat <<<input 3>&-
    assert_equal "$status $output" "0 input"
    assert_equal "$(ls -d "$TEST_DIR/lost")" "$TEST_DIR/lost"
    refute_contains "$stderr" 'already exists'
    intercept "$ENGINE" "if [[ \$* == *role=sandbox* ]]; then $lose; fi; real \"\$@\""
    launch sclaude shell -c true
    assert_refused 'volume already exists'
    assert_equal "$(find "$HOME/.local/state/sagent/checkpoints-1" -path '*/runs/*' -type f | grep -c .)" 1
}

@test "a first launch outlasts the removal of another project's volume" {
    local lose="echo 'Error: no volume with name v found in database: no such volume' >&2; exit 125"
    # Two listings in three fail.
    intercept "$ENGINE" "if [[ \$* == 'volume ls'* ]] && echo >>$TEST_DIR/listed && ((\$(wc -l <$TEST_DIR/listed) % 3)); then $lose; fi
        real \"\$@\""
    inside <<<true
    [ -s "$TEST_DIR/listed" ]
}

@test "a reset between a launch's plan and its start" {
    use_own_volumes
    inside <<<true
    intercept "$ENGINE" "[[ \$* != *role=sandbox* ]] || SAGENT_ASSUME_YES=1 sclaude reset-caches >$TEST_DIR/reset; real \"\$@\""
    inside <<<'touch ~/.npm-global/new'
    assert_matches "$(<"$TEST_DIR/reset")" deleted
}

@test "a launch between a reset's check and its removal keeps its volumes" {
    use_own_volumes
    inside <<<'echo kept >~/file'
    intercept "$ENGINE" "if [[ \$* == 'volume rm'* ]]; then
        : >$TEST_DIR/reached; until [[ -e $TEST_DIR/go ]]; do sleep 0.1; done; fi; real \"\$@\""
    in_background SAGENT_ASSUME_YES=1 SAGENT_ENGINE_TIMEOUT_SECONDS=100 sclaude reset
    local reset=$SANDBOX_PID
    wait_for 60 test -e "$TEST_DIR/reached"
    start_sandbox sclaude
    touch "$TEST_DIR/go"
    SANDBOX_PID=$reset wait_for_background
    assert_refused 'in use|being used'
    inside <<<'uname -n; cat ~/file'
    assert_lines "$SANDBOX_HOSTNAME" kept
}
