name: bundle

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs only where the C library is at least as new as its builder's.
          - { os: ubuntu-22.04, product: scrubjay }
          - { os: windows-latest, product: scrubjay }
          - { os: macos-latest, product: Scrubjay.app }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt needs, so that they are collected
        if: runner.os == 'Linux'
        run: sudo apt-get update && grep -v '^#' packaging/qt-packages.txt | xargs sudo apt-get install -y
      - run: python packaging/bundle.py
      - name: Pack it, keeping links and permissions
        run: tar -czf "scrubjay-$RUNNER_OS.tar.gz" -C dist ${{ matrix.product }}
      - uses: actions/upload-artifact@v4
        with:
          name: scrubjay-${{ runner.os }}
          path: scrubjay-*.tar.gz
