#!/usr/bin/env bats
# What the manual points to and names must exist.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

SOURCES=$BATS_TEST_DIRNAME/../..
PAGES=("$SOURCES/README.md" "$SOURCES"/docs/*.md)

# The agents' own options, where the manual's examples pass them on.
AGENTS_OPTIONS='--bg --continue --list-sessions --oss --resume'

# assert_all_known FOUND KNOWN: both are lists of words.
assert_all_known() {
    [[ $1 ]] || fail "the manual names none"
    assert_equal "$(comm -23 <(xargs -n 1 <<<"$1" | sort -u) <(xargs -n 1 <<<"$2" | sort -u) | xargs)" ""
}

prose_of() { awk '/^```/ { fenced = !fenced; next } !fenced' "$1"; }
anchors_of() { prose_of "$1" | sed -nE 's/^#+ //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'; }

# Each use of sagent in an example or between backquotes, up to any quoted text, comment or pipe.
command_lines() {
    # shellcheck disable=SC2016 # Markdown's backquotes
    grep -ohE '(^|`|^\$ |=1 )(sagent|sclaude|scodex) [^`"'\''#|]*' <(
        awk '/^```/ { fenced = !fenced } fenced' "${PAGES[@]}"
        grep -ohE '`[^`]+`' "${PAGES[@]}"
    ) | sed -E 's/^(`|\$ |=1 )//'
}

@test "every link leads to a file, and to a heading in it" {
    local page link file count=0
    for page in "${PAGES[@]}"; do
        for link in $(prose_of "$page" | grep -oE '\]\([^)]+\)' | tr -d ']()' | grep -v '^https\?:'); do
            file=${link%%#*}
            file=${page%/*}/${file:-${page##*/}}
            [[ -e $file ]] || fail "${page##*/} links to $link, which is not there"
            [[ $link != *#* ]] || grep -qxF -e "${link#*#}" <(anchors_of "$file") ||
                fail "${page##*/} links to $link, which has no such heading"
            count=$((count + 1))
        done
    done
    ((count > 0))
}

@test "the README lists every page" {
    assert_all_known "$(cd "$SOURCES" && echo docs/*.md)" "$(grep '^| \[' "$SOURCES/README.md" | grep -oE 'docs/[a-z-]+\.md')"
}

@test "each task page has a test that runs its examples" {
    assert_all_known "$(sed -n '/^| Task |/,/^$/p' "$SOURCES/README.md" | sed -nE 's/.*docs.([a-z-]+)\.md.*/\1/p')" \
        "$(awk '$1 == "open_page" { print $2 }' "$SOURCES/tests/e2e/once/manual.bats")"
}

@test "every setting that the manual names exists" {
    local known
    ok sagent config list --json
    known="$(jq -r 'keys[]' <<<"$output") $(grep -rohE '"SAGENT_[A-Z_]+"' "$SOURCES/src/sys" "$SOURCES/src/settings" | tr -d '"')"
    assert_all_known "$(grep -ohwE 'SAGENT_[A-Z_]*[A-Z]|[A-Z]+_LIMIT(_[A-Z]+)?' "${PAGES[@]}")" "$known"
}

@test "every command and option that the manual gives to sagent exists" {
    local commands options command
    commands=$(isolated sagent complete -- sagent "" | cut -f1)
    # qwen is the manual's example of a user's own agent.
    assert_all_known "$(command_lines | sed -nE 's/^sagent (--[^ ]+ )*([a-z][a-z-]*).*/\2/p')" "$commands qwen"
    options=$(for command in "" $(isolated sagent complete -- sagent help "" | cut -f1); do
        isolated sagent help ${command:+"$command"}
    done | grep -oE -e '--[a-z][a-z-]*')
    assert_all_known "$(command_lines | grep -oE -e ' --[a-z][a-z-]*')" "$options $AGENTS_OPTIONS"
}

@test "the page of commands has each option that help shows, and no other" {
    ok sagent help
    assert_equal "$(sed -n '/^| Option |/,/^$/p' "$SOURCES/docs/commands.md" | cut -d '|' -f 2 | grep -oE -e '--[a-z][a-z-]*' | sort)" \
        "$(sed -nE 's/^  (--[a-z-]+).*/\1/p' <<<"$output" | sort)"
}

@test "the page of commands has each command" {
    assert_all_known "$(isolated sagent complete -- sagent help "" | cut -f1)" \
        "$(sed -n '/^| Command |/,/^$/p' "$SOURCES/docs/commands.md" | cut -d '|' -f 2 | grep -oE '`(sagent )?[a-z-]+' | sed -E 's/`(sagent )?//')"
}
