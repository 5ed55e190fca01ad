#!/usr/bin/env bats
# cleanup runs as a made-up user, so that it can meet no image but this file's own.
# bats file_tags=alone

# shellcheck source=../../support/e2e.bash
source "$BATS_TEST_DIRNAME/../../support/e2e.bash"

# make_image TAG OWNER
make_image() {
    head -c 30000000 /dev/urandom >filler
    tar -cf - filler | engine import --change "LABEL sagent.image=$2" - "$1" >/dev/null
    MADE_IMAGES+=("$1")
}

has_image() { engine image inspect "$1" >/dev/null 2>&1; }

teardown() {
    engine rm "holder$VOLUME_SUFFIX" >/dev/null 2>&1 || true
    engine rmi ${MADE_IMAGES[@]+"${MADE_IMAGES[@]}"} >/dev/null 2>&1 || true
    e2e_teardown
}

@test "cleanup removes an old image and a stale run folder, and nothing in use or not ours" {
    ((EUID == 0)) || skip "needs root"
    with_env SUDO_UID=54321 SUDO_GID=54321
    settings "[project $TEST_DIR/elsewhere]" "SAGENT_CODEX_VERSION = 0.1.0"
    make_image "$(image_tag)" 54321
    make_image "$(image_tag SAGENT_CODEX_VERSION=0.1.0)" 54321
    make_image "sagent-sandbox:held$VOLUME_SUFFIX" 54321
    make_image "sagent-sandbox:anothers$VOLUME_SUFFIX" 54322
    make_image "sagent-sandbox:old$VOLUME_SUFFIX" 54321
    engine create --name "holder$VOLUME_SUFFIX" "sagent-sandbox:held$VOLUME_SUFFIX" true >/dev/null
    mkdir -p "$HOME/.local/state/sagent/runs/stale"
    echo '{"format": 1}' >"$HOME/.local/state/sagent/runs/stale/run.json"
    launch sagent cleanup
    assert_status 0
    assert_matches "$output" 'removed 1 old image, .* 1 stale run folder; freed [0-9.]+ '
    refute has_image "${MADE_IMAGES[4]}"
    for image in "${MADE_IMAGES[@]:0:4}"; do has_image "$image"; done
    [ ! -e "$HOME/.local/state/sagent/runs/stale" ]
}

@test "cleanup keeps an approved project's layer until its folder is gone" {
    ((EUID == 0)) || skip "needs root"
    with_env SUDO_UID=54321 SUDO_GID=54321
    mkdir other
    cd other
    echo 'SAGENT_APT_PACKAGES = sl' >.sagent.conf
    launch SAGENT_ASSUME_YES=1 sagent trust
    make_image "$(image_tag)" 54321
    cd "$WORKSPACE"
    launch sagent cleanup
    has_image "${MADE_IMAGES[0]}"
    rm -r other
    launch sagent cleanup
    refute has_image "${MADE_IMAGES[0]}"
}
