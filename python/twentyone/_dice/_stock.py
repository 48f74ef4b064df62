"""The dice of many races: the arrays in a `draw`, and how the core is given them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from twentyone import _native
from twentyone._containers import as_array, is_container, is_lazy, shape_of
from twentyone._dice import _draws, _scipy

# A family that the core does not know is tabulated this many dice at a time.
_MOST_ROWS = 4096

_SCALARS = frozenset({int, float, type(None)})


def is_array(value: Any) -> bool:
    """Whether an argument of `draw_until` stands for many values."""
    if type(value) in _SCALARS or isinstance(value, str | Mapping):
        return False
    return isinstance(value, list | tuple | range) or is_container(value) or np.ndim(value) > 0


def has_array(values: tuple[Any, ...]) -> bool:
    """Whether any of `values` stands for many."""
    return not _SCALARS.issuperset(map(type, values)) and any(map(is_array, values))


def arrays_of(draw: Any) -> dict[str, Any] | None:
    """Return the arrays that make `draw` many dice, by name; None if it is a single one."""
    if _draws.is_die(draw) or _draws.is_plain_mapping(draw) or isinstance(draw, _draws.Draw):
        return None
    if isinstance(draw, Mapping):
        if not any(map(is_array, draw.values())):
            return None
        return {f"the weight of key {at + 1}": weight for at, weight in enumerate(draw.values())}
    if _scipy.is_scipy(draw):
        given = _scipy.parameters(draw)[1]
        arrays = {
            name if name == "loc" else f"the parameter {name}": v for name, v in given.items()
        }
        return arrays if any(map(is_array, given.values())) else None
    return {"draw": draw} if _holds_dice(draw) else None


def _holds_dice(draw: Any) -> bool:
    """Whether `draw` is a list, an array or a column of notation and Distributions."""
    if is_container(draw) and is_lazy(draw):
        return (
            hasattr(draw, "meta")
            or not isinstance(draw.dtype, np.dtype)
            or draw.dtype.kind in "OUT"
        )
    if isinstance(draw, range) or not is_array(draw):
        return False
    if isinstance(getattr(draw, "dtype", None), np.dtype) and draw.dtype.kind not in "OUT":
        return False
    items = np.asarray(draw.to_list() if hasattr(draw, "to_list") else draw, object).ravel()
    if not any(map(_draws.is_die, items)):
        if any(isinstance(item, Mapping) or _scipy.is_scipy(item) for item in items[:1]):
            raise TypeError(
                "draw must hold numbers, notation or Distributions, but got a "
                f"{type(items[0]).__name__}: put each in a Distribution, or sweep its parameters"
            )
        # A column of text may be empty, or all gaps.
        is_column = is_container(draw) or (isinstance(draw, np.ndarray) and draw.dtype != object)
        return is_column and all(map(_is_gap, items)) and _may_be_text(draw.dtype)
    kinds = {type(item): item for item in items if not _is_gap(item)}
    is_digits = all(isinstance(item, str) and item.strip().isdecimal() for item in items)
    if is_digits or not all(map(_draws.is_die, kinds.values())):
        raise TypeError(
            'draw must be all numbers, for the faces of one die, or all dice such as "2d6", '
            f"for one race each, but got {'digits as text' if is_digits else 'a mixture of kinds'}"
        )
    return True


def _may_be_text(dtype: Any) -> bool:
    name = str(dtype).lower()
    return getattr(dtype, "kind", "") in ("O", "U", "T") or name.startswith(("str", "cat", "enum"))


def _is_gap(item: Any) -> bool:
    is_nan = isinstance(item, float) and math.isnan(item)
    return item is None or is_nan or type(item).__name__ == "NAType"


class Stretch(NamedTuple):
    """The dice of some cells, as the core takes them. `cells` is None if they are all of them."""

    dice: dict[str, Any]
    cells: slice | None = None


class Stock(NamedTuple):
    """What a `draw` holds besides its arrays. It pickles, for a lazy container's workers."""

    # One draw, the keys of a mixture, a family, or nothing for a column of dice.
    kind: str
    content: Any = None

    @classmethod
    def of(cls, draw: Any) -> Stock:
        """Return that of a `draw` that has arrays."""
        if isinstance(draw, Mapping):
            return cls("mixture", tuple(draw))
        return cls("family", _scipy.parameters(draw)[0]) if _scipy.is_scipy(draw) else cls("column")

    def stretches(
        self, arrays: list[Any], shape: tuple[int, ...], exact: bool, need: Need
    ) -> Iterator[Stretch]:
        """Give the dice of the cells of `shape`, from the plain `arrays` of the draw."""
        if self.kind == "one":
            die = _draws.read(self.content, need.telling_face()).for_mode(exact).core
            yield Stretch(_listed([die], 0))
        elif self.kind == "column":
            yield Stretch(_column(as_array(arrays[0]), exact, need.gaps))
        elif self.kind == "mixture":
            yield Stretch(self._mixture(arrays, exact, need.gaps))
        elif exact:
            raise ValueError(
                "exact=True needs exact weights, but draw is a scipy.stats distribution: "
                "pass a mapping"
            )
        elif isinstance(self.content, str):
            dice = [*map(_floats, arrays[:-1]), arrays[-1]]
            yield Stretch(_listed([], None) | {"family": self.content, "dice": dice})
        else:
            yield from self._tabulated(arrays, shape, need)

    def identity(self) -> Any:
        """Return what equal stocks have in common."""
        if self.kind == "family":
            return self.content if isinstance(self.content, str) else type(self.content)
        return _draws.read(self.content, 0).core if self.kind == "one" else self.content

    def draw(self, numbers: list[Any]) -> Any:
        """Return the `draw` of one cell."""
        if self.kind == "mixture":
            return dict(zip(self.content, numbers, strict=True))
        if self.kind != "family":
            return _draws.among_dice(numbers[0]) if self.kind == "column" else self.content
        if not isinstance(self.content, str):
            return self.content(*numbers)
        die = _native.Draw.of_family(self.content, numbers[:-1], numbers[-1], None)
        return _draws.Draw.of(die, "a scipy.stats distribution")

    def _mixture(self, weights: list[Any], exact: bool, gaps: Any) -> dict[str, Any]:
        parts = [_draws.part(key) for key in self.content]
        if not exact:
            return _listed(parts, None) | {"is_mixture": True, "dice": list(map(_floats, weights))}
        columns = np.broadcast_arrays(*map(as_array, weights))
        shape = columns[0].shape
        _native.check_exact_cells(shape)
        dice: list[Any] = []
        for row in zip(*(column.flat for column in columns), strict=True):
            try:
                dice.append(
                    _draws.Draw.of(_draws.mixture(parts, row), "a rounded mixture")
                    .for_mode(True)
                    .core
                )
            except (ValueError, TypeError) as error:
                dice.append(error)
        return _checked(dice, np.arange(len(dice)).reshape(shape), gaps)

    def _tabulated(
        self, arrays: list[Any], shape: tuple[int, ...], need: Need
    ) -> Iterator[Stretch]:
        own = np.broadcast_shapes(*map(shape_of, arrays))
        is_whole = math.prod(own) <= _MOST_ROWS
        columns = [np.broadcast_to(_floats(array), own if is_whole else shape) for array in arrays]
        telling_face, count = need.telling_face(), columns[0].size
        for first in range(0, count or 1, _MOST_ROWS):
            cells = slice(first, min(first + _MOST_ROWS, count))
            table = np.stack([column.flat[cells] for column in columns], axis=1)
            rows, positions = np.unique(table, axis=0, return_inverse=True)
            dice = _scipy.read_rows(self.content, list(rows.T), telling_face, need.lumps)
            gaps = np.isnan(table).any(axis=1)
            if is_whole:
                gaps = gaps.reshape(own) | (False if need.gaps is None else need.gaps)
                yield Stretch(_checked(dice, positions.reshape(own), gaps))
            else:
                gaps |= need.gaps is not None and np.broadcast_to(need.gaps, shape).flat[cells]
                yield Stretch(_checked(dice, positions.ravel(), gaps, (first, shape)), cells)


