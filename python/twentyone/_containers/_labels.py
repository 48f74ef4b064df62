"""The labels of anything that has them, whether or not an adapter takes it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def labels(value: Any) -> list[list[Any]]:
    """Return those of each axis, from the last. The fields of a record count as the last axis."""
    if hasattr(type(value), "dims"):
        indexes = getattr(value, "indexes", {})
        return [list(indexes.get(dim, ())) for dim in reversed(list(value.dims))] or [[]]
    rows = [np.asarray(value.index).tolist()] if hasattr(type(value), "loc") else []
    # On the type, since a column can pass for an attribute. Arrow's `columns` are its data.
    is_table = hasattr(type(value), "shape") and len(value.shape) == 2
    for attribute in ("column_names", "columns" if is_table else "_fields"):
        if hasattr(type(value), attribute):
            return [list(getattr(value, attribute)), *rows]
    return rows or [
        list(value.dtype.names or ()) if isinstance(value, np.ndarray | np.void) else []
    ]


def require_same_places(name: str, values: dict[str, Any]) -> None:
    """Refuse labels that disagree with those of the argument `name`, which goes by position."""
    found = labels(values[name])
    for other in values.keys() - {name} if any(found) else ():
        for own, theirs in zip(found, labels(values[other]), strict=False):
            if own != theirs and not set(own).isdisjoint(theirs):
                raise ValueError(
                    f"{name} and {other} have the same labels in different places: convert them "
                    "to pandas to match them by label, or to NumPy to match them by position"
                )


@contextlib.contextmanager
def named_by(axes: Sequence[Any]) -> Iterator[None]:
    """Have an error about one cell name its labels along these `axes`, and not its index."""
    try:
        yield
    except (ValueError, TypeError) as error:
        found = re.search(r" at index \(?([\d, ]+)\)?$", str(error))
        index = [int(own) for own in found[1].split(",")] if found else []
        own = list(zip(axes[len(axes) - len(index) :], index, strict=False))
        if found and len(own) == len(index) and all(at < len(axis) for axis, at in own):
            names = [next(iter(axis[at : at + 1])) for axis, at in own]
            if list(map(str, names)) != list(map(str, index)):
                shown = names[0] if len(names) == 1 else tuple(names)
                error.args = (f"{str(error)[: found.start()]} at the label {shown!r}",)
        raise
