#!/usr/bin/env bats
# The clipboard, with Xvfb and xclip as the host's desktop.

# bats file_tags=alone

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

setup_file() { start_model; }
teardown_file() { stop_model; }

setup() {
    e2e_setup
    [[ $(uname -s) != Darwin ]] || skip "it would overwrite your own clipboard"
    Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 64x64x24 >"$TEST_DIR/display" 2>/dev/null 3>&- &
    STARTED_PIDS+=("$!")
    wait_for 30 grep -q . "$TEST_DIR/display"
    HOST_DISPLAY=:$(<"$TEST_DIR/display")
    with_env "DISPLAY=$HOST_DISPLAY"
}

host_paste() { timeout 20 xclip -display "$HOST_DISPLAY" -selection clipboard -out "$@"; }
host_holds() { host_paste "${@:2}" 2>/dev/null | cmp -s - "$1"; }
host_holds_text() { [[ $(host_paste 2>/dev/null | tr -d '\0') == "$1"* ]]; }

# host_copy FILE [OPTION...]
host_copy() {
    xclip -display "$HOST_DISPLAY" -selection clipboard -in "${@:2}" <"$1" >/dev/null 2>&1 3>&-
    wait_for 20 host_holds "$@"
}

host_copy_text() {
    printf %s "$1" >"$TEST_DIR/text"
    host_copy "$TEST_DIR/text"
}

# make_png FILE WIDTH HEIGHT: noise, so that it is as large as its pixels.
make_png() {
    python3 - "$@" <<'EOS'
import os, struct, sys, zlib
width, height = map(int, sys.argv[2:])
def chunk(body):
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
rows = b"".join(b"\0" + os.urandom(3 * width) for _ in range(height))
with open(sys.argv[1], "wb") as png:
    png.write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
              + chunk(b"IDAT" + zlib.compress(rows, 0)) + chunk(b"IEND"))
EOS
}

# The host's own xclip needs no more than the image has, apart from two small libraries.
bring_real_xclip() {
    mkdir real
    cp "$(command -v xclip)" real/xclip.bin
    ldd real/xclip.bin | awk '$1 ~ /^lib(Xmu|Xt|Xext|SM|ICE)\./ { print $3 }' | xargs -I FILE cp FILE real
    printf '#!/bin/sh\nLD_LIBRARY_PATH=real exec real/xclip.bin -selection clipboard "$@"\n' >real/xclip
    chmod +x real/xclip
    inside <<<'report runs real/xclip -version'
    [[ $output == "runs: yes" ]] || skip "this computer's xclip does not run in the image"
}

# The width and height of the PNG in the model's requests; the filter finds its base64.
assert_model_saw_png() {
    assert_equal "$(model_requests "$1" | head -n 1 | base64 -d | od -An -tu1 -j16 -N8 | xargs)" "0 0 0 $2 0 0 0 $3"
}

@test "what is marked as concealed does not enter" {
    printf swordfish >"$TEST_DIR/text"
    host_copy "$TEST_DIR/text" -target x-kde-passwordManagerHint
    inside <<<'report pasted pbpaste 2>&1; report listed wl-paste --list-types'
    assert_lines {pasted,listed}": no"
    assert_contains "$output" "marked as concealed"
    refute_contains "$output$stderr" swordfish
}

@test "every tool pastes the host's text exactly" {
    host_copy_text $'héllo\n\n'
    inside <<'EOS'
for paste in pbpaste 'xclip -o' 'xclip -sel clip -out -t UTF8_STRING' 'xsel -bo' 'xsel --clipboard' 'wl-paste -n'; do
    $paste | cmp - <(printf 'héllo\n\n')
done
wl-paste | cmp - <(printf 'héllo\n\n\n')
xclip -selection clipboard -t TARGETS -o
report image wl-paste --type image/png
EOS
    assert_lines text/plain UTF8_STRING 'image: no'
    refute_contains "$output" image/png
}

