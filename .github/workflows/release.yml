# Builds the command, the wheels and the sdist, and keeps them as artifacts. It publishes nothing.
name: Release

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
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    env:
      TARGET: ${{ matrix.target }}
      COMMAND: tertulia${{ matrix.suffix }}
      # Users then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"

      - name: Gather the notices, which go into the wheel and beside the command
        run: python .ci/notices.py "$TARGET" python/tertulia/THIRD-PARTY-NOTICES.txt

      - name: Build the command
        run: |
          cargo build --release --locked --target-dir target/command
          mkdir -p dist "tertulia-$TARGET"
          cp "target/command/release/$COMMAND" README.md python/tertulia/THIRD-PARTY-NOTICES.txt "tertulia-$TARGET"
          format=$([ "$RUNNER_OS" = Windows ] && echo zip || echo gztar)
          python -c 'import shutil, sys; shutil.make_archive(f"dist/{sys.argv[1]}", sys.argv[2], base_dir=sys.argv[1])' \
            "tertulia-$TARGET" "$format"

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist

      - name: Check that both give the same bar, and can sweep
        run: |
          python -m pip install dist/*.whl
          built=$PWD/tertulia-$TARGET/$COMMAND
          cd "$RUNNER_TEMP"
          "$built" run --example bar --seed 3 > command.txt
          tertulia run --example bar --seed 3 > wheel.txt
          cmp command.txt wheel.txt
          "$built" sweep --example bar --seeds 2 --out command
          python -c 'import tertulia; tertulia.sweep(tertulia.Project.example("bar"), seeds=2, folder="wheel")'
          cmp command/runs.csv wheel/runs.csv

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
          if-no-files-found: error
