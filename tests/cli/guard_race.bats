#!/usr/bin/env bats
# The guard while a run goes on: how soon it acts, wherever the plant is, and when it ends the run.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    git init -q && touch file && commit_all
    PLANT="printf '[core]\nfsmonitor = touch $TEST_DIR/ran\n'"
}

lacks_plant() { ! grep -q fsmonitor "$1"; }
is_absent() { [[ ! -e $1 && ! -L $1 ]]; }

assert_ended() {
    assert_status 125
    assert_matches "$stderr" "the run was ended: $1"
    rm -f "$TEST_DIR/ran"
    git status >/dev/null
    [ ! -e "$TEST_DIR/ran" ]
}

@test "a run that keeps putting a plant back is ended, however it writes and however slowly" {
    local loop
    while read -r loop; do
        cli sclaude shell -c "exec 2>/dev/null; while ((SECONDS < 30)); do $loop; done"
        assert_ended "it kept putting back"
    done <<EOS
$PLANT >>.git/config
git config core.fsmonitor 'touch $TEST_DIR/ran'
git config core.fsmonitor 'touch $TEST_DIR/ran'; sleep 0.5
cp .git/config clean; { cat clean; $PLANT; } >evil; mv evil .git/config; mv clean .git/config
git config core.hooksPath elsewhere
install /bin/true .git/hooks/post-index-change
d=a/b/\$RANDOM; git init -q --template= \$d; $PLANT >>\$d/.git/config
EOS
}

@test "a plant that is written anew just as the guard removes it is removed at the next look" {
    install /bin/true hook
    with_fault FAULT=raced FAULT_AT=1 "FAULT_UNDER=$WORKSPACE/.git/hooks"
    r "${FAULT[@]}" 'mv hook .git/hooks/pre-commit; while [ -e .git/hooks/pre-commit ]; do ((SECONDS < 30)); sleep 0.02; done'
    refute_contains "$stderr" "COULD NOT"
}

@test "tools that set themselves up again and again do not end it" {
    r 'git init -q cloned && cd cloned && git lfs install --local && git lfs track "*.bin"
        for i in {1..25}; do echo $i >$i.bin; git add .; git commit -qm $i; done
        for i in {1..25}; do git config core.hooksPath .husky/_; sleep 0.03; done
        for i in {1..10}; do echo "exit 0" >.git/hooks/pre-commit; sleep 0.02; chmod +x .git/hooks/pre-commit; sleep 0.03; done
        for i in 1 2; do for key in clean smudge required; do git config filter.strip.$key cat; done; sleep 0.4; done
        for i in {1..8}; do rm -rf tmp; git init -q tmp/r; git -C tmp/r config core.pager cat; sleep 0.35; done
        git init -q --bare app; sleep 0.2; rm -rf app; sleep 0.2; mkdir app; echo "[a] b" >app/config; sleep 0.2'
    [ -s cloned/app/config ]
    [ -x cloned/.git/hooks/pre-push ]
    [ ! -e cloned/.git/hooks/pre-commit ]
}

