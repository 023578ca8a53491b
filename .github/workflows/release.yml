name: Release

# Started by hand, it builds and tests everything and publishes nothing. See docs/releasing.md.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      RELEASE_BINARIES: target/${{ matrix.target }}/release
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
      # Without this, the binaries need a Visual C++ runtime that Windows does not come with.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # The binaries embed text files, which must be the same on every platform.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq musl-tools
      - run: python .ci/release/build.py --target "$TARGET"
      - name: Check that the binaries are static
        if: runner.os == 'Linux'
        run: readelf --program-headers "$RELEASE_BINARIES/codegraph" > headers && ! grep INTERP headers
      - run: python -m unittest discover .ci/release -k Archive -k Npm
      - uses: actions/upload-artifact@v4
        with:
          name: binaries-${{ matrix.target }}
          path: |
            ${{ env.RELEASE_BINARIES }}/codegraph*
            !**/*.d
            !**/*.pdb
          if-no-files-found: error

  # The installers hold every archive's checksum, so all platforms are packed in one place.
  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: binaries-*
          path: target/binaries
      - if: github.event_name != 'push'
        run: python3 .ci/release/build.py target/binaries/*
      - if: github.event_name == 'push'
        run: python3 .ci/release/build.py --publishable "$GITHUB_REF_NAME" target/binaries/*
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist

  # On a tag, `pack` fails until the names are set, and then this job does not run.
  publish:
    if: github.event_name == 'push'
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: sha256sum --check SHA256SUMS
      - name: Sign in to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm whoami
      - name: Publish the archives and installers
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
      # The launcher goes last, so that nobody can install it before its platform's package exists.
      - name: Publish to npm
        run: for tarball in ./npm-*.tgz ./npm.tgz; do npm publish --access public "$tarball"; done
