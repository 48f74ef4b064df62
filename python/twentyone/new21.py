"""New 21: draw uniformly from 1..`max_pts` while the total is below `k`, beginning at `start`.

The functions are named as in `scipy.stats`. In floats, each takes the same time for any `k`. Their
arguments broadcast, and mean the same everywhere: `cdf` tells them in full. All but `rvs`, `sweep`
and `dataset` also work on single numbers inside `numba.njit`.
"""

from __future__ import annotations

from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._containers import apply as _apply
from twentyone._input import _options
from twentyone._new21 import _sweeps
from twentyone._output._progress import Progress as _Progress

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    import xarray

__all__ = [
    "cdf",
    "dataset",
    "expected_draws",
    "isf",
    "mean",
    "pmf",
    "ppf",
    "rvs",
    "sf",
    "std",
    "sweep",
    "var",
]


def _with_shortcut(function: Callable[..., Any]) -> _t.ChanceFunction:
    """Have plain integers and arrays answered without a Python frame, which takes as long."""
    shortcut = _native.Shortcut(function.__name__, function)
    return cast("_t.ChanceFunction", update_wrapper(shortcut, function))


@_with_shortcut
def cdf(
    n: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    out: _t.Floats | _t.Objects | None = None,
    threads: int | None = None,
) -> Any:
    """Return the chance of ending at `n` or below, drawing from 1..`max_pts` until `k` is reached.

    Parameters
    ----------
    n
        The total to compare the last one with. It may be any real number: 2.5 counts as 2.
    k
        The goal. Drawing goes on while the total is below it. It is a finite number up to
        ``2**63 - 1``, and ``k=16.5`` stops where ``k=17`` does.
    max_pts
        The largest draw, from 1 to ``2**63 - 1``. Each of 1..`max_pts` is equally likely.
    start
        The total before the first draw. If it is `k` or more, nothing is drawn.
    exact
        Give `fractions.Fraction`, in an object array if need be.
    out
        A float64 array to fill and return (with `exact`, an object array). A refused call leaves
        it untouched.
    threads
        The most threads to use. By default ``TWENTYONE_THREADS``, or else every core that the
        process may use. It never changes a result.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> cdf(21, 17, 10)
    0.7327777870686081
    >>> cdf([5, 6, 10], 1, 10)
    array([0.5, 0.6, 1. ])
    >>> cdf(6, 1, 10, exact=True)
    Fraction(3, 5)
    """
    return _chance("cdf", n, k, max_pts, start, exact, out, threads)


@_with_shortcut
def sf(
    n: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    out: _t.Floats | _t.Objects | None = None,
    threads: int | None = None,
) -> Any:
    """Return the chance of ending above `n`, with all its digits however small it is.

    Parameters
    ----------
    n
        The total to compare the last one with: any real number.
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    exact, out, threads
        Whether to give fractions, an array to fill, and the most threads to use, as for `cdf`.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> sf(10**12 + 10**9 - 2, 10**12, 10**9)
    1.999999998e-18
    """
    return _chance("sf", n, k, max_pts, start, exact, out, threads)


@_with_shortcut
def pmf(
    n: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    out: _t.Floats | _t.Objects | None = None,
    threads: int | None = None,
) -> Any:
    """Return the chance of ending exactly at `n`.

    Parameters
    ----------
    n
        A total: any real number. The chance of 2.5 is 0.
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    exact, out, threads
        Whether to give fractions, an array to fill, and the most threads to use, as for `cdf`.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> pmf(13, 13, 6, exact=True)
    Fraction(3647371105, 13060694016)
    """
    return _chance("pmf", n, k, max_pts, start, exact, out, threads)


