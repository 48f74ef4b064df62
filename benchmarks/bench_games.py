"""Counting games and the bit game against NumPy and numba."""

from functools import partial

import numba
import numpy as np
from bench_memory import peak_growth
from timing import best_times, faster, row, share, table, versus_table
from twentyone import CountingGame, bits

LONG_PERIOD = (2, 16, 61, 75, 77)


@numba.njit
def numba_squares(last):
    """Each losing heap marks the heaps that can move to it."""
    wins = np.zeros(last + 1, np.bool_)
    for heap in range(last + 1):
        if not wins[heap]:
            root = 1
            while heap + root * root <= last:
                wins[heap + root * root] = True
                root += 1
    return wins


@numba.njit
def _step(state, masks):
    """The last losses are the bits of two words, the latest lowest."""
    (low, high), (low_moves, high_moves, keep) = state, masks
    loses = np.uint64(((low & low_moves) | (high & high_moves)) == 0)
    one = np.uint64(1)
    return low << one | loses, (high << one | low >> np.uint64(63)) & keep


@numba.njit
def _brent(masks):
    zero = np.uint64(0)
    saved, state = (zero, zero), _step((zero, zero), masks)
    power = length = 1
    while state != saved:
        if power == length:
            saved, power, length = state, 2 * power, 0
        state = _step(state, masks)
        length += 1
    behind = ahead = (zero, zero)
    for _ in range(length):
        ahead = _step(ahead, masks)
    preperiod = 0
    while behind != ahead:
        behind, ahead = _step(behind, masks), _step(ahead, masks)
        preperiod += 1
    return preperiod, length


def numba_period(moves):
    """Brent's cycle search on a state that stays in registers, for moves from 65 to 128."""
    high, low = divmod(sum(1 << (move - 1) for move in moves), 2**64)
    return _brent((np.uint64(low), np.uint64(high), np.uint64(2 ** (max(moves) - 64) - 1)))


def main():
    versus_table("The other two games")
    x = np.random.default_rng(21).integers(0, 2**64, 10**7, np.uint64)
    calls = partial(bits.winner, x), lambda: 2 - (np.bitwise_count(x) & 1), x.max
    assert (calls[0]() == calls[1]()).all()
    ours, theirs, limit = best_times(*calls, rounds=25)
    faster("`bits.winner`, 10^7 `uint64`", ours, "`2 - (np.bitwise_count(x) & 1)`", theirs)
    share("the same", ours, "`x.max()`", limit)

    def squares(last=10**7):
        return CountingGame(last, "squares", rule="reach")

    assert ((squares().winner(range(10**7, -1, -1)) == 1) == numba_squares(10**7)).all()
    ours, theirs = best_times(lambda: squares().winner(), partial(numba_squares, 10**7), rounds=3)
    faster('"squares" to 10^7', ours, "a numba sieve", theirs)

    period = CountingGame(21, LONG_PERIOD, rule="reach").period
    assert period() == numba_period(LONG_PERIOD)
    ours, theirs = best_times(period, partial(numba_period, LONG_PERIOD), rounds=15)
    faster(f"the period of {LONG_PERIOD}", ours, "Brent's search in numba", theirs)

    table("Memory of a solved game", "Game", "Peak growth")
    for name in ("squares", "primes"):
        growth, _ = peak_growth(f"CountingGame(10**8, {name!r}).winner()")
        row(f'"{name}" to 10^8', f"{growth / 1e6:.0f} MB")
