#!/usr/bin/env bats
# Nested containers. The tests share one project, so that its store has the image that setup_file makes.

# shellcheck source=../support/e2e.bash
source "$BATS_TEST_DIRNAME/../support/e2e.bash"

export_debian() {
    local container
    container=$(engine create --pull=never docker.io/library/debian:13-slim true 2>/dev/null ||
        engine create --pull=never sagent-base:trixie true)
    engine export --output debian.tar "$container"
    engine rm "$container" >/dev/null
}

setup_file() {
    e2e_setup
    export PROJECT=$WORKSPACE
    [[ ! $(why_not_nested) ]] || return 0
    cp -R "$BATS_TEST_DIRNAME/nested/." .
    export_debian
    inside <<'EOS'
npm install --no-audit --no-fund --omit=optional --ignore-scripts testcontainers@11 &
docker import debian.tar debian-local
DOCKER_BUILDKIT=0 docker build --tag base --file Dockerfile.base .
docker save --output base.tar base
echo open >word
ssh-keygen -q -t ed25519 -N '' -f key
wait $!
EOS
}

teardown() {
    e2e_teardown
    remove_containers_under "$PROJECT"
}

in_project() {
    [[ ! $(why_not_nested) ]] || skip "$(why_not_nested)"
    cd "$PROJECT" || return
}

# build_with_mounts COMMANDS [NAME=VALUE...]: builds twice, runs the result, then runs COMMANDS.
build_with_mounts() {
    inside "${@:2}" sclaude --env https_proxy=http://127.0.0.1:9 <<EOS
podman rmi --force --ignore mounts shop-web >&2 # an earlier test's would pass for this one's
for round in 1 2; do
    docker build --tag mounts --file Dockerfile.mounts --build-arg ROUND=\$round \
        --secret id=word,src=word --ssh default=key . >&2
done
docker run --rm mounts
echo "in the image: \$(podman unshare sh -c 'cd "\$(podman image mount mounts)" && find dev run -name "sagent*" -o -name word')"
[ -d /usr/local/share/ca-certificates/sagent ] && echo "extra: yes" || echo "extra: no"
$1
EOS
    assert_lines "cache: 1 2" "secret: open" "ssh: a socket" "proxy: http://127.0.0.1:9" "in the image: "
    assert_lines "authorities: $(sed -n 's/^extra: //p' <<<"$output")"
}

@test "two sandboxes run the same Compose project and Testcontainers at once" {
    in_project
    local name
    isolated sclaude shell -c './stack.sh one two' </dev/null >one.out 2>one.err 3>&- &
    STARTED_PIDS+=($!)
    # Under the other name, because a second `sclaude shell` would join the first.
    isolated scodex shell -c './stack.sh two one' </dev/null >two.out 2>two.err 3>&- || fail "$(cat two.*)"
    wait $! || fail "$(cat one.*)"
    for name in one two; do
        output=$(<"$name.out")
        assert_lines "answer: 42" "running: shop-db-1 shop-web-1" "server: 999" "tmpfs: 750 999 200M noexec" \
            "left: 0" "testcontainers: reached"
        (($(sed -n 's/^seconds to go down: //p' <<<"$output") < 15))
    done
    # Only the first slot has the image that setup_file made.
    assert_equal "$(grep -h ^had one.out two.out | sort | xargs)" "had the image: no had the image: yes"
    assert_equal "$(grep -h ^slot one.out two.out | sort | xargs)" "slot: 0 slot: 1"
}

@test "a privileged container gets the sandbox's files and the agent's rights, no more" {
    in_project
    touch "$HOME/on-the-host"
    inside sclaude --env "OUTSIDE=$HOME/on-the-host" <<'EOS'
touch /tmp/in-the-sandbox
docker run --rm --privileged --volume /:/host --env OUTSIDE base bash -c "$(declare -f report)"'
    report "the sandbox" test -e /host/tmp/in-the-sandbox
    report "the host" test -e "/host$OUTSIDE"
    report "system files" touch /host/etc/passwd
    report "kernel settings" test -w /proc/sys/kernel/core_pattern
    touch /host/tmp/made'
report "its root is the agent" test -O /tmp/made
report "root is delegated" grep -q '^agent:0:' /etc/subuid /etc/subgid
getcap /usr/bin/new[ug]idmap
stat -c 'mode: %a' /usr/bin/new[ug]idmap | uniq | xargs
EOS
    assert_lines "the sandbox: yes" "the host: no" "system files: no" "kernel settings: no" \
        "its root is the agent: yes" "root is delegated: no" "mode: 755" \
        "/usr/bin/newuidmap cap_setuid=ep" "/usr/bin/newgidmap cap_setgid=ep"
}

