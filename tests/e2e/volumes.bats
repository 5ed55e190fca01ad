#!/usr/bin/env bats
# The volumes: what persists, when the helper runs, and the two resets.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

volume_names() { volumes_with_suffix "$VOLUME_SUFFIX" | sed "s/$VOLUME_SUFFIX\$//" | xargs; }

@test "every volume is writable and persists, and each agent sees only its own configuration" {
    inside <<'EOS'
echo "config: $CLAUDE_CONFIG_DIR"
for folder in /sclaude-config ~ ~/.local/share ~/.npm-global ~/.local ~/.local/share/containers; do
    mountpoint -q "$folder"
    touch "$folder/kept"
done
mountpoint -q /var/cache/apt
mountpoint -q /var/lib/apt/lists
report other mountpoint -q /scodex-config
EOS
    assert_lines "config: /sclaude-config" "other: no"

    inside scodex <<'EOS'
echo "config: $CODEX_HOME"
mountpoint -q /scodex-config
touch /scodex-config/kept
rm ~/kept ~/.local/share/kept ~/.npm-global/kept ~/.local/kept ~/.local/share/containers/kept
report other test -e /sclaude-config/kept
EOS
    assert_lines "config: /scodex-config" "other: no"
}

@test "a warm launch starts one container and builds nothing" {
    use_own_volumes
    # Podman 5 would hand an empty one back to root.
    inside <<<'find ~/.npm-global /var/cache/apt /var/lib/apt/lists -maxdepth 0 -empty'
    assert_equal "$output" ""
    : >"$ENGINE_LOG"
    inside <<<true
    assert_equal "$(engine_calls 'run|create')" 1
    assert_equal "$(engine_calls 'build|pull|import')" 0
}

@test "reset-caches deletes only the caches, and reset deletes all" {
    use_own_volumes
    inside <<<'touch ~/kept /sclaude-config/kept ~/.npm-global/cached'
    assert_equal "$(volume_names)" \
        "sagent-apt-cache sagent-apt-lists sagent-containers sagent-npm sagent-pip sagent-rootfs sagent-share sclaude-config"

    launch SAGENT_ASSUME_YES=1 sclaude reset-caches
    assert_status 0
    assert_equal "$(volume_names)" "sagent-containers sagent-rootfs sagent-share sclaude-config"
    inside <<<'ls ~/kept /sclaude-config/kept; touch ~/.npm-global/new ~/.local/new; report cached ls ~/.npm-global/cached'
    assert_lines "cached: no"

    inside scodex <<<true
    launch SAGENT_ASSUME_YES=1 sclaude reset
    assert_status 0
    assert_equal "$(volume_names)" ""
    assert_contains "$(volumes_with_suffix "${VOLUME_SUFFIX%-*}")" sagent-rootfs
    inside <<<'touch ~/new /sclaude-config/new; report kept ls ~/kept'
    assert_lines "kept: no"
}

@test "the resets ask first, and refuse without a terminal" {
    local command before
    use_own_volumes
    inside <<<true
    before=$(volume_names)
    for command in reset reset-caches; do
        run isolated sclaude "$command" <<<y
        [ "$status" -ne 0 ]
        assert_contains "$output" SAGENT_ASSUME_YES
    done

    terminal_start bash -c 'sclaude reset; clear; echo declined; sclaude reset'
    terminal_wait '\[y/N\]'
    terminal_type n
    terminal_wait declined
    terminal_wait '\[y/N\]'
    assert_equal "$(volume_names)" "$before"
    terminal_type y
    terminal_wait 'exit status 0'
    assert_equal "$(volume_names)" ""
}

@test "reset names the volumes that a running sandbox holds, and leaves it running" {
    use_own_volumes
    start_sandbox sclaude
    launch SAGENT_ASSUME_YES=1 sclaude reset
    [ "$status" -ne 0 ]
    assert_contains "$output$stderr" "sagent-rootfs$VOLUME_SUFFIX"
    inside <<<'uname -n'
    assert_equal "$output" "$SANDBOX_HOSTNAME"
}
