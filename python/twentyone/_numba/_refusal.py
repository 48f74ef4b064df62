"""The errors of compiled code, which are those of the Python functions."""

from __future__ import annotations

import inspect

import numpy as np

from twentyone import new21

# How many errors arose on numba's own threads, where they have no caller to go to, and the latest.
_lost = 0, ValueError()


class Refusal(ValueError):  # noqa: N818
    """What compiled code raises, with the numbers of its call. Making one raises Python's error."""

    def __init__(self, name: str, start: float, *numbers: float) -> None:
        global _lost
        try:
            # As arrays, so that a quantile past 64 bits is refused too.
            getattr(new21, name)(*map(np.asarray, numbers), start=start, threads=1)
        except ValueError as error:
            if (frame := inspect.currentframe()) and frame.f_back is None:
                _lost = _lost[0] + 1, error
            raise


def count_lost(expected: int) -> int:
    """Return how many errors were lost. Raise the latest, unless that or -1 is `expected`."""
    count, latest = _lost
    if expected not in (count, -1):
        raise latest
    return count
