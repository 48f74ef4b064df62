"""New 21 against its rivals, and what vector instructions and threads each bring."""

import itertools
import os
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import icepool
import numpy as np
from baselines import grid, numba_grid, numba_window, python_window, scattered
from timing import best_times, duration, factor, faster, row, share, table, versus_table
from twentyone import _native, new21

NAMES = ("n", "k", "max_pts")
SLICE = 20_000
BEST = _native.instruction_sets()[0]


def icepool_cdf(n, k, max_pts):
    """Working back from the goal: a hundred times faster than `map` with `repeat`."""
    succeeds = {total: icepool.Die([total <= n]) for total in range(k, k + max_pts)}
    for total in reversed(range(k)):
        draws = range(total + 1, total + max_pts + 1)
        succeeds[total] = icepool.Die([succeeds[after] for after in draws]).simplify()
    return succeeds[0].probability(True)


def run_with(instructions, call):
    _native.select_instruction_set(instructions)
    call()
    _native.select_instruction_set(BEST)


def with_avx2(call):
    """The same call on the instructions of most laptops, where the processor has better."""
    return partial(run_with, "avx2" if BEST == "avx512" else BEST, call)


def fill_on_all_cores(cells):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda part: part.fill(0.5), np.array_split(np.empty(cells), os.cpu_count())))


def scattered_cells():
    small, huge = scattered(), scattered(top=10**18)
    part = [column[:SLICE] for column in small]
    np.testing.assert_allclose(new21.cdf(*part), numba_window(*part), rtol=1e-9)
    calls = partial(new21.cdf, *small), partial(new21.cdf, *huge), partial(numba_window, *part)
    # The rival's threads spin for a while after it, so a pause follows it.
    pause = partial(time.sleep, 0.05)
    avx2, ours, ours_huge, window, _ = best_times(with_avx2(calls[0]), *calls, pause, rounds=15)
    window *= len(small[0]) / SLICE
    faster("`scattered()`, 10^6 cells", ours, "`numba_window`", window)
    faster("the same with AVX2", avx2, "`numba_window`", window)
    share("`scattered(top=10**18)`", ours_huge, "`scattered()`", ours)


def grids():
    axes = grid()
    np.testing.assert_allclose(new21.sweep(*axes).T, numba_grid(*axes), atol=1e-11)
    sweep, cells = partial(new21.sweep, *axes), np.prod([len(axis) for axis in axes])
    # The rival's threads spin for a while after it, so a call on one core follows it.
    calls = partial(fill_on_all_cores, cells), sweep, with_avx2(sweep), partial(numba_grid, *axes)
    limit, ours, avx2, expert, _ = best_times(*calls, partial(np.full, cells, 0.5), rounds=20)
    share("`sweep(*grid())`, 36M cells", ours, "filling it on all cores", limit)
    faster("the same", ours, "`numba_grid`", expert)
    faster("the same with AVX2", avx2, "`numba_grid`", expert)
    for order in itertools.permutations(range(3)):
        sparse = [axis.transpose(order) for axis in np.ix_(*axes)]
        full = partial(np.full, np.broadcast(*sparse).shape, 0.5)
        ours, filled = best_times(partial(new21.cdf, *sparse), full)
        share(f"broadcast as ({', '.join(NAMES[i] for i in order)})", ours, "`np.full`", filled)


def single_calls():
    scope = {"cdf": new21.cdf, "window": python_window}
    loops = [
        timeit.Timer(f"{name}(21, 17, 10)", globals=scope).timeit for name in ("cdf", "window")
    ]
    ours, window = best_times(*(partial(loop, 10_000) for loop in loops), rounds=20)
    faster("`cdf(21, 17, 10)`", ours / 10_000, "`python_window`", window / 10_000)

    exact = partial(new21.cdf, 310, 300, 30, exact=True)
    assert exact() == icepool_cdf(310, 300, 30)
    (ours,) = best_times(exact, repeat=100)
    (theirs,) = best_times(partial(icepool_cdf, 310, 300, 30), rounds=2)
    faster("`cdf(310, 300, 30, exact=True)`", ours, "icepool", theirs)


def vectors_and_threads():
    table(
        "Vector instructions and threads",
        "Instructions",
        "Threads",
        "`scattered()`",
        "Gain",
        "`grid()`",
        "Gain",
    )
    cells, axes = scattered(), grid()
    settings = [(name, 1) for name in reversed(_native.instruction_sets())]
    settings.append((BEST, None))
    columns = [
        best_times(*(partial(run_with, name, partial(work, threads=n)) for name, n in settings))
        for work in (partial(new21.cdf, *cells), partial(new21.sweep, *axes))
    ]
    for index, (name, threads) in enumerate(settings):
        figures = [(duration(times[index]), factor(times[0] / times[index])) for times in columns]
        row(name, threads or "all", *figures[0], *figures[1])


def other_functions():
    tops = (10**4, 10**9, 10**18)
    table(
        "Each function, for a cell of `scattered(top)`",
        "Function",
        "10^4",
        "10^9",
        "10^18",
        "Growth",
    )
    workloads = [scattered(top=top) for top in tops]
    q = np.random.default_rng(0).random(10**6)
    for name in ("cdf", "sf", "pmf", "ppf", "isf", "mean", "var", "std", "expected_draws", "rvs"):

        def call(n, k, w, name=name):
            first = {"cdf": [n], "sf": [n], "pmf": [n], "ppf": [q], "isf": [q]}.get(name, [])
            getattr(new21, name)(*first, k, w)

        times = best_times(*(partial(call, *workload) for workload in workloads), rounds=5)
        row(f"`{name}`", *(duration(t / len(q)) for t in times), factor(times[-1] / times[0]))


def main():
    versus_table("New 21")
    scattered_cells()
    grids()
    single_calls()
    vectors_and_threads()
    other_functions()