@test "the service starts on first use, and comes back after a crash or a stale socket" {
    in_project
    inside <<'EOS'
service='^/usr/bin/podman system service'
answers() { timeout 30 sh -c 'until curl -fs -m 10 --unix-socket /var/run/docker.sock http://podman/_ping; do sleep 0.2; done'; }
report "running when idle" pgrep -x 'podman|buildkitd|catatonit|python3'
report "first use" curl -fsS --unix-socket /var/run/docker.sock http://podman/_ping
docker run --detach --name kept base sleep 300 >&2
report "a build service" pgrep -x buildkitd
kill -KILL $(pgrep -Af "$service")
report "after a crash" answers
python3 -c 'import os, socket; socket.socket(socket.AF_UNIX).bind("/run/podman/stale"); os.rename("/run/podman/stale", "/run/podman/podman.sock")'
report "after a stale socket" answers
kill -KILL $(pgrep -Ax sagent-guest) $(pgrep -Af "$service")
sleep 0.5
report "after losing the manager" docker exec kept true
echo "piped: $(echo through | docker exec --interactive kept cat)"
docker rm --force kept >&2
# As Testcontainers' Ryuk does it.
report "from a container" docker run --rm --volume /var/run/docker.sock:/var/run/docker.sock base test -w /var/run/docker.sock -a -S /var/run/docker.sock
EOS
    assert_lines "running when idle: no" "first use: yes" "a build service: no" "after a crash: yes" \
        "after a stale socket: yes" "after losing the manager: yes" "piped: through" "from a container: yes"
}

@test "after kill -9 the next sandbox has the same store, and another project does not" {
    in_project
    start_sandbox sclaude
    inside <<'EOS'
docker run --rm --volume saved:/saved base sh -c 'echo rows >/saved/table'
docker compose up --wait db
EOS
    engine kill "$(containers_under "$PROJECT")"
    wait_for 30 is_gone "$SANDBOX_PID"
    inside <<'EOS'
echo "slot: $(basename "$(readlink /run/podman/store)")"
docker run --rm --volume saved:/saved base cat /saved/table
report "the stack starts again" docker compose up --wait db
docker compose down >&2
EOS
    assert_lines "slot: 0" rows "the stack starts again: yes"
    cd "$WORKSPACE"
    inside <<<'docker images --quiet && docker volume ls --quiet'
    assert_equal "$output" ""
}

@test "with no route, a container still reaches a proxy on the sandbox's loopback" {
    in_project
    inside sclaude --network none --env http_proxy=http://127.0.0.1:3128 <<'EOS'
printf 'HTTP/1.0 200 OK\r\n\r\nthrough the proxy\n' >/tmp/answer
socat TCP-LISTEN:3128,bind=127.0.0.1,fork SYSTEM:'read request; cat /tmp/answer' >&2 &
docker load --input base.tar >&2 # a restricted network has volumes of its own
docker run --rm base busybox wget -qO- http://site.invalid/
EOS
    assert_lines "through the proxy"
}

@test "Podman's builder handles stages, mounts, the proxy and the authorities" {
    in_project
    build_with_mounts 'report BuildKit pgrep -x buildkitd' SAGENT_ENV=DOCKER_BUILDKIT=0
    assert_lines "BuildKit: no"
}

