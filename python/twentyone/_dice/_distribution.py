"""The distribution of a whole number."""

# mypy: disable-error-code="overload-overlap, no-any-return"

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, overload

import numpy as np

from twentyone import _native, _options
from twentyone import _typing as _t
from twentyone._containers import apply
from twentyone._dice import _draws
from twentyone._extras import require
from twentyone._value import Value

if TYPE_CHECKING:
    from fractions import Fraction

    from matplotlib.axes import Axes

    from twentyone._dice._race import Race

# Floats closer than the first may be a tie, and those closer than the second cannot be told apart.
_MAYBE_TIED, _AS_GOOD_AS_TIED = 1e-10, 1e-13


def _is_exact_probability(q: Any) -> bool:
    return isinstance(q, numbers.Rational) and 0 <= int(q.numerator) <= int(q.denominator)


class Distribution(Value, Generic[_t.Number]):
    """The distribution of one `draw`, or a part of a `Race`.

    Its methods are named as in `scipy.stats`, and give fractions if it is `exact`. Where the values
    have no bound, `to_dict`, `to_pandas`, `expect` and `plot` stop once less than 1e-20 is left.

    Examples
    --------
    >>> roll = Distribution("2d6", exact=True)
    >>> roll.pmf(7), roll.mean(), roll.support()
    (Fraction(1, 6), Fraction(7, 1), (2, 12))
    """

    __slots__ = ("_computed", "_exact", "_part", "_source")
    _computed: _native.Distribution | None
    _exact: bool
    _part: str
    _source: _draws.Draw | Race[Any]

    @overload
    def __init__(
        self: Distribution[float], draw: _t.Draw, *, exact: Literal[False] = False
    ) -> None: ...
    @overload
    def __init__(self: Distribution[Fraction], draw: _t.Draw, *, exact: Literal[True]) -> None: ...
    @overload
    def __init__(self: Distribution[Any], draw: _t.Draw, *, exact: bool) -> None: ...
    def __init__(self, draw: _t.Draw, *, exact: bool = False) -> None:
        exact = _options.flag("exact", exact)
        self._set(
            _source=_draws.read(draw).for_mode(exact), _part="value", _exact=exact, _computed=None
        )

    @classmethod
    def _part_of(
        cls, race: Race[Any], part: str, computed: _native.Distribution | None
    ) -> Distribution[Any]:
        self = object.__new__(cls)
        self._set(_source=race, _part=part, _exact=race.exact, _computed=computed)
        return self

    @property
    def _core(self) -> _native.Distribution:
        if (core := self._computed) is None:
            if isinstance(self._source, _draws.Draw):
                core = _native.Distribution.of(self._source.law, self._exact)
            else:
                core = getattr(self._source._core, self._part)()
            self._set(_computed=core)
        return core

    @property
    def exact(self) -> bool:
        """Whether its answers are fractions."""
        return self._exact

    @overload
    def pmf(self, n: _t.Scalar) -> _t.Number: ...
    @overload
    def pmf(self, n: _t.Plain) -> _t.Numbers: ...
    @overload
    def pmf(self, n: _t.Values) -> Any: ...
    def pmf(self, n: _t.Values) -> Any:
        """Return P(X = n). Takes arrays and containers."""
        return self._chance("pmf", n)

    @overload
    def cdf(self, n: _t.Scalar) -> _t.Number: ...
    @overload
    def cdf(self, n: _t.Plain) -> _t.Numbers: ...
    @overload
    def cdf(self, n: _t.Values) -> Any: ...
    def cdf(self, n: _t.Values) -> Any:
        """Return P(X <= n). Takes arrays and containers."""
        return self._chance("cdf", n)

    @overload
    def sf(self, n: _t.Scalar) -> _t.Number: ...
    @overload
    def sf(self, n: _t.Plain) -> _t.Numbers: ...
    @overload
    def sf(self, n: _t.Values) -> Any: ...
    def sf(self, n: _t.Values) -> Any:
        """Return P(X > n), with all its digits however small it is. Takes arrays and containers."""
        return self._chance("sf", n)

    def _chance(self, stat: str, n: Any) -> Any:
        kernel = partial(self._chance_kernel, _options.CHANCES.index(stat))
        return apply(kernel, {"n": n}, object if self._exact else np.float64)

    def _chance_kernel(self, stat: int, n: Any) -> Any:
        return self._core.chance(stat, n)

    @overload
    def ppf(self, q: _t.Scalar) -> int: ...
    @overload
    def ppf(self, q: _t.Plain) -> _t.Integers: ...
    @overload
    def ppf(self, q: _t.Values) -> Any: ...
    def ppf(self, q: _t.Values) -> Any:
        """Return the least possible n with ``cdf(n) >= q``. Takes arrays and containers.

        A float `q` within rounding error of a step counts as on it.
        """
        return apply(self._ppf_kernel, {"q": q}, np.int64, filler=0)

    def _ppf_kernel(self, q: Any) -> Any:
        if isinstance(q, range):
            return self._core.ppf(q)
        cells = np.asarray(q)
        if cells.dtype != object or not all(map(_is_exact_probability, cells.flat)):
            return self._core.ppf(q)
        found = [
            self._core.ppf_of_fraction(cell.numerator, cell.denominator) for cell in cells.flat
        ]
        return np.array(found, np.int64).reshape(cells.shape) if cells.ndim else found[0]

    def mean(self) -> _t.Number:
        """Return the mean."""
        if self._part == "draws" and not isinstance(self._source, _draws.Draw):
            return self._source._core.mean_draws()
        return self._core.mean()

    def var(self) -> _t.Number:
        """Return the variance."""
        return self._core.var()

    def std(self) -> float:
        """Return the standard deviation, as a float."""
        return math.sqrt(self.var())

    def mode(self) -> int:
        """Return the likeliest value; of several, the least."""
        return self.modes()[0]

    def modes(self) -> tuple[int, ...]:
        """Return every likeliest value, ascending. Close floats are compared as fractions."""
        close = self._core.modes(_MAYBE_TIED)
        if len(close) == 1 or self._exact:
            return tuple(close)
        source = self._source
        try:
            if isinstance(source, _draws.Draw):
                return Distribution(source, exact=True).modes()
            twin: Distribution[Any] = getattr(source._with(exact=True), self._part)
            return twin.modes()
        except _native.LimitError:
            return tuple(self._core.modes(_AS_GOOD_AS_TIED))
        except ValueError:
            # The weights are rounded, and those of scipy.stats have only a dozen digits.
            return tuple(close)

    def support(self) -> tuple[int, float]:
        """Return the least and the greatest value; infinity if there is no greatest."""
        least, greatest = self._core.support()
        return least, math.inf if greatest is None else greatest

    def expect(self, f: Callable[[int], Any]) -> Any:
        """Return the mean of ``f(X)``, calling `f` once for each value.

        Over a table that is cut, the answer is never a fraction.
        """
        if not callable(f):
            raise TypeError(f"f must be a function of one value, but got {f!r}")
        is_exact = self._exact and self.support()[1] < math.inf
        terms = [f(value) * (p if is_exact else float(p)) for value, p in self.to_dict().items()]
        return math.fsum(terms) if all(isinstance(term, float) for term in terms) else sum(terms)

    @overload
    def rvs(self, size: None = None, rng: _t.Seed | None = None) -> int: ...
    @overload
    def rvs(self, size: _t.Size, rng: _t.Seed | None = None) -> _t.Integers: ...
    def rvs(self, size: _t.Size | None = None, rng: _t.Seed | None = None) -> Any:
        """Return samples. `rng` is anything that `numpy.random.default_rng` takes."""
        return self._core.sample(_options.seed_from(rng), _options.shape_from(size))

    def to_dict(self) -> dict[int, _t.Number]:
        """Return each possible value, ascending, with its probability."""
        return dict(self._core.entries())

    def to_pandas(self) -> Any:
        """Return `to_dict` as a pandas Series."""
        pd = require("pandas", "to_pandas")
        table = self.to_dict()
        return pd.Series(
            table.values(), pd.Index(np.array(list(table)), name=self._part), name="probability"
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the distribution on `ax`, or on a new figure, and return the axes."""
        from twentyone._dice import _display

        return _display.plot(self, ax)

    def _as_draw(self) -> _draws.Draw:
        if isinstance(self._source, _draws.Draw):
            if not isinstance(self._source.written, _draws.Deck):
                return self._source
            return _draws.read(self._source.written.counts)
        is_whole = self._exact and self.support()[1] < math.inf
        return _draws.read(self.to_dict())._replace(
            rounded=None if is_whole else "a rounded or cut Distribution"
        )

    def _key(self) -> Any:
        return tuple(self._core.entries())

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._source, _draws.Draw):
            return partial(Distribution, exact=self._exact), (self._source.argument(),)
        return getattr, (self._source, self._part)

    def __repr__(self) -> str:
        if isinstance(self._source, _draws.Draw):
            return f"Distribution({self._source.describe()}{', exact=True' * self._exact})"
        return f"{self._source!r}.{self._part}"

    def _repr_html_(self) -> str:
        from twentyone._dice import _display

        return _display.distribution_html(self)
