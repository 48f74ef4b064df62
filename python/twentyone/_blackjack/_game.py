"""The player's game."""

# mypy: disable-error-code="no-any-return"

from __future__ import annotations

import inspect
import math
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, final

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._value import Value
from twentyone._blackjack import _cards, _rules, _shoes
from twentyone._blackjack._chart import Chart
from twentyone._containers import apply, common_shape
from twentyone._dice import _draws
from twentyone._dice._distribution import Distribution
from twentyone._input import _options, _stored
from twentyone._output import _html
from twentyone._output._progress import Progress


@final
class _Usual(int):
    """A default that can be told from the same number, given."""


_SIX = _Usual(6)


class Game(Value):
    """A game of blackjack for one player: the rules of the table, and the shoe.

    Cards are 2 to 10, "A", "T", "J", "Q" or "K" in either case; 1 and 11 are aces. Several are a
    list, or a text such as "A7" or "10,6". A mean gain is for a bet of 1, and within 1e-13.

    Parameters
    ----------
    decks
        The decks of the shoe, or None for an endless one.
    hit_soft_17
        Whether the dealer draws on a 17 that counts an ace as 11.
    peek
        Whether the dealer looks for a natural before the player acts. If not, there is no hole
        card, and their natural takes the whole bet, even after a double, a split or a late
        surrender.
    pays
        What a natural, which is 21 in the first two cards, wins: a number, or odds such as "6:5".
    double_on
        The hard totals on which two cards may double; no soft hand then may. None is any two cards.
    double_after_split
        Whether a split hand may double.
    max_hands
        The most hands that splits may make, from 1 to 4. Pairs go by value.
    resplit_aces
        Whether split aces may be split again.
    hit_split_aces
        Whether split aces play and double as other split hands do. If not, each gets one card. A
        split ace with a ten always stands.
    surrender
        Whether the first two cards may be given up for half the bet. True or "late" is after any
        peek; "early" is before it; "early_ten" is before it, but never against an ace.
    charlie
        A hand of this many cards, from 3, wins at once if it is not bust.
    removed
        Cards that are out of the shoe, or a mapping from card to count. It needs `decks`.
    shoe
        In place of `decks` and `removed`: the ten counts from the aces to the tens, or a mapping
        from card to count.
    exact
        Give `fractions.Fraction`, for an endless shoe or one with up to 1,000 of each card.

    Raises
    ------
    ValueError
        If a rule has a wrong value, or the shoe could run out: with aces as 1, its cards must add
        up to at least 30 * `max_hands` + 26.

    Examples
    --------
    >>> game = Game(decks=6)
    >>> round(game.expected_value(), 5), game.hand([10, 6], up=10).best
    (-0.00403, 'hit')
    """

    __slots__ = ("_core", "_rules")
    _core: _native.Blackjack
    _rules: dict[str, Any]

    @_stored.migrating
    def __init__(
        self,
        *,
        decks: int | None = _SIX,
        hit_soft_17: bool = False,
        peek: bool = True,
        pays: _t.Scalar | str = 1.5,
        double_on: int | Iterable[int] | None = None,
        double_after_split: bool = True,
        max_hands: int = 4,
        resplit_aces: bool = False,
        hit_split_aces: bool = False,
        surrender: _t.Surrender = False,
        charlie: int | None = None,
        removed: _t.Cards = (),
        shoe: Any = None,
        exact: bool = False,
    ) -> None:
        flags = {
            "hit_soft_17": hit_soft_17,
            "peek": peek,
            "double_after_split": double_after_split,
            "resplit_aces": resplit_aces,
            "hit_split_aces": hit_split_aces,
            "exact": exact,
        }
        rules: dict[str, Any] = {
            "decks": _options.whole_or_none("decks", decks, 1),
            "pays": _rules.payout(pays),
            "double_on": None if double_on is None else _rules.totals(double_on),
            "max_hands": _native.whole_number("max_hands", max_hands, 1),
            "surrender": _rules.surrender(surrender),
            "charlie": _options.whole_or_none("charlie", charlie, 3),
            "removed": _cards.removed(removed, decks),
        } | {name: _options.flag(name, value) for name, value in flags.items()}
        if shoe is not None and (decks is not _SIX or rules["removed"]):
            raise ValueError("shoe has all the cards that are left, so leave out decks and removed")
        counts = None if shoe is None else _shoes.single(shoe)
        when = "late" if rules["surrender"] is True else rules["surrender"] or None
        spelled = {"pays": rules["pays"].as_integer_ratio(), "surrender": when, "shoe": counts}
        core = _native.Blackjack(rules | spelled)
        out = Counter(rules.pop("removed"))
        if counts is None:
            rules["removed"] = {_cards.label(card): count for card, count in out.items()} or ()
        else:
            del rules["decks"]
            rules["shoe"] = counts
        self._set(_core=core, _rules=rules)

    @property
    def exact(self) -> bool:
        """Whether its answers are fractions."""
        return self._rules["exact"]

    def expected_value(self, strategy: Chart | Any = None, *, threads: int | None = None) -> Any:
        """Return the player's mean gain before the deal. The house edge is minus this.

        Parameters
        ----------
        strategy
            A `Chart` to follow, or anything that `Chart` takes, such as a DataFrame. By default,
            the player does what is best for the very cards in the hand.
        threads
            The most threads to use; by default, every core. It never changes a result.

        Returns
        -------
        float or Fraction
            For a bet of 1.

        Raises
        ------
        ValueError
            If a cell of `strategy` is missing or unknown.

        Examples
        --------
        >>> game = Game()
        >>> timid = game.chart().replace({("hard 16", 7): "S"})
        >>> round(game.expected_value(strategy=timid), 5)
        -0.00463
        """
        return self._core.expected_value(_followed(strategy), threads)

    def round(
        self, bet: int = 2, strategy: Chart | Any = None, *, threads: int | None = None
    ) -> Distribution[Any]:
        """Return the distribution of the player's gain in one round, with doubles and splits.

        Its mean is `bet` times the `expected_value`. As the draw of `draw_until`, it gives the
        chance of losing a bankroll. Splits to four hands are much slower than splits to two.

        Parameters
        ----------
        bet
            The first bet, in chips. Every gain must be a whole number of them, so it is even where
            a natural pays 3:2 or a hand surrenders, and a multiple of 5 where one pays 6:5.
        strategy, threads
            As for `expected_value`.

        Returns
        -------
        Distribution
            Of the gain in chips, which is negative for a loss. No insurance is taken.

        Raises
        ------
        ValueError
            If some gain would be no whole number, with the least bet that serves; `LimitError` if
            the game is exact and its splits are too much work.

        Examples
        --------
        >>> gain = Game(max_hands=2).round(bet=10)
        >>> round(gain.std(), 2), round(gain.cdf(-20), 4), gain.support()
        (11.47, 0.0445, (-40, 40))
        """
        die = self._core.round(bet, _followed(strategy), threads)
        gain = Distribution(_draws.Draw.of(die, "a round of blackjack in floats"), exact=self.exact)
        gain._set(_name="gain")
        return gain

    def hand(self, cards: _t.Cards, up: _t.Card) -> PlayerHand:
        """Return the mean gain of each action that a hand allows, and the best of them.

        With `peek`, the dealer is known to have no natural, unless the hand may surrender early.
        The hand does not come from a split.

        Parameters
        ----------
        cards
            The player's cards, two or more: a list, or a text such as "A7" or "10,6".
        up
            The card that the dealer shows.

        Returns
        -------
        PlayerHand
            A mapping from action to gain, whose `best` names the best action.

        Raises
        ------
        ValueError
            If the hand has fewer than two cards or is bust, or the shoe lacks these cards.

        Examples
        --------
        >>> hand = Game().hand([8, 8], up=10)
        >>> hand.best, round(hand["split"], 3), round(hand["hit"], 3)
        ('split', -0.475, -0.535)
        """
        arguments = _cards.values("cards", cards), _cards.value("up", up)
        return PlayerHand._new(_gains=dict(self._core.hand(*arguments)), _source=(self, *arguments))

    def insurance(self, cards: _t.Cards = ()) -> Any:
        """Return the mean gain for each 1 that is staked on insurance, with an ace up.

        Parameters
        ----------
        cards
            The cards that have been seen, besides that ace and those of `removed`.

        Returns
        -------
        float or Fraction
            Insurance pays only where this is above 0.

        Raises
        ------
        ValueError
            If the shoe lacks these cards.

        Examples
        --------
        >>> Game(decks=1, exact=True).insurance([10, 6])
        Fraction(-4, 49)
        """
        return self._core.insurance(_cards.values("cards", cards))

    def chart(self, *, threads: int | None = None) -> Chart:
        """Return basic strategy: the best action for each total and pair against each up-card.

        Each cell is weighed over the hands of two cards that it stands for.

        Parameters
        ----------
        threads
            The most threads to use; by default, every core. It never changes a result.

        Returns
        -------
        Chart
            A mapping from (hand, up-card) to a code. It states the rules when it is shown.

        Raises
        ------
        ValueError
            If `threads` is below 1.

        Examples
        --------
        >>> Game().chart()["soft 18", 6]
        'Ds'
        """
        return Chart._of(self._core.chart(threads), _rules.stated(self._rules))

    def removal_effects(
        self, strategy: Chart | Any = None, *, threads: int | None = None
    ) -> dict[int | str, Any]:
        """Return the change in `expected_value` with one more card out, for "A" and 2 to 10.

        Parameters
        ----------
        strategy, threads
            As for `expected_value`.

        Returns
        -------
        dict
            From card to change. It is positive where the player gains by the loss of that card.

        Raises
        ------
        ValueError
            If the shoe could then run out. A card that it lacks is left out.

        Examples
        --------
        >>> effects = Game().removal_effects()
        >>> round(effects[5], 4), round(effects["A"], 4)
        (0.0013, -0.0009)
        """
        effects = self._core.removal_effects(_followed(strategy), threads)
        return {_cards.label(card): own for card, own in effects}

    def expected_values(
        self, shoes: Any, strategy: Chart | Any = None, *, threads: int | None = None
    ) -> Any:
        """Return the `expected_value` under these rules for each of many shoes.

        Parameters
        ----------
        shoes
            The counts of the cards that are left, in place of the game's own shoe. A table,
            a mapping or another thing with labels must name the ten cards, in any order.
            Without labels, the last axis has the aces, the twos, and so on to the tens.
        strategy, threads
            As for `expected_value`.

        Returns
        -------
        float, Fraction, array or container
            It lacks the axis of the cards: a DataFrame gives a Series, and a Dask array stays lazy.

        Raises
        ------
        ValueError
            If a count is wrong or a shoe could run out, with the index of that shoe; or if a label
            is no card.

        Examples
        --------
        >>> Game().expected_values([[24] * 9 + [96], [20] * 9 + [96]]).round(4)
        array([-0.004 ,  0.0115])
        """
        dtype = object if self.exact else np.float64
        chart = None if strategy is None else Chart._read("strategy", strategy)
        return apply(
            partial(self._sweep, chart),
            _shoes.columns(shoes),
            dtype,
            24,
            threads=threads,
            watched=True,
        )

    # Unlike the native method, this pickles, as a Dask graph needs.
    def _sweep(self, chart: Chart | None, *counts: Any, threads: int | None, watched: bool) -> Any:
        shoes = math.prod(common_shape({str(at): own for at, own in enumerate(counts)}))
        with Progress(None if watched else False, shoes, "blackjack", "shoe") as bar:
            return self._core.expected_values(counts, _followed(chart), threads, bar)

    def _arguments(self) -> dict[str, Any]:
        return self._rules

    def _key(self) -> Any:
        return self._core

    def __repr__(self) -> str:
        pays, defaults = self._rules["pays"], inspect.unwrap(Game.__init__).__kwdefaults__
        rules = self._rules | {"pays": float(pays) if _rules.payout(float(pays)) == pays else pays}
        shown = [
            name
            for name, usual in defaults.items()
            if name in rules and (rules[name] != usual or name == "decks")
        ]
        return f"blackjack.Game({', '.join(f'{name}={rules[name]!r}' for name in shown)})"


