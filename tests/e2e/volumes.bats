#!/usr/bin/env bats
# The volumes: what persists, when the helper runs, and the two resets.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

volume_names() { volumes_with_suffix "$VOLUME_SUFFIX" | sed -E "s/(-project-[0-9a-f]+)?$VOLUME_SUFFIX\$//" | xargs; }

@test "every volume is writable and persists, and each agent sees only its own configuration" {
    for home in project shared; do
        inside SAGENT_HOME=$home <<'EOS'
for folder in /sclaude-config ~ ~/.local/share ~/.npm-global ~/.local ~/.local/share/containers; do
    touch "$folder/kept"
done
[ "$(findmnt -no TARGET --target /var/lib/apt/lists/)" != / ]
report other test -e /scodex-config/.
report toolchains touch /opt/sagent/pinned/planted
EOS
        assert_lines "other: no" "toolchains: no"

        inside SAGENT_HOME=$home scodex <<'EOS'
touch /scodex-config/kept
rm ~/kept ~/.local/share/kept ~/.npm-global/kept ~/.local/kept ~/.local/share/containers/kept
report other test -e /sclaude-config/kept -o -e ~/.claude/kept
EOS
        assert_lines "other: no"
    done
}

@test "volumes that were deleted behind sagent's back are made again" {
    use_own_volumes
    inside <<<true
    # shellcheck disable=SC2046 # several names
    engine volume rm $(volumes_with_suffix "$VOLUME_SUFFIX")
    inside <<<'touch ~/new ~/.claude/new ~/.claude/projects/new'
}

@test "a warm launch starts one container and builds nothing" {
    use_own_volumes
    # Podman 5 would hand an empty one back to root.
    inside <<<'find ~ ~/.claude /var/cache/apt -maxdepth 0 -empty'
    assert_equal "$output" ""
    : >"$ENGINE_LOG"
    inside <<<true
    assert_equal "$(engine_calls 'run|create')" 1
    assert_equal "$(engine_calls 'build|pull|import')" 0
}

@test "reset-caches deletes only the caches, and reset deletes all" {
    use_own_volumes
    inside <<<'mkdir -p ~/.npm-global ~/.local/bin; touch {~,/sclaude-config,~/.local/share}/kept ~/{.npm-global,.local/bin}/cached'
    assert_equal "$(volume_names)" "sagent-apt-cache sagent-rootfs sagent-toolchains sclaude-config"
    inside SAGENT_HOME=shared <<<true

    launch SAGENT_ASSUME_YES=1 sclaude reset-caches
    assert_status 0
    assert_equal "$(volume_names)" "sagent-containers sagent-rootfs sagent-rootfs sagent-share sagent-toolchains sclaude-config sclaude-config"
    inside <<<'ls {~,/sclaude-config,~/.local/share}/kept; touch ~/.local/new; find ~ -name cached'
    assert_equal "$(grep -c kept <<<"$output") $(grep -c cached <<<"$output")" "3 0"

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

@test "reset names the running sandbox that holds its volumes, and leaves it running" {
    use_own_volumes
    start_sandbox sclaude
    launch SAGENT_ASSUME_YES=1 sclaude reset
    [ "$status" -ne 0 ]
    assert_contains "$stderr" "held by $(engine ps --filter "label=sagent.workspace=$WORKSPACE" --format '{{.Names}}')"
    inside <<<'uname -n'
    assert_equal "$output" "$SANDBOX_HOSTNAME"
}
