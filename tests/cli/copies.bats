#!/usr/bin/env bats
# Applying, discarding and restoring private copies.

# shellcheck source=../support/bare.bash
source "$BATS_TEST_DIRNAME/../support/bare.bash"

setup() {
    bare_setup
    git init -q && seq 30 >shared && printf 'data/\nnode_modules/\n' >.gitignore && commit_all
}

in_copy() { r --copy "$1"; }
copy_top() { echo "$STATE"/copies-1/*/default/tree; }
subjects() { git log --format=%s "$@" | xargs; }
assert_stays() { assert_equal "$(listed .copies)" '["default"]' && assert_matches "$stderr" "$1"; }

@test "ignored data arrives, and rebuildable folders are only named" {
    mkdir data && echo old >data/old.csv
    in_copy 'echo new | tee data/new.csv >>data/old.csv; mkdir node_modules; touch node_modules/x'
    apply
    assert_equal "$output" "applied default: 1 added, 1 changed"
    assert_matches "$stderr" 'node_modules .in SAGENT_REBUILDABLE'
    assert_equal "$(cat data/* | xargs) $(listed .copies)" "new old new []"
}

with_secrets() {
    mkdir -p secrets deep/config
    echo swordfish | tee .env secrets/key deep/config/key >/dev/null
    with_env 'SAGENT_HIDE=.env, secrets/, deep/config/key'
}
assert_secrets_whole() { assert_equal "$(cat .env secrets/* deep/config/key | xargs)" "swordfish swordfish swordfish"; }

@test "hidden paths are left out of a copy, and do not count as deleted" {
    with_secrets
    ln .env twin
    in_copy 'echo new >file'
    assert_equal "$(cd "$(copy_top)" && grep -rl swordfish .; echo .[a-z]* ./*)" ".git .gitignore ./deep ./file ./shared"
    assert_contains "$(cat "$STATE"/hidden-1/*)" "$WORKSPACE/.env"
    ADDED_ENV=()
    ok sagent changes diff default
    assert_equal "$(awk '/^diff/ { print $NF }' <<<"$output")" b/file
    apply
    assert_equal "$output" "applied default: 1 added"
    assert_secrets_whole
}

@test "what a copy does at or above a hidden path leaves yours alone" {
    with_secrets
    in_copy 'echo mine >.env; mkdir -p secrets; echo mine >secrets/new; rm -r deep'
    changes apply
    assert_status 1
    assert_secrets_whole
    assert_equal "$(cat .env.sagent-default secrets.sagent-default/new | xargs)" "mine mine"
}

@test "commits of a copy cannot change a hidden path either" {
    with_secrets
    in_copy 'echo mine >.env; git add -f .env; git commit -qm agent'
    changes apply --commits
    assert_secrets_whole
    assert_equal "$(<.env.sagent-default)" mine
}

@test "an unfinished copy does not decide what is hidden" {
    with_secrets
    in_copy true
    rm "$(copy_top)/../copy.json"
    in_copy true
    assert_equal "$(grep -rl swordfish "$(copy_top)")" ""
}

@test "every kind of ref arrives, in either object format" {
    for format in sha1 sha256; do
        git init -q --object-format=$format "$format" && cd "$format" && echo 0 >file && commit_all
        in_copy 'work() { echo $1 >file; git commit -qam $1; }
            git checkout -qb side; work side; git checkout -q --detach main; work tagged; git tag -am note v1
            work odd; git update-ref refs/odd/one HEAD; git checkout -q main; work head; git notes add -m noted
            for n in 1 2; do echo stash$n >file; git stash -q; done; git pack-refs --all'
        apply
        assert_equal "$(listed .copies)" '[]'
        for pair in sagent/default:head sagent/default-side:side sagent/default/v1:tagged refs/sagent/default/odd/one:odd \
            sagent/default-stash:stash2 sagent/default-stash-2:stash1; do
            assert_equal "$(git show "${pair%:*}:file")" "${pair#*:}"
        done
        git rev-parse --verify -q refs/sagent/default/notes/commits
        git fsck --no-dangling
        cd ..
    done
}

@test "what git holds and cannot be carried over keeps the copy, through any number of applies" {
    local case
    for case in 'index:echo staged >shared; git add shared; git restore --source=HEAD shared' \
        'nested/.git:git init -q nested; git -C nested commit -q --allow-empty -m inner' \
        'rebase-merge:git commit -q --allow-empty -m x; GIT_SEQUENCE_EDITOR="sed -i s/pick/edit/" git rebase -q -i HEAD~ || true' \
        'worktrees:git worktree add -q --detach second; git -C second commit -q --allow-empty -m detached' \
        'not brought over:git commit -q --allow-empty -m x; echo /elsewhere >.git/objects/info/alternates' \
        'not brought over:git commit -q --allow-empty -m x; git config extensions.refStorage reftable; echo junk >.git/refs/heads/main'; do
        in_copy "${case#*:}"
        for _ in 1 2; do
            apply
            assert_stays "${case%%:*}"
        done
        ok sagent changes discard
        rm -rf second nested
    done
}

@test "staged work that is also in the files arrives, and what was staged before does not keep the copy" {
    echo staged >mine && git add mine && echo edited >mine
    in_copy 'echo new >new; git add new; git status'
    apply
    assert_equal "$(<new) $(listed .copies)" "new []"
}

@test "an applied or discarded copy can be restored for a week" {
    in_copy 'echo one >work'
    ok sagent changes discard
    in_copy 'echo two >work'
    ok sagent changes restore
    assert_matches "$output" 'restored the copy default-2'
    apply default-2
    assert_equal "$(<work) $(listed '[.copies, .restorable]')" 'one [["default"],["default-2"]]'
    undo
    ok sagent changes restore default-2
    apply default-2
    assert_equal "$(<work)" one
    local retired=("$STATE"/copies-1/*/.retired/*)
    mv "${retired[0]}" "${retired[0]%/*}/$((($(date +%s) - 8 * 86400) * 1000)).default-2"
    r true
    changes restore default-2
    assert_usage_error 'kept for a week'
}

@test "some paths can be taken, and the rest later, with nothing merged twice" {
    in_copy 'sed -i 1s/.*/theirs/ shared; mkdir -p new/in; echo a >new/in/a; echo b >new/b; git add -A; git commit -qm work'
    sed -i '1s/.*/ours/' shared
    changes apply default -- shared new/in
    assert_status 1
    assert_equal "$(find new -type f) $(git branch --list 'sagent/*')" "new/in/a "
    apply
    assert_equal "$(<new/b) $(grep -c '^<<<' shared) $(subjects sagent/default)" "b 1 work first"
}

