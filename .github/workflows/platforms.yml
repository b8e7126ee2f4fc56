# The tests that need no driver, on the systems that .ci/run does not cover.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  without-drivers:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        # On Windows this is Git's, which brings the `patch` that some tests call.
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci --no-audit --no-fund
      - name: The build has made the layer
        if: runner.os == 'Windows'
        run: test -f dist/windows/clshrink-layer.dll && test -f dist/windows/clshrink-launch.exe
      - run: npm run test:fast
      - name: A worker starts
        # Status 2 says that the runner has no device.
        run: node bin/clshrink.js doctor || test $? = 2
