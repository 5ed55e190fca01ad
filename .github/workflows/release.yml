name: Release

on:
  release:
    types: [published]

permissions:
  contents: write

jobs:
  attach:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - run: src/tools/deps.sh build
      - run: make all && mkdir out && tar -C build -czf "out/sagent-$(uname -s)-$(uname -m).tar.gz" sagent sclaude scodex
      - if: runner.os == 'Linux'
        run: make deb OUT=out
      - if: matrix.runner == 'ubuntu-24.04'
        run: make dist OUT=out DIST_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release upload "$GITHUB_REF_NAME" out/*