class Need(NamedTuple):
    """What one question needs of the dice."""

    course: dict[str, Any]
    # Whether it cannot tell the faces from the telling one on apart.
    lumps: bool
    gaps: Any

    def telling_face(self) -> int | None:
        """Return a face from which all greater ones end every run alike, if there is one."""
        last = next(
            v
            for name in ("bust_above", "at_least", "above")
            if (v := self.course[name]) is not None
        )
        highest, lowest = (_extreme(np.fmax, last), _extreme(np.fmin, self.course["start"]))
        shared = self.course["shared"]
        if not -math.inf < highest - lowest < 2**53 or shared.telling_face is None:
            return None
        return max(int(highest - lowest) + 2, max(shared.bust_on, default=0) + 1)


def _extreme(pick: np.ufunc, numbers: Any) -> float:
    if isinstance(numbers, range) and numbers:
        numbers = [numbers[0], numbers[-1]]
    try:
        return float(np.real(pick.reduce(np.asarray(numbers), axis=None)))
    except (ValueError, TypeError, OverflowError):
        # The core says what is wrong with them.
        return math.nan


def _floats(numbers: Any) -> Any:
    """Return integers as floats, which the core reads in place, and narrow floats as typed."""
    array = as_array(numbers)
    if array.dtype.kind == "f" and array.itemsize < 8 and array.size < 10**5:
        return array.astype(str).astype(float)
    return array.astype(float) if array.dtype.kind in "biu" else array