@test "every tool copies to the host, and the copy outlasts the sandbox" {
    inside <<'EOS'
for copy in pbcopy xclip 'xclip -selection clipboard -i' 'xsel -ib' xsel wl-copy 'wl-copy -t text/plain'; do
    echo "by $copy" | $copy
    pbpaste | cmp - <(echo "by $copy")
done
echo one >file; xclip -r file; echo "<$(pbpaste | tr '\n' N)>"
echo two | xsel -a -i; echo "<$(pbpaste)>"
wl-copy --clear; echo "<$(pbpaste)>"
wl-copy -- -last wörds
EOS
    assert_lines '<one>' '<onetwo>' '<>'
    assert_equal "$(host_paste)" '-last wörds'
}

@test "a PNG travels both ways, and is not text" {
    make_png in.png 900 900
    make_png out.png 800 800
    host_copy in.png -t image/png
    inside <<'EOS'
wl-paste --list-types
xclip -selection clipboard -t image/png -o | cmp - in.png
wl-paste | cmp - in.png
report text pbpaste
xclip -selection clipboard -t image/png out.png
EOS
    assert_equal "$output" $'image/png\ntext: no'
    assert_contains "$(host_paste -t TARGETS)" image/png
    host_holds out.png -t image/png
}

@test "bad use and more than 64 MiB are refused, and the clipboard is left alone" {
    host_copy_text kept
    inside <<'EOS'
report option xclip -bogus
report operand pbcopy file
report type xclip -t application/pdf <<<text
report false-png wl-copy -t image/png <<<text
head -c $((64 * 1024 * 1024 + 1)) /dev/zero | report large pbcopy
EOS
    assert_lines 'option: no' 'operand: no' 'type: no' 'false-png: no' 'large: no'
    assert_contains "$stderr" 'usage: xclip'
    assert_contains "$stderr" 'pbcopy: a transfer is limited to 64 MiB'
    assert_equal "$(host_paste)" kept
}

@test "the host follows no link in the spool, waits on no FIFO and reads no oversized request" {
    echo swordfish >"$TEST_DIR/secret"
    host_copy_text kept
    inside <<EOS
cd /run/sagent/spool
ln -s '$TEST_DIR/secret' copy.link.ask
mkfifo copy.fifo.ask
truncate -s 65M large && mv large copy.large.ask
ln -s '$TEST_DIR/secret' paste-text.planted.ok
touch paste-text.planted.ask
pbpaste; echo
timeout 20 sh -c 'while [ -L paste-text.planted.ok ]; do sleep 0.1; done'
grep -H . copy.*.no
EOS
    assert_lines kept 'copy.link.no:unreadable request' 'copy.fifo.no:unreadable request' \
        'copy.large.no:a transfer is limited to 64 MiB'
    assert_equal "$(<"$TEST_DIR/secret")" swordfish
}

@test "SAGENT_CLIPBOARD=0 is enforced by the host, and starts no display" {
    host_copy_text private
    inside SAGENT_CLIPBOARD=0 scodex <<'EOS'
export SAGENT_CLIPBOARD=1
report paste pbpaste
report list wl-paste -l
report copy wl-copy changed
echo "display: ${DISPLAY:-none}"
EOS
    assert_lines 'paste: no' 'list: no' 'copy: no' 'display: none'
    assert_contains "$stderr" "pbpaste: the host's clipboard is not shared"
    assert_equal "$(host_paste)" private
}

terminal_copied() { [[ $(terminal show-buffer 2>/dev/null) == "$1" ]]; }

@test "without a host clipboard a read says why, and a copy goes out as OSC 52" {
    terminal_start DISPLAY= sclaude shell -c \
        'pbpaste; read -r; wl-copy first ünï; read -r; setsid -w wl-copy with no terminal; read -r'
    terminal set-option -s set-clipboard on
    terminal_wait 'pbpaste: the host has no clipboard'
    terminal_keys Enter
    wait_for 20 terminal_copied 'first ünï'
    terminal_keys Enter
    wait_for 20 terminal_copied 'with no terminal'
}

@test "a text round trip takes under 50 ms" {
    inside <<'EOS'
for i in {1..41}; do
    start=${EPOCHREALTIME/./}
    pbcopy <<<"$i"
    [[ $(pbpaste) == "$i" ]] || exit 1
    echo $((${EPOCHREALTIME/./} - start))
done
EOS
    local sorted
    mapfile -t sorted < <(sort -n <<<"$output")
    echo "# round trip: best ${sorted[0]} µs, median ${sorted[20]} µs" >&3
    # The best one, because the others also measure how busy this computer is.
    ((sorted[0] < 50000))
}

