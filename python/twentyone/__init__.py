"""Exact answers for games that race to a total."""

from twentyone import bits, counting, new21, plot
from twentyone._native import VERSION as _VERSION
from twentyone._native import LimitError
from twentyone.counting import CountingGame

__all__ = ["CountingGame", "LimitError", "bits", "counting", "new21", "plot"]
__version__ = _VERSION
