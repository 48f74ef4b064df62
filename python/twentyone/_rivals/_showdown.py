"""Closest to a limit, without passing it."""

# mypy: disable-error-code="overload-overlap, no-any-return"

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, overload

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._value import Value
from twentyone._containers import apply, as_truth
from twentyone._dice import _draws
from twentyone._dice._distribution import stored
from twentyone._input import _options, _stored
from twentyone._output import _html
from twentyone._output._progress import Progress

if TYPE_CHECKING:
    from fractions import Fraction


class Showdown(Value, Generic[_t.Number]):
    """A game in which the highest total wins, unless it passes a limit.

    Each player in turn draws once or more, knowing how the earlier ones ended. Equal totals share
    the win, and if all bust, all share it. Each plays for their own greatest share, and stops where
    drawing is no better.

    Parameters
    ----------
    draw
        A die, in any form that `draw_until` takes. No face may be negative.
    bust_above
        A total above this is a bust.
    players
        How many play: 2 to 20.
    max_draws
        The most draws of each player; None for any number.
    exact
        Give `fractions.Fraction`. The decisions are the same either way.

    Raises
    ------
    ValueError
        If an argument has a wrong value.
    TypeError
        If `draw` is a `Deck`.
    LimitError
        If the game is too large.

    Examples
    --------
    >>> game = Showdown("d6", bust_above=21)
    >>> [round(chance, 3) for chance in game.chances], game.stop_at()
    ([0.433, 0.567], 19)
    """

    __slots__ = ("_core", "_draw", "_rules")
    _core: _native.Showdown
    _draw: _draws.Draw
    _rules: dict[str, Any]

    # fmt: off
    @overload
    def __init__(self: Showdown[float], draw: _t.Draw, *, bust_above: _t.Scalar, players: int = 2, max_draws: int | None = None, exact: Literal[False] = False) -> None: ...  # noqa: E501
    @overload
    def __init__(self: Showdown[Fraction], draw: _t.Draw, *, bust_above: _t.Scalar, players: int = 2, max_draws: int | None = None, exact: Literal[True]) -> None: ...  # noqa: E501
    @overload
    def __init__(self: Showdown[Any], draw: _t.Draw, *, bust_above: _t.Scalar, players: int = 2, max_draws: int | None = None, exact: bool) -> None: ...  # noqa: E501
    # fmt: on
    @_stored.migrating
    def __init__(
        self,
        draw: _t.Draw,
        *,
        bust_above: _t.Scalar,
        players: int = 2,
        max_draws: int | None = None,
        exact: bool = False,
    ) -> None:
        rules: dict[str, Any] = {
            "bust_above": _native.showdown_limit(bust_above),
            "players": _native.whole_number("players", players, 2),
            "max_draws": _options.whole_or_none("max_draws", max_draws, 1),
            "exact": _options.flag("exact", exact),
        }
        source = _draws.read(draw).for_mode(rules["exact"])
        with Progress(None, 100, "showdown", "%") as bar:
            self._set(_core=_native.Showdown(source.core, **rules, progress=bar))
        self._set(_draw=source, _rules=rules)

    @property
    def exact(self) -> bool:
        """Whether its answers are fractions."""
        return self._rules["exact"]

    @property
    def chances(self) -> tuple[_t.Number, ...]:
        """Each player's mean share of the win, in their order."""
        return self._core.chances()

    @overload
    def should_draw(
        self, total: _t.Scalar, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Scalar | None = None
    ) -> bool: ...
    @overload
    def should_draw(
        self, total: _t.Values, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Values | None = None
    ) -> Any: ...
    def should_draw(
        self, total: _t.Values, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Values | None = None
    ) -> Any:
        """Return whether to draw again is strictly better than to stop.

        Parameters
        ----------
        total
            The total of the player who is to decide. It may be an array or a container.
        earlier
            The totals that the players before them ended with. One above `bust_above` is a bust.
        draws
            How many draws they have made; by default one. It may be an array too. With `max_draws`,
            a total that takes several draws needs it.

        Returns
        -------
        bool or array
            One answer for numbers, and otherwise an array or their kind of container.

        Raises
        ------
        ValueError
            If `total` is a bust, `draws` is missing or above `max_draws`, or `earlier` leaves no
            player.

        Examples
        --------
        >>> Showdown("d6", bust_above=21).should_draw([17, 18, 19], earlier=[18])
        array([ True, False, False])
        """
        kernel = partial(self._should_draw, _totals(earlier))
        if draws is None:
            return apply(kernel, {"total": total}, np.bool_, filler=0)
        filler = min(1, self._rules["bust_above"])
        return apply(kernel, {"total": total, "draws": draws}, np.bool_, filler=filler)

    @overload
    def stop_at(self, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Scalar = 1) -> int: ...
    @overload
    def stop_at(self, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Values = 1) -> Any: ...
    def stop_at(self, *, earlier: Iterable[_t.Scalar] = (), draws: _t.Values = 1) -> Any:
        """Return the least total that the die can make, and from which a player always stops.

        If there is none, it is ``bust_above + 1``. With `max_draws`, it is a total that can come up
        in that many `draws`, provided that the player stops at any such total.

        Parameters
        ----------
        earlier
            The totals that the players before them ended with. One above `bust_above` is a bust.
        draws
            How many draws they have made, from 1. It matters only with `max_draws`.

        Returns
        -------
        int or array
            One total for one number of `draws`, and otherwise an array or its kind of container.

        Raises
        ------
        ValueError
            If `draws` is above `max_draws`, or `earlier` leaves no player.

        Examples
        --------
        >>> wheel = Showdown("d20", bust_above=20, players=3, max_draws=2)
        >>> wheel.stop_at(), wheel.stop_at(earlier=[25]), wheel.stop_at(earlier=[15, 12])
        (14, 11, 15)
        """
        return apply(partial(self._stop_at, _totals(earlier)), {"draws": draws}, np.int64)

    # Unlike the native methods, these pickle, as a Dask graph needs.
    def _should_draw(self, earlier: list[int], total: Any, draws: Any = None) -> Any:
        return as_truth(self._core.should_draw(total, draws, earlier))

    def _stop_at(self, earlier: list[int], draws: Any) -> Any:
        return self._core.stop_at(draws, earlier)

    def _key(self) -> Any:
        return self._draw.core, *self._rules.values()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Showdown, **self._rules), (stored(self._draw),)

    def __repr__(self) -> str:
        shown = {name: v for name, v in self._rules.items() if v or name == "bust_above"}
        options = "".join(f", {name}={value}" for name, value in shown.items())
        return f"Showdown({self._draw.describe()}{options})"

    def _repr_html_(self) -> str:
        chances = list(map(float, self.chances))
        rows = [
            (f"player {seat}", f"{chance:.4f}", _html.Cell(share=chance / max(chances)))
            for seat, chance in enumerate(chances, 1)
        ]
        return _html.table(f"{self!r}: the first player stops at {self.stop_at()}", rows)


def _totals(earlier: Any) -> list[int]:
    totals = _options.one_or_more("earlier", earlier)
    return [_native.whole_number("a total of earlier", total, 0) for total in totals]
