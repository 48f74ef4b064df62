"""New 21 on every kind of input, beside the compiled window and the speed of memory."""

from functools import partial

import numpy as np
from baselines import grid, numba_window, scattered
from timing import best_times, duration, factor, row, table
from twentyone import new21

CELLS = 10**6


def between_blocks(first, last, widths):
    rng = np.random.default_rng(21)
    w = rng.integers(*widths, CELLS)
    k = rng.integers(first * w + 1, last * w + 1)
    return k + rng.integers(0, w), k, w


def shapes():
    n, k, w = scattered()
    steps = np.arange(CELLS)
    yield "`scattered()`", (n, k, w)
    yield "2 to 20 blocks from the start", between_blocks(2, 20, (100, 1000))
    yield "`max_pts` under 20", between_blocks(0, 20, (2, 20))
    yield "`max_pts` under 20, k under 2 `max_pts`", between_blocks(0, 2, (2, 20))
    yield "a last axis of 3", np.ix_(np.arange(600), np.arange(1, 600), [6, 10, 13])
    yield "k × `max_pts`", (1000, *np.ix_(np.arange(1, 1001), np.arange(1, 1001)))
    yield "n alone varies", (17 + steps % 10, 17, 10)
    yield "n alone varies, wide", (5000 + steps % 3000, 5000, 3000)
    yield "k alone varies", (21, 1 + steps % 21, 10)
    yield "`max_pts` alone varies", (21, 17, 1 + steps)
    yield "`np.meshgrid` copies", np.meshgrid(*(axis[::3] for axis in grid()), indexing="ij")
    yield "`int32` columns", [column.astype(np.int32) for column in (n, k, w)]
    yield "float columns", [column.astype(float) for column in (n, k, w)]
    yield "1,000 cells", (n[:1000], k[:1000], w[:1000])
    yield "10 cells", (n[:10], k[:10], w[:10])


def window_seconds(arguments, repeat):
    """For each cell, timed on an even sample of them."""
    columns = [np.ravel(column).astype(np.int64) for column in np.broadcast_arrays(*arguments)]
    chosen = np.random.default_rng(0).permutation(len(columns[0]))[: 2 * 10**7 // columns[0].max()]
    sample = [column[np.sort(chosen)] for column in columns]
    return best_times(partial(numba_window, *sample), rounds=3, repeat=min(repeat, 10))[0] / len(
        chosen
    )


def main():
    columns = (
        "`cdf`",
        "`sf`",
        "`pmf`",
        "`var`",
        "`ppf`",
        "`numba_window`",
        "`cdf` is faster by",
        "Copying the cells",
    )
    table("Time for a cell, by shape", "Shape", *columns)
    for name, arguments in shapes():
        cells = np.broadcast(*arguments).size
        repeat = max(1, 20_000 // cells)
        q = np.random.default_rng(0).random(np.shape(arguments[0]))
        calls = [partial(stat, *arguments) for stat in (new21.cdf, new21.sf, new21.pmf)]
        calls += [partial(new21.var, *arguments[1:]), partial(new21.ppf, q, *arguments[1:])]
        times = [
            t / cells for t in best_times(*calls, np.ones(cells).copy, rounds=5, repeat=repeat)
        ]
        games = np.broadcast(*arguments[1:]).size
        shown = [duration(t) for t in times]
        shown[3] = duration(times[3] * cells / games) if games > 9 else ""
        window = window_seconds(arguments, repeat)
        row(name, *shown[:5], duration(window), factor(window / times[0]), shown[5])
