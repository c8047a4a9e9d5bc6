name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The client uses cgo, so each platform builds on a runner of its own kind.
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: deploy/archive.sh "$GITHUB_REF_NAME"
      - name: Try the client on the sample shop
        run: |
          client=$(echo "$PWD"/dist/*/)plumbgate
          cp -R testdata/shop "$RUNNER_TEMP/shop" && cd "$RUNNER_TEMP/shop"
          git init --quiet --initial-branch=main && git add --all
          git -c user.name=release -c user.email=release@example.com commit --quiet --message=shop
          echo '    logger.info(f"tax_id={trade.tax_id}")' >> services/orders-service/src/persist.py
          status=0
          "$client" check || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - uses: actions/attest-build-provenance@v3
        with:
          subject-checksums: SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
