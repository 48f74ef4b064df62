"""A call of New 21 inside numba, beside the same call in Rust and the compiled window."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np
from baselines import numba_window, scattered
from bench_shapes import between_blocks
from timing import best_times, duration, factor, on_one_core, row, table
from twentyone import new21

CALLS = 10**5
ASKS = {
    "cdf": lambda n, k, w: new21.cdf(n, k, w),
    "ppf": lambda n, k, w: new21.ppf(0.3, k, w),
    "var": lambda n, k, w: new21.var(k, w),
}
RUST = "cargo", "bench", "--quiet", "--package", "twentyone-core", "--bench", "one_call"


def loop_over(ask):
    ask = numba.njit(ask)

    @numba.njit
    def loop(rows):
        total = 0.0
        for at in range(len(rows)):
            total += ask(rows[at, 0], rows[at, 1], rows[at, 2])
        return total

    return loop


def workloads():
    yield "`scattered()`", scattered(CALLS)
    yield "`max_pts` under 20", between_blocks(0, 20, (2, 20))
    yield "(21, 17, 10)", np.full((CALLS, 3), [21, 17, 10]).T


def window_seconds(rows):
    """On one thread, as the other loops are."""
    columns, threads = np.ascontiguousarray(rows[:2000].T), numba.get_num_threads()
    numba.set_num_threads(1)
    (seconds,) = best_times(partial(numba_window, *columns))
    numba.set_num_threads(threads)
    return seconds / 2000


def ask_rust(rust, name, file):
    print(name, file, file=rust.stdin, flush=True)
    return float(rust.stdout.readline())


def main():
    columns = "In numba", "In Rust", "Median ratio", "`numba_window`", "Faster by"
    table("One call inside numba", "Function", "Games", *columns)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    root = Path(__file__).parents[1]
    with subprocess.Popen(RUST, cwd=root, **pipes) as rust, tempfile.TemporaryDirectory() as folder:
        for name, ask in ASKS.items():
            loop, file = loop_over(ask), Path(folder, "rows")
            for games, given in workloads():
                rows = np.column_stack(given)[:CALLS]
                rows.tofile(file)
                rust_loop = partial(ask_rust, rust, name, file)
                rust_loop()
                with on_one_core(rust):
                    own_loop = partial(best_times, partial(loop, rows), rounds=0)
                    turns = [(own_loop()[0] / CALLS, rust_loop()) for _ in range(100)]
                ours, own = map(min, zip(*turns, strict=True))
                # A turn is so short that one quiet moment could decide a ratio of best times.
                share = np.median([np.divide(*turn) for turn in turns])
                window = window_seconds(rows) if name == "cdf" else None
                beside = (duration(window), factor(window / ours)) if window else ("", "")
                row(f"`{name}`", games, duration(ours), duration(own), factor(share), *beside)
