"""xarray's DataArrays, Datasets and Variables."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from twentyone._containers import dispatch
from twentyone._containers._call import Call, shape_of


def apply(call: Call, values: Sequence[Any]) -> Any:
    """Align and broadcast by name, as xarray's own arithmetic does."""
    variables = itertools.count()
    if call.options.get("out") is not None and any(isinstance(v, xr.Dataset) for v in values):
        raise TypeError("out cannot hold the several variables of a Dataset")
    is_labelled = [isinstance(value, xr.DataArray | xr.Dataset | xr.Variable) for value in values]

    def compute(*arrays: Any) -> Any:
        shape = np.broadcast_shapes(*map(shape_of, itertools.compress(arrays, is_labelled)))
        call.require_shape(arrays, shape, "xarray arguments")
        result = dispatch(call.for_part(next(variables)), arrays)
        return result if hasattr(result, "dtype") else np.asarray(result, call.dtype)

    join = xr.get_options()["arithmetic_join"]  # type: ignore[no-untyped-call]
    result = xr.apply_ufunc(
        compute, *values, join=join, dataset_join=join, dask="allowed", keep_attrs=True
    )
    # The coordinates keep their attributes, but those of the data describe other numbers.
    for data in result.data_vars.values() if isinstance(result, xr.Dataset) else [result]:
        data.attrs = {}
    return result
