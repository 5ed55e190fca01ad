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
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: sudo .ci/setup
      - run: sudo CI=true make test ENGINES="docker podman" TEST_USER=sagent-test
      - run: sudo make stress SANDBOXES=10 ENGINES="docker podman" TEST_USER=sagent-test
      - run: sudo make fuzz FUZZ='-seed=1 -runs=3000'

  # These runners have no container engine.
  macos:
    runs-on: macos-14
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: src/tools/deps.sh build
      - run: brew install bash bats-core cmocka coreutils
      - run: make test-unit test-cli