@test "BuildKit does too, exports OCI, serves Compose and comes back after a crash" {
    in_project
    [[ $BUILDKIT_ARCHIVE ]] || skip "SAGENT_BUILDKIT_ARCHIVE is not set"
    build_with_mounts "$(
        cat <<'EOS'
kill -KILL "$(pgrep -x buildkitd)"
docker buildx build --output type=oci,dest=/tmp/oci.tar . >&2
tar -tf /tmp/oci.tar oci-layout
docker compose build --progress plain 2>&1 | grep -o 'exporting to docker image format' | uniq
report "loaded" docker run --rm shop-web test -x /www/cgi-bin/query
report "recorded" grep '^buildkit [0-9]' /opt/sagent/versions
EOS
    )" "SAGENT_BUILDKIT_ARCHIVE=$BUILDKIT_ARCHIVE"
    assert_lines oci-layout "exporting to docker image format" "loaded: yes" "recorded: yes"
}

@test "BuildKit finds Podman's images as they are now, through build, buildx and Compose" {
    in_project
    [[ $BUILDKIT_ARCHIVE ]] || skip "SAGENT_BUILDKIT_ARCHIVE is not set"
    inside "SAGENT_BUILDKIT_ARCHIVE=$BUILDKIT_ARCHIVE" sclaude --network none --env REGISTRY_HTTP_ADDR=nonsense <<'EOS'
docker load --input base.tar >&2 # a restricted network has volumes of its own
cd "$(mktemp -d)"
# donor NAME WORD: an image that only Podman has.
donor() { echo "$2" >word && tar -c word | podman import - "$1" >&2; }
printf 'FROM base\nCOPY --from=donor /word /word\nCMD ["cat", "/word"]\n' >Dockerfile
echo 'services: {taker: {build: ., image: taker}}' >compose.yaml
for builder in "build --tag taker ." "buildx build --tag taker ." "compose --project-name local build"; do
    donor donor "from ${builder%% *}"
    docker $builder >&2 && docker run --rm --network none taker
done
donor ghcr.io/team/donor:1 "with a registry's name"
docker build --tag taker --build-context donor=docker-image://ghcr.io/team/donor:1 . >&2 && docker run --rm --network none taker
report "BuildKit" pgrep -x buildkitd
report "with --pull" docker build --pull .
report "after that" docker build .
podman rmi donor >&2
report "once removed" docker build .
EOS
    assert_lines "from build" "from buildx" "from compose" "with a registry's name" "BuildKit: yes" "with --pull: no" \
        "after that: yes" "once removed: no"
}

@test "256 orphans under a limit of 64 tasks leave no zombies" {
    if limits_are_enforced; then settings PIDS_LIMIT_NESTED=64; fi
    inside <<'EOS'
for _ in {1..256}; do (sleep 0.01 &); sleep 0.005; done
sleep 1
echo "zombies: $(ps -e -o stat= | grep -c Z)"
EOS
    assert_lines "zombies: 0"
    refute_contains "$stderr" "fork"
}

@test "the crun wrapper signals one container's processes, and never passes --all on" {
    in_project
    inside <<'EOS'
# crun as it is on cgroup v2, where --all means every process in the sandbox.
cat >/tmp/crun <<'EOF'
#!/bin/sh
case " $* " in *" --all "* | *" -a "*) touch /tmp/signalled-everything ;; *) exec /usr/bin/crun "$@" ;; esac
EOF
chmod +x /tmp/crun
sleep 1001 >&2 &
target=$(podman run --detach base sh -c '(sleep 1002 &); exec sleep 1003')
podman run --detach --name bystander base sleep 1004 >&2
podman exec --detach --user 999 "$target" sleep 1005 >&2
sleepers() { pgrep -a -x sleep | awk '$3 > 1000 { print $3 }' | sort | xargs; }
echo "before: $(sleepers)"
SAGENT_CRUN=/tmp/crun podman unshare /opt/sagent/libexec/crun kill --all no-such-container 9
SAGENT_CRUN=/tmp/crun podman unshare /opt/sagent/libexec/crun --log-format json kill --all "$target" 15
podman wait "$target" >&2
echo "after: $(sleepers)"
report "passed on" test -e /tmp/signalled-everything
podman rm --force --time 0 "$target" bystander >&2
EOS
    assert_lines "before: 1001 1002 1003 1004 1005" "after: 1001 1004" "passed on: no"
}

@test "with --no-docker, docker and podman say how to turn nested containers on" {
    local program
    for program in docker podman; do
        launch sclaude --no-docker shell -c "$program ps"
        assert_refused 'nested containers are off.*--docker'
    done
}