def _followed(strategy: Any) -> _native.Chart | None:
    return None if strategy is None else Chart._read("strategy", strategy)._core


class PlayerHand(Value, Mapping[str, Any]):
    """What `Game.hand` returns: a mapping from each allowed action to its mean gain.

    The actions are "stand", "hit", "double", "split" and "surrender", and come from the best to
    the worst. A natural can only stand.

    Raises
    ------
    TypeError
        If it is called. It comes from `Game.hand`.

    Examples
    --------
    >>> list(Game().hand([6, 5], up="A"))
    ['hit', 'double', 'stand']
    """

    __slots__ = ("_gains", "_source")
    _gains: dict[str, Any]
    _source: tuple[Game, list[int], int]

    def __init__(self) -> None:
        raise TypeError("a PlayerHand comes from blackjack.Game(...).hand(cards, up)")

    @property
    def best(self) -> str:
        """The action with the greatest gain. Of equal ones, it is the first in the list above."""
        return next(iter(self._gains))

    def __getitem__(self, action: str) -> Any:
        return self._gains[action]

    def __iter__(self) -> Iterator[str]:
        return iter(self._gains)

    def __len__(self) -> int:
        return len(self._gains)

    def __eq__(self, other: object) -> bool:
        return self._gains == dict(other) if isinstance(other, Mapping) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._gains.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        game, cards, up = self._source
        return operator.methodcaller("hand", cards, up), (game,)

    def _rows(self) -> list[tuple[str, str]]:
        return [(action, f"{float(gain):+.4f}") for action, gain in self._gains.items()]

    def __repr__(self) -> str:
        return f"<PlayerHand {', '.join(map(': '.join, self._rows()))}>"

    def _repr_html_(self) -> str:
        _, cards, up = self._source
        held = ", ".join(str(_cards.label(card)) for card in cards)
        return _html.table(f"{held} against {_cards.label(up)}: {self.best}", self._rows())
