#!/usr/bin/env bats
# ps, stop, volumes, and agents that were installed into a volume.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

listed_here() { isolated sagent ps --json | jq -c --arg top "$TEST_DIR/" "[.sandboxes[] | select(.workspace | startswith(\$top)) | $1] | sort"; }

@test "ps lists sandboxes, and stop ends one, or this folder's" {
    start_sandbox sclaude
    start_sandbox scodex
    mkdir ../other && cd ../other
    start_sandbox sclaude
    assert_equal "$(listed_here '[.agent, (.workspace | sub(".*/"; "")), .age_seconds < 600]')" \
        '[["claude","other",true],["claude","project",true],["codex","project",true]]'
    if limits_are_enforced; then assert_equal "$(listed_here '.memory > 0')" '[true,true,true]'; fi
    launch sagent stop nonesuch
    assert_status 2
    launch sagent stop "$(listed_here 'select(.agent == "codex").id' | jq -r '.[0]')"
    assert_status 0
    assert_equal "$(listed_here .agent)" '["claude","claude"]'
    launch sagent stop
    assert_equal "$(listed_here .workspace)" "[\"$WORKSPACE\"]"
    wait_for 20 is_gone "$SANDBOX_PID"
}

@test "volumes gives the size of the image and of each volume" {
    use_own_volumes
    inside <<<'head -c 5000000 /dev/urandom >~/.npm-global/filler'
    launch sagent volumes --json
    assert_status 0
    assert_matches "$(jq -c '[.volumes[] | select(.size > 5e6).name]' <<<"$output")" "^..sagent-rootfs-project-[0-9a-f]+$VOLUME_SUFFIX..$"
    assert_equal "$(jq --arg tag "$(image_tag)" '.images[] | select(.name == $tag).size | . > 5e8 and . < 4e9' <<<"$output")" true
}

@test "an agent in a volume is used only while it is newer, and a broken one is passed over" {
    use_own_volumes
    install_copy() { inside <<<"mkdir -p ~/.local/bin; echo '$1' >~/.local/bin/claude; chmod +x ~/.local/bin/claude"; }
    install_copy $'#!/bin/sh\necho "1.0.0 (copy)"'
    launch sclaude -- --version
    assert_contains "$output" 'Claude Code'
    install_copy $'#!/bin/sh\necho "999.0.0 (copy)"'
    launch sclaude -- --version
    assert_equal "$output" '999.0.0 (copy)'
    install_copy '#!/no/such/interpreter'
    launch sclaude -- --version
    assert_contains "$output" 'Claude Code'
    assert_matches "$stderr" 'passing over .*/.local/bin/claude'
}
