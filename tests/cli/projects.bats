#!/usr/bin/env bats
# A project's .sagent.conf: approving it, and what it may do.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"
# shellcheck source=../support/terminal.bash
source "$BATS_TEST_DIRNAME/../support/terminal.bash"

teardown() { terminal_stop; }
project() { printf '%s\n' "$@" >.sagent.conf; }
approve() { ok SAGENT_ASSUME_YES=1 sagent trust; }

@test "it has no effect until it is approved, and none after that is revoked" {
    project 'CPU_LIMIT = 2'
    assert_setting CPU_LIMIT 4
    assert_contains "$stderr" "no effect until you approve"
    cli sagent trust
    assert_status 2
    cli SAGENT_ASSUME_YES=1 sclaude
    assert_setting CPU_LIMIT 4
    approve
    assert_setting CPU_LIMIT 2
    assert_equal "$stderr" ""
    ok sagent config list
    assert_contains "$output" "project/.sagent.conf:1"
    ok sagent status
    assert_contains "$output" "project/.sagent.conf:1"
    cli sagent doctor
    assert_contains "$output" "the approved ~/project/.sagent.conf"
    ok sagent trust --revoke
    assert_setting CPU_LIMIT 4
}

@test "the approved version stays in force when the files change or go" {
    project 'SAGENT_NETWORK = none' 'SAGENT_DOCKERFILE = ./lines'
    echo 'RUN true' >lines
    approve
    assert_contains "$output" "| RUN true"
    echo 'RUN false' >lines
    ok sagent config get SAGENT_DOCKERFILE
    assert_contains "$stderr" "has changed"
    assert_equal "$(cat "$output")" "RUN true"
    ok sagent dockerfile
    assert_contains "$output" "RUN true"
    project 'CPU_LIMIT = 2'
    cli sagent trust
    assert_lines '+  1 | CPU_LIMIT = 2' '-    | SAGENT_NETWORK = none'
    rm .sagent.conf
    assert_setting SAGENT_NETWORK none
    assert_contains "$stderr" "stays in force"
}

@test "a damaged approval stops a launch, and approving again repairs it" {
    project 'SAGENT_NETWORK = none'
    approve
    : >"$(echo "$HOME"/.local/state/sagent/trusted-1/*/approved.json)"
    cli sclaude --dry-run
    assert_refused "approved copy"
    approve
    assert_setting SAGENT_NETWORK none
}

@test "an approval covers subfolders, whatever is planted there, and no other path" {
    project 'SAGENT_NETWORK = none' 'SAGENT_SETUP = make'
    approve
    assert_setting SAGENT_SETUP make
    cp -R . ../clone
    mkdir -p sub/.git
    cd sub
    project 'SAGENT_NETWORK = open'
    assert_setting SAGENT_NETWORK none
    assert_contains "$stderr" "sub/.sagent.conf has no effect"
    assert_setting SAGENT_SETUP ""
    cd ../../clone
    assert_setting SAGENT_NETWORK open
}

