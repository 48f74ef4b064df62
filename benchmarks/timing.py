"""Timing on a noisy machine: the rivals take turns, and each keeps its best."""

import os
import time
from contextlib import contextmanager


def best_times(*calls, rounds=7, repeat=1):
    """Seconds for each call. The first round warms up compilers and caches."""
    best = [float("inf")] * len(calls)
    for _ in range(rounds + 1):
        for index, call in enumerate(calls):
            began = time.perf_counter()
            for _ in range(repeat):
                call()
            best[index] = min(best[index], (time.perf_counter() - began) / repeat)
    return best


@contextmanager
def on_one_core(process):
    """Have this thread and another process take turns on one core, since cores differ in noise."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    try:
        for own in (0, process.pid):
            os.sched_setaffinity(own, {min(cores)})
        yield
    finally:
        for own in (0, process.pid):
            os.sched_setaffinity(own, cores)


def duration(seconds):
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next((unit for unit in units if seconds >= unit[1]), ("ns", 1e-9))
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def factor(ratio):
    return f"{float(f'{ratio:.3g}'):,.10g}×"


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def versus_table(title):
    table(title, "Work", "twentyone", "Rival", "Its time", "Ratio")


def faster(work, ours, rival, theirs):
    row(work, duration(ours), rival, duration(theirs), f"{factor(theirs / ours)} faster")


def share(work, ours, rival, theirs):
    row(work, duration(ours), rival, duration(theirs), f"{factor(ours / theirs)} the time")
