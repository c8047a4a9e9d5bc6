#!/usr/bin/env bash
# Packs the programs for this machine as dist/plumbgate-VERSION-OS-ARCH.tar.gz.
# The parsers are C, so each platform builds its own.
set -euo pipefail
cd "$(dirname "$0")/.."

name="plumbgate-${1:?usage: deploy/archive.sh VERSION}-$(go env GOOS)-$(go env GOARCH)"
flags="-s -w"
if [[ $(go env GOOS) != darwin ]]; then
  flags+=" -linkmode=external -extldflags=-static" # no C library of a certain age is needed
fi

programs=(./cmd/plumbgate)
if [[ $(go env GOOS) != windows ]]; then
  programs+=(./cmd/plumbgate-server)
fi

mkdir -p "dist/$name"
go generate ./app/replay/kernel
CGO_ENABLED=1 go build -trimpath -tags kernel,netgo,osusergo -ldflags "$flags" -o "dist/$name/" "${programs[@]}"
cp -R README.md CHANGELOG.md docs "dist/$name/"
tar -C dist -czf "dist/$name.tar.gz" "$name"
echo "dist/$name.tar.gz"
