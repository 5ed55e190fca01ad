#!/usr/bin/env bats
# Reading the settings: the file's forms, the layers, and bad lines.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

# settings_bytes FORMAT: the file, with printf's escapes.
settings_bytes() {
    settings
    printf '%b' "$1" >"$CONF"
}

repeat() { head -c "$2" /dev/zero | tr '\0' "$1"; }

@test "files as people write them" {
    local key expected content
    while IFS='|' read -r key expected content; do
        settings_bytes "$content"
        assert_setting "$key" "$expected"
    done <<'ROWS'
CPU_LIMIT|0.5|\xef\xbb\xbf# Notepad\r\n\r\nPIDS_LIMIT = 9\r\nCPU_LIMIT = 0,5
SAGENT_DROP_DIR|/mnt/$a `b` ; c # d|export CPU_LIMIT="3"\nSAGENT_DROP_DIR='/mnt/$a `b` ; c # d'\n
PIDS_LIMIT|9|[sclaude]\n\tCPU_LIMIT = 3\n\tPIDS_LIMIT = 9\n
MEMORY_LIMIT|3g|memory_limit = 3 GiB  # enough\n
MEMORY_LIMIT|3g|MEMORY_LIMIT\xc2\xa0=\xc2\xa03g\n
CPU_LIMIT|6|CPU_LIMIT = 3\nCPU_LIMIT = 6\n
SAGENT_DROP_DIR|/mnt/Übergabe/資料|SAGENT_DROP_DIR = /mnt/Übergabe/資料/\n
ROWS
}

@test "a bad line stops with its file, line and cause" {
    local line cause content
    while IFS='|' read -r line cause content; do
        settings_bytes "$content"
        cli sclaude config get SAGENT_YOLO
        assert_usage_error "/sagent.conf:$line: "
        assert_contains "$stderr" "$cause"
    done <<'ROWS'
3|did you mean CPU_LIMIT|# mine\n\nCPU_LIMTI = 1\n
1|did you mean SAGENT_DOCKER|DOCKER = 0\n
1|not a size|MEMORY_LIMIT = plenty\n
1|needs a unit|MEMORY_LIMIT = 16\n
1|must be positive|PIDS_LIMIT = -5\n
1|did you mean [scodex]|[scodx]\nSAGENT_YOLO = 0\n
2|not a switch|[scodex]\nSAGENT_DOCKER = maybe\n
2|[scodex]|CPU_LIMIT=1\n[ "$0" = scodex ] && CPU_LIMIT=2\n
1|shell code is not run|CPU_LIMIT=$(: >ran)\n
1|UTF-16|\xff\xfeA\x00=\x001\x00
ROWS
    assert_equal "$(ls -A)" ""
}

@test "a bad file stops a launch, while help, doctor and config path, set and unset work" {
    settings "CPU_LIMTI = 1"
    cli sclaude
    assert_refused "sagent.conf:1"
    ok sclaude help
    cli sclaude doctor
    assert_status 1
    assert_matches "$output" "FAIL +settings .*sagent.conf:1"
    assert_matches "$output" "PASS +engine"
    ok sclaude config path
    assert_equal "$output" "$CONF"
    ok sclaude config set CPU_LIMIT 1
    assert_contains "$stderr" "still have a problem"
    ok sclaude config unset CPU_LIMTI
    assert_setting CPU_LIMIT 1
}

@test "a line of 64 KiB works, and a longer one is refused" {
    local value
    value=A=$(repeat x $((65536 - 13)))
    settings "SAGENT_ENV=$value"
    assert_setting SAGENT_ENV "$value"
    settings "" "SAGENT_ENV=${value}x"
    cli sclaude config list
    assert_usage_error "sagent.conf:2: .*64 KiB"
}

