"""Reading the options that several functions share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from twentyone import _native


def choice(name: str, value: object, options: Sequence[str]) -> int:
    """Return the position of `value` among `options`, whatever its case and spacing."""
    wanted = f"{name} must be one of {', '.join(map(repr, options))}, but got {value!r}"
    if not isinstance(value, str):
        raise TypeError(wanted)
    key = "_".join(value.lower().replace("-", " ").split())
    if key not in options:
        raise ValueError(wanted)
    return options.index(key)


def flag(name: str, value: object) -> bool:
    """Refuse what only looks like a truth value: `exact="no"` would count as true."""
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{name} must be True or False, but got {value!r}")


def seed_from(rng: Any, name: str = "rng") -> int:
    """Draw the seed of one call from whatever `numpy.random.default_rng` takes."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"{name} must be a seed or a Generator, but got {rng!r}: {error}"
        ) from None
    return int(generator.integers(2**64, dtype=np.uint64))


def shape_from(size: Any) -> list[int] | None:
    """Read `size` as NumPy's samplers do."""
    if size is None:
        return None
    is_shape = isinstance(size, Iterable) and not isinstance(size, str) and np.shape(size) != ()
    return [_native.whole_number("size", length, 0) for length in (size if is_shape else [size])]
