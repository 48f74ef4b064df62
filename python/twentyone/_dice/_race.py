"""Drawing until a total is reached."""

# mypy: disable-error-code="overload-overlap, no-any-return"

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import itemgetter, methodcaller
from typing import TYPE_CHECKING, Any, Generic, overload

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._value import Value
from twentyone._containers import apply
from twentyone._dice import _course, _display, _draws, _stock, _summing
from twentyone._dice._cells import Cells
from twentyone._dice._distribution import Derived, Distribution, stored
from twentyone._dice._quantity import require_function
from twentyone._dice._races import Races
from twentyone._dice._sweep import Sweep
from twentyone._input import _options, _stored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_settings = itemgetter(*_course.SETTINGS)


@_t.typed_as[_t.RaceFunction]()
@_stored.migrating
def draw_until(
    draw: _t.Draw,
    *,
    at_least: _t.Goal | None = None,
    above: _t.Goal | None = None,
    start: _t.Values = 0,
    bust_on: int | Iterable[int] = (),
    bust_above: _t.Values | None = None,
    bust_below: _t.Values | None = None,
    floor: _t.Values | None = None,
    overshoot: _t.Overshoot = "stop",
    jumps: Mapping[int, int] | None = None,
    max_draws: _t.Values | None = None,
    exact: bool = False,
    threads: int | None = None,
) -> Any:
    """Add up draws, beginning at `start`, until the total meets a goal.

    Parameters
    ----------
    draw
        Dice notation ("2d6 + 3"), a sequence of equally likely faces, a mapping from face to
        weight, a frozen discrete `scipy.stats` distribution, a `Distribution`, or a `Deck`.
        Faces are whole numbers; those of several dice are their sums. A key of a mapping may
        itself be notation or a distribution, which makes a mixture.
    at_least
        The run has "reached" its goal once the total is this or more. With ``math.inf`` there is no
        goal, and it draws until a bust, `max_draws` or the end of the deck. A run that never ends
        is "unfinished", and its draws are infinite. A `Distribution` or `Distributions` is a goal
        that is drawn once for each run, which does not go with a board.
    above
        The goal as a total to pass. Give exactly one of `at_least` and `above`.
    start
        The total before the first draw.
    bust_on
        Faces that end the run as a "bust". Such a face counts as a draw, and adds nothing. Each
        must be a face of the draw, though a `range` may go beyond those.
    bust_above
        A total above this is a "bust", even if it meets the goal.
    bust_below
        A total below this is a "bust".
    floor
        A draw that ends below this is raised to it, unless it stays. It does not go with
        `bust_below`.
    overshoot
        What a draw does that would pass the goal: "stop" ends the run there, "stay" is not made but
        counts, and "bounce" goes to the goal, and back by the excess.
    jumps
        Ladders and chutes: a draw that lands on a key goes on to its value, once. Neither the start
        nor a stay jumps.
    max_draws
        The run is "unfinished" if these draws, or the deck, run out first.
    exact
        Give `fractions.Fraction`. A float weight counts as the decimal that was typed.
    threads
        The most threads that `Races` use; by default, every core. It never changes a result.

    Returns
    -------
    Race or Races
        `Races` if any number among the rules, a weight of a mapping or a parameter of a
        `scipy.stats` draw is an array or a container, or if `draw` is `Distributions`, or a list or
        a column of draws. All of these broadcast. `bust_on` and `jumps` hold for every cell.

    Raises
    ------
    ValueError
        If an argument has a wrong value, or a run can get stuck on a board.
    LimitError
        If a draw has too many faces; and later, for a question that is too much work.
    TypeError
        If an argument is of a wrong kind.

    Examples
    --------
    >>> pig = draw_until("d6", at_least=20, bust_on=[1], exact=True)
    >>> pig.p_bust, pig.score.mean()
    (Fraction(9440899, 15116544), Fraction(492303203, 60466176))
    >>> draw_until(["2d6", "d12"], at_least=[[20], [50]]).draws.mean().round(2)
    array([[3.35, 3.63],
           [7.63, 8.26]])
    >>> draw_until([1, -1], start=3, at_least=10, bust_below=1).p_reached  # a gambler's ruin
    0.3
    """
    exact = _options.flag("exact", exact)
    rules: dict[str, Any] = {
        "at_least": at_least,
        "above": above,
        "start": start,
        "bust_on": bust_on,
        "bust_above": bust_above,
        "bust_below": bust_below,
        "floor": floor,
        "overshoot": overshoot,
        "jumps": jumps,
        "max_draws": max_draws,
    }
    if threads is not None:
        threads = _native.whole_number("threads", threads, 1)
    if type(at_least) is not int:
        _course.refuse_a_draw_as_the_goal(rules)
    if (dice := _stock.of_many(draw)) or _stock.has_array(_settings(rules)):
        return Races._new(_sweep=Sweep.of(*dice or _stock.of_any(draw), rules, exact, threads))
    goal = {name: rules[name] for name in _course.GOALS if isinstance(rules[name], Distribution)}
    course = _course.read(rules | dict.fromkeys(goal, 0) if goal else rules)
    source = _draws.read(draw).for_mode(exact)
    if faces := course.bust_on:
        course = _course.busting_on(course, _draws.busting(bust_on, faces, source.core.can_show))
    spread = [_draws.read(own).for_mode(exact, name).core for name, own in goal.items()]
    core = _native.Race(source.core, course, exact, *spread)
    return Race._new(
        _core=core, _draw=source, _course=course, _goal=goal, _exact=exact, _given=None, _parts={}
    )


