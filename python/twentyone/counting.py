"""Game 21 and its variations: players take turns adding to a total, toward a target."""

# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from twentyone import _native
from twentyone._base import _typing as _t
from twentyone._base._value import Value as _Value
from twentyone._base._value import publish as _publish
from twentyone._containers import apply as _apply
from twentyone._counting import _allowed
from twentyone._counting._heaps import Heaps
from twentyone._counting._turn import Turn
from twentyone._dice._draws import Deck as _Deck
from twentyone._input import _options
from twentyone._output import _words

if TYPE_CHECKING:
    from fractions import Fraction

__all__ = ["CountingGame", "Heaps", "Match", "Turn", "winner"]

_publish(__name__, Heaps, Turn)


class CountingGame(_Value):
    """A game in which the players take turns adding one of `moves` to a total.

    Its questions are about a position, with player 1 to move. That is the `total` said, which is by
    default 0 or the sum of `used`; the cards of a `Deck` that are `used`; and the `last` move,
    which with `allowed` every position past the start needs.

    Parameters
    ----------
    target
        A whole number from 0 to ``2**63 - 1``. No move may pass it, except under "exceed".
    moves
        Any finite collection of distinct positive integers, or one of "odd", "even",
        "powers_of_two", "squares" and "primes", for every such number up to the target. A `Deck` is
        a shared supply, of which each card can be played once.
    rule
        Who loses. "avoid": who says the target, or has no legal move. "reach": who has no legal
        move, so that the last move wins. "misere": who makes the last move. "exceed": as "reach",
        but whoever reaches or passes the target wins.
    players
        With more than two, `can_survive`, `losing_chances`, `start` and `play` apply.
    allowed
        What may follow the last move: a function of (last, move), "no_repeat", or a collection of
        the (last, move) pairs that are allowed. The first move is free. A function is called now,
        once for each pair of at most 1,000 moves.

    Raises
    ------
    ValueError
        If an argument has a wrong value. `LimitError` if a `Deck` has too many sets of cards.

    Examples
    --------
    >>> game = CountingGame()
    >>> game.winner(), game.safe_totals(), game.best_move(5)
    (2, (4, 8, 12, 16, 20), 3)
    >>> CountingGame(37, range(1, 6), rule="reach", allowed="no_repeat").winning_moves()
    (4,)
    """

    __slots__ = ("_allowed", "_core", "_moves", "_rule")
    _allowed: str | _allowed.Pairs | None
    _core: _native.Game
    _moves: tuple[int, ...] | range | _t.MoveName | _Deck
    _rule: _t.CountingRule

    def __init__(
        self,
        target: _t.Scalar = 21,
        moves: _t.Moves | _Deck = (1, 2, 3),
        *,
        rule: _t.CountingRule = "avoid",
        players: int = 2,
        allowed: _t.Allowed | None = None,
    ) -> None:
        given = moves if isinstance(moves, _Deck) else _options.move_set(moves)
        rule = _options.choice("rule", rule, _options.COUNTING_RULES)
        native = given._core if isinstance(given, _Deck) else given
        core = _native.Game(target, native, rule, players)
        shown = given if isinstance(given, str | _Deck) else _options.shown_moves(core.moves)
        answers, relation = ([], None) if allowed is None else _allowed.read(allowed, core.moves)
        core = core if relation is None else core.with_allowed(answers)
        self._set(_core=core, _moves=shown, _rule=rule, _allowed=relation)

    @property
    def target(self) -> int:
        """The total that ends the game."""
        return self._core.target

    @property
    def moves(self) -> tuple[int, ...] | range | _t.MoveName | _Deck:
        """An ascending tuple, a range if they are many and evenly spaced, their name, or a Deck."""
        return self._moves

    @property
    def rule(self) -> _t.CountingRule:
        """Who loses."""
        return self._rule

    @property
    def players(self) -> int:
        """How many play."""
        return self._core.players

    @_t.typed_as[_t.PositionMethod[_t.Winners]]()
    def winner(
        self,
        total: _t.Values | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        threads: int | None = None,
    ) -> Any:
        """Return who wins under best play by both players.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.
            `total` may be an array or a container.
        threads
            The most threads to use; by default, every core. It never changes a result.

        Returns
        -------
        int or array
            1 for the player to move, and 2 for the other.

        Raises
        ------
        ValueError
            For a wrong position or over two players; `LimitError` if the game is too large.

        Examples
        --------
        >>> CountingGame().winner([0, 1, 4])
        array([2, 1, 2], dtype=int8)
        """
        return self._for_each("winner", np.int8, _place(total, used, last), threads)

    @_t.typed_as[_t.PositionMethod[_t.Integers]]()
    def grundy(
        self,
        total: _t.Values | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        threads: int | None = None,
    ) -> Any:
        """Return the Sprague–Grundy value, which is 0 where the player to move loses.

        Under "avoid" the player to move at the target has won, and its value is 1. "misere" games
        have none.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.
            `total` may be an array or a container.
        threads
            The most threads to use; by default, every core. It never changes a result.

        Returns
        -------
        int or array
            The size of the Nim heap that the position is worth.

        Raises
        ------
        ValueError
            For a wrong position, "misere" or over two players; `LimitError` if it is too large.

        Examples
        --------
        >>> CountingGame(rule="reach").grundy([18, 19, 20, 21])
        array([3, 2, 1, 0])
        """
        return self._for_each("grundy", np.int64, _place(total, used, last), threads)

    def _for_each(self, question: str, dtype: Any, at: _words.Place, threads: int | None) -> Any:
        kernel = partial(self._ask, question, *at[1:])
        return _apply(kernel, {"total": at[0]}, dtype, filler=sum(at[1]), threads=threads)

    # Unlike the native methods, this pickles, as a Dask graph needs.
    def _ask(self, question: str, used: Any, last: Any, totals: Any, threads: int | None) -> Any:
        return getattr(self._core, question)((totals, used, last), threads)

    def legal_moves(
        self, total: _t.Scalar | None = None, *, used: _t.Used = (), last: int | None = None
    ) -> tuple[int, ...]:
        """Return the moves that may be made, ascending.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.

        Returns
        -------
        tuple of int
            Empty where the player cannot move.

        Raises
        ------
        ValueError
            For a wrong position; `LimitError` if the moves are too many to list.

        Examples
        --------
        >>> CountingGame().legal_moves(19)
        (1, 2)
        """
        return self._core.legal_moves(_place(total, used, last))

    def winning_moves(
        self, total: _t.Scalar | None = None, *, used: _t.Used = (), last: int | None = None
    ) -> tuple[int, ...]:
        """Return the moves after which the other player loses, ascending.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.

        Returns
        -------
        tuple of int
            Empty where every move loses.

        Raises
        ------
        ValueError
            For a wrong position or over two players; `LimitError` if the game is too large.

        Examples
        --------
        >>> CountingGame().winning_moves(5), CountingGame().winning_moves(4)
        ((3,), ())
        """
        return self._core.winning_moves(_place(total, used, last))

    def best_move(
        self, total: _t.Scalar | None = None, *, used: _t.Used = (), last: int | None = None
    ) -> int | None:
        """Return the largest winning move, or else the one that holds out longest.

        To hold out longest is to leave the most moves against a rival who wins as fast as possible.
        Of several such moves, it is the least. That search is skipped, for the least legal move, if
        the distance to the target times the number of legal moves is over 2e7; and with a `Deck`,
        `allowed` or "exceed", also if about a million positions can follow.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.

        Returns
        -------
        int or None
            None when no move is legal.

        Raises
        ------
        ValueError
            For a wrong position or over two players; `LimitError` if the game is too large.

        Examples
        --------
        >>> CountingGame().best_move(17)
        3
        """
        return self._core.best_move(_place(total, used, last))

    def safe_totals(self, first: int = 1, last: int | None = None) -> tuple[int, ...]:
        """Return the totals that win for whoever says them.

        Parameters
        ----------
        first, last
            The least and the greatest total to list; by default, 1 and the target.

        Returns
        -------
        tuple of int
            In ascending order.

        Raises
        ------
        ValueError
            With a `Deck` or `allowed`, where no total is safe by itself, or over two players.
        LimitError
            If the game is too large to solve, or the totals too many to list.

        Examples
        --------
        >>> CountingGame(100).safe_totals(first=80)
        (83, 87, 91, 95, 99)
        """
        last = self.target if last is None else _native.whole_number("last", last, 0)
        return self._core.safe_totals(_native.whole_number("first", first, 0), last)

    def period(self) -> tuple[int, int]:
        """Return the least period of the winners, proven.

        It counts heap sizes: the distance left to the target, less one under "avoid". With
        `allowed`, the winners are those of a free move.

        Returns
        -------
        preperiod, length
            From heaps of `preperiod` on, they repeat every `length`.

        Raises
        ------
        ValueError
            If the moves are a `Deck` or a named set, or there are over two players.
        LimitError
            If no period turns up within the limit of the search.

        Examples
        --------
        >>> CountingGame(moves=(2, 4, 7), rule="reach").period()
        (4, 3)
        """
        return self._core.period()

    def grundy_period(self) -> tuple[int, int]:
        """Return the least period of the Grundy values by heap size, proven.

        Returns
        -------
        preperiod, length
            From heaps of `preperiod` on, they repeat every `length`.

        Raises
        ------
        ValueError
            As for `period`; and under "misere" or "exceed", or with `allowed`.
        LimitError
            If no period turns up within the limit of the search.

        Examples
        --------
        >>> CountingGame(moves=(1, 3, 4), rule="reach").grundy_period()
        (0, 7)
        """
        return self._core.grundy_period()

    def explain(self) -> str:
        """Return the strategy in a few plain sentences.

        Returns
        -------
        str
            The rules, who wins, and how.

        Raises
        ------
        LimitError
            If the game is too large to solve.

        Examples
        --------
        >>> "Go second. Say multiples of 4" in CountingGame().explain()
        True
        """
        from twentyone._counting._explain import explain

        return explain(self._core, _words.rules(self._core, self._allowed))

    def can_survive(
        self,
        seats: int | Iterable[int],
        total: _t.Scalar | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
    ) -> bool:
        """Return whether this seat, or team of seats, can force the round's loss on someone else.

        Parameters
        ----------
        seats
            A seat, or a collection of seats that play as a team. The one to move is 1.
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.

        Returns
        -------
        bool
            True even if all the other seats play together against them.

        Raises
        ------
        ValueError
            For a wrong seat or position; `LimitError` if the game is too large.

        Examples
        --------
        >>> game = CountingGame(players=4)
        >>> game.can_survive(1), game.can_survive({1, 2})
        (False, True)
        """
        return self._core.can_survive(
            _options.one_or_more("seats", seats), _place(total, used, last)
        )

    @overload
    def losing_chances(
        self,
        total: _t.Scalar | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        exact: Literal[False] = False,
    ) -> tuple[float, ...]: ...
    @overload
    def losing_chances(
        self,
        total: _t.Scalar | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        exact: Literal[True],
    ) -> tuple[Fraction, ...]: ...
    @overload
    def losing_chances(
        self,
        total: _t.Scalar | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        exact: bool,
    ) -> tuple[Any, ...]: ...
    def losing_chances(
        self,
        total: _t.Scalar | None = None,
        *,
        used: _t.Used = (),
        last: int | None = None,
        exact: bool = False,
    ) -> tuple[Any, ...]:
        """Return each seat's chance of losing the round when all pick legal moves at random.

        Parameters
        ----------
        total, used, last
            The position: the total said, the cards played, and with `allowed` the last move.
        exact
            Give `fractions.Fraction`.

        Returns
        -------
        tuple of float or Fraction
            One for each seat, from the one to move.

        Raises
        ------
        ValueError
            For a wrong position; `LimitError` if the game is too large.

        Examples
        --------
        >>> CountingGame(4, players=3).losing_chances(exact=True)
        (Fraction(1, 18), Fraction(11, 18), Fraction(1, 3))
        """
        return self._core.losing_chances(_place(total, used, last), _options.flag("exact", exact))

    def start(self) -> Match:
        """Return a new match, with seat 1 to move.

        Returns
        -------
        Match
            A referee, which takes the moves one by one.

        Raises
        ------
        Nothing
            Any game can be started. The `Match` refuses illegal moves.

        Examples
        --------
        >>> match = CountingGame().start()
        >>> match.add(2)
        >>> match.total, match.turn
        (2, 2)
        """
        return Match(self)

    def play(
        self,
        *,
        humans: int = 1,
        first: bool | None = None,
        call: bool = False,
        binary: bool = False,
        level: _t.Level = "perfect",
        seed: _t.Seed | None = None,
        total: _t.Scalar | None = None,
        used: _t.Used = (),
        last: int | None = None,
    ) -> int | None:
        """Play through `input` and `print`.

        Parameters
        ----------
        humans
            How many of the players are people. Computers take the other seats.
        first
            Whether the people move first, or after one computer. By default they are asked.
        call
            Type the numbers as they are said aloud, and not the amount to add.
        binary
            Show and read all numbers in base 2.
        level
            "perfect", "casual" (half its moves are random) or "random".
        seed
            Makes the computer's random moves repeatable.
        total, used, last
            The position to start from.

        Returns
        -------
        int or None
            The winning seat, from 1; None if someone quits.

        Raises
        ------
        ValueError
            If an option has a wrong value.
        LimitError
            If the game is too large for the computer to play.

        Examples
        --------
        >>> CountingGame().play(level="casual")  # doctest: +SKIP
        """
        from twentyone._play import CallingBoard, CountingBoard, Screen, run

        kind = CallingBoard if _options.flag("call", call) else CountingBoard
        board = kind(self._core, Screen(binary), _place(total, used, last), self._allowed)
        return run(board, humans, first, level, seed)

    def _repr_html_(self) -> str:
        from twentyone._counting._explain import as_html

        return as_html(self._core, _words.rules(self._core, self._allowed))

    def _arguments(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "moves": self.moves,
            "rule": self.rule,
            "players": self.players,
        } | ({} if self._allowed is None else {"allowed": self._allowed})

    def __repr__(self) -> str:
        shown = {name: _options.spelled(value) for name, value in self._arguments().items()}
        if isinstance(self._allowed, frozenset):
            shown["allowed"] = f"<{len(self._allowed)} pairs>"
        return f"CountingGame({', '.join(map('='.join, shown.items()))})"