@test "only Codex gets a display, and its server waits for the first client" {
    local probe='echo "${DISPLAY:-none} $(pgrep -cf "sagent-guest displa[y]$") $(pgrep -c Xvfb)"'
    inside <<<"$probe"
    assert_equal "$output" 'none 0 0'
    inside scodex <<<"$probe"
    assert_equal "$output" ':77 1 0'
}

@test "X11 clients paste from the host and copy to it, again and again" {
    bring_real_xclip
    make_png in.png 2500 2500
    make_png out.png 1200 1200
    host_copy in.png -t image/png
    inside scodex <<'EOS'
real/xclip -o -t TARGETS
real/xclip -o -t image/png | cmp - in.png
# -quiet stays in the foreground until the bridge has taken the selection back.
echo from-x11 | real/xclip -quiet >/dev/null
pbpaste
echo from-host | pbcopy
real/xclip -o
pkill Xvfb; pidwait Xvfb || true
real/xclip -o
real/xclip -quiet -t image/png out.png >/dev/null
EOS
    assert_equal "$output" $'TARGETS\nimage/png\nfrom-x11\nfrom-host\nfrom-host'
    host_holds out.png -t image/png
}

@test "an idle bridge never wakes" {
    bring_real_xclip
    host_copy_text idle
    start_sandbox scodex
    inside scodex <<'EOS'
DISPLAY=:77 real/xclip -o; echo
pids=$(pgrep Xvfb; pgrep -f 'sagent-guest displa[y]$')
wakes() { for pid in $pids; do grep ctxt_switches "/proc/$pid/status"; done; }
wc -w <<<"$pids"
sleep 1; before=$(wakes); sleep 2
report asleep test "$(wakes)" = "$before"
EOS
    assert_lines idle 2 'asleep: yes'
    local before
    before=$(grep ctxt_switches "/proc/$SANDBOX_PID/status")
    sleep 2
    assert_equal "$(grep ctxt_switches "/proc/$SANDBOX_PID/status")" "$before"
}

@test "Ctrl+V pastes an image into Claude Code, and /copy reaches the host" {
    use_model
    make_png "$TEST_DIR/shot.png" 123 45
    host_copy "$TEST_DIR/shot.png" -t image/png
    inside <<'EOS'
jq -n '{hasCompletedOnboarding: true, customApiKeyResponses: {approved: [env.ANTHROPIC_API_KEY[-20:]]},
        projects: {(env.PWD): {hasTrustDialogAccepted: true}}}' >"$CLAUDE_CONFIG_DIR/.claude.json"
echo '{"skipDangerousModePermissionPrompt": true}' >"$CLAUDE_CONFIG_DIR/settings.json"
EOS
    terminal_start sclaude
    terminal_wait 'bypass permissions'
    terminal_keys C-v
    terminal_wait 'Image #1'
    terminal_type 'what is this'
    terminal_wait 'Nothing to run'
    assert_model_saw_png '.. | objects | select(.type == "image").source.data' 123 45
    terminal_type /copy
    wait_for 20 host_holds_text 'Nothing to run.'
}

@test "Ctrl+V pastes an image into Codex, and /copy reaches the host" {
    use_model
    make_png "$TEST_DIR/shot.png" 124 46
    host_copy "$TEST_DIR/shot.png" -t image/png
    terminal_start scodex "${CODEX_MODEL_ARGS[@]}" -c "projects={\"$WORKSPACE\"={trust_level=\"trusted\"}}" hello
    terminal_wait 'Nothing to run'
    terminal_keys C-v
    terminal_wait 'Image #1'
    terminal_type '<run>echo seen-$((6 * 7))</run>'
    terminal_wait 'seen-42'
    assert_model_saw_png '.. | objects | select(.type == "input_image").image_url | split(",")[1]' 124 46
    terminal_wait 'The command said'
    terminal_type /copy
    terminal_keys Enter
    wait_for 20 host_holds_text 'The command said'
}
