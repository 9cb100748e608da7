name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: Lints and end-to-end tests
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile default && rustup default 1.100
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  package:
    name: Test and package on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older Ubuntu, because a program needs a libc as new as the one it was built with.
          - os: ubuntu-22.04
            unpack: tar -xf target/dist/*.tar.gz -C unpacked --strip-components=1
            smoke: --binary unpacked/bin/yourturn
          - os: macos-latest
            unpack: ditto -x -k target/dist/*.zip unpacked
            smoke: --binary unpacked/yourturn.app/Contents/MacOS/yourturn --on-screen
          - os: windows-latest
            unpack: /c/Windows/System32/tar.exe -xf target/dist/*.zip -C unpacked --strip-components=1
            smoke: --binary unpacked/yourturn.exe --on-screen
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --workspace
      - run: cargo xtask dist
      - run: mkdir unpacked && ${{ matrix.unpack }}
        shell: bash
      - run: cargo xtask smoke ${{ matrix.smoke }}
      - uses: actions/upload-artifact@v4
        with:
          name: yourturn-${{ runner.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.deb
            target/dist/*-static
            target/dist/*.zip
          if-no-files-found: error