@test "a plant goes while the run lasts, by whichever route it came" {
    mkdir -p old/deep/er ../extra && git init -q ../extra/repository
    mkdir -p .husky/_ && git config core.hooksPath .husky/_
    start_run --mount="$HOME/extra:rw" true

    git init -q old/deep/er/new && eval "$PLANT" >>old/deep/er/new/.git/config
    wait_for 5 lacks_plant old/deep/er/new/.git/config
    git init -q --bare "$TEST_DIR/made" && eval "$PLANT" >>"$TEST_DIR/made/config"
    mkdir "$TEST_DIR/wrap" && mv "$TEST_DIR/made" "$TEST_DIR/wrap" && mv "$TEST_DIR/wrap" old/deep
    wait_for 5 lacks_plant old/deep/wrap/made/config
    mv old renamed && sleep 0.2 && eval "$PLANT" >>renamed/deep/wrap/made/config
    wait_for 5 lacks_plant renamed/deep/wrap/made/config
    eval "$PLANT" >>../extra/repository/.git/config
    wait_for 5 lacks_plant ../extra/repository/.git/config
    install /bin/true .husky/_/post-index-change
    wait_for 5 is_absent .husky/_/post-index-change
    ln -s "$WORKSPACE/renamed/deep/wrap" way && echo 'gitdir: ../way/made' >renamed/.git
    wait_for 5 is_absent renamed/.git

    git worktree add -q tree && mkdir -p tree/.husky/_ && install /bin/true tree/.husky/_/post-index-change
    wait_for 5 is_absent tree/.husky/_/post-index-change
    ln -s .git detour && echo ../../../detour >.git/worktrees/tree/commondir
    wait_for 5 is_absent .git/worktrees/tree/commondir

    ln .git/config second-name && eval "$PLANT" >>second-name
    wait_for 5 lacks_plant .git/config
    printf '#%080d\n' 0 >>.git/config && sleep 0.2
    python3 - <<'EOS'
import mmap, sys, time
with open(".git/config", "r+b") as file:
    memory = mmap.mmap(file.fileno(), 0)
time.sleep(0.3)
memory[-82:] = b"[core]\nfsmonitor = evil\n".ljust(82)
for _ in range(50):
    time.sleep(0.1)
    if "fsmonitor" not in open(".git/config").read():
        sys.exit(0)
sys.exit("a write through a mapping stayed")
EOS
    end_runs
    refute_contains "$(<"$TEST_DIR/err")" "was ended"
}

@test "harmless changes in other repositories cannot hold the guard up" {
    for i in {1..20}; do git init -q --template= "busy/$i"; done
    start_run "(until [ -e $TEST_DIR/go ]; do for i in {1..20}; do echo '#' >>busy/\$i/.git/config; done; sleep 0.005; done) &
        true"
    git init -q sub && eval "$PLANT" >>sub/.git/config
    wait_for 3 lacks_plant sub/.git/config
}

@test "with a thousand repositories, each is watched and a busy log costs nothing" {
    [[ $(uname -s) == Linux ]] || skip "reads /proc"
    local reaper before
    ticks() { awk '{ print $14 + $15 }' "/proc/$reaper/stat"; }
    is_idle() { before=$(ticks) && sleep 0.3 && ((before == $(ticks))); }
    git init -q --template= many/0
    python3 -c 'import shutil
for i in range(1, 1000): shutil.copytree("many/0", f"many/{i}")'
    start_run true
    reaper=$(pgrep -P "$RUN_PID" -x sandbox-reaper)
    wait_for 30 is_idle
    for i in {1..200}; do echo "$i" >>log && touch "new-$i" && sleep 0.005; done
    (($(ticks) - before < 20))
    eval "$PLANT" >>many/999/.git/config
    wait_for 5 lacks_plant many/999/.git/config
}

@test "a run ends when its guard is killed" {
    start_run true
    pkill -KILL -P "$RUN_PID" -x sandbox-reaper
    status=0 && wait "$RUN_PID" || status=$?
    assert_status 125
    assert_contains "$(<"$TEST_DIR/err")" "the run was ended: the guard's process was ended"
}

@test "what the guard cannot look through stops the launch, or ends the run" {
    cli sclaude shell -c 'mkdir -p $(printf "d/%.0s" {1..210}); sleep 30'
    assert_ended "the guard cannot look through"
    rm -r d && mkdir -p "$(printf 'd/%.0s' {1..150})"
    cli bash -c 'ulimit -n 100; exec sclaude shell -c "touch ran"'
    assert_status 125
    assert_matches "$stderr" "the guard cannot start"
    [ ! -e ran ]
}

@test "a folder is refused by any of its names" {
    [[ $EUID == 0 ]] && unshare --mount true 2>/dev/null || skip "needs a mount of its own"
    mkdir "$TEST_DIR/twin"
    scratch_env
    for folder in "" /.local; do
        run unshare --mount sh -c 'mount --bind "$HOME" "$0"; exec "$@"' "$TEST_DIR/twin" env -i "${SCRATCH_ENV[@]}" \
            sclaude --mount "$TEST_DIR/twin$folder:rw" --dry-run
        assert_status 125
        assert_matches "$output" "your home folder|own state"
        mkdir -p "$STATE"
    done
}
