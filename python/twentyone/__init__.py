"""Exact answers for games that race to a total."""

from twentyone import new21
from twentyone._native import VERSION as _VERSION
from twentyone._native import LimitError

__all__ = ["LimitError", "new21"]
__version__ = _VERSION