@_t.typed_as[_t.QuantileFunction]()
def ppf(
    q: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    threads: int | None = None,
) -> Any:
    """Return the least possible n with ``cdf(n) >= q``, as an integer.

    A `q` within rounding error of ``cdf(n)`` counts as equal to it.

    Parameters
    ----------
    q
        A probability, from 0 to 1.
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    threads
        The most threads to use; by default, every core.

    Returns
    -------
    int or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> ppf([0, 0.5, 1], 17, 10).tolist()
    [17, 19, 26]
    """
    return _quantile("ppf", q, k, max_pts, start, threads)


@_t.typed_as[_t.QuantileFunction]()
def isf(
    q: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    threads: int | None = None,
) -> Any:
    """Return the least possible n with ``sf(n) <= q``, as an integer.

    A `q` within rounding error of ``sf(n)`` counts as equal to it.

    Parameters
    ----------
    q
        A probability, from 0 to 1.
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    threads
        The most threads to use; by default, every core.

    Returns
    -------
    int or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> isf(0.05, 17, 10)
    25
    """
    return _quantile("isf", q, k, max_pts, start, threads)


@_t.typed_as[_t.MomentFunction]()
def mean(
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    threads: int | None = None,
) -> Any:
    """Return the mean of the final total.

    Parameters
    ----------
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    exact, threads
        Whether to give fractions, and the most threads to use.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> mean(1, 6)
    3.5
    """
    return _moment("mean", k, max_pts, start, exact, threads)


@_t.typed_as[_t.MomentFunction]()
def var(
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    threads: int | None = None,
) -> Any:
    """Return the variance of the final total.

    Parameters
    ----------
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    exact, threads
        Whether to give fractions, and the most threads to use.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> var(1, 6, exact=True)
    Fraction(35, 12)
    """
    return _moment("var", k, max_pts, start, exact, threads)


@_t.typed_as[_t.StdFunction]()
def std(
    k: _t.Values, max_pts: _t.Values, *, start: _t.Values = 0, threads: int | None = None
) -> Any:
    """Return the standard deviation of the final total.

    Parameters
    ----------
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    threads
        The most threads to use; by default, every core.

    Returns
    -------
    float or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> std(1, 7)
    2.0
    """
    return _moment("std", k, max_pts, start, False, threads)


@_t.typed_as[_t.MomentFunction]()
def expected_draws(
    k: _t.Values,
    max_pts: _t.Values,
    *,
    start: _t.Values = 0,
    exact: bool = False,
    threads: int | None = None,
) -> Any:
    """Return the mean number of draws.

    Parameters
    ----------
    k, max_pts, start
        Draws from 1..`max_pts` are added to `start` while the total is below `k`.
    exact, threads
        Whether to give fractions, and the most threads to use.

    Returns
    -------
    float, Fraction or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> expected_draws(301, 6)
    86.47619047619048
    """
    return _moment("expected_draws", k, max_pts, start, exact, threads)


@_t.typed_as[_t.SampleFunction]()
def rvs(
    k: _t.Values,
    max_pts: _t.Values,
    size: _t.Size | None = None,
    *,
    start: _t.Values = 0,
    rng: _t.Seed | None = None,
    threads: int | None = None,
) -> Any:
    """Return samples of the final total, as integers.

    Parameters
    ----------
    k, max_pts
        Draws from 1..`max_pts` are added while the total is below `k`.
    size
        The shape of the samples, to which the other arguments must broadcast.
    start
        The total before the first draw.
    rng
        Anything that `numpy.random.default_rng` takes.
    threads
        The most threads to use; by default, every core.

    Returns
    -------
    int or array
        One number if all arguments are, and otherwise an array or their kind of container.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> totals = rvs(17, 10, size=1000, rng=21)
    >>> int(totals.min()), int(totals.max())
    (17, 26)
    """
    game = {"k": k, "max_pts": max_pts, "start": start}
    shape, seed = _options.shape_from(size), _options.seed_from(rng)
    return _apply(_native.new21_rvs, game, np.int64, shape=shape, seed=seed, threads=threads)


