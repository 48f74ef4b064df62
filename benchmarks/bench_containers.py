"""What a container adds to the plain array, and what the import adds to NumPy's."""

import compileall
import subprocess
import sys
from functools import partial

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import twentyone
import xarray as xr
from baselines import scattered
from timing import best_times, duration, row, share, table, versus_table
from twentyone import new21


def import_seconds():
    # As pip does when it installs.
    compileall.compile_dir(twentyone.__path__[0], quiet=1)
    code = "import numpy; from time import time; t = time(); import twentyone; print(time() - t)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(7))


def main():
    versus_table("Containers, on the 10^6 rows of `scattered()`")
    columns = scattered()

    def wrapped(wrap):
        return partial(new21.cdf, *map(wrap, columns))

    frame = pl.DataFrame(dict(zip("nkw", columns, strict=True)))
    lazy = [da.from_array(column, len(column) // 2) for column in columns]
    calls = {
        "pandas Series": wrapped(pd.Series),
        "nullable Series": wrapped(partial(pd.Series, dtype="Int64")),
        "Arrow Series": wrapped(partial(pd.Series, dtype="int64[pyarrow]")),
        "DataFrame": wrapped(pd.DataFrame),
        "Index": wrapped(pd.Index),
        "polars Series": wrapped(pl.Series),
        "polars expression": lambda: frame.with_columns(p=new21.cdf(*map(pl.col, "nkw"))),
        "xarray": wrapped(xr.DataArray),
        "Dask, built and computed": lambda: new21.cdf(*lazy).compute(),
        "Dask alone: `map_blocks` of the plain call": lambda: da.map_blocks(
            partial(new21.cdf, threads=1), *lazy, meta=np.empty(0)
        ).compute(),
        "masked array": wrapped(partial(np.ma.MaskedArray, mask=False)),
    }
    for name, call in calls.items():
        ours, plain = best_times(call, partial(new21.cdf, *columns), rounds=30)
        share(name, ours, "plain arrays", plain)

    table("Import", "After `import numpy`", "Time")
    row("`import twentyone`", duration(import_seconds()))
