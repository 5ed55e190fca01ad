name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Debian 12, because each release of clang-format and clang-tidy judges a little differently.
  lint:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 20
    steps:
      - run: apt-get update && apt-get install -y make curl ca-certificates bzip2 git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: make lint

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: sudo .ci/setup
      - run: sudo make test ENGINES="docker podman" TEST_USER=sagent-test
      - run: sudo make stress SANDBOXES=10 ENGINES="docker podman" TEST_USER=sagent-test
      - run: sudo make fuzz FUZZ='-seed=1 -runs=3000'

  # Only the Intel runners can start a virtual machine.
  macos:
    runs-on: macos-15-intel
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: src/tools/deps.sh build
      - run: brew install bash bats-core cmocka coreutils colima docker docker-buildx tmux socat
      - run: make test-unit test-cli
      - run: colima start --cpu 3 --memory 8
      - run: make test-e2e ENGINES=docker PATIENCE=6 FILES="$(grep -l '^# bats test_tags=remote' tests/e2e/*.bats | xargs)"
