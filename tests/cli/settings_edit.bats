#!/usr/bin/env bats
# config set and config unset.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

assert_file() { assert_equal "$(<"$CONF")" "$(printf '%s\n' "$@")"; }

@test "set and unset keep comments, order and other sections" {
    settings "# mine" "export cpu_limit='1'  # small" "" "# for Codex" "[scodex]" "CPU_LIMIT = 3"
    ok sclaude config set CPU_LIMIT 2
    ok sclaude config set memory_limit 2g
    assert_file "# mine" "export cpu_limit=2  # small" "MEMORY_LIMIT = 2g" "" "# for Codex" "[scodex]" "CPU_LIMIT = 3"
    ok scodex config unset CPU_LIMIT
    assert_contains "$stderr" "CPU_LIMIT is still 3"
    assert_file "# mine" "MEMORY_LIMIT = 2g" "" "# for Codex" "[scodex]" "CPU_LIMIT = 3"
}

@test "a Windows file stays one" {
    settings
    printf '\xef\xbb\xbf# mine\r\nCPU_LIMIT = 1' >"$CONF"
    ok sclaude config set PIDS_LIMIT 9
    assert_file $'\xef\xbb\xbf# mine\r' $'CPU_LIMIT = 1\r' $'PIDS_LIMIT = 9\r'
}

@test "a bad key or value changes nothing" {
    cli sclaude config set MEMORY_LIMIT lots
    assert_usage_error "not a size"
    cli sclaude config set MEMORY_LIMT 2g
    assert_usage_error "did you mean MEMORY_LIMIT"
    cli sclaude config set SAGENT_ENV $'A=1\nSAGENT_ALLOW_HOME=1'
    assert_usage_error "line break"
    assert_equal "$(ls -A "$HOME")" project
}

@test "awkward values read back the same" {
    local value
    for value in "/a # b" "/it's \"x\" \$(y) \`z\`" "/a\\" "/é;"; do
        ok sclaude config set SAGENT_DROP_DIR "$value"
        assert_setting SAGENT_DROP_DIR "$value"
    done
}

@test "--project writes this workspace's section alone, whatever its name" {
    local name
    for name in plain "a [b] # c" "it's \$x=é" "ends in a space "; do
        mkdir "$HOME/$name"
        cd "$HOME/$name"
        ok sclaude config set --project CPU_LIMIT 1
        ok sclaude config set --project CPU_LIMIT 2
        assert_setting CPU_LIMIT 2
    done
    assert_equal "$(grep -c CPU_LIMIT "$CONF")" 4
    ok sclaude config unset --project CPU_LIMIT
    assert_setting CPU_LIMIT 4
    cd "$HOME/plain"
    assert_setting CPU_LIMIT 2
}

@test "the file is replaced whole, keeping its mode and a symlink to it" {
    settings "CPU_LIMIT = 1"
    mv "$CONF" "$HOME/dotfile"
    chmod 640 "$HOME/dotfile"
    ln "$HOME/dotfile" "$HOME/earlier"
    ln -s "$HOME/dotfile" "$CONF"
    ok sclaude config set CPU_LIMIT 2
    assert_equal "$(<"$HOME/dotfile")" "CPU_LIMIT = 2"
    assert_equal "$(<"$HOME/earlier")" "CPU_LIMIT = 1"
    assert_equal "$(find "$HOME/dotfile" -perm 640)" "$HOME/dotfile"
}

@test "the first change carries the shell wrappers' file over, and leaves it alone" {
    settings "CPU_LIMIT='3'"
    mv "$CONF" "${CONF%/*}/config"
    ok sclaude config set PIDS_LIMIT 9
    assert_file "CPU_LIMIT='3'" "PIDS_LIMIT = 9"
    assert_equal "$(<"${CONF%/*}/config")" "CPU_LIMIT='3'"
}

@test "writers at the same moment lose nothing" {
    local n pid pids=()
    for n in {1..24}; do
        mkdir "$n"
        (cd "$n" && exec_isolated sclaude config set --project PIDS_LIMIT "$n") 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid"
    done
    assert_equal "$(sed -n 's/^PIDS_LIMIT = //p' "$CONF" | sort -n)" "$(seq 24)"
    assert_equal "$(ls -A "${CONF%/*}")" sagent.conf
}
