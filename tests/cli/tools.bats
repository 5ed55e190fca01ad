#!/usr/bin/env bats
# The tools command, and what the toolchain settings put in the Dockerfile.

# shellcheck source=../support/cli.bash
source "$BATS_TEST_DIRNAME/../support/cli.bash"

assert_enabled() {
    ok sclaude tools --json
    assert_json '[.tools[] | select(.enabled).name] | join(" ")' "$1"
}

# assert_chosen WORDS [NAME=VALUE...]: the versions that the sandbox is told to use.
assert_chosen() {
    ok "${@:2}" sclaude --dry-run
    assert_equal "$(grep -oE "SAGENT_TOOLCHAINS=[a-z0-9=. ]*[a-z0-9]" <<<"$output" | cut -d = -f 2-)" "$1"
}

@test "a language's version goes to the sandbox, and changes no image" {
    assert_chosen ""
    assert_chosen "go=none rust=none" SAGENT_GO_VERSION=none SAGENT_RUST_VERSION=NONE
    assert_chosen "node=22 go=1.25.3 java=21" SAGENT_NODE_VERSION=22 SAGENT_JAVA_VERSION=21 SAGENT_GO_VERSION=v1.25.3
    assert_equal "$(isolated SAGENT_NODE_VERSION=22 SAGENT_JAVA_VERSION=21 sagent dockerfile)" "$(isolated sagent dockerfile)"
    cli 'SAGENT_RUST_VERSION=1; id' sagent dockerfile
    assert_usage_error "not a version number"
}

@test "Maven brings Java, at the chosen version if there is one" {
    assert_chosen java=25 SAGENT_TOOLS=maven
    assert_chosen java=17 SAGENT_TOOLS=java SAGENT_JAVA_VERSION=17
}

@test "every tool that is listed has a step, whatever the order it is named in" {
    local count first
    ok sclaude tools --json
    count=$(jq '.tools | length' <<<"$output")
    ok SAGENT_TOOLS=all sagent dockerfile
    assert_equal "$(grep -c '^RUN .*build/tool ' <<<"$output")" "$count"
    first=$output
    ok "SAGENT_TOOLS=cloud infra,helm java JS browser" sagent dockerfile
    assert_equal "$output" "$first"
}

@test "enable and disable take tools and groups, and ask no engine" {
    assert_enabled ""
    ok sclaude tools enable infra bun
    ok sclaude tools enable bun
    assert_contains "$stderr" "enabled already"
    assert_equal "$(<"$CONF")" "SAGENT_TOOLS = infra, bun"
    ok sclaude tools disable helm
    assert_enabled "bun kubectl terraform terragrunt"
    ok sclaude tools
    assert_matches "$output" '^helm +infra +no '
    ok sclaude tools disable all
    assert_enabled ""
    assert_equal "$(calls)" ""
}

@test "--project changes this folder alone, and nothing leaks between layers" {
    settings "SAGENT_TOOLS = java"
    ok sclaude tools disable --project gradle
    ok sclaude tools enable --project aws
    assert_enabled "maven aws"
    ok SAGENT_TOOLS=bun sclaude tools disable maven
    assert_matches "$stderr" "not disabled here: maven"
    cd "$HOME"
    assert_enabled gradle
}

@test "a name that is no tool changes nothing" {
    cli sclaude tools enable bun kubctl
    assert_usage_error "did you mean kubectl"
    cli sclaude tools enable none
    assert_usage_error "no tool was named"
    cli sclaude tools disable
    assert_usage_error "wrong arguments"
    refute test -e "$CONF"
}

@test "packages and the user's lines leave the shared image as it is" {
    local shared
    ok sagent dockerfile
    shared=$output
    printf '\357\273\277RUN echo one \\\r\n  from two' >"$HOME/lines"
    ok SAGENT_APT_PACKAGES=sl "SAGENT_DOCKERFILE=$HOME/lines" sagent dockerfile
    assert_equal "${output:0:${#shared}}" "$shared"
    assert_matches "$output" 'apt-install sl$'
    assert_contains "$output" $'\nRUN echo one \\\n  from two\nUSER root'
}

@test "lines that replace the image, or that an agent could change, are refused" {
    printf '# mine\nfrom ubuntu\n' >"$HOME/lines"
    cli "SAGENT_DOCKERFILE=$HOME/lines" sagent dockerfile
    assert_usage_error "lines:2: FROM would replace"
    echo 'RUN true' >"$HOME/lines"
    ln -s "$HOME/lines" link
    cli "SAGENT_DOCKERFILE=$WORKSPACE/link" sclaude shell -c true
    assert_refused "an agent could change"
    assert_only_looked
}
