name: tests

on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line ends of test programs as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt needs
        if: runner.os == 'Linux'
        run: sudo apt-get update && grep -v '^#' packaging/qt-packages.txt | xargs sudo apt-get install -y
      # Without the other extras, the tests of chat models and of training are skipped.
      - run: python -m pip install --editable ".[test]" --constraint packaging/constraints.txt
      - run: npm install --prefix tests/helpers/dap_client --no-package-lock --ignore-scripts
      - run: python -m pytest --numprocesses=auto -rsfE
