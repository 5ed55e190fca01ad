#!/usr/bin/env bash
# The figures in docs/performance.md: medians of alternating runs, in a scratch home. Needs bash 5.
# Usage: bench.sh docker|podman|auto
set -euo pipefail
: "${BUILD_DIR:?}" "${ROUNDS:=9}"

# shellcheck source=../support/scratch.bash
source "$(dirname "$0")/../support/scratch.bash"
# shellcheck source=../support/network.bash
source "$SUPPORT/network.bash"
choose_engine "$1"
make_scratch
trap remove_scratch EXIT

# compare LABEL COMMAND [LABEL COMMAND]...: the first is the reference.
compare() {
    local commands=("$@") times=() round i start median reference=
    for ((round = 0; round <= ROUNDS; round++)); do
        for ((i = 1; i < $#; i += 2)); do
            start=${EPOCHREALTIME/[.,]/}
            eval "${commands[i]}" </dev/null >/dev/null 2>"$SCRATCH/errors" || { cat "$SCRATCH/errors" >&2 && exit 1; }
            ((round == 0)) || times[i]+="$(((${EPOCHREALTIME/[.,]/} - start) / 1000)) "
            sleep "${PAUSE:-0}"
        done
    done
    for ((i = 1; i < $#; i += 2)); do
        median=$(xargs -n 1 <<<"${times[i]}" | sort -n | sed -n "$((ROUNDS / 2 + 1))p")
        printf '%-52s %6d ms  %4d%%\n' "${commands[i - 1]}" "$median" $((100 * median / ${reference:=$median}))
    done
    echo
}

# make_repository FILES: and enters it.
make_repository() {
    local folder
    mkdir "$SCRATCH/$1" && cd "$SCRATCH/$1"
    for ((folder = 0; folder < $1 / 100; folder++)); do
        mkdir "$folder" && seq -f "$folder line %g" 5000 | split -l 50 - "$folder/"
    done
    git init -q && git add . && git -c gc.auto=0 commit -qm files && git gc -q
    sleep 3 # a file this fresh is read again at every checkpoint
}

mkdir -p "$HOME/.claude/skills/"skill{1..50} "$HOME/.config/gh"
for skill in "$HOME/.claude/skills/"*; do seq 200 >"$skill/SKILL.md"; done
echo '{"claudeAiOauth": {"accessToken": "fake", "expiresAt": 1}}' >"$HOME/.claude/.credentials.json"
printf '[user]\nname = Bench\nemail = bench@example.test\n' >"$HOME/.gitconfig"
printf 'github.com:\n  user: bench\n  oauth_token: fake\n' >"$HOME/.config/gh/hosts.yml"
with_env ANTHROPIC_API_KEY=fake

make_repository 5000
isolated sclaude shell -c true </dev/null
mkdir "$SCRATCH/run"
floor=$(isolated sclaude --dry-run shell 2>/dev/null |
    sed -E "s#source=[^,]*/runs/[0-9a-f]+/shared#source=$SCRATCH/run#; s# (sagent-sandbox:[0-9a-f]+) .*# --entrypoint true \\1#")
compare "The engine's own command, running true" "isolated $floor" \
    "A no-op, with every default on" "isolated sclaude shell -c true" \
    "The same without a checkpoint (5,000 files)" "isolated SAGENT_CHECKPOINT=0 sclaude shell -c true" \
    "With allowlist and the broker" "isolated SAGENT_CREDENTIALS=broker sclaude --network allowlist shell -c true"

# The rest of each run goes on in the background, so a pause follows it.
until_started() { read -r < <(isolated sclaude "$@" shell -c echo); }
PAUSE=1 compare "Until the command starts" until_started \
    "The same behind the gate" "until_started --network allowlist"

make_repository 50000
compare "Without a checkpoint (50,000 files)" "isolated SAGENT_CHECKPOINT=0 sclaude shell -c true" \
    "With one" "isolated sclaude shell -c true"

mkdir "$SCRATCH/download" && cd "$SCRATCH/download"
start_mock
use_mock
download="curl -fsS --cacert mock.pem --resolve big.example.test:443:$MOCK -o /dev/null -w '%{speed_download}' https://big.example.test/big/2000"
for network in open allowlist; do
    speed=$(isolated sclaude --network $network --allow-host big.example.test --allow-host "$MOCK" shell -c "$download" </dev/null 2>/dev/null)
    printf '%-52s %6d MB/s\n' "A 2 GB download over TLS, $network" $((speed / 1000000))
done
