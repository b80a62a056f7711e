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
          - { os: ubuntu-24.04, product: scrubjay, program: scrubjay/scrubjay }
          - { os: windows-latest, product: scrubjay, program: scrubjay/scrubjay.exe }
          - { os: macos-latest, product: Scrubjay.app, program: Scrubjay.app/Contents/MacOS/scrubjay }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt needs, so that they are collected
        if: runner.os == 'Linux'
        run: sudo apt-get update && grep -v '^#' packaging/qt-packages.txt | xargs sudo apt-get install -y
      - name: Get a Python that can be moved, for programs to run on
        run: |
          python -m pip install uv
          python -m uv python install 3.13 --no-bin --install-dir pythons
          mv pythons/cpython-3.13.* inner-python
      - run: python packaging/bundle.py --python inner-python
      - name: Run the main job from it
        env:
          SCRUBJAY_TEST_BUNDLE: ${{ github.workspace }}/dist/${{ matrix.program }}
        run: |
          python -m pip install ".[test]" --constraint packaging/constraints.txt
          python -m pytest tests/installation/test_main_job.py
      - name: Pack it for Explorer to unpack
        if: runner.os == 'Windows'
        run: python -m zipfile --create scrubjay-Windows.zip dist/scrubjay
      - name: Pack it, keeping links and permissions
        if: runner.os != 'Windows'
        run: tar -czf "scrubjay-$RUNNER_OS.tar.gz" -C dist ${{ matrix.product }}
      - uses: actions/upload-artifact@v6
        with:
          name: scrubjay-${{ runner.os }}
          path: scrubjay-${{ runner.os }}.*