def _listed(dice: list[Any], positions: Any) -> dict[str, Any]:
    return {"draws": dice, "is_mixture": False, "family": None, "dice": [positions]}


def _checked(
    dice: list[Any], positions: Any, gaps: Any, stretch: tuple[int, tuple[int, ...]] | None = None
) -> dict[str, Any]:
    """List dice of which some may be refusals, and raise the first that a cell has."""
    is_wrong = np.array([isinstance(die, Exception) for die in dice], bool)
    if is_wrong.any():
        met = is_wrong[positions] & (True if gaps is None else ~gaps)
        for cell in np.flatnonzero(met)[:1].tolist():
            first, shape = stretch or (0, met.shape)
            error = dice[np.broadcast_to(positions, met.shape).flat[cell]]
            raise type(error)(f"{error}{_native.place(first + cell, shape)}")
        # The core takes NaN for a missing die.
        positions = np.where(is_wrong[positions], np.nan, positions)
    stand_in = _read_text("d1").core
    return _listed(
        [stand_in if wrong else die for die, wrong in zip(dice, is_wrong, strict=True)], positions
    )


_read_text = lru_cache(maxsize=256)(_draws.read)


def _column(items: Any, exact: bool, gaps: Any) -> dict[str, Any]:
    """List the different dice of a column. Distributions are told apart by identity."""
    flat, numbers = items.ravel().tolist(), {}
    dice: list[Any] = []
    keys = (
        flat
        if set(map(type, flat)) <= {str}
        else [i if isinstance(i, str) else id(i) for i in flat]
    )
    for key, item in dict(zip(keys, flat, strict=True)).items():
        numbers[key] = len(dice)
        try:
            if not _draws.is_die(item):
                raise TypeError(f"draw must hold dice notation or Distributions, but got {item!r}")
            own = _draws.among_dice(item)
            draw = _read_text(own) if isinstance(own, str) else _draws.read(own)
            dice.append(draw.for_mode(exact).core)
        except (ValueError, TypeError) as error:
            dice.append(error)
    positions = np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys)).reshape(
        items.shape
    )
    return _checked(dice, positions, gaps)
