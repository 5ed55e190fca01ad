#!/usr/bin/env bats
# The agents' own arguments.

# shellcheck source=../../support/parity.bash
source "$BATS_TEST_DIRNAME/../../support/parity.bash"

task_in_workspace() {
    claude_runs -p '<run>echo made-$((6 * 7)) >claude.txt</run>' >/dev/null
    codex_runs exec "${CODEX_MODEL_ARGS[@]}" --skip-git-repo-check '<run>pwd >codex.txt</run>' >/dev/null
    cat claude.txt codex.txt
}
@test "both agents do a plain task" { same_as_host made-42 task_in_workspace; }
