# shellcheck shell=bash disable=SC2154 # bats sets status, output and stderr
# Assertions that say what they saw. A bare `! command` never fails a bats test; use `refute`.

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

refute() {
    if "$@"; then fail "should have failed: $*"; fi
}

assert_equal() { [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"; }
assert_contains() { [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"; }
refute_contains() { [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"; }

# assert_matches TEXT REGEX: extended, ignoring case, within one line.
assert_matches() { grep -qiE -e "$2" <<<"$1" || fail "expected a match for: $2" "in: $1"; }

assert_status() { [[ $status == "$1" ]] || fail "expected status $1, got $status" "stderr: ${stderr:-}"; }

# assert_lines LINE...: each is a whole line of $output.
assert_lines() {
    local line
    for line; do
        grep -qxF -e "$line" <<<"$output" || fail "expected the line: $line" || return
    done
}

# assert_one_message REGEX: it was refused, and said nothing else but the usual remarks at a start.
assert_one_message() {
    assert_refused "$1" &&
        assert_equal "$(grep -E '^[^ ]' <<<"$stderr" | grep -cvE 'cut from|not enforce|running as root|waiting for')" 1
}

# assert_refused REGEX: the last launch was refused, for that reason, and printed no result.
assert_refused() {
    assert_status 125 && assert_matches "$stderr" "$1" && assert_equal "$output" ""
}
