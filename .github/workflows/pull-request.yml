name: pull request

on:
  pull_request:
  push:
    branches: [main] # a pull request can restore only the caches of its base branch

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  KUBEMATRIX_CACHE: /var/cache/kubematrix

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The tests start native clusters and an engine of their own: they need root, and take tools from Debian.
    container:
      image: python:3.11-bookworm
      options: --privileged --cgroupns=host --init
      volumes: [/var/cache/kubematrix, /var/tmp]
    env:
      TMPDIR: /var/tmp # on a volume, because an engine's data can't lie on an overlay file system
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v5
        with:
          path: ${{ env.KUBEMATRIX_CACHE }}/programs
          key: tests-${{ hashFiles('src/kubematrix/binaries/**') }}
          restore-keys: tests-
      - run: .ci/run