def _place(total: Any, used: Any, last: Any) -> _words.Place:
    _options.refuse_counts("used", used)
    counts = getattr(used, "counts", used)
    if isinstance(counts, Mapping):
        copies = {card: _native.whole_number("a count in used", n, 0) for card, n in counts.items()}
        used = (card for card, n in copies.items() for _ in range(n))
    cards = [
        _native.whole_number("a card of used", card, 1)
        for card in _options.one_or_more("used", used)
    ]
    return total, cards, _options.whole_or_none("last", last, 1)


class Match:
    """The referee of one match of `game`.

    A loser leaves, the count restarts at 0 with the next seat, and the last player left wins.
    Under "reach" and "exceed" the last move wins the match at once.

    Parameters
    ----------
    game
        The `CountingGame` whose rules apply.

    Raises
    ------
    TypeError
        If `game` is anything else.

    Examples
    --------
    >>> match = CountingGame().start()
    >>> match.add(3)
    >>> match.call([4, 6])
    >>> match.winner, match.history[-1]
    (1, Turn(seat=2, move=None, total=3, lost='miscall'))
    """

    __slots__ = ("_core", "_game")

    def __init__(self, game: CountingGame) -> None:
        if not isinstance(game, CountingGame):
            raise TypeError(f"game must be a CountingGame, but got {game!r}")
        self._game = game
        self._core = _native.Match(game._core, _words.START)

    @property
    def game(self) -> CountingGame:
        """The rules."""
        return self._game

    @property
    def total(self) -> int:
        """The last total said in this round."""
        return self._core.total

    @property
    def turn(self) -> int | None:
        """The seat to move, from 1; None once the match is over."""
        return self._core.turn

    @property
    def alive(self) -> tuple[int, ...]:
        """The seats that are still in."""
        return tuple(self._core.alive)

    @property
    def history(self) -> tuple[Turn, ...]:
        """Every turn so far."""
        return tuple(map(Turn._make, self._core.history(0)))

    @property
    def winner(self) -> int | None:
        """The seat that won; None until the match is over."""
        return self._core.winner

    def add(self, move: _t.Scalar) -> None:
        """Add `move` to the total.

        Parameters
        ----------
        move
            What the seat to move adds.

        Returns
        -------
        None
            The match itself changes.

        Raises
        ------
        ValueError
            If the move is illegal or the match is over. Nothing changes then.

        Examples
        --------
        >>> match = CountingGame().start()
        >>> match.add(3)
        >>> match.history
        (Turn(seat=1, move=3, total=3, lost=None),)
        """
        self._core.add(move)

    def call(self, numbers: Iterable[_t.Scalar]) -> None:
        """Say `numbers` aloud. A call that skips, repeats or runs too far loses the round.

        Parameters
        ----------
        numbers
            What the seat to move says, counting on from the total.

        Returns
        -------
        None
            The match itself changes.

        Raises
        ------
        TypeError
            If `numbers` is not a collection of numbers.
        ValueError
            If the match is over.

        Examples
        --------
        >>> match = CountingGame().start()
        >>> match.call([1, 2])
        >>> match.total
        2
        """
        if not _options.is_collection(numbers):
            raise TypeError(f"numbers must be a collection, such as [5, 6, 7], but got {numbers!r}")
        whole = partial(_native.whole_number, "numbers", least=_options.LEAST_WHOLE)
        if isinstance(numbers, range) and numbers.step == 1 and numbers:
            self._core.call([(whole(numbers[0]), whole(numbers[-1]))])
        else:
            self._core.call([(n, n) for n in map(whole, _options.items("numbers", numbers))])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Match):
            return (self.game, self.history) == (other.game, other.history)
        return NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        # The state is what the players did: each move, or None for a miscall.
        acts = [turn.move for turn in self.history if turn.move or turn.lost == "miscall"]
        return Match, (self.game,), acts

    def __setstate__(self, acts: list[int | None]) -> None:
        for move in acts:
            if move is None:
                self.call([self.total])
            else:
                self.add(move)

    def __repr__(self) -> str:
        state = f"seat {self.winner} won" if self.winner else f"seat {self.turn} to move"
        return f"<Match of {self.game!r}: total {self.total}, {state}>"


@_t.typed_as[_t.IntervalWinnerFunction]()
def winner(
    target: _t.Values,
    max_move: _t.Values,
    *,
    rule: _t.CountingRule = "avoid",
    threads: int | None = None,
) -> Any:
    """Return who wins the counting game in which a move adds 1 to `max_move`.

    Parameters
    ----------
    target
        The total that ends the game, from 0; or an array or a container of them.
    max_move
        The largest move, from 1. It broadcasts against `target`.
    rule
        "avoid", "reach", "misere" or "exceed", as for a `CountingGame`.
    threads
        The most threads to use; by default, every core. It never changes a result.

    Returns
    -------
    int or array
        1 for the player who moves first, and 2 for the other. Arrays give int8.

    Raises
    ------
    ValueError
        If an argument has a wrong value.

    Examples
    --------
    >>> winner([20, 21, 22], 3)
    array([1, 2, 1], dtype=int8)
    """
    rule = _options.choice("rule", rule, _options.COUNTING_RULES)
    kernel = partial(_native.interval_winner, rule)
    return _apply(kernel, {"target": target, "max_move": max_move}, np.int8, threads=threads)
