"""Print the benchmarks as Markdown tables: all of them, or those named on the command line."""

import importlib
import os
import platform
import sys

from twentyone import _native

NAMES = [
    "new21",
    "shapes",
    "compiled",
    "threads",
    "games",
    "dice",
    "cliffs",
    "notation",
    "boards",
    "sweeps",
    "jobs",
    "survey",
    "rivals",
    "own_rules",
    "blackjack",
    "containers",
    "memory",
    "cluster",
    "accuracy",
]

if __name__ == "__main__":
    print(f"{os.cpu_count()} cores, {platform.machine()}, {_native.instruction_sets()[0]}")
    for name in sys.argv[1:] or NAMES:
        importlib.import_module(f"bench_{name}").main()
