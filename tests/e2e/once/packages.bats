#!/usr/bin/env bats
# Package managers, with a real private registry on the loopback: Verdaccio.
# bats file_tags=slow

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"
# shellcheck source=../../support/host.bash
source "$SUPPORT/host.bash"

on_host() { isolated "PATH=$HOST_PROGRAMS/bin:$PATH" "$@" </dev/null; }

setup_file() {
    [[ $(uname -s) == Linux ]] || skip "the image's programs run only on Linux"
    copy_out toolchains/nodejs node npm npx
    mkdir "$SCRATCH/registry" && cd "$SCRATCH/registry" || return
    inside SAGENT_CHECKPOINT=0 SAGENT_GUARD=0 sclaude <<<'npm install --silent verdaccio'
    export REGISTRY REGISTRY_PORT REGISTRY_PID TOKEN
    REGISTRY_PORT=$(free_port) REGISTRY=http://127.0.0.1:$REGISTRY_PORT
    jq -n '{storage: "storage", auth: {htpasswd: {file: "users"}}, web: {enable: false}, packages: {
        "@private/*": {access: "$authenticated", publish: "$authenticated"}, "**": {access: "$all", publish: "$authenticated"}}}' >config.yaml
    exec_isolated "$HOST_PROGRAMS/bin/node" node_modules/.bin/verdaccio -c config.yaml -l "$REGISTRY" </dev/null >log 2>&1 3>&- &
    REGISTRY_PID=$!
    wait_for 60 curl -fso /dev/null "$REGISTRY/-/ping"
    TOKEN=$(curl -fs -X PUT -H 'Content-Type: application/json' -d '{"name": "me", "password": "long-enough"}' \
        "$REGISTRY/-/user/org.couchdb.user:me" | jq -er .token)
    for name in one two three @private/four; do
        mkdir -p "made/$name" && echo "module.exports = '$name'" >"made/$name/index.js"
        jq -n --arg name "$name" '{name: $name, version: "1.0.0"}' >"made/$name/package.json"
        on_host npm publish --silent --registry "$REGISTRY" "--${REGISTRY#http:}/:_authToken=$TOKEN" "./made/$name"
    done
}

teardown_file() { kill "$REGISTRY_PID"; }

# alternate PIN ADD: adds a package on each side in turn, and runs the project on both.
alternate() {
    local manager=${1%@*} on_both='node -p "[1, 2, 3].map(n => require([0, \"one\", \"two\", \"three\"][n])).join()"'
    [[ $manager != yarn || $1 == yarn@1.* ]] || on_both="yarn install >&2; yarn $on_both" # each side has its own cache
    printf 'registry=%s\n' "$REGISTRY" >"$HOME/.npmrc"
    printf 'registry "%s"\n' "$REGISTRY" >"$HOME/.yarnrc"
    printf 'npmRegistryServer: "%s"\n' "$REGISTRY" >"$HOME/.yarnrc.yml"
    with_env "SAGENT_HOST_PORTS=$REGISTRY_PORT" YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 YARN_NPM_MINIMAL_AGE_GATE=0 YARN_ENABLE_TELEMETRY=0 \
        SAGENT_ENV=YARN_UNSAFE_HTTP_WHITELIST,YARN_NPM_MINIMAL_AGE_GATE,YARN_ENABLE_TELEMETRY
    jq -n --arg pin "$1" '{name: "app", packageManager: $pin}' >package.json
    git init -q && echo node_modules >.gitignore
    inside SAGENT_CHECKPOINT=0 sclaude --mount "$HOST_PROGRAMS:rw" <<<"$manager --version; folder=\$(dirname \"\$(command -v $manager)\")
        cp -a \"\${folder%/*}\" '$HOST_PROGRAMS/$1'"
    assert_equal "$output" "${1#*@}"
    # pnpm 12 would look for itself in this registry.
    [[ $manager != pnpm ]] || { echo '{"name": "app"}' >package.json && echo "${1/@/ }" >.tool-versions; }
    host_runs() { on_host sh -c "PATH='$HOST_PROGRAMS/$1/bin':\$PATH; $2"; }
    host_runs "$1" "$manager $2 one"
    inside <<<"$manager $2 two"
    host_runs "$1" "$manager $2 three"
    inside <<<"$on_both"
    assert_equal "$output $(host_runs "$1" "$on_both")" "one,two,three one,two,three"
    (($(git ls-files --others --exclude-standard | wc -l) < 10))
    [ ! -e .pnpm-store ]
}

latest() { inside <<<"npm view '$1' version --json | jq -r '[.] | flatten | sort_by(split(\".\") | map(tonumber)) | last'"; }

