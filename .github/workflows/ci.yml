name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The tests make network namespaces and mounts, and leave orphans for an init to reap.
      options: --privileged --init --shm-size=4g
    steps:
      - name: Install what .ci/run and the actions expect
        run: |
          apt-get update -qq
          apt-get install -qq bzip2 ca-certificates curl git maven procps python3
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
