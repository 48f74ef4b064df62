#!/usr/bin/env bash
# Runs Cargo at the `rust-version` of Cargo.toml: conda-forge's, or else rustup's.
set -euo pipefail
cd "$(dirname "$0")/.."
version="$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)"

if command -v micromamba > /dev/null; then
    folder="$PWD/target/oldest-rust"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "rust=$version"
    exec micromamba run --prefix "$folder" cargo "$@"
fi
exec rustup run --install "$version" cargo "$@"
