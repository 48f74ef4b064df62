"""Reading whatever may stand for one draw."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from twentyone import _native, _options
from twentyone._value import Value

# A scipy.stats table ends where less than this is left in a tail. A short one can afford more.
_CUT, _FINE_CUT, _SHORT_TABLE = 1e-30, 1e-300, 1000
_MOST_SCIPY_FACES = 1_000_000


class Deck(Value):
    """Cards that are drawn without replacement.

    Parameters
    ----------
    cards
        Their values, which are whole numbers from 0; or a mapping from value to count.

    Examples
    --------
    >>> Deck([1, 1, 2, 10])
    Deck({1: 2, 2: 1, 10: 1})
    """

    __slots__ = ("_law",)
    _law: _native.Law

    def __init__(self, cards: Iterable[int] | Mapping[int, int]) -> None:
        self._set(_law=_native.Law.deck(_pairs("cards", cards, "a collection of cards")))

    @property
    def counts(self) -> Mapping[int, int]:
        """How many cards have each value, by ascending value."""
        return dict(self._law.faces())

    def __len__(self) -> int:
        return sum(self.counts.values())

    def _arguments(self) -> dict[str, Any]:
        return {"cards": self.counts}

    def _key(self) -> Any:
        return self._law

    def __repr__(self) -> str:
        return f"Deck({_short(self.counts)})"


class Draw(NamedTuple):
    """One draw, as the core knows it."""

    law: _native.Law
    # The notation or the deck that it was given as, if any.
    written: str | Deck | None = None
    # What it came from, if that has only rounded weights.
    rounded: str | None = None

    def argument(self) -> Any:
        """Return a plain `draw` argument that gives the same law."""
        return self.written or dict(self.law.faces())

    def describe(self) -> str:
        """Return a short repr."""
        return f"<{self.rounded}>" if self.rounded else _short(self.argument())

    def for_mode(self, exact: bool) -> Draw:
        """Refuse to make fractions from rounded weights."""
        if exact and self.rounded:
            raise ValueError(
                f"exact=True needs exact weights, but draw is {self.rounded}: pass a mapping"
            )
        return self


def read(draw: Any) -> Draw:
    """Read notation, faces, weights, a scipy.stats distribution, a Distribution or a Deck."""
    if isinstance(draw, str):
        return Draw(_native.Law.dice(draw), str(draw))
    if isinstance(draw, Draw):
        return draw
    if isinstance(draw, Deck):
        return Draw(draw._law, draw)
    if isinstance(draw, Value) and hasattr(draw, "_as_draw"):
        own: Draw = draw._as_draw()
        return own
    if any(base.__module__.startswith("scipy.stats") for base in type(draw).__mro__):
        pairs = _scipy_pairs(draw)
        return Draw(_native.Law.weighted(pairs), rounded="a scipy.stats distribution")
    wanted = 'dice notation such as "d6", faces, a mapping of weights, a distribution or a Deck'
    return Draw(_native.Law.weighted(_pairs("draw", draw, wanted)))


def _pairs(name: str, faces: Any, wanted: str) -> list[tuple[Any, Any]]:
    if isinstance(faces, Mapping):
        return list(_options.items(name, faces.items()))
    if not _options.is_collection(faces):
        raise TypeError(f"{name} must be {wanted}, but got {reprlib.repr(faces)}")
    _options.refuse_labelled(name, faces)
    return [(face, 1) for face in _options.items(name, faces)]


def _scipy_pairs(frozen: Any) -> list[tuple[Any, Any]]:
    kinds = " ".join(base.__name__ for base in type(frozen).__mro__).lower()
    if "continuous" in kinds or not hasattr(frozen, "pmf") or not hasattr(frozen, "support"):
        raise ValueError(
            "draw must be a discrete distribution, but got a continuous or multivariate one"
        )
    try:
        low, high = frozen.support()
    except TypeError:
        raise TypeError(
            "draw must be a frozen distribution: give it its parameters, as in poisson(6)"
        ) from None
    if np.ndim(low) or np.ndim(high) or np.isnan(low):
        raise ValueError("draw must be a single distribution with valid parameters")
    listed = getattr(getattr(frozen, "dist", frozen), "xk", None)
    if listed is not None:
        weights = getattr(frozen, "dist", frozen).pk
        return list(zip((listed + (low - listed[0])).tolist(), weights.tolist(), strict=True))
    low = _native.whole_number("a face", low, 0)
    with np.errstate(all="ignore"):
        faces, weights = _scipy_table(frozen, low, high)
    is_short = len(faces) <= _SHORT_TABLE and (faces[-1] >= high or weights[-1] < _FINE_CUT)
    cut = _FINE_CUT if is_short else _CUT
    kept = (np.cumsum(weights) >= cut) & (np.cumsum(weights[::-1])[::-1] >= cut)
    return list(zip(faces[kept].tolist(), weights[kept].tolist(), strict=True))


def _scipy_table(frozen: Any, low: int, high: Any) -> tuple[Any, Any]:
    """Double a table until its far half holds nothing. Many `sf` methods are only 1 - cdf."""
    if frozen.pmf(low) < _CUT and hasattr(frozen, "ppf") and np.isfinite(first := frozen.ppf(_CUT)):
        low = max(low, int(first))
    for halvings in range(10, -1, -1):
        faces = np.arange(low, int(min(low + (_MOST_SCIPY_FACES >> halvings), high + 1)))
        weights = frozen.pmf(faces)
        if faces[-1] >= high or (
            weights.sum() > 1 - 1e-6 and weights[len(faces) // 2 :].sum() < _CUT
        ):
            return faces, weights
    raise _native.LimitError(
        f"a draw is limited to {_MOST_SCIPY_FACES} different faces, "
        "but the tail of this distribution is longer"
    )


def _short(argument: Any) -> str:
    shortener = reprlib.Repr()
    shortener.maxdict, shortener.maxother, shortener.maxstring = 16, 400, 80
    return shortener.repr(argument)
