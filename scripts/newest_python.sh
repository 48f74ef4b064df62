#!/usr/bin/env bash
# Prints the path of a CPython from 3.14 on, which with the argument "t" is free-threaded:
# $NEWEST_PYTHON, or else the newest that conda-forge has, or else the newest on the PATH.
set -euo pipefail
suffix="${1:-}"
folder="$(cd "$(dirname "$0")/.." && pwd)/target/newest-python$suffix"

if [[ -n "${NEWEST_PYTHON:-}" ]]; then
    echo "$NEWEST_PYTHON"
elif command -v micromamba > /dev/null; then
    [[ "$suffix" ]] && build=python-freethreading || build=python-gil
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "python>=3.14" "$build" >&2
    echo "$folder/bin/python"
else
    for minor in $(seq 30 -1 14); do
        command -v "python3.$minor$suffix" && exit
    done
    echo "found no python3.14$suffix or later: install one, or micromamba, or set NEWEST_PYTHON" >&2
    exit 1
fi