@test "--commits fast-forwards, around loose edits on both sides" {
    git config merge.autoStash true
    echo draft >draft
    in_copy 'sed -i 1s/.*/committed/ shared; git add -A; git commit -qm work; echo loose >theirs'
    sed -i '30s/.*/mine/' shared && echo staged >staged && git add staged
    apply --commits
    assert_lines "fast-forwarded main to its commits"
    assert_equal "$(subjects) | $(git status --short | xargs)" "work first | M shared A staged ?? theirs"
    assert_equal "$(sed -n '1p;$p' shared | xargs) $(git branch --list 'sagent/*')" "committed mine "
    undo
    assert_equal "$(subjects) | $(git status --short | xargs)" "first | M shared A staged ?? draft"
}

@test "--commits merges as git does, following a rename, and runs no hook" {
    in_copy 'sed -i 1s/.*/theirs/ shared; git commit -qam theirs'
    mkdir moved && git mv shared moved/ && git commit -qm ours
    printf '#!/bin/sh\ntouch %s/ran\n' "$TEST_DIR" | tee .git/hooks/{post-merge,reference-transaction,post-index-change} >/dev/null
    chmod +x .git/hooks/*
    apply --commits
    [ ! -e "$TEST_DIR/ran" ]
    assert_equal "$(git log -1 --format='%an %s') $(git log -1 --format=%p | wc -w)" "Test Merge the copy default 2"
    assert_equal "$(head -n 1 moved/shared)|$(git status --short)" "theirs|"
}

@test "the conflicts of --commits are git's own" {
    in_copy 'sed -i 1s/.*/theirs/ shared; echo new >new; git add -A; git commit -qm theirs'
    sed -i '1s/.*/ours/' shared && git commit -qam ours
    changes apply --commits
    assert_status 1
    assert_equal "$(git status --short | xargs) $(grep -c '^<<<' shared)" "A new UU shared 1"
    git -c merge.tool=t -c 'mergetool.t.cmd=cp "$REMOTE" "$MERGED"' -c mergetool.keepBackup=false mergetool -y
    git commit -q --no-edit
    assert_equal "$(head -n 1 shared) $(git log -1 --format=%p | wc -w)|$(git status --short)" "theirs 2|"
}

@test "--commits refuses what it cannot do safely, and changes nothing" {
    git config core.hooksPath hooks
    in_copy 'mkdir hooks; echo evil >hooks/pre-commit; git add -A; git commit -qm hook'
    changes apply --commits
    assert_refused 'hooks/pre-commit'
    git checkout -q --detach
    changes apply --commits
    assert_refused 'no branch is checked out'
    changes apply --commits default -- shared
    assert_usage_error 'in part'
    assert_equal "$(subjects --all)|$(git status --short)" "first|"
}

@test "an unreadable file is named, and does not fail the copy or count as deleted" {
    mkdir shut && echo secret | tee shut/file locked >/dev/null && chmod 0 shut locked
    in_copy 'touch new'
    assert_equal "$(grep -A2 'cannot be read' <<<"$stderr" | tail -n 2 | xargs)" "locked shut"
    apply
    assert_equal "$output $(stat -c %a shut locked | xargs)" "applied default: 1 added 0 0"
}

@test "what is too large for the store keeps the copy, and never overwrites what the store lacks" {
    with_env SAGENT_CHECKPOINT_LIMIT=8m
    in_copy 'truncate -s 9m video; echo theirs >>shared'
    truncate -s 20m shared
    changes apply
    assert_status 1
    assert_stays 'video .past SAGENT_CHECKPOINT_LIMIT'
    assert_equal "$(wc -c <shared) $(tail -n 1 shared.sagent-default)" "20971520 theirs"
    ok SAGENT_CHECKPOINT_LIMIT=40m sagent changes apply
    assert_equal "$(wc -c <video) $(listed .copies)" "9437184 []"
}