def sweep(
    n: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    stat: Literal["cdf", "sf", "pmf"] = "cdf",
    start: _t.Values = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> _t.Floats:
    """Return `stat` for every combination of the arguments.

    Parameters
    ----------
    n, k, max_pts
        The total to compare with, the goal and the largest draw: each a number or a list of them.
    stat
        One of "cdf", "sf" and "pmf".
    start
        The total before the first draw.
    threads
        The most threads to use; by default, every core.
    progress
        Whether to show a progress bar. By default one appears in a terminal or a notebook, once
        the work has lasted a second.

    Returns
    -------
    ndarray
        Of floats, with one axis for each of `n`, `k`, `max_pts` and `start` that is not a scalar,
        in that order.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> sweep(n=21, k=range(22), max_pts=[6, 10, 13]).shape
    (22, 3)
    """
    chance = _options.choice("stat", stat, _options.CHANCES)
    axes = _sweeps.Axes(n, k, max_pts, start)
    with _Progress(progress, axes.cells) as bar:
        cells: _t.Floats = axes.sweep(chance, bar, threads)
    return cells


def dataset(
    n: _t.Values,
    k: _t.Values,
    max_pts: _t.Values,
    *,
    stats: str | Iterable[str] = ("cdf",),
    start: _t.Values = 0,
    chunks: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> xarray.Dataset:
    """Return `sweep` as an `xarray.Dataset`, with a variable for each of `stats`.

    Parameters
    ----------
    n, k, max_pts
        The total to compare with, the goal and the largest draw: each a number or a list of them.
    stats
        Some of "cdf", "sf" and "pmf"; and of "mean", "var", "std" and "expected_draws", which have
        no dimension `n`.
    start
        The total before the first draw.
    chunks
        "auto", a size, a size for each dimension, or a dict of them. The variables are then lazy
        Dask arrays, with exactly the values of the plain sweep.
    threads, progress
        The most threads to use, and whether to show a progress bar, as for `sweep`.

    Returns
    -------
    xarray.Dataset
        Its dimensions are named for the arguments that are not scalars.

    Raises
    ------
    ValueError, TypeError
        If an argument has a wrong value or kind; `LimitError` if it is past a limit.

    Examples
    --------
    >>> games = dataset(21, range(15, 19), [6, 10], stats=["cdf", "mean"])
    >>> float(games["cdf"].sel(k=17, max_pts=10))
    0.7327777870686081
    """
    axes = _sweeps.Axes(n, k, max_pts, start)
    games: xarray.Dataset = _sweeps.dataset(axes, stats, chunks, progress, threads, _moment)
    return games


def _chance(
    stat: str, n: Any, k: Any, max_pts: Any, start: Any, exact: bool, out: Any, threads: int | None
) -> Any:
    if exact is False and out is None and threads is None:
        chance = _native.new21_quick_chance(stat, n, k, max_pts, start)
        if chance is not None:
            return chance
    arguments = {"n": n, "k": k, "max_pts": max_pts, "start": start}
    exact = _options.flag("exact", exact)
    kernel = partial(_native.new21_chance, stat, exact)
    return _apply(kernel, arguments, object if exact else np.float64, out=out, threads=threads)


def _quantile(stat: str, q: Any, k: Any, max_pts: Any, start: Any, threads: int | None) -> Any:
    if threads is None:
        total = _native.new21_quick_quantile(stat, q, k, max_pts, start)
        if total is not None:
            return total
    arguments = {"q": q, "k": k, "max_pts": max_pts, "start": start}
    return _apply(partial(_native.new21_quantile, stat), arguments, np.int64, threads=threads)


def _moment(stat: str, k: Any, max_pts: Any, start: Any, exact: bool, threads: int | None) -> Any:
    if exact is False and threads is None:
        moment = _native.new21_quick_moment(stat, k, max_pts, start)
        if moment is not None:
            return moment
    game = {"k": k, "max_pts": max_pts, "start": start}
    exact = _options.flag("exact", exact)
    kernel = partial(_native.new21_moment, stat, exact)
    return _apply(kernel, game, object if exact else np.float64, threads=threads)
