# Runs the tests on each system, and builds and tries its packages. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, part: linux, files: "dist/*" }
          # The sdist is the same everywhere, so only Linux's is kept.
          - { runner: windows-2025, part: native, files: "dist/xtalrho-*-*" }
          - { runner: macos-15, part: native, files: "dist/xtalrho-*-*" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and try the packages
        run: bash .ci/release sdist ${{ matrix.part }}
      - name: Run the tests
        if: ${{ !cancelled() }}
        run: cargo test --locked --no-fail-fast
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: ${{ matrix.files }}
          if-no-files-found: error
