#!/usr/bin/env bats
# What a checkpoint covers, how it is shown, and what it costs.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

@test "ignored data comes back after a clean, an edit in place and a move" {
    git init -q && echo data/ >.gitignore && commit_all
    mkdir data && random_file data/set 5000000
    local before script
    before=$(tree)
    for script in 'git clean -qfdx' 'printf x | dd of=data/set seek=3000000 bs=1 conv=notrunc' 'mv data dataset'; do
        r "$script"
        undo
        diff <(tree) - <<<"$before"
    done
}

@test "a folder that ignores itself is shown and undone" {
    git init -q
    r 'mkdir -p out/sub; echo new >out/sub/f; echo "*" >out/.gitignore; echo "* -diff" >.gitattributes'
    changes diff
    assert_lines "+++ b/out/sub/f" +new
    undo
    [ ! -e out ]
}

@test "a folder is left out only if it is rebuildable and git ignores it, wherever git reads that from" {
    git init -q
    mkdir -p "${CONF%/*}" && echo 'SAGENT_REBUILDABLE = build, dist, target, Pods' >"$CONF"
    mkdir -p "$HOME/.config/git" node_modules env build dist/sub target Pods cache lib/__pycache__
    touch env/pyvenv.cfg cache/CACHEDIR.TAG
    echo node_modules >"$HOME/.config/git/ignore"
    echo /env/ >.git/info/exclude
    printf 'dist/\nPods\n__py*\n!lib/__pycache__\n' >.gitignore
    echo '*' >cache/.gitignore
    git init -q inner && mkdir inner/target && echo target >inner/.gitignore
    for folder in node_modules env build dist/sub target Pods cache lib/__pycache__ inner/target; do echo old >$folder/f; done
    git add -f Pods/f
    local rewrite='for f in $(find . -name f); do echo new >$f; done'
    r "$rewrite"
    undo
    assert_equal "$(grep -rl '^new' --include=f . | sort | xargs)" "./cache/f ./dist/sub/f ./env/f ./inner/target/f ./node_modules/f"

    echo build >"$HOME/excludes" && git config --global core.excludesFile '~/excludes'
    r 'echo 1 | tee build/f node_modules/f'
    changes
    assert_equal "$output" "changed  node_modules/f"
    r SAGENT_REBUILDABLE=none 'echo 2 >build/f'
    changes
    assert_equal "$output" "changed  build/f"
}

@test "a run cannot take a covered folder out of the checkpoint, and what was left out is never deleted" {
    git init -q && mkdir data node_modules && echo precious >data/f && echo node_modules >.gitignore
    r 'echo "*" >data/.gitignore; touch data/CACHEDIR.TAG; echo changed >data/f; rm .gitignore; touch node_modules/new'
    undo
    assert_equal "$(ls -A data) $(<data/f) $(ls node_modules)" "f precious new"
}

@test "past the limit only the largest items are left out, and are named at launch and when touched" {
    with_env SAGENT_CHECKPOINT_LIMIT=8m
    mkdir photos && truncate -s 9m video && random_file small 2000000 && echo one >work
    for n in {1..90}; do truncate -s 100k "photos/$n"; done
    r 'echo two >work; rm small'
    assert_equal "$(grep -E '^  .*MiB' <<<"$stderr" | xargs)" "photos (8.8 MiB) video (9 MiB)"
    assert_matches "$stderr" 'SAGENT_PROTECT.*SAGENT_CHECKPOINT_LIMIT'
    refute_contains "$stderr" touched
    undo
    assert_equal "$(<work) $(wc -c <small)" "one 2000000"

    r 'echo x >>photos/7; mv video film'
    assert_matches "$stderr" 'changed photos'
    assert_matches "$stderr" 'deleted video'
    undo
    assert_matches "$stderr" 'video .deleted; past'
    [ -e film ]
}

@test "runs that change nothing evict nothing, and twenty that change something are kept" {
    echo precious >precious
    r 'rm precious'
    for _ in {1..22}; do r true; done
    undo
    assert_equal "$(<precious)" precious
    for _ in {1..20}; do undo; done
    assert_equal "$(listed '[.runs[] | select(.summary != "") | .id] | [length, min]')" '[20,25]'
    for _ in {1..60}; do r 'date +%N >>count'; done
    (($(find "$STATE" -name '*.pack' | wc -l) < 100))
    undo 86
    assert_equal "$(wc -l <count)" 41
}