class Race(Value, Generic[_t.Number]):
    """What `draw_until` returns. Each part is computed when first asked for.

    Raises
    ------
    TypeError
        If it is called. It comes from `draw_until`.

    Examples
    --------
    >>> race = draw_until("d6", at_least=20, bust_on=1)
    >>> round(race.p_bust, 3), race.draws.median(), race.total.support()
    (0.625, 4, (0, 25))
    """

    __slots__ = ("_core", "_course", "_draw", "_exact", "_given", "_goal", "_parts")
    _core: _native.Race
    _draw: _draws.Draw
    _exact: bool
    _given: str | None
    # By its name, if it is drawn. The course then has 0 for it.
    _goal: dict[str, Distribution[Any]]
    _parts: dict[str, Distribution[_t.Number]]
    _course: _native.Course

    def __init__(self) -> None:
        raise TypeError("a Race comes from draw_until(draw, at_least=...)")

    @property
    def exact(self) -> bool:
        """Whether its answers are fractions."""
        return self._exact

    @property
    def total(self) -> Distribution[_t.Number]:
        """The final total."""
        return self._part("total")

    @property
    def score(self) -> Distribution[_t.Number]:
        """The final total, with a bust as 0."""
        return self._part("score")

    @property
    def draws(self) -> Distribution[_t.Number]:
        """The number of draws."""
        return self._part("draws")

    def _part(self, name: str) -> Distribution[_t.Number]:
        if name not in self._parts:
            core = self._core.part(name)
            # Most questions about the draws need no table of them, so that one waits longer.
            if name != "draws":
                core.prepare()
            source = Derived(getattr, (self, name), "{!r}.{}")
            self._parts[name] = Distribution._new(
                _core=core, _exact=self._exact, _name=name, _source=source
            )
        return self._parts[name]

    @property
    def p_reached(self) -> _t.Number:
        """The chance that the total meets the goal."""
        return self._core.chance("reached")

    @property
    def p_bust(self) -> _t.Number:
        """The chance of a bust."""
        return self._core.chance("bust")

    @property
    def p_unfinished(self) -> _t.Number:
        """The chance that the draws or the deck run out first, or that the run never ends."""
        return self._core.chance("unfinished")

    def given(self, end: _t.End) -> Race[_t.Number]:
        """Return the same race, counting only the runs that end in one way.

        Parameters
        ----------
        end
            "reached", "bust" or "unfinished".

        Returns
        -------
        Race
            Its chances are shares of those runs.

        Raises
        ------
        ValueError
            If `end` is none of these, or cannot happen.

        Examples
        --------
        >>> round(draw_until("d6", at_least=20, bust_on=1).given("reached").total.mean(), 2)
        21.68
        """
        end = _options.choice("end", end, _options.ENDS)
        rules = {name: getattr(self, name) for name in ("_draw", "_course", "_goal", "_exact")}
        return Race._new(_core=self._core.given(end), _given=end, _parts={}, **rules)

    def joint(self) -> dict[tuple[str, int, int], _t.Number]:
        """Return every way that a run can end, with its probability.

        Returns
        -------
        dict
            From (end, total, draws) to probability.

        Raises
        ------
        LimitError
            If the outcomes are too many.

        Examples
        --------
        >>> draw_until("d2", at_least=2).joint()
        {('reached', 2, 1): 0.5, ('reached', 2, 2): 0.25, ('reached', 3, 2): 0.25}
        """
        return dict(self._core.joint())

    @overload
    def hits(self, t: _t.Scalar) -> _t.Number: ...
    @overload
    def hits(self, t: _t.Plain) -> _t.Numbers: ...
    @overload
    def hits(self, t: _t.Values) -> Any: ...
    def hits(self, t: _t.Values) -> Any:
        """Return the chance that the running total ever equals `t`.

        Parameters
        ----------
        t
            A total, or an array or a container of them.

        Returns
        -------
        float, Fraction or array
            One number for one `t`, and otherwise an array or its kind of container.

        Raises
        ------
        TypeError
            If `t` is not a number.
        ValueError
            If `t` is NaN in exact mode; `LimitError` if the answer is too much work.

        Examples
        --------
        >>> draw_until("d6", at_least=20, exact=True).hits(2)
        Fraction(7, 36)
        """
        return self._passages(t, count_stays=False)

    @overload
    def visits(self, t: _t.Scalar) -> _t.Number: ...
    @overload
    def visits(self, t: _t.Plain) -> _t.Numbers: ...
    @overload
    def visits(self, t: _t.Values) -> Any: ...
    def visits(self, t: _t.Values) -> Any:
        """Return how often the running total equals `t`, on average.

        It differs from `hits` only where a run can stay at a total, or come back to it.

        Parameters
        ----------
        t
            A total, or an array or a container of them.

        Returns
        -------
        float, Fraction or array
            One number for one `t`, and otherwise an array or its kind of container.

        Raises
        ------
        TypeError
            If `t` is not a number.
        ValueError
            If `t` is NaN in exact mode; `LimitError` if the answer is too much work.

        Examples
        --------
        >>> draw_until([0, 1], at_least=5).visits(3)
        2.0
        """
        return self._passages(t, count_stays=True)

    def accumulate(self, f: Callable[[int], Any]) -> Any:
        """Return the mean of the sum of ``f(total)`` over the draws of a run, such as its cost.

        Parameters
        ----------
        f
            A function of the total before a draw, which is an `int`. It is called once for each.
            With ``lambda total: 1`` the answer is ``draws.mean()``.

        Returns
        -------
        number
            A fraction only if `f` gives rationals, the race is exact, and its totals have a bound.

        Raises
        ------
        TypeError
            If `f` is no function.
        LimitError
            If the totals are too many, or the sum does not settle. It is a `ValueError`.

        Examples
        --------
        >>> draw_until("d6", at_least=10, exact=True).accumulate(lambda total: total)
        Fraction(41799943, 3359232)
        """
        require_function(f)
        return _summing.over_terms(self._core.terms, self.exact, f)

    def _passages(self, t: Any, count_stays: bool) -> Any:
        kernel = self._kernel("passages", count_stays)
        return apply(kernel, {"t": t}, object if self._exact else np.float64)

    def plot(self, ax: Axes | None = None, *, label: str | None = None, **style: Any) -> Axes:
        """Draw the final total, with the runs that did not reach the goal faint.

        Parameters
        ----------
        ax
            The matplotlib axes to draw on; by default, those of a new figure.
        label
            Its name in a legend, which also gives the chance of reaching the goal.
        **style
            Passed to matplotlib, such as `color` or `alpha`.

        Returns
        -------
        matplotlib.axes.Axes
            Those that it drew on.

        Raises
        ------
        ImportError
            If matplotlib is not installed.

        Examples
        --------
        >>> ax = draw_until("d6", at_least=20, bust_on=1).plot(label="hold at 20")
        """
        if self._goal:
            return self.total.plot(ax, label=label, **style)
        return _display.plot_race(self._core, self.total._core, self._course, ax, label, style)

    def _as_cells(self) -> tuple[Cells, dict[str, Any]]:
        """Return it as `Races` hold themselves."""
        goal = {"at_least": self._course.arguments()["at_least"]}
        stock = _stock.Stock("one", stored(self._draw))
        spread = (_stock.Stock("one", own) for own in self._goal.values())
        return Cells(stock, tuple(goal), self._course, self._given, self._exact, *spread), goal

    def _arguments(self) -> dict[str, Any]:
        rules = self._course.arguments()
        if self._goal:
            del rules["at_least"]
        return self._goal | rules | ({"exact": True} if self._exact else {})

    def _key(self) -> Any:
        return self._draw.core, self._course, self._exact, self._given, *self._goal.values()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._given is None:
            return partial(draw_until, **self._arguments()), (stored(self._draw),)
        return methodcaller("given", self._given), (draw_until(self._draw, **self._arguments()),)

    def __repr__(self) -> str:
        shown = self._arguments().items()
        options = "".join(
            f", {name}={_draws.short(v) if name == 'jumps' else repr(v)}" for name, v in shown
        )
        given = "" if self._given is None else f".given({self._given!r})"
        return f"draw_until({self._draw.describe()}{options}){given}"

    def _repr_html_(self) -> str:
        return _display.race_html(repr(self), self._core)