@test "it lies below the user's project section, and loosens nothing of the user's" {
    local own theirs key expected
    while IFS='|' read -r own theirs key expected; do
        settings "$(printf '%b' "$own")"
        project "$key = $theirs"
        approve
        assert_setting "$key" "$expected"
    done <<'ROWS'
SAGENT_NODE_VERSION=20|22|SAGENT_NODE_VERSION|22
[project ~/project]\nSAGENT_NODE_VERSION=20|22|SAGENT_NODE_VERSION|20
|16g|MEMORY_LIMIT|16g
MEMORY_LIMIT=8g|16g|MEMORY_LIMIT|8g
MEMORY_LIMIT=8g|2g|MEMORY_LIMIT|2g
[sclaude]\nSAGENT_YOLO=0|1|SAGENT_YOLO|0
SAGENT_NETWORK=allowlist|open|SAGENT_NETWORK|allowlist
SAGENT_NETWORK=allowlist|none|SAGENT_NETWORK|none
SAGENT_HIDE=.env|none, !.env, key|SAGENT_HIDE|.env, key
SAGENT_NETWORK_ALLOW=none, a.test|b.test|SAGENT_NETWORK_ALLOW|a.test
|none, b.test|SAGENT_NETWORK_ALLOW|b.test
[project ~/project]\nSAGENT_NETWORK=internet|5432|SAGENT_HOST_PORTS|none
SAGENT_CREDENTIALS=none|GH_TOKEN, A=b\,c, ANTHROPIC_BASE_URL=x, https_proxy=x|SAGENT_ENV|A=b\,c
SAGENT_ENV=A=1|none, A=2, B=3|SAGENT_ENV|A=1, B=3
SAGENT_CREDENTIALS=none|~/.ssh|SAGENT_EXTRA_MOUNTS|none
SAGENT_CREDENTIALS=broker|1|SAGENT_SSH_AGENT|0
ROWS
    assert_matches "$stderr" "SAGENT_SSH_AGENT is held back .* SAGENT_CREDENTIALS .*sagent.conf:1"
}

@test "a project's variables stay away from the engine's own command" {
    project 'SAGENT_ENV = BASH_ENV=./planted'
    approve
    ok sclaude --dry-run
    assert_contains "$output" "--env SAGENT_VALUE_BASH_ENV"
}

@test "the view marks what widens access, and hides no character" {
    project 'CPU_LIMIT = 2' $'# \e[2K\xe2\x80\xae\xe2\x80\x8b\rSAGENT_GUARD = 0' 'SAGENT_ENV = A=1' 'SAGENT_HOST_PORTS = 22' \
        'SAGENT_SETUP = make'
    approve
    assert_lines '   2 | # \x1b[2K\xe2\x80\xae<U+200B>' '   3 | SAGENT_GUARD = 0' \
        'Widens access: SAGENT_GUARD, SAGENT_HOST_PORTS' 'Runs code: SAGENT_SETUP'
}

@test "what a project may not say is refused" {
    local line expected
    mkfifo pipe
    ln -s "$HOME" link
    echo private >"$HOME/secret"
    head -c 70000 /dev/zero | tr '\0' '#' >large
    printf 'a\0b' >binary
    while IFS='|' read -r line expected; do
        project "$line"
        cli SAGENT_ASSUME_YES=1 sagent trust
        assert_usage_error "sagent.conf:1: .*$expected"
    done <<'ROWS'
SAGENT_CONTAINER_ENGINE = /bin/sh|cannot set
[project /]|no sections
[sclaude]|no sections
MEMORY_LIMIT = lots|not a size
SAGENT_DOCKERFILE = ../secret|within the project
SAGENT_DOCKERFILE = ~/secret|within the project
SAGENT_DOCKERFILE = /etc/passwd|within the project
SAGENT_DOCKERFILE = link/secret|plain file
SAGENT_DOCKERFILE = pipe|plain file
SAGENT_DOCKERFILE = large|64 KiB
SAGENT_DOCKERFILE = binary|NUL
SAGENT_DOCKERFILE = missing|no such file
ROWS
    mv pipe .sagent.conf
    assert_setting CPU_LIMIT 4
    ln -sf "$HOME/secret" .sagent.conf
    cli SAGENT_ASSUME_YES=1 sagent trust
    assert_usage_error "plain file"
}

@test "only what was shown is approved, and Ctrl+C approves nothing" {
    project 'CPU_LIMIT = 2'
    terminal_start sagent trust
    terminal_wait 'Approve these'
    terminal_keys C-c
    terminal_wait 'exit status 130' 10
    terminal_stop
    assert_setting CPU_LIMIT 4
    terminal_start sagent trust
    terminal_wait 'Approve these'
    project 'CPU_LIMIT = 9'
    terminal_keys y Enter
    terminal_wait 'exit status 0'
    assert_setting CPU_LIMIT 2
}

