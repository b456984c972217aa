name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Install the wheel
        run: |
          python -m pip install -r requirements.lock
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m pip install --no-deps dist/*.whl
      - name: Test
        env:
          PYTHONUTF8: 1 # for the tests' own files; what they start does not inherit it
          CULI_TEST_WHEELS: ${{ github.workspace }}/dist
        run: |
          find_program() { python -c 'import shutil, sys; print(shutil.which(sys.argv[1]))' "$1"; }
          CULI_TEST_PWSH=$(find_program pwsh) CULI_TEST_NEW_GIT=$(find_program git) \
            python -m pytest -n auto -rsfE
