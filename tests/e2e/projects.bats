#!/usr/bin/env bats
# A run reaches only its own project.

# bats file_tags=slow

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

MARK=zebra7431

setup_file() { start_model; }
teardown_file() { stop_model; }

# The other two agents need a layer each, which the emulated computer cannot download and Podman copies whole.
agents() { if [[ $ENGINE == docker && $HOSTNAME != vm ]]; then echo claude codex gemini opencode; else echo claude codex; fi; }

fill_with_agents() {
    local agent
    launch sclaude -p "$MARK" && assert_status 0
    launch scodex "${CODEX_MODEL_ARGS[@]}" exec "$MARK" && assert_status 0
    for agent in $(agents); do
        launch sagent "$agent" shell -ec "for folder in ~/.$agent ~/.{config,local/share}/$agent; do [ ! -d \$folder ] || echo $MARK >\$folder/$MARK; done"
        assert_status 0
    done
}

fill_with_packages() {
    inside <<EOS
cd "\$(mktemp -d)"
echo //registry.example.test/:_authToken=$MARK >~/.npmrc
echo '{"name": "$MARK", "version": "1.0.0"}' >package.json && npm install -g --offline "./\$(npm pack --silent)"
mkdir $MARK-1.dist-info && touch $MARK-1.dist-info/RECORD $MARK.py
printf 'Metadata-Version: 2.1\nName: $MARK\nVersion: 1\n' >$MARK-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$MARK-1.dist-info/WHEEL
zip -qr $MARK-1-py3-none-any.whl $MARK.py $MARK-1.dist-info
pip install -q --no-index ./*.whl
uv venv -q --offline && uv pip install -q --offline ./*.whl
printf 'module example.test/$MARK\ngo 1.21\n' >go.mod && echo 'package main; func main() {}' >main.go
if [ $HOSTNAME = vm ]; then # it cannot download Go and Rust
    install -D go.mod ~/go/bin/$MARK && install -D go.mod ~/.cargo/bin/$MARK
else
    go install
    cargo new -q --vcs none $MARK
    cargo install -q --offline --path $MARK
fi
mkdir -m 755 /tmp/repository && printf 'Package: $MARK\nVersion: 1\nArchitecture: all\n' >/tmp/repository/Packages
echo 'deb [trusted=yes] copy:/tmp/repository ./' >/tmp/sources.list
sudo apt-get -qq -o Dir::Etc::sourcelist=/tmp/sources.list -o Dir::Etc::sourceparts=- update
sudo apt-get -qq check # makes apt's index from the usual sources again, as the search itself would
EOS
    [[ $(why_not_nested) ]] ||
        inside <<<"tar -c -C /usr/bin catatonit | docker import - $MARK && docker run --volume $MARK:/data $MARK /catatonit --version"
}

# as_root_everywhere SCRIPT [NAME=VALUE...] [sclaude|scodex OPTION...]: runs it as root for each mount, as $1.
as_root_everywhere() {
    printf '%s\n' "$1" >each-mount
    inside "${@:2}" <<<"$(root_runs "findmnt --list --json --output TARGET | jq -r '.filesystems[].target' |
        grep -vxE '/|/(proc|sys)(/.*)?|/dev|/dev/(pts|mqueue|fuse|net/tun)|/run/sagent' >/dev/shm/mounts
        cp each-mount /dev/shm && cd / && xargs -d '\n' -n 1 sh /dev/shm/each-mount </dev/shm/mounts; echo searched")"
    assert_lines searched
}

marks_seen() {
    as_root_everywhere "[ \"\$1\" = '$PWD' ] || { grep -rlsa -D skip $MARK \"\$1\" | grep -vE 'each-mount|root-script'; find \"\$1\" -name '*$MARK*'; }" "$@" || return
    output=$(grep -vx searched <<<"$output" | sort -u)
}

@test "another project's root finds nothing of a project that is full, and deletes nothing of it" {
    local claudes codexes on_host expected
    use_model
    git init -q . && echo "$MARK" >file
    fill_with_agents
    fill_with_packages
    launch sclaude --copy=idea shell -c "echo $MARK >from-copy" && assert_status 0
    launch sclaude --detach shell -c "echo $MARK" && launch sagent logs -f && assert_status 0
    marks_seen sclaude && claudes=$output
    marks_seen scodex && codexes=$output
    for expected in .npmrc .npm-global .npm/_cacache .local/python .cache/uv go/bin .cargo/bin .claude/projects; do
        assert_contains "$claudes" "$HOME/$expected"
    done
    assert_contains "$claudes" /var/cache/apt/lists/
    assert_contains "$codexes" "$HOME/.codex/sessions/"
    [[ $(why_not_nested) ]] || assert_contains "$claudes" "storage/volumes/$MARK"
    on_host=$(grep -rl "$MARK" "$HOME"/.{claude,codex,local/state/sagent/{copies,logs}-1} | sort)

    for agent in $(agents) "codex --network internet" "codex --set SAGENT_VOLUME_SUFFIX=$VOLUME_SUFFIX-other"; do
        mkdir -p "$TEST_DIR/b" && cd "$TEST_DIR/b" && git init -q .
        # shellcheck disable=SC2086 # several words
        marks_seen sagent $agent
        assert_equal "$output" ""
        # shellcheck disable=SC2016,SC2086
        as_root_everywhere 'case $1 in /dev/shm | /etc/*) ;; *) rm -rf "$1" 2>/dev/null ;; esac; true' sagent $agent
    done

    cd "$WORKSPACE"
    assert_equal "$(grep -rl "$MARK" "$HOME"/.{claude,codex,local/state/sagent/{copies,logs}-1} | sort)" "$on_host"
    marks_seen sclaude && assert_equal "$output" "$claudes"
    marks_seen scodex && assert_equal "$output" "$codexes"
    launch sagent changes apply idea && assert_status 0
}

@test "the home is at the host's path, and the documented paths lead to the same things" {
    mkdir -p "$HOME"/{notes,dotfiles,.ssh,src/app,src/unseen}
    echo noted >"$HOME/notes/today" && echo token >"$HOME/dotfiles/npmrc" && ln -s dotfiles/npmrc "$HOME/.npmrc"
    cd "$HOME/src/app"
    inside sclaude --mount "$HOME/notes" --mount "$HOME/.npmrc" --mount "$HOME/.ssh:rw" <<'EOS'
echo "$HOME $CLAUDE_CONFIG_DIR"
cat ~/notes/today /home/agent/notes/today ~/.npmrc /home/agent/.npmrc | xargs
echo dropped >~/sagent-drop/file
[ ~/.claude -ef /sclaude-config ] && [ ~agent -ef ~ ] && [ ! -e /scodex-config/. ]
ls ~/src
tr : '\n' <<<"$PATH" | grep -x ~/.local/bin
EOS
    assert_lines "$HOME $HOME/.claude" "noted noted token token" app "$HOME/.local/bin"
    assert_equal "$(<"$HOME/sagent-drop/file") $(ls -A "$HOME/.ssh")" "dropped "
    assert_equal "$(image_tag)" "$(image_tag "HOME=$TEST_DIR")"
}

@test "a link that one run leaves in the home cannot move the next run's mounts" {
    mkdir "$HOME/notes" && echo secret >"$HOME/notes/today"
    inside sclaude --mount "$HOME/notes" <<<true
    inside <<<'rmdir ~/notes; ln -s /etc/ssl ~/notes'
    launch sclaude --mount "$HOME/notes" shell -c 'echo ran'
    assert_status 125
    assert_equal "$output" ""
    inside sclaude --mount "$HOME/notes" <<<'cat ~/notes/today; ls /etc/ssl'
    assert_lines secret certs
}

@test "worktrees share a home, and a removed one's nested volumes are named before they are deleted" {
    [[ ! $(why_not_nested) ]] || skip "$(why_not_nested)"
    use_own_volumes
    git init -q . && git -c user.name=T -c user.email=t@example.test commit -qm first --allow-empty && git worktree add -q ../linked
    inside <<<'echo shared >~/note; docker volume create stays'
    cd ../linked
    inside <<<'cat ~/note; docker volume create database'
    assert_lines shared
    cd "$WORKSPACE" && git worktree remove ../linked
    launch sagent projects --json
    assert_equal "$(jq -c '[.projects[] | [(.volumes | length), (.folders[] | [.exists, .nested_volumes])]]' <<<"$output")" \
        '[[3,[false,["database"]],[true,["stays"]]]]'
    launch SAGENT_ASSUME_YES=1 sagent projects remove ../linked
    assert_status 0
    assert_contains "$stderr" "with the nested volume database"
    inside <<<'cat ~/note; ls -d ~/.local/share/containers/*/*/*/storage/volumes/*/ | xargs -n 1 basename'
    assert_equal "$(xargs <<<"$output")" "shared stays"
    launch SAGENT_ASSUME_YES=1 sagent projects remove
    assert_status 0
    assert_equal "$(volumes_with_suffix "$VOLUME_SUFFIX" | grep project)" ""
}

@test "a worktree that the agent makes beside a project in the home folder reaches the host" {
    mkdir "$HOME/app" && cd "$HOME/app"
    git init -q . && git -c user.name=T -c user.email=t@example.test commit -qm first --allow-empty
    inside <<<'git worktree add -q ../feature && echo draft >../feature/uncommitted'
    eval "$(sed -n 's/.*to put it in its place: //p' <<<"$stderr")"
    assert_equal "$(git -C ../feature status --porcelain)" "?? uncommitted"
}