@test "after a change a launch asks at a terminal, but not under SAGENT_ASSUME_YES" {
    project 'CPU_LIMIT = 2'
    approve
    project 'CPU_LIMIT = 3'
    terminal_start SAGENT_ASSUME_YES=1 sclaude
    terminal_wait 'exit status'
    terminal_stop
    assert_setting CPU_LIMIT 2
    terminal_start sclaude
    terminal_wait 'Approve these'
    terminal_keys y Enter
    terminal_wait 'exit status'
    assert_setting CPU_LIMIT 3
}

@test "the manual gives each setting's rule" {
    local name
    ok sagent config list --json
    for name in $(jq -r 'keys[] | select(endswith("_VERSION") | not)' <<<"$output"); do
        grep -qF "\`$name\`" "$BATS_TEST_DIRNAME/../../docs/projects.md" || fail "docs/projects.md lacks $name"
    done
}

@test "the view names what a change loosens, though no line of it goes beyond the defaults" {
    local before after expected
    while IFS='|' read -r before after expected; do
        project "$(printf '%b' "$before")"
        approve
        project "$(printf '%b' "$after")"
        cli sagent trust
        assert_equal "$(sed -n 's/^Looser than what you approved: //p' <<<"$output")" "$expected"
    done <<'ROWS'
SAGENT_NETWORK=none|SAGENT_NETWORK=internet|SAGENT_NETWORK
SAGENT_NETWORK=none\nCPU_LIMIT=1|# nothing|CPU_LIMIT, SAGENT_NETWORK
SAGENT_READ_ONLY=0\nSAGENT_READ_ONLY=1|SAGENT_READ_ONLY=1\nSAGENT_READ_ONLY=0|SAGENT_READ_ONLY
SAGENT_HIDE=.env*|SAGENT_HIDE=.env*, !.env|SAGENT_HIDE
SAGENT_HIDE=!a, a|SAGENT_HIDE=a, !a|SAGENT_HIDE
SAGENT_PROTECT=a, b|SAGENT_PROTECT=a|SAGENT_PROTECT
SAGENT_NETWORK_ALLOW=none, @agent|SAGENT_NETWORK_ALLOW=|SAGENT_NETWORK_ALLOW
SAGENT_HIDE=*.pem, !ca.pem\nSAGENT_PORTS=1, 2|SAGENT_HIDE=*.pem, !ca.pem, b\nSAGENT_PORTS=2\nSAGENT_ENV=A=1\nCPU_LIMIT=1|
ROWS
}

@test "the view of a subfolder's file says which approval it would replace" {
    project 'SAGENT_NETWORK = none'
    approve
    mkdir sub
    cd sub
    project 'CPU_LIMIT = 2'
    cli sagent trust
    assert_lines 'In this folder it takes the place of ~/project/.sagent.conf.' 'Looser than what you approved: SAGENT_NETWORK'
}

@test "lines that could never be built are not approved" {
    local lines expected
    project 'SAGENT_DOCKERFILE = lines'
    while IFS='|' read -r lines expected; do
        printf '%b' "$lines" >lines
        cli SAGENT_ASSUME_YES=1 sagent trust
        assert_usage_error "project/lines:$expected"
    done <<'ROWS'
FROM debian|1: FROM would replace
RUN python3 <<-'END'\nfrom a import b\n\tEND\nFROM debian|4: FROM would replace
RUN echo $((1<<2))\nFROM debian|2: FROM would replace
RUN true\ncopy --chown=0 package.json /opt/|2: .*cannot see the project's files
ADD vendor.tar.gz /opt/|1: .*cannot see the project's files
ROWS
    printf '%s\n' 'COPY --from=other /a /a' 'ADD https://example.test/a /a' 'COPY <<A <<"B" /opt/' one A two B \
        "COPY \\" '--from=other /b /b' >lines
    approve
}

@test "a Dockerfile line that a carriage return starts is shown as a line" {
    project 'SAGENT_DOCKERFILE = lines'
    printf '\357\273\277# a comment\rRUN id\n' >lines
    approve
    assert_lines '   1 | # a comment' '   2 | RUN id'
}
