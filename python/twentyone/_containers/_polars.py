"""polars Series and expressions."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from twentyone._containers._call import Call, Operand, shape_of, split_masked

_RESULT_TYPES = {"float64": pl.Float64, "int64": pl.Int64, "int8": pl.Int8, "object": pl.Object}


def split(name: str, value: Any) -> Operand:
    """Take a Series apart."""
    if isinstance(value, pl.Expr):
        raise TypeError(f"{name} must have values of its own here, but got a polars expression")
    if not isinstance(value, pl.Series):
        return split_masked(value)
    dtype = value.dtype
    if not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Null, pl.Object)):
        raise TypeError(f"{name} must hold real numbers, but got a Series of dtype {dtype}")
    gaps = value.is_null().to_numpy() if value.null_count() else None
    if dtype == pl.Null or dtype == pl.Object or dtype.is_decimal() or "128" in str(dtype):
        return Operand(np.fromiter(value.to_list(), object), gaps)
    # With a null in it, `to_numpy` would turn integers into floats.
    return Operand((value if gaps is None else value.fill_null(strategy="zero")).to_numpy(), gaps)


def apply(call: Call, values: Sequence[Any]) -> Any:
    """Give a Series with the name of the first, or an expression if there is one."""
    if any(isinstance(value, pl.Expr) for value in values):
        return _expression(call, values)
    lengths = [shape[-1] for shape in map(shape_of, values) if shape and shape[-1] != 1]
    call.require_shape(values, (lengths[0] if lengths else 1,), "Series")
    result, gaps = call.run_with_gaps(list(map(split, call.names, values)))
    name = next(value.name for value in values if isinstance(value, pl.Series))
    return _series(name, Operand(result, gaps))


def _series(name: str, operand: Operand) -> pl.Series:
    numbers, gaps = operand
    if numbers.dtype == object:
        # Under a gap, an object result is None already.
        return pl.Series(name, numbers.tolist(), pl.Object)
    series = pl.Series(name, numbers)
    return series if gaps is None else series.scatter(np.flatnonzero(gaps), None)


def _expression(call: Call, values: Sequence[Any]) -> pl.Expr:
    call.check_known(values, pl.Expr | pl.Series, "an expression")
    places = [at for at, value in enumerate(values) if isinstance(value, pl.Expr)]
    columns = [values[at] for at in places]
    batches = itertools.count()

    def compute(series: Sequence[pl.Series]) -> Any:
        by_place = dict(zip(places, series, strict=True))
        return apply(
            call.for_part(next(batches)), [by_place.get(at, v) for at, v in enumerate(values)]
        )

    # An array must meet the whole column, and seeded samples must not depend on how it is cut.
    has_array = any(shape_of(v) for v in values if not isinstance(v, pl.Expr))
    is_elementwise = not has_array and "seed" not in call.options
    return pl.map_batches(
        columns, compute, _RESULT_TYPES[call.dtype.name], is_elementwise=is_elementwise
    )