@test "a file of 1 MiB works, and a larger or endless one, or a folder, is refused" {
    settings "CPU_LIMIT=3"
    repeat '\n' $((1048576 - 12)) >>"$CONF"
    assert_setting CPU_LIMIT 3
    echo >>"$CONF"
    cli sclaude config list
    assert_usage_error "larger than 1 MiB"
    cli SAGENT_CONFIG_FILE=/dev/zero sclaude config list
    assert_usage_error "larger than 1 MiB"
    cli "SAGENT_CONFIG_FILE=$HOME" sclaude config list
    assert_usage_error "is a folder"
}

@test "later layers win, whatever their order in the file" {
    settings "SAGENT_RUNTIME = top" "[project ~/project/deep]" "SAGENT_RUNTIME = deep" \
        '[project $HOME/project/]' "SAGENT_RUNTIME = project" "[sclaude]" "SAGENT_RUNTIME = agent"
    mkdir -p deep/er "$HOME/project2"
    cd "$HOME/project2"
    assert_setting SAGENT_RUNTIME top scodex
    assert_setting SAGENT_RUNTIME agent
    cd "$WORKSPACE"
    assert_setting SAGENT_RUNTIME project
    cd deep/er
    assert_setting SAGENT_RUNTIME deep
    ok sclaude config list --json
    assert_json .SAGENT_RUNTIME.origin "~/.config/sagent/sagent.conf:3"
    with_env SAGENT_RUNTIME=environment
    assert_setting SAGENT_RUNTIME environment
    assert_setting SAGENT_RUNTIME option sclaude --set SAGENT_RUNTIME=option
}

@test "lists add up across the layers until one starts with none" {
    settings 'SAGENT_ENV = A=1\,2' "[sclaude]" "SAGENT_ENV = B"
    with_env SAGENT_ENV=C
    assert_setting SAGENT_ENV 'A=1\,2, B, C, D' sclaude --env D
    with_env SAGENT_ENV=none,C
    assert_setting SAGENT_ENV "C, D" sclaude --env D
}

@test "the environment counts for SAGENT_ names only, and is checked too" {
    ok MEMORY_LIMIT=1g sclaude config get MEMORY_LIMIT
    assert_equal "$output" 8g
    ok SAGENT_NETWROK=none sclaude config get SAGENT_NETWORK
    assert_contains "$stderr" "did you mean SAGENT_NETWORK"
    cli SAGENT_READ_ONLY=maybe sclaude
    assert_refused "environment: SAGENT_READ_ONLY"
}

@test "the file is found through the environment, and never in the workspace" {
    mkdir -p "$HOME/xdg/sagent" sagent
    echo CPU_LIMIT=1 | tee "$HOME/xdg/sagent/sagent.conf" sagent.conf >sagent/sagent.conf
    echo CPU_LIMIT=2 >"$HOME/named"
    with_env XDG_CONFIG_HOME=.
    assert_setting CPU_LIMIT 4
    with_env "XDG_CONFIG_HOME=$HOME/xdg"
    assert_setting CPU_LIMIT 1
    with_env "SAGENT_CONFIG_FILE=$HOME/named"
    assert_setting CPU_LIMIT 2
}

@test "the shell wrappers' file is read until ours exists, and their own keys only warn" {
    settings "SAGENT_SKIP_SELF_UPDATE='1'" "CPU_LIMIT='3'"
    mv "$CONF" "${CONF%/*}/config"
    assert_setting CPU_LIMIT 3
    assert_matches "$stderr" "config:1: SAGENT_SKIP_SELF_UPDATE has no effect"
    settings
    assert_setting CPU_LIMIT 4
}

@test "the example file lists every setting, with a valid value" {
    settings "$(sed -n 's/^#\([A-Z_]* =\)/\1/p' "$BATS_TEST_DIRNAME/../../sagent.conf.example")"
    ok sclaude config list --json
    assert_json 'map_values(select(.origin == "default")) | keys | join(" ")' ""
}

@test "a choice that a list already has is not added again" {
    ok SAGENT_DESKTOP=notify,links sagent config get SAGENT_DESKTOP
    assert_equal "$output" "notify, links"
}