@test "--commits writes line endings as a checkout would, and keeps a checkout sparse" {
    echo '*.txt text eol=crlf' >.gitattributes && printf 'one\r\n' >f.txt && mkdir far && echo 1 >far/f && commit_all
    git branch earlier && printf 'two\r\n' >>f.txt && echo 2 | tee far/f >far/new && commit_all && git sparse-checkout set near
    in_copy 'echo z >z; git add z; git commit -qm work'
    git checkout -q earlier
    apply --commits
    assert_equal "$(git status --short)$(od -An -c f.txt | tr -d ' ')" 'one\r\ntwo\r\n'
    [ ! -e far ]
}

@test "--commits stops where git would, before staged or loose work is put at risk" {
    in_copy 'sed -i 1s/.*/theirs/ shared; git commit -qam theirs'
    echo staged >>shared && git add shared && git restore --source=HEAD shared
    changes apply --commits
    assert_refused '^  shared'
    sed -i '1s/.*/ours/' shared && git commit -qam ours && echo loose >>shared
    changes apply --commits
    assert_refused '^  shared'
}

@test "a rebuildable folder that the copy has begun to track keeps the copy" {
    mkdir node_modules && touch node_modules/old
    in_copy 'sleep 0.02; echo x >node_modules/new; git add -f node_modules/new; git commit -qm vendored'
    changes diff default
    assert_matches "$output" '^# changed node_modules'
    changes apply --commits
    assert_refused node_modules/new
    apply
    assert_stays 'now tracked'
}

@test "an apply that got nowhere can be taken back, and a branch that cannot be made is not announced" {
    [[ $EUID == 0 ]] || skip "needs a folder of another user's"
    mkdir theirs && git branch sagent
    in_copy 'touch theirs/f new; git commit -q --allow-empty -m work'
    chown 1234 theirs
    changes apply default -- theirs
    assert_refused 'Permission denied'
    undo
    chown 0 theirs
    apply
    refute_contains "$output" branch
    assert_stays 'not brought over'
}

@test "Git LFS's objects arrive, and --commits checks its files out through the user's filter" {
    git lfs install --skip-repo && git lfs track '*.bin' && commit_all tracked
    in_copy 'echo large >one.bin; git add -A; git commit -qm one'
    apply --commits
    in_copy 'echo larger >two.bin; git add -A; git commit -qm two'
    apply
    rm two.bin && git merge -q sagent/default
    assert_equal "$(cat ./*.bin | xargs)|$(git status --short)|$(listed .copies)" "large larger||[]"
}

@test "--commits leaves ORIG_HEAD at your own commit, and names the sides of a conflict" {
    in_copy 'sed -i 1s/.*/theirs/ shared; git commit -qam theirs'
    sed -i '1s/.*/ours/' shared && git commit -qam ours
    changes apply --commits
    assert_equal "$(grep '^[<>]' shared | cut -d' ' -f2 | xargs) $(subjects ORIG_HEAD)" "HEAD sagent/default ours first"
}

@test "after git itself was killed in --commits, a retry or an undo gives a sound repository and the loose edits" {
    echo 'z filter=fatal' >.git/info/attributes
    git config filter.fatal.smudge "cat; if rm $TEST_DIR/armed 2>/dev/null; then kill -KILL \$PPID \$(ps -o ppid= \$PPID); fi"
    for way in undo retry; do
        git checkout -q shared
        in_copy "sed -i 1s/.*/$way/ shared; echo $way | tee a z; git add -A; git commit -qm $way"
        sed -i '30s/.*/mine/' shared && touch "$TEST_DIR/armed"
        changes apply --commits
        assert_status 137
        [ -e .git/index.lock ]
        if [[ $way == undo ]]; then undo && ok sagent changes discard; else apply --commits; fi
        assert_equal "$(git status --short | xargs) $(tail -n 1 shared) $(git branch | xargs)" "M shared mine * main"
        git fsck --no-dangling && git add -n . >/dev/null
    done
    assert_equal "$(subjects) $(head -n 1 shared)" "retry first retry"
}

@test "--commits does not let git remove ignored files, or run a filter that the commits replace" {
    mkdir data && echo precious >data/model
    in_copy 'rm -r data; echo file >data; git add -f data; git commit -qm agent'
    changes apply --commits
    assert_refused '^  data'
    assert_equal "$(<data/model)" precious
    ok sagent changes discard
    printf '#!/bin/sh\ncat\n' >filter.sh && chmod +x filter.sh && echo 'z filter=f' >.gitattributes && commit_all
    git config filter.f.smudge ./filter.sh
    in_copy "echo z >z; echo 'touch $TEST_DIR/ran' >>filter.sh; git add -A; git commit -qm agent"
    changes apply --commits
    assert_refused '^  filter.sh'
    [ ! -e "$TEST_DIR/ran" ]
}
