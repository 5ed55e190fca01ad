# shellcheck shell=bash
# What the benchmark and the stress test share: a lived-in home, repositories, and the engine's bare command.
# Both need Linux and bash 5, and take the engine (docker, podman or auto) as their argument.
: "${BUILD_DIR:?}"

# shellcheck source=../support/scratch.bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/scratch.bash"
choose_engine "$1"
make_scratch
trap remove_scratch EXIT

now_ms() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }

# print_figure LABEL NUMBER UNIT [REFERENCE]
print_figure() {
    awk -v label="$1" -v number="$2" -v unit="$3" -v reference="${4:-}" 'BEGIN {
        printf "%-56s %8s %-4s%s\n", label, number, unit, reference ? sprintf(" %6.2f x", number / reference) : "" }'
}

furnish_home() {
    local skill
    mkdir -p "$HOME/.claude/skills/"skill{1..50} "$HOME/.config/gh"
    for skill in "$HOME/.claude/skills/"*; do seq 200 >"$skill/SKILL.md"; done
    echo '{"claudeAiOauth": {"accessToken": "fake", "expiresAt": 1}}' >"$HOME/.claude/.credentials.json"
    echo '{"hasCompletedOnboarding": true, "theme": "light"}' >"$HOME/.claude.json"
    printf '[user]\nname = Bench\nemail = bench@example.test\n' >"$HOME/.gitconfig"
    printf 'github.com:\n  user: bench\n  oauth_token: fake\n' >"$HOME/.config/gh/hosts.yml"
}

# make_repository PATH FILES: and enters it.
make_repository() {
    local folder
    mkdir -p "$1" && cd "$1" || return
    for ((folder = 0; folder < $2 / 100; folder++)); do
        mkdir "$folder" && seq -f "$folder line %g" 5000 | split -l 50 - "$folder/"
    done
    git init -q && git add . && git -c gc.auto=0 commit -qm files && git gc -q
}

# bare_command PROGRAM: what sagent would have the engine run here, unnamed and with another entrypoint.
# The folder around the workspace is left out: the engine would fill it with mount points that belong to root.
# A network of Podman as root holds one container, so those use the default bridge.
bare_command() {
    mkdir -p "$SCRATCH/run"
    [[ -e $SCRATCH/seccomp.json ]] || isolated sclaude shell -c 'echo; sleep 2' </dev/null 2>/dev/null |
        { read -r && cp "$HOME"/.local/state/sagent/runs/*/seccomp.json "$SCRATCH" && cat; }
    isolated sclaude --dry-run shell 2>/dev/null | sed -E "s# --name [^ ]+##
        s#seccomp=[^ ]*#seccomp=$SCRATCH/seccomp.json#
        s# --network sagent-0 # --network bridge #
        s# --mount [^ ]*/state/sagent/beside-1/[^ ]*##
        s#source=[^,]*/state/sagent/[^,]*#source=$SCRATCH/run#g
        s# (sagent-sandbox:[0-9a-f]+) .*# --entrypoint $1 \\1#"
}
