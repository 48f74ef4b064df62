"""Arrays of races."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twentyone._base import _typing as _t
from twentyone._dice import _arguments, _sums, _tables
from twentyone._dice._cells import Cells
from twentyone._dice._distributions import Distributions
from twentyone._dice._quantity import require_function
from twentyone._dice._sweep import Sweep, Sweeping
from twentyone._input import _options


class Races(Sweeping):
    """What `draw_until` returns when an argument is an array: one race for each cell.

    Each answer is an array or a container, and is computed when it is asked for. NumPy's
    positions, slices and masks give one `Race` or some of them, and `loc` does so by label.

    Every question raises `ValueError` for a wrong cell and `LimitError` for one that is too large,
    with the label or the index of that cell.

    Raises
    ------
    TypeError
        If it is called. It comes from `draw_until`.

    Examples
    --------
    >>> races = draw_until("d6", at_least=[10, 20, 30], bust_on=1)
    >>> races.p_reached.round(3)
    array([0.59 , 0.375, 0.239])
    >>> races[1]
    draw_until('d6', at_least=20, bust_on=(1,))
    """

    __slots__ = ("_sweep",)

    def __init__(self) -> None:
        raise TypeError("Races come from draw_until(draw, at_least=...) with an array")

    def _like(self, sweep: Sweep) -> Races:
        return Races._new(_sweep=sweep)

    def _of_cell(self, numbers: list[Any]) -> Any:
        return _arguments.race(self._sweep.cells, numbers)

    @property
    def total(self) -> Distributions:
        """The final total of each race."""
        return Distributions._of(self._sweep, "total")

    @property
    def score(self) -> Distributions:
        """The final total of each race, with a bust as 0."""
        return Distributions._of(self._sweep, "score")

    @property
    def draws(self) -> Distributions:
        """The number of draws of each race."""
        return Distributions._of(self._sweep, "draws")

    @property
    def p_reached(self) -> Any:
        """The chance that each total meets its goal."""
        return self._sweep.ask("reached")

    @property
    def p_bust(self) -> Any:
        """The chance of a bust in each race."""
        return self._sweep.ask("bust")

    @property
    def p_unfinished(self) -> Any:
        """The chance that the draws or the deck run out first, or that a run never ends."""
        return self._sweep.ask("unfinished")

    def hits(self, t: _t.Values) -> Any:
        """Return the chance that each running total ever equals `t`.

        Parameters
        ----------
        t
            A total, or an array or a container of them.

        Returns
        -------
        array or container
            In the shape that the races and `t` broadcast to.

        Raises
        ------
        ValueError
            If an argument or a cell is wrong, with its index.
        LimitError
            If a race is too large.

        Examples
        --------
        >>> draw_until("d2", at_least=[1, 5]).hits(2)
        array([0.5 , 0.75])
        """
        return self._sweep.ask("hits", t=t)

    def visits(self, t: _t.Values) -> Any:
        """Return how often each running total equals `t`, on average.

        Parameters
        ----------
        t
            A total, or an array or a container of them.

        Returns
        -------
        array or container
            In the shape that the races and `t` broadcast to.

        Raises
        ------
        ValueError
            If an argument or a cell is wrong, with its index.
        LimitError
            If a race is too large.

        Examples
        --------
        >>> draw_until([0, 1], at_least=[3, 5]).visits(3)
        array([1., 2.])
        """
        return self._sweep.ask("visits", t=t)

    def accumulate(self, f: Callable[[int], Any]) -> Any:
        """Return the mean of the sum of ``f(total)`` over the draws of a run, such as its cost.

        Parameters
        ----------
        f
            A function of the total before a draw, which is an `int`. It is called once for each.
            With ``lambda total: 1`` the answer is ``draws.mean()``. It may give an array or a
            container that broadcasts against the races, unless they are lazy.

        Returns
        -------
        array or container
            In the shape that the races and the results of `f` broadcast to.

        Raises
        ------
        TypeError
            If `f` is no function.
        LimitError
            If the totals are too many, or the sum does not settle. It is a `ValueError`.

        Examples
        --------
        >>> import numpy as np
        >>> top = np.array([10, 12])  # the stock that is held, summed over the days of a cycle
        >>> draw_until("d2", at_least=[1, 2]).accumulate(lambda used: top - used)
        array([10. , 17.5])
        """
        require_function(f)
        return _sums.of_sweep(self._sweep, None, f)

    def given(self, end: _t.End) -> Races:
        """Return the same races, counting only the runs that end in one way.

        A cell that cannot end so is missing: NaN, None for a fraction, or null in a column that has
        nulls. Quantiles and samples then come as a masked array, where they would be a plain one.

        Parameters
        ----------
        end
            "reached", "bust" or "unfinished".

        Returns
        -------
        Races
            Of the same shape.

        Raises
        ------
        ValueError
            If `end` is none of these, or the races are given another already.

        Examples
        --------
        >>> draw_until("d6", at_least=1, bust_above=[3, 6]).given("bust").total.mean()
        array([ 5., nan])
        """
        end = _options.choice("end", end, _options.ENDS)
        if self._sweep.cells.end not in (None, end):
            raise ValueError(f'the end "{end}" cannot happen in races that are given another')
        return self._like(self._sweep.given(end))

    def _as_cells(self) -> tuple[Cells, dict[str, Any]]:
        return self._sweep.cells, self._sweep.arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return _arguments.stored_races(self._sweep).call

    def __repr__(self) -> str:
        return _arguments.races_text(self._sweep)

    def _repr_html_(self) -> str:
        answers = {
            "reached": lambda race: race.p_reached,
            "mean total": lambda race: race.total.mean(),
            "mean draws": lambda race: race.draws.mean(),
        }
        return _tables.html(self, answers)
