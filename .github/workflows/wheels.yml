name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: npm run generate:python
      # On Linux this builds in a container with an old C library, so that the wheel suits old systems.
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.1
          manylinux: "2_28"
          args: --out wheels
      - run: python -m pip install wheels/*.whl
      - run: python -I tests/python/alone.py
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: wheels
