"""Scalar calls from two Python threads. Only free-threaded Python can run them side by side."""

import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from timeit import timeit

from timing import best_times, duration, factor, row, table
from twentyone import CountingGame, bits, draw_until, new21

NAMES = {
    "new21": new21,
    "bits": bits,
    "draw_until": draw_until,
    "total": draw_until("d10", at_least=17).total,
    "game": CountingGame(),
}
CALLS = [
    "new21.cdf(21, 17, 10)",
    "new21.cdf(2100, 1700, 1000, start=1)",
    "new21.ppf(0.3, 17, 10)",
    "new21.var(17, 10)",
    "bits.winner(11)",
    "total.cdf(21)",
    "game.winner(4)",
    'draw_until("2d6", at_least=17).total.cdf(21)',
]


def loop(call, count):
    # Each worker compiles its own: threads would contend for the constants of a shared function,
    # unless Python had read it from cached bytecode.
    return timeit(call, number=count, globals=NAMES)


def on_workers(pool, workers, call, count):
    list(pool.map(loop, [call] * workers, [count] * workers))


def main():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    title = f"Two workers beside one, with the GIL {'on' if has_gil else 'off'}"
    table(title, "Call", "Its time", "Two threads", "Two processes, which share nothing")
    with (
        ThreadPoolExecutor(2) as threads,
        ProcessPoolExecutor(2, get_context("spawn")) as processes,
    ):
        for call in CALLS:
            count = round(0.03 / min(loop(call, 100) for _ in range(5)) * 100)
            settings = (threads, 1), (threads, 2), (processes, 2)
            runs = (partial(on_workers, *setting, call, count) for setting in settings)
            one, *twos = best_times(*runs, rounds=40)
            row(f"`{call}`", duration(one / count), *(factor(2 * one / two) for two in twos))