@test "npm installs from a private registry whose token never enters" {
    printf '@private:registry=%s\n%s/:_authToken=%s\n' "$REGISTRY" "${REGISTRY#http:}" "$TOKEN" >"$HOME/.npmrc"
    inside sclaude --host-port "$REGISTRY_PORT" <<<'cat ~/.npmrc; report installed npm install --no-audit @private/four'
    assert_equal "$output" "@private:registry=$REGISTRY"$'\n'"installed: no"
    assert_matches "$stderr" "SAGENT_SECRETS=NPM_TOKEN@"
    for network in open allowlist; do
        rm -rf node_modules package*.json
        inside "NPM_TOKEN=$TOKEN" "SAGENT_SECRETS=NPM_TOKEN@$REGISTRY" sclaude --network $network \
            <<<'npm install --silent --no-audit --cache /tmp/cache @private/four; node -p "require(\"@private/four\")"; env; cat ~/.npmrc'
        assert_lines @private/four
        refute_contains "$output" "$TOKEN"
    done
}

@test "npm works on both sides in turn, at the version that package.json pins" { latest npm@10 && alternate "npm@$output" 'install --no-audit'; }
@test "so does pnpm 10" { latest pnpm@10 && alternate "pnpm@$output" add; }
@test "so does the latest pnpm" { latest pnpm && alternate "pnpm@$output" add; }
@test "so does Yarn 1" { alternate yarn@1.22.22 add; }
@test "so does the latest Yarn" { latest @yarnpkg/cli-dist && alternate "yarn@$output" add; }
@test "so does Bun" { latest bun && alternate "bun@$output" add; }

@test "each manager's registries come along without tokens, and follow the host until they are changed inside" {
    mkdir -p "$HOME"/.config/{pip,uv,go} "$HOME/.cargo"
    printf '\xef\xbb\xbfregistry = https://me:REAL@npm.example.test/\r\n_auth=REAL\r\n' >"$HOME/.npmrc"
    printf '[global]\nindex-url = https://me:REAL@pip.example.test/simple\nextra-index-url =\n  https://REAL@more.example.test\nproxy = REAL\n' >"$HOME/.config/pip/pip.conf"
    printf '[[index]]\nurl = "https://uv.example.test/simple?token=REAL"\n' >"$HOME/.config/uv/uv.toml"
    printf 'npmScopes:\n  a:\n    npmAuthToken: REAL\n  b:\n    npmAuthToken: REAL\n    npmRegistryServer: "https://yarn.example.test"\n' >"$HOME/.yarnrc.yml"
    printf '[build]\njobs = 1\n[registries.work]\nindex = "sparse+https://cargo.example.test/"\ntoken = "REAL"\n' >"$HOME/.cargo/config.toml"
    inside GOPROXY=https://me:REAL@go.example.test,direct UV_INDEX=me:REAL@uv.example.test "YARN_REGISTRY=https://me:a'REAL@yarn.example.test" \
        UV_INDEX_URL=https://dl.example.test/x7REALq2Lm9PzT4v/team/simple sclaude <<'EOS'
npm config get registry; pip config get global.index-url; pip config get global.extra-index-url; echo "$GOPROXY"
cat ~/.yarnrc.yml ~/.cargo/config.toml | xargs
grep -rs REAL ~ /dev/shm || true
echo '# mine' >>~/.config/pip/pip.conf
EOS
    assert_lines https://npm.example.test/ https://pip.example.test/simple https://more.example.test https://go.example.test,direct \
        "npmScopes: b: npmRegistryServer: https://yarn.example.test [registries.work] index = sparse+https://cargo.example.test/"
    refute_contains "$output" REAL
    assert_matches "$stderr" 'registries in ~/.config/uv/uv.toml stay out'
    launch sagent --network allowlist network check pip.example.test
    assert_status 0
    rm "$HOME/.npmrc" "$HOME/.config/pip/pip.conf"
    inside <<<'report npm test -e ~/.npmrc; tail -n 1 ~/.config/pip/pip.conf'
    assert_lines "npm: no" "# mine"
}

@test "Playwright finds the optional Chromium" {
    inside SAGENT_TOOLS=chromium sclaude <<<'npm install --silent playwright-core'
    inside SAGENT_TOOLS=chromium sclaude --network none <<'EOS'
node -e 'const {chromium} = require("playwright-core");
    (async () => { for (const options of [{}, {channel: "chrome"}]) {
        const browser = await chromium.launch(options), page = await browser.newPage();
        await page.setContent("<script>document.title = 6 * 7</script>");
        console.log(await page.title());
        await browser.close();
    } })()'
EOS
    assert_equal "$(xargs <<<"$output")" "42 42"
}
