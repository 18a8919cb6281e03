name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      versions:
        description: As for --k8s-version. Only "supported" is published and kept for the next comparison.
        default: supported

permissions:
  contents: read

concurrency: nightly

env:
  KUBEMATRIX_CACHE: /var/cache/kubematrix
  VERSIONS: ${{ inputs.versions || 'supported' }}

jobs:
  lists:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - run: scripts/ci/refresh-kind-images >>"$GITHUB_STEP_SUMMARY"
      - run: scripts/ci/refresh-end-of-life >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: lists
          path: |
            src/kubematrix/data/end-of-life.toml
            src/kubematrix/data/kind-images.toml

  plan:
    needs: lists
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      versions: ${{ steps.plan.outputs.versions }}
      expected: ${{ steps.plan.outputs.expected }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        continue-on-error: true # the checkout's own lists then serve
        with:
          name: lists
          path: src/kubematrix/data
      - run: scripts/setup dev
      - id: plan
        run: scripts/ci/nightly-plan "$VERSIONS" >>"$GITHUB_OUTPUT"

  test:
    needs: plan
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        version: ${{ fromJSON(needs.plan.outputs.versions) }}
        shard: [1, 2, 3]
    env:
      VERSION: ${{ matrix.version }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        continue-on-error: true # the checkout's own lists then serve
        with:
          name: lists
          path: src/kubematrix/data
      - run: scripts/setup
      - name: Make the cache's folder
        run: scripts/ci/as-root true
      - uses: actions/cache@v5
        with:
          path: ${{ env.KUBEMATRIX_CACHE }}/programs
          key: programs-${{ matrix.version }}-${{ hashFiles('src/kubematrix/binaries/**', 'src/kubematrix/data/kind*') }}
          restore-keys: programs-${{ matrix.version }}-
      - run: scripts/ci/as-root scripts/ci/nightly-test "$VERSION" "results/shard-$SHARD" --k8s-shard "$SHARD/3"
        timeout-minutes: 110
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: results-${{ matrix.version }}-${{ matrix.shard }}
          path: results

  report:
    needs: [plan, test]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      written: ${{ steps.upload.outcome == 'success' }}
    env:
      EXPECTED: ${{ needs.plan.outputs.expected || inputs.versions || 'supported' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        continue-on-error: true # the report names each version or shard whose results are missing
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - uses: actions/cache/restore@v5
        with:
          path: history
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - run: scripts/ci/nightly-report "$EXPECTED" results site history
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && env.VERSIONS == 'supported' }}
        with:
          path: history
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - id: upload
        uses: actions/upload-pages-artifact@v4
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with:
          path: site
          retention-days: 30

  publish:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.written == 'true' && (inputs.versions || 'supported') == 'supported' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  harness:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        script: [coverage, gate-flip, broken-cluster, fault-campaign]
    container:
      image: python:3.11-bookworm
      options: --privileged --cgroupns=host --init
      volumes: [/var/cache/kubematrix]
    env:
      SCRIPT: ${{ matrix.script }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v5
        with:
          path: ${{ env.KUBEMATRIX_CACHE }}/programs
          key: ${{ matrix.script }}-${{ hashFiles('src/kubematrix/binaries/**') }}
      - run: '"scripts/dev/$SCRIPT"'
