"""Any Markov chain, from the functions that are its rules."""

# mypy: disable-error-code="no-any-return"

from __future__ import annotations

import contextlib
import math
import numbers
import operator
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any, Generic, Literal, overload

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._extras import require
from twentyone._containers import apply, is_container
from twentyone._dice import _draws
from twentyone._dice._distribution import Derived, Distribution
from twentyone._input import _options
from twentyone._output import _html
from twentyone._rules._following import Rules
from twentyone._rules._states import Numbers, States, shown
from twentyone._rules._stored import Chances, Tabled

_Function = Callable[[Any], Any]

_MOST_ROWS = 12


class Chain(Tabled, Generic[_t.Number]):
    """A game of chance with your own rules: from a state, a draw leads to the next state.

    The functions are called at once, for each state and face that can be reached, and are not kept.
    Each answer is computed when first asked for. The states may have no bound, if runs almost never
    get far. The search then stops once the chance of going further is below 1e-300, or from about a
    million states on, below 1e-30.

    Parameters
    ----------
    start
        The first state. A state is any hashable value but None, such as a number or a tuple.
    draw
        Dice notation, a `Distribution`, a discrete `scipy.stats` distribution, a list of equally
        likely faces, or a mapping from face to weight; or a function from the state to one of
        those. A face is any hashable value, and is never read as notation.
    move
        ``move(state, face)`` is the next state. By default it is their sum.
    until
        A run ends at the first state, the start too, for which ``until(state)`` is true.
    max_draws
        A run also ends after so many draws.
    vectorized
        Call each function with many states at once, which is far quicker. A state is then an int or
        a tuple of them, and comes as an array or a tuple of arrays. The face is still one value,
        and the weights of a mapping may be arrays. The functions of the methods get arrays too.
    exact
        Give `fractions.Fraction`. A float weight counts as the decimal that was typed.

    Raises
    ------
    TypeError, ValueError
        If an argument is wrong, or what a function gives for some state. An exception in a function
        comes through as it is, with a note that names the state.
    LimitError
        If the states are too many; and later, for a question that is too much work.

    Examples
    --------
    >>> def save(state, roll):  # death saves: (successes, failures)
    ...     good, bad = state
    ...     if roll >= 10:
    ...         return (3 if roll == 20 else good + 1), bad
    ...     return good, bad + 1 + (roll == 1)
    >>> saves = Chain((0, 0), "d20", save, until=lambda state: max(state) >= 3, exact=True)
    >>> saves.chance(lambda state: state[0] >= 3), saves.draws.support()
    (Fraction(4761, 8000), (1, 5))
    """

    __slots__ = ("_core", "_exact", "_kept", "_passed", "_states")
    _core: _native.Markov
    _exact: bool
    _states: States
    # For each `given` that it comes from, which of the last states have passed.
    _passed: tuple[bytes, ...]
    _kept: dict[str, Any]

    @overload
    def __init__(
        self: Chain[float],
        start: Hashable,
        draw: Any,
        move: Callable[[Any, Any], Any] = ...,
        *,
        until: _Function | None = None,
        max_draws: int | None = None,
        vectorized: bool = False,
        exact: Literal[False] = False,
    ) -> None: ...
    @overload
    def __init__(
        self: Chain[Fraction],
        start: Hashable,
        draw: Any,
        move: Callable[[Any, Any], Any] = ...,
        *,
        until: _Function | None = None,
        max_draws: int | None = None,
        vectorized: bool = False,
        exact: Literal[True],
    ) -> None: ...
    @overload
    def __init__(
        self: Chain[Any],
        start: Hashable,
        draw: Any,
        move: Callable[[Any, Any], Any] = ...,
        *,
        until: _Function | None = None,
        max_draws: int | None = None,
        vectorized: bool = False,
        exact: bool,
    ) -> None: ...
    def __init__(
        self,
        start: Hashable,
        draw: Any,
        move: Callable[[Any, Any], Any] = operator.add,
        *,
        until: _Function | None = None,
        max_draws: int | None = None,
        vectorized: bool = False,
        exact: bool = False,
    ) -> None:
        max_draws = _options.whole_or_none("max_draws", max_draws, 0)
        rules = Rules(start, {"draw": draw, "move": move}, {"until": until}, vectorized, exact)
        with rules.progress:
            core = _native.follow_chain(rules, rules.states.core, rules.states.name, max_draws)
        self._become(core, rules.states, rules.exact)

    def _become(
        self, core: _native.Markov, states: States, exact: bool, passed: tuple[bytes, ...] = ()
    ) -> Chain[_t.Number]:
        self._set(_core=core, _states=states, _exact=exact, _passed=passed, _kept={})
        return self

    def _keep(self, name: str, make: Callable[[], Any]) -> Any:
        if name not in self._kept:
            self._kept[name] = make()
        return self._kept[name]

    @property
    def exact(self) -> bool:
        """Whether its answers are fractions."""
        return self._exact

    @property
    def states(self) -> tuple[Any, ...]:
        """The states that can be reached: the start, the others that draw, and then the ends."""
        return self._keep("states", lambda: tuple(self._states.take(self._core.states())))

    @property
    def final(self) -> Mapping[Any, _t.Number]:
        """The chance of each last state. With `max_draws`, that is wherever the run then is."""
        return self._keep("final", lambda: Chances(self._by_state(*self._core.ends())))

    @property
    def draws(self) -> Distribution[_t.Number]:
        """The number of draws."""
        source = Derived(getattr, (self, "draws"), "{!r}.{}")
        core = self._keep("draws", self._core.draws)
        return Distribution._new(_core=core, _exact=self._exact, _name="draws", _source=source)

    def _by_state(self, numbers: Numbers, chances: Any) -> dict[Any, Any]:
        chances = chances if self._exact else chances.tolist()
        entries = list(zip(self._states.take(numbers), chances, strict=True))
        with contextlib.suppress(TypeError):
            entries = sorted(entries, key=operator.itemgetter(0))
        return dict(entries)

    def _passing(self, test: _Function) -> bytes:
        return self._states.passing(test, self._core.last_states())

    def chance(self, test: _Function) -> _t.Number:
        """Return the chance that the last state passes a test.

        Parameters
        ----------
        test
            A function from a state to true or false.

        Returns
        -------
        float or Fraction
            A float keeps its digits however small it is.

        Raises
        ------
        ValueError
            If a run can get stuck, and so has no last state.

        Examples
        --------
        >>> Chain(0, "d6", until=lambda total: total >= 3, exact=True).chance(lambda t: t == 3)
        Fraction(49, 216)
        """
        return self._core.chance(self._passing(test))

    def given(self, test: _Function) -> Chain[_t.Number]:
        """Return the same chain, counting only the runs whose last state passes a test.

        Parameters
        ----------
        test
            A function from a state to true or false.

        Returns
        -------
        Chain
            Its chances are shares of those runs.

        Raises
        ------
        ValueError
            If there are no such runs, or a run can get stuck.

        Examples
        --------
        >>> ruin = Chain(3, [1, -1], until=lambda money: money in (0, 10), exact=True)
        >>> ruin.given(lambda money: money == 10).draws.mean()
        Fraction(91, 3)
        """
        passes = self._passing(test)
        passed = (*self._passed, passes)
        return self._new()._become(self._core.given(passes), self._states, self._exact, passed)

    def expect(self, f: _Function) -> _t.Number:
        """Return the mean of a function of the last state.

        Parameters
        ----------
        f
            A function from a state to a number, or to a tuple of them.

        Returns
        -------
        float, Fraction or array
            An array if `f` gives several numbers.

        Raises
        ------
        TypeError
            If `f` gives anything else.
        ValueError
            If a run can get stuck. `LimitError` if the states have no bound, and `f` grows as
            quickly as their chances fall.

        Examples
        --------
        >>> Chain(0, "d6", until=lambda total: total >= 3, exact=True).expect(lambda total: total)
        Fraction(343, 72)
        """
        return self._weighted_sum(f, *self._core.ends())

    def accumulate(self, f: _Function) -> _t.Number:
        """Return the mean of the sum of ``f(state)`` over the draws of a run.

        Parameters
        ----------
        f
            A function from the state before a draw to a number, or to a tuple of them. With 1 for
            every state, the result is ``draws.mean()``.

        Returns
        -------
        float, Fraction or array
            An array if `f` gives several numbers.

        Raises
        ------
        TypeError, ValueError
            As `expect` does.

        Examples
        --------
        >>> Chain(0, "d6", until=lambda total: total >= 10, exact=True).accumulate(lambda t: t)
        Fraction(41799943, 3359232)
        """
        return self._weighted_sum(f, *self._core.draws_at())

    def _weighted_sum(self, f: _Function, states: Numbers, weights: Any) -> Any:
        values = self._states.ask("f", f, states)
        if not self._exact:
            with contextlib.suppress(ValueError):
                values = np.asarray(values)
        if not isinstance(values, np.ndarray) or values.dtype.kind not in "biuf" or self._exact:
            values = np.array(values, object)
            for at, value in np.ndenumerate(values):
                if not isinstance(value, numbers.Number | np.bool_):
                    call = f"f({self._states.name(int(states[at[0]]))})"
                    raise TypeError(f"{call}: it must return a number, but gave {shown(value)}")
            # A number may be too large for a float where its term is not.
            weights = np.array([Fraction(weight) for weight in weights], object)
        terms = values.T * weights
        if self._exact:
            return terms.sum(axis=-1, initial=Fraction(0))
        terms = terms.astype(float)
        if self._core.left is not None:
            faint = abs(terms[..., weights < max(1e10 * self._core.left, 1e-290)]).sum(axis=-1)
            if np.any(faint > 1e-13 * abs(terms).sum(axis=-1)):
                raise _native.LimitError(
                    "where the states have no bound, f is limited to one that grows more slowly "
                    "than their chances fall. The mean of this one may be infinite"
                )
        total = np.ascontiguousarray(terms).sum(axis=-1)
        return total if total.ndim else float(total)

    def distribution(self, f: _Function | None = None) -> Distribution[_t.Number]:
        """Return the distribution of a whole number that depends on the last state.

        Parameters
        ----------
        f
            A function from a state to a whole number; by default, the state itself.

        Returns
        -------
        Distribution
            It is exact if the chain is.

        Raises
        ------
        TypeError, ValueError
            If `f` gives anything else, or a run can get stuck.

        Examples
        --------
        >>> Chain(0, "d6", max, max_draws=3, exact=True).distribution().pmf(6)
        Fraction(91, 216)
        """
        states, chances = self._core.ends()
        values = self._states.take(states) if f is None else self._states.ask("f", f, states)
        values = values.tolist() if isinstance(values, np.ndarray) else values
        for at, value in enumerate(values):
            if type(value) is not int:
                state = self._states.name(states[at])
                name = f"f({state})" if f else "without a function f, the last state"
                values[at] = _native.whole_number(name, value, _options.LEAST_WHOLE)
        if self._exact:
            die = _native.Draw.weighted(list(zip(values, chances, strict=True)))
        else:
            die = _native.Draw.rounded(values, chances.tolist())
        return Distribution(_draws.Draw.of(die, "the end of a Chain"), exact=self._exact)

    def hits(self, state: Any) -> Any:
        """Return the chance that a run is ever at a state.

        Parameters
        ----------
        state
            A state, or a list of them. Where they are numbers, also an array or a container.

        Returns
        -------
        float, Fraction or array
            One number for one state. It is 0 for one that cannot be reached.

        Raises
        ------
        TypeError
            If `state` is not hashable. `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Chain(0, "d6", until=lambda total: total >= 20, exact=True).hits(2)
        Fraction(7, 36)
        """
        return self._passages(state, count_stays=False)

    def visits(self, state: Any) -> Any:
        """Return how often a run is at a state, on average. The start and the end count.

        Parameters
        ----------
        state
            A state, or a list of them. Where they are numbers, also an array or a container.

        Returns
        -------
        float, Fraction or array
            One number for one state. It is ``inf`` if a run may come back there for ever.

        Raises
        ------
        TypeError
            If `state` is not hashable. `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Chain(0, [0, 1], until=lambda total: total == 5).visits(3)
        2.0
        """
        return self._passages(state, count_stays=True)

    def _passages(self, state: Any, count_stays: bool) -> Any:
        dtype = object if self._exact else np.float64
        if is_container(state):
            return apply(self._passages, {"state": state}, dtype, count_stays=count_stays)
        if isinstance(state, np.ndarray):
            return self._passages(state.ravel().tolist(), count_stays).reshape(state.shape)
        if isinstance(state, list | range):
            states = _options.items("state", state)
            return np.array([self._passages(own, count_stays) for own in states], dtype)
        number = self._states.find(state)
        if number is None and callable(state):
            raise TypeError("state must be a state or a list of them, but got a function")
        return self._core.passage(number, count_stays)

    def after(self, n: int) -> dict[Any, _t.Number]:
        """Return the chance of each state after `n` draws. A run that has ended stays where it is.

        Parameters
        ----------
        n
            A whole number from 0.

        Returns
        -------
        dict
            From each state that has a chance to that chance.

        Raises
        ------
        ValueError
            If `n` is anything else. `LimitError` if the answer is too much work.

        Examples
        --------
        >>> Chain(0, [0, 1], until=lambda heads: heads == 2).after(3)
        {0: 0.125, 1: 0.375, 2: 0.5}
        """
        return self._by_state(*self._core.after(_native.whole_number("n", n, 0)))

    def long_run(self) -> dict[Any, _t.Number]:
        """Return the share of all time that is spent at each state, for a chain with no end.

        Where a run can settle in several sets of states, each counts by its chance from this start.
        A run that has ended stays where it is.

        Returns
        -------
        dict
            From each state that has a share to that share.

        Raises
        ------
        LimitError
            If the answer is too much work.

        Examples
        --------
        >>> weather = {"sun": {"sun": 9, "rain": 1}, "rain": {"sun": 1, "rain": 1}}
        >>> Chain("sun", weather.get, lambda _, tomorrow: tomorrow, exact=True).long_run()
        {'rain': Fraction(1, 6), 'sun': Fraction(5, 6)}
        """
        return self._by_state(*self._core.long_run())

    def to_scipy(self) -> Any:
        """Return the chances of one draw, from each of the `states` to each.

        Returns
        -------
        scipy.sparse.csr_array
            In floats. Each row sums to 1, since a run that has ended stays where it is.

        Raises
        ------
        ImportError
            If SciPy is not installed.
        ValueError
            If the chain has both `max_draws` and `given`, whose chances differ from draw to draw.

        Examples
        --------
        >>> Chain(0, [0, 1], until=lambda heads: heads == 1).to_scipy().toarray()
        array([[0.5, 0.5],
               [0. , 1. ]])
        """
        sparse = require("scipy.sparse", "to_scipy")
        firsts, targets, chances = self._core.chances()
        ends = np.arange(len(firsts) - 1, len(self._core))
        firsts = np.append(firsts, len(targets) + 1 + np.arange(len(ends)))
        rows = np.append(chances, np.ones(len(ends))), np.append(targets, ends), firsts
        matrix = sparse.csr_array(rows, shape=(len(self._core),) * 2)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def _key(self) -> Any:
        return self._states.start(), len(self._core), self._exact

    def __getstate__(self) -> dict[str, Any]:
        (firsts, targets, weights), stops, max_draws, left = self._core.stored()
        states = {"states": self._states.stored(self._core.states()), "form": self._states.form}
        rows = {"firsts": firsts, "targets": targets, "weights": weights, "stops": stops}
        rest = {"max_draws": max_draws, "left": left, "exact": self._exact, "passed": self._passed}
        return states | rows | rest

    def __setstate__(self, state: dict[str, Any]) -> None:
        states, exact = States.of(state["states"], state["form"]), state["exact"]
        rows = state["firsts"], state["targets"], state["weights"]
        rest = state["stops"], state["max_draws"], state["left"]
        core = _native.Markov(exact, states.name, rows, *rest)
        for passes in state["passed"]:
            core = core.given(passes)
        self._become(core, states, exact, state["passed"])

    def __repr__(self) -> str:
        notes = [
            f"{len(self._core):,} states" + " of endlessly many" * (self._core.left is not None)
        ]
        notes += ["given its end"] * bool(self._passed) + ["exact"] * self._exact
        return f"<Chain from {self._states.name(0)}: {', '.join(notes)}>"

    def _repr_html_(self) -> str:
        try:
            states, chances = self._core.ends()
            caption = f"{self!r}: {float(self.draws.mean()):.6g} draws on average"
        except ValueError as error:
            return _html.table(f"{self!r}: {error}", [])
        chances = np.array(chances, float)
        order = np.argsort(-chances, kind="stable")
        rows: list[list[str | _html.Cell]] = [["last state", "probability", ""]]
        for at in order[:_MOST_ROWS]:
            bar = _html.Cell(share=chances[at] / chances[order[0]])
            rows.append([self._states.name(states[at]), f"{chances[at]:.4f}", bar])
        if rest := len(order[_MOST_ROWS:]):
            rows.append([f"{rest:,} more", f"{math.fsum(chances[order[_MOST_ROWS:]]):.4f}", ""])
        return _html.table(caption, rows, header_row=True)