@test "a file that grows is stored once, and the history is trimmed by size" {
    random_file log 20000000
    for _ in {1..12}; do r 'head -c 100 /dev/urandom >>log'; done
    (($(du -sk "$STATE" | cut -f1) < 25000))
    rm log && rm -r "$STATE"
    with_env SAGENT_CHECKPOINT_LIMIT=12m
    local said=
    for _ in {1..12}; do r 'head -c 10000000 /dev/urandom >data' && said+=$stderr; done
    assert_matches "$said" 'forgot .* older checkpoint'
    (($(du -sk "$STATE" | cut -f1) < 80000))
    for id in $(listed '.runs[].id'); do undo "$id"; done
}

@test "a sparse file stays sparse, in the store and after an undo" {
    truncate -s 300m disk.img && echo end >>disk.img
    r 'rm disk.img'
    undo
    assert_equal "$(tail -c 4 disk.img)" end
    (($(du -sk disk.img "$STATE" | awk '{ sum += $1 } END { print sum }') < 2000))
}

@test "the diff goes on past a NUL, applies, names what it cannot show, and has a summary" {
    seq 5 >edited && echo gone >'old name' && cp -R . "$TEST_DIR/original"
    r '{ seq 3000; printf "\0"; } >a.log; echo hi >b.c; sed -i 2d edited; rm old*; truncate -s 40m big'
    isolated sagent changes diff >"$TEST_DIR/patch"
    grep -aqx '+hi' "$TEST_DIR/patch"
    grep -aq '^# added big (too large to compare' "$TEST_DIR/patch"
    (cd "$TEST_DIR/original" && git apply "$TEST_DIR/patch" && cmp b.c "$WORKSPACE/b.c" && cmp edited "$WORKSPACE/edited")
    changes diff --stat
    assert_equal "$(grep -v '^#' <<<"$output" | tr -s ' ')" \
        $'a.log +3001 -0\nb.c +1 -0\nedited +0 -1\nold name +0 -1\n5 paths changed, +3002 -2'
}

@test "a damaged store is an error, never an empty answer or wrong content" {
    random_file large 3000000 && echo one >small
    r 'echo two | tee large small'
    for block in "$(store)"/contents/blocks/*; do printf x | dd of="$block" conv=notrunc status=none; done
    changes diff
    assert_refused damaged
    changes undo
    assert_refused 'large: the store is damaged'
    assert_equal "$(cat large small | xargs)" "two one"
    rm "$(store)"/contents/git/objects/pack/*
    for command in show diff "undo 1"; do
        # shellcheck disable=SC2086 # two words
        changes $command
        assert_refused damaged
    done
    echo '{"id' >"$(store)/runs/0000000009.json"
    changes
    assert_refused 'run 9 is damaged'
}

@test "a file that cannot be read is left out, and never stored as zeros" {
    can_preload
    cat >"$TEST_DIR/bad.c" <<'EOS'
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t read(int fd, void *bytes, size_t len)
{
    struct stat info;
    return fstat(fd, &info) == 0 && info.st_size == 77777 ? (errno = EIO, -1) : syscall(SYS_read, fd, bytes, len);
}
EOS
    cc -shared -fPIC -o "$TEST_DIR/bad.so" "$TEST_DIR/bad.c"
    random_file bad 77777
    r "LD_PRELOAD=$TEST_DIR/bad.so" 'echo new >bad'
    assert_matches "$stderr" 'changed bad .unreadable'
    undo
    assert_equal "$(<bad)" new
}

@test "a signal during the checkpoint keeps the command from running" {
    random_file large 5000000
    with_fault FAULT=term FAULT_AT=0
    r "${FAULT[@]}" true
    local at last stopped=0
    last=$(od -An -N4 -tu4 "${FAULT[1]#*=}")
    for ((at = 1; at < last; at++)); do
        rm -rf "$STATE" ran
        with_fault FAULT=term FAULT_AT=$at
        cli "${FAULT[@]}" sclaude shell -c 'touch ran'
        [[ ! -e ran ]] || break
        assert_status 143
        stopped=$((stopped + 1))
    done
    # The first that it outlives must come after the record was written.
    assert_equal "$(listed '.runs[0].summary')" '"1 added"'
    ((stopped > 15))
}
