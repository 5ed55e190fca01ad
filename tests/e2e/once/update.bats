#!/usr/bin/env bats
# update and cleanup, on images that are this file's own.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

image_id() { engine image inspect --format '{{.Id}}' "$1"; }

# derive FROM TAG INSTRUCTION
derive() {
    mkdir -p "$TEST_DIR/context"
    printf 'FROM %s\nUSER root\n%s\n' "$1" "$3" >"$TEST_DIR/context/Dockerfile"
    engine build --quiet --tag "$2" "$TEST_DIR/context" >/dev/null
    MADE_IMAGES+=("$2")
}

teardown() {
    e2e_teardown
    engine rmi ${MADE_IMAGES[@]+"${MADE_IMAGES[@]}"} >/dev/null 2>&1 || true
}

@test "update replaces outdated agents, keeps the image when it fails, and then has nothing to do" {
    local usual tag before
    usual=$(image_tag)
    with_env SAGENT_BASE_IMAGE=never-pulled # a shared image of its own, which is derived below and never built
    tag=$(image_tag)
    derive "$usual" "$tag" "RUN sed -i 's/^codex .*/codex 0.1.0/' /opt/sagent/versions"
    before=$(image_id "$tag")
    launch sagent check-update
    assert_status 0
    assert_matches "$output" 'Codex +0.1.0 +[0-9.]+ is out'

    derive "${usual/sandbox/tools}" "${tag/sandbox/tools}" "RUN ln -sf /bin/false /usr/local/bin/npm"
    launch sagent update
    assert_status 125
    assert_equal "$(image_id "$tag")" "$before"

    engine rmi "${tag/sandbox/tools}" >/dev/null
    engine tag "${usual/sandbox/tools}" "${tag/sandbox/tools}"
    MADE_IMAGES+=("$before")
    # Neither a sandbox that is running nor one that starts meanwhile is disturbed.
    start_sandbox sclaude
    local running=$SANDBOX_PID
    in_background sagent update
    wait_for 60 grep -q 'Claude Code and Codex' "$TEST_DIR/err"
    inside scodex <<<'grep codex /opt/sagent/versions'
    assert_equal "$output" "codex 0.1.0"
    wait_for_background
    assert_status 0
    refute_contains "$stderr" 'Debian packages'
    refute is_gone "$running"
    inside scodex <<<'grep codex /opt/sagent/versions'
    refute_contains "$output" " 0.1.0"
    : >"$ENGINE_LOG"
    launch sagent update
    assert_matches "$output" 'Codex .*up to date'
    assert_equal "$(engine_calls build)" 0
}
