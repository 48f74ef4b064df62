"""What can be asked of a random whole number, or of many."""

# mypy: disable-error-code="overload-overlap, no-any-return, misc"

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._value import Value
from twentyone._containers import is_container
from twentyone._dice import _draws
from twentyone._input import _options

if TYPE_CHECKING:
    from twentyone import Distribution, Distributions

_HIGHEST_MOMENT = 1000

# What an answer is where the argument is one number, and where it is an array.
_Number = TypeVar("_Number", covariant=True)
_Whole = TypeVar("_Whole")
_Float = TypeVar("_Float")
_Numbers = TypeVar("_Numbers")
_Wholes = TypeVar("_Wholes")
# What arithmetic with one number gives.
_Own = TypeVar("_Own", covariant=True)


class Quantity(Value, Generic[_Number, _Whole, _Float, _Numbers, _Wholes, _Own]):
    """The methods of both `Distribution` and `Distributions`. In them, X is the value."""

    __slots__ = ()

    # These have NumPy and pandas leave the arithmetic to this class.
    __array_ufunc__ = None
    __pandas_priority__ = 10_000

    def _ask(self, stat: str, **argument: Any) -> Any:
        raise NotImplementedError

    def _interval(self, confidence: Any) -> tuple[Any, Any]:
        raise NotImplementedError

    def _support(self) -> tuple[Any, Any]:
        raise NotImplementedError

    def _sample(self, seed: int, shape: list[int] | None) -> Any:
        raise NotImplementedError

    def _mean_of(self, f: Callable[[int], Any]) -> Any:
        raise NotImplementedError

    def _mapped(self, labels: Callable[[list[int]], list[int]]) -> Any:
        raise NotImplementedError

    def _with(self, operation: str, name: str, other: Any, is_second: bool = False) -> Any:
        raise NotImplementedError

    def _is_exact_as_operand(self) -> bool:
        """Whether it is exact, and has a bound."""
        raise NotImplementedError

    @overload
    def pmf(self, n: _t.Scalar) -> _Number: ...
    @overload
    def pmf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def pmf(self, n: _t.Values) -> Any: ...
    def pmf(self, n: _t.Values) -> Any:
        """Return P(X = n).

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float, Fraction or array
            One number for one `n`, and otherwise an array or its kind of container.

        Raises
        ------
        TypeError
            If `n` is not a number.
        ValueError
            If `n` is NaN in exact mode; `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Distribution("2d6").pmf([2, 7]).round(4)
        array([0.0278, 0.1667])
        """
        return self._ask("pmf", n=n)

    @overload
    def cdf(self, n: _t.Scalar) -> _Number: ...
    @overload
    def cdf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def cdf(self, n: _t.Values) -> Any: ...
    def cdf(self, n: _t.Values) -> Any:
        """Return P(X <= n).

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float, Fraction or array
            One number for one `n`, and otherwise an array or its kind of container.

        Raises
        ------
        TypeError
            If `n` is not a number.
        ValueError
            If `n` is NaN in exact mode; `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Distribution("2d6", exact=True).cdf(4)
        Fraction(1, 6)
        """
        return self._ask("cdf", n=n)

    @overload
    def sf(self, n: _t.Scalar) -> _Number: ...
    @overload
    def sf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def sf(self, n: _t.Values) -> Any: ...
    def sf(self, n: _t.Values) -> Any:
        """Return P(X > n), with all its digits however small it is.

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float, Fraction or array
            One number for one `n`, and otherwise an array or its kind of container.

        Raises
        ------
        TypeError
            If `n` is not a number.
        ValueError
            If `n` is NaN in exact mode; `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Distribution("d20").sf(15)
        0.25
        """
        return self._ask("sf", n=n)

    @overload
    def logpmf(self, n: _t.Scalar) -> _Float: ...
    @overload
    def logpmf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def logpmf(self, n: _t.Values) -> Any: ...
    def logpmf(self, n: _t.Values) -> Any:
        """Return the natural logarithm of P(X = n), even where that is too small for a float.

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float or array
            In exact mode too. It is ``-inf`` for what cannot happen.

        Raises
        ------
        TypeError
            If `n` is not a number.
        LimitError
            If the answer is too much work, or the tails of the dice are not known so far.

        Examples
        --------
        >>> round(Distribution("500d6").logpmf(500), 3)
        -895.88
        """
        return self._ask("logpmf", n=n)

    @overload
    def logcdf(self, n: _t.Scalar) -> _Float: ...
    @overload
    def logcdf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def logcdf(self, n: _t.Values) -> Any: ...
    def logcdf(self, n: _t.Values) -> Any:
        """Return the natural logarithm of P(X <= n), even where that is too small for a float.

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float or array
            In exact mode too. It is ``-inf`` for what cannot happen.

        Raises
        ------
        TypeError
            If `n` is not a number.
        LimitError
            If the answer is too much work, or the tails of the dice are not known so far.

        Examples
        --------
        >>> round(Distribution("d4").logcdf(2), 4)
        -0.6931
        """
        return self._ask("logcdf", n=n)

    @overload
    def logsf(self, n: _t.Scalar) -> _Float: ...
    @overload
    def logsf(self, n: _t.Plain) -> _Numbers: ...
    @overload
    def logsf(self, n: _t.Values) -> Any: ...
    def logsf(self, n: _t.Values) -> Any:
        """Return the natural logarithm of P(X > n), even where that is too small for a float.

        Parameters
        ----------
        n
            Any real number, or an array or a container of them.

        Returns
        -------
        float or array
            In exact mode too. It is ``-inf`` for what cannot happen.

        Raises
        ------
        TypeError
            If `n` is not a number.
        LimitError
            If the answer is too much work, or the tails of the dice are not known so far.

        Examples
        --------
        >>> round(draw_until([0, 1], at_least=1).draws.logsf(2000), 3)
        -1386.294
        """
        return self._ask("logsf", n=n)

    @overload
    def ppf(self, q: _t.Scalar) -> _Whole: ...
    @overload
    def ppf(self, q: _t.Plain) -> _Wholes: ...
    @overload
    def ppf(self, q: _t.Values) -> Any: ...
    def ppf(self, q: _t.Values) -> Any:
        """Return the least possible n with ``cdf(n) >= q``.

        A float `q` within 16 rounding errors of some ``cdf(n)`` counts as equal to it. In exact
        mode, a fraction or a decimal of up to 12 digits is taken as it is.

        Parameters
        ----------
        q
            A probability from 0 to 1, or an array or a container of them.

        Returns
        -------
        int or array
            One number for one `q`, and otherwise an array or its kind of container.

        Raises
        ------
        ValueError
            If `q` is not from 0 to 1, or is 0 or 1 where the values have no bound on that side.

        Examples
        --------
        >>> Distribution("3d6").ppf([0.1, 0.9])
        array([ 7, 14])
        """
        return self._ask("ppf", q=q)

    @overload
    def isf(self, q: _t.Scalar) -> _Whole: ...
    @overload
    def isf(self, q: _t.Plain) -> _Wholes: ...
    @overload
    def isf(self, q: _t.Values) -> Any: ...
    def isf(self, q: _t.Values) -> Any:
        """Return the least possible n with ``sf(n) <= q``, by the rule of `ppf`.

        Parameters
        ----------
        q
            A probability, or an array or a container of them. It may be as small as 1e-300.

        Returns
        -------
        int or array
            One number for one `q`, and otherwise an array or its kind of container.

        Raises
        ------
        ValueError
            If `q` is not from 0 to 1, or is 0 where the values have no bound.

        Examples
        --------
        >>> Distribution("d20").isf(0.05)
        19
        """
        return self._ask("isf", q=q)

    def median(self) -> _Whole:
        """Return ``ppf(0.5)``, which is always a possible value.

        Returns
        -------
        int
            Where exactly half lies on either side, the lower of the two values.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("d6").median()
        3
        """
        return self._ask("ppf", q=0.5)

    @overload
    def interval(self, confidence: _t.Scalar) -> tuple[_Whole, _Whole]: ...
    @overload
    def interval(self, confidence: _t.Plain) -> tuple[_Wholes, _Wholes]: ...
    @overload
    def interval(self, confidence: _t.Values) -> tuple[Any, Any]: ...
    def interval(self, confidence: _t.Values) -> tuple[Any, Any]:
        """Return the lower and the upper end of a central range of values, as `scipy.stats` does.

        Parameters
        ----------
        confidence
            The least share that the range holds, from 0 to 1; or an array or a container of them.
            The ends are ``ppf((1 - confidence) / 2)`` and ``ppf((1 + confidence) / 2)``.

        Returns
        -------
        lower, upper
            Integers, or arrays or containers of them. Both belong to the range.

        Raises
        ------
        ValueError
            If `confidence` is not from 0 to 1, or is 1 where the values have no bound.

        Examples
        --------
        >>> Distribution("3d6").interval(0.9)
        (6, 15)
        """
        return self._interval(confidence)

    def mean(self) -> _Number:
        """Return the mean.

        Returns
        -------
        float or Fraction
            A fraction in exact mode.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("2d6").mean()
        7.0
        """
        return self._ask("mean")

    def var(self) -> _Number:
        """Return the variance.

        Returns
        -------
        float or Fraction
            A fraction in exact mode.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("d6", exact=True).var()
        Fraction(35, 12)
        """
        return self._ask("var")

    def std(self) -> _Float:
        """Return the standard deviation.

        Returns
        -------
        float
            In exact mode too, since a square root is no fraction.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("d7").std()
        2.0
        """
        return self._ask("std")

    def mode(self) -> _Whole:
        """Return the likeliest value.

        Returns
        -------
        int
            Of several that are equally likely, the least.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("3d6").mode()
        10
        """
        return self._ask("mode")

    def entropy(self) -> _Float:
        """Return the entropy in nats: the mean of ``-log(pmf(X))``.

        Returns
        -------
        float
            In exact mode too.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> round(Distribution("d2").entropy(), 6)
        0.693147
        """
        return self._ask("entropy")

    def expect(self, f: Callable[[int], Any] | None = None) -> Any:
        """Return the mean of ``f(X)``.

        Parameters
        ----------
        f
            A function of one `int`; by default, that value itself. It is called once for each
            value, and where they have no bound, until the terms no longer matter. For
            `Distributions` that are not lazy, it may give an array or a container that broadcasts
            against them.

        Returns
        -------
        number
            A fraction only if `f` gives rationals, and the distribution is exact and bounded.

        Raises
        ------
        TypeError
            If `f` is no function.
        LimitError
            If the values are too many, or the sum does not settle. It is a `ValueError`.

        Examples
        --------
        >>> Distribution("d6", exact=True).expect(lambda value: value**2)
        Fraction(91, 6)
        >>> Distributions(["d6", "d8"]).expect(lambda value: max(value - 4, 0))
        array([0.5 , 1.25])
        """
        if f is None:
            return self.mean()
        require_function(f)
        return self._mean_of(f)

    def moment(self, n: int) -> _Number:
        """Return the mean of ``X**n``.

        Parameters
        ----------
        n
            A whole number from 0.

        Returns
        -------
        float or Fraction
            A fraction only if the distribution is exact and bounded, or `n` is 1.

        Raises
        ------
        ValueError
            If `n` is anything else; `LimitError` if the sum does not settle.

        Examples
        --------
        >>> Distribution("d6", exact=True).moment(3)
        Fraction(147, 2)
        """
        n = _native.whole_number("n", n, 0)
        if n > _HIGHEST_MOMENT:
            raise _native.LimitError(f"n is limited to {_HIGHEST_MOMENT}, but got {n}")
        return self.mean() if n == 1 else self._mean_of(n.__rpow__)

    def support(self) -> tuple[_Float, _Float]:
        """Return the least and the greatest value, however unlikely.

        Returns
        -------
        least, greatest
            Integers, or an infinity where the values have no bound.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> Distribution("2d6").support(), draw_until([0, 1], at_least=3).draws.support()
        ((2, 12), (3, inf))
        """
        return self._support()

    @overload
    def rvs(
        self, size: None = None, rng: _t.Seed | None = None, *, random_state: Any = None
    ) -> _Whole: ...
    @overload
    def rvs(
        self, size: _t.Size, rng: _t.Seed | None = None, *, random_state: Any = None
    ) -> _Wholes: ...
    def rvs(
        self, size: _t.Size | None = None, rng: _t.Seed | None = None, *, random_state: Any = None
    ) -> Any:
        """Return random values.

        Parameters
        ----------
        size
            The shape of the samples, to which `Distributions` must broadcast; by default there is
            one for each distribution.
        rng
            A seed, or anything else that `numpy.random.default_rng` takes.
        random_state
            The same under its name in `scipy.stats`, or a `numpy.random.RandomState`.

        Returns
        -------
        int or array
            One integer without `size`, and otherwise an array of that shape.

        Raises
        ------
        ValueError
            If `size` or `rng` is wrong; `LimitError` if the answer is too much work.
        TypeError
            If either is of a wrong kind.

        Examples
        --------
        >>> rolls = Distribution("d6").rvs(size=1000, rng=21)
        >>> int(rolls.min()), int(rolls.max())
        (1, 6)
        """
        if rng is not None and random_state is not None:
            raise TypeError("give at most one of rng and random_state, but got both")
        if isinstance(random_state, np.random.RandomState):
            random_state = random_state.randint(2**32, size=4, dtype=np.uint64)
        seed = (
            _options.seed_from(rng)
            if random_state is None
            else _options.seed_from(random_state, "random_state")
        )
        return self._sample(seed, _options.shape_from(size))

    @overload
    def __add__(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def __add__(self, other: Distributions | _t.Values) -> Distributions: ...
    def __add__(self, other: Any) -> Any:
        return self._with("plus", "a term", other) if _is_operand(other) else NotImplemented

    @overload
    def __radd__(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def __radd__(self, other: Distributions | _t.Values) -> Distributions: ...
    def __radd__(self, other: Any) -> Any:
        return (
            self._with("plus", "a term", other, is_second=True)
            if _is_operand(other)
            else NotImplemented
        )

    @overload
    def __sub__(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def __sub__(self, other: Distributions | _t.Values) -> Distributions: ...
    def __sub__(self, other: Any) -> Any:
        return self._with("minus", "a term", other) if _is_operand(other) else NotImplemented

    @overload
    def __rsub__(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def __rsub__(self, other: Distributions | _t.Values) -> Distributions: ...
    def __rsub__(self, other: Any) -> Any:
        return (
            self._with("minus", "a term", other, is_second=True)
            if _is_operand(other)
            else NotImplemented
        )

    def __neg__(self) -> _Own:
        return self * -1

    @overload
    def __mul__(self, factor: _t.Scalar) -> _Own: ...
    @overload
    def __mul__(self, factor: _t.Values) -> Distributions: ...
    def __mul__(self, factor: Any) -> Any:
        return self._scaled("times", "a factor", factor)

    @overload
    def __floordiv__(self, divisor: _t.Scalar) -> _Own: ...
    @overload
    def __floordiv__(self, divisor: _t.Values) -> Distributions: ...
    def __floordiv__(self, divisor: Any) -> Any:
        return self._scaled("over", "the divisor", divisor)

    __rmul__ = __mul__

    @overload
    def repeat(self, n: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def repeat(self, n: Distributions | _t.Values) -> Distributions: ...
    def repeat(self, n: Any) -> Any:
        """Return the distribution of the sum of `n` independent copies.

        Parameters
        ----------
        n
            A whole number from 0, an array of them, or one or more distributions of such.

        Returns
        -------
        Distribution or Distributions
            It is exact if all that it comes from is exact and bounded.

        Raises
        ------
        ValueError
            If `n` can be negative. `LimitError` if the sum is too much work.

        Examples
        --------
        >>> d6 = Distribution("d6", exact=True)
        >>> d6.repeat(3).pmf(10), d6.repeat(Distribution("d4", exact=True)).mean()
        (Fraction(1, 8), Fraction(35, 4))
        """
        return self._with("repeat", "n", n)

    @overload
    def max(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def max(self, other: Distributions | _t.Values) -> Distributions: ...
    def max(self, other: Any) -> Any:
        """Return the distribution of the greater of this and `other`.

        Parameters
        ----------
        other
            A whole number, an array of them, or one or more independent distributions.

        Returns
        -------
        Distribution or Distributions
            It is exact if all that it comes from is exact and bounded.

        Raises
        ------
        TypeError, ValueError
            If `other` is anything else.

        Examples
        --------
        >>> d20 = Distribution("d20")
        >>> d20.max(d20).mean(), (d20 - 5).max(0).pmf(0)
        (13.825, 0.25)
        """
        return self._with("max", "other", other)

    @overload
    def min(self, other: Distribution[Any] | _t.Scalar) -> _Own: ...
    @overload
    def min(self, other: Distributions | _t.Values) -> Distributions: ...
    def min(self, other: Any) -> Any:
        """Return the distribution of the lesser of this and `other`.

        Parameters
        ----------
        other
            A whole number, an array of them, or one or more independent distributions.

        Returns
        -------
        Distribution or Distributions
            It is exact if all that it comes from is exact and bounded.

        Raises
        ------
        TypeError, ValueError
            If `other` is anything else.

        Examples
        --------
        >>> Distribution("d20").min(Distribution("d20")).mean()
        7.175
        """
        return self._with("min", "other", other)

    def map(self, f: Callable[[int], Any]) -> _Own:
        """Return the distribution of ``f(X)``.

        Parameters
        ----------
        f
            Called once for each value. It gives a whole number; True counts as 1. The result has
            no bound if `f` still rises or falls at the far end of values that have none.

        Returns
        -------
        Distribution or Distributions
            It is exact if all that it comes from is exact and bounded.

        Raises
        ------
        TypeError, ValueError
            If `f` gives anything else.

        Examples
        --------
        >>> Distribution("d6 - d6", exact=True).map(abs).pmf(5)
        Fraction(1, 18)
        """
        require_function(f)
        return self._mapped(partial(_labels, cache(f)))

    def _scaled(self, operation: str, name: str, number: Any) -> Any:
        if isinstance(number, Quantity):
            raise TypeError(
                f"{name} must be a whole number, but got a {type(number).__name__}: "
                "for the sum of a random number n of copies, use repeat(n)"
            )
        return self._with(operation, name, number)


def require_function(f: Any) -> None:
    """Refuse an `f` that cannot be called."""
    if not callable(f):
        raise TypeError(f"f must be a function of one value, but got {f!r}")


def is_single(name: str, operand: Any) -> bool:
    """Whether an operand is one number or one Distribution. Refuse what is none at all."""
    if not _is_operand(operand):
        wanted = "a whole number, an array of them, a Distribution or Distributions"
        raise TypeError(f"{name} must be {wanted}, but got {_draws.short(operand)}")
    return _draws.is_die(operand) or isinstance(operand, numbers.Number | np.bool_)


def _is_operand(value: object) -> bool:
    if isinstance(value, Mapping):
        # A die of icepool would try the operation itself, and fail in its own words.
        raise TypeError(f"put the {type(value).__name__} in a Distribution to compute with it")
    kinds = Quantity, numbers.Number, np.bool_, np.ndarray, list, tuple, range
    return isinstance(value, kinds) or is_container(value)


def _labels(f: Callable[[int], Any], values: list[int]) -> list[int]:
    return [_native.whole_number(f"f({value})", f(value), _options.LEAST_WHOLE) for value in values]
