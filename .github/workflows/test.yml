name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TRAIN_DOCTOR_EDITOR: desktop
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: npm ci --ignore-scripts
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run package
      - run: npm run test:unit
      - run: npm run test:grammar
      - if: runner.os == 'Linux'
        run: xvfb-run -a npm run test:editor
      - if: runner.os != 'Linux'
        run: npm run test:editor
