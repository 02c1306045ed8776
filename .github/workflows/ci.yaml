name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # The oldest release that the package allows, and the image's.
        node: ['20.19', '24']
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The tests fetch Kubernetes, Argo CD and their other programs with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kinship/programs
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('test/support/programs.ts') }}
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build --tag argocd-kinship:ci .
      - name: Run it as confined as its Pod is
        run: >-
          docker run --rm --read-only --cap-drop ALL --security-opt no-new-privileges --network none
          argocd-kinship:ci validate policies
