"""Scalar calls from two Python threads. Only free-threaded Python can run them side by side."""

import inspect
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import repeat
from multiprocessing import get_context

from timing import best_times, duration, factor, row, table
from twentyone import CountingGame, bits, draw_until, new21

total, game = draw_until("d10", at_least=17).total, CountingGame()
# Not text for `timeit`, whose constants the threads would contend for.
CALLS = [
    lambda: new21.cdf(21, 17, 10),
    lambda: new21.cdf(2100, 1700, 1000, start=1),
    lambda: new21.ppf(0.3, 17, 10),
    lambda: new21.var(17, 10),
    lambda: bits.winner(11),
    lambda: total.cdf(21),
    lambda: game.winner(4),
    lambda: draw_until("2d6", at_least=17).total.cdf(21),
]


def loop(index, count):
    call = CALLS[index]
    for _ in repeat(None, count):
        call()


def on_workers(pool, workers, index, count):
    list(pool.map(loop, [index] * workers, [count] * workers))


def main():
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    title = f"Two workers beside one, with the GIL {'on' if has_gil else 'off'}"
    table(title, "Call", "Its time", "Two threads", "Two processes, which share nothing")
    with (
        ThreadPoolExecutor(2) as threads,
        ProcessPoolExecutor(2, get_context("spawn")) as processes,
    ):
        for index, call in enumerate(CALLS):
            count = round(0.03 / best_times(call, repeat=100)[0])
            settings = (threads, 1), (threads, 2), (processes, 2)
            runs = (partial(on_workers, *setting, index, count) for setting in settings)
            one, *twos = best_times(*runs, rounds=40)
            text = inspect.getsource(call).strip().removeprefix("lambda: ").removesuffix(",")
            row(f"`{text}`", duration(one / count), *(factor(2 * one / two) for two in twos))
