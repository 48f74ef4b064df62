"""Two-player games against a plain search and published results."""

import copy
import math
import pickle
import random

import counting_search as search
import numpy as np
import pytest
from counting_search import RULES
from support import TOP
from twentyone import CountingGame, LimitError, counting


def assert_agrees(game, moves):
    target, rule = game.target, game.rule
    wins = [search.mover_wins(left, moves, rule) for left in range(target + 1)][::-1]
    assert game.winner(range(target + 1)).tolist() == [2 - win for win in wins]
    assert game.safe_totals() == tuple(t for t in range(1, target + 1) if not wins[t])
    legal = search.legal(target, moves)
    winning = tuple(move for move in legal if not wins[move])
    assert (game.legal_moves(0), game.winning_moves(0)) == (legal, winning)
    stalling = max(legal, key=lambda move: search.length(target - move, moves, rule), default=None)
    assert game.best_move(0) == (winning[-1] if winning else stalling)
    if rule != "misere":
        heaps = range(target + (rule == "reach"))
        values = [search.grundy(heap, moves) for heap in heaps][::-1]
        assert game.grundy(heaps).tolist() == values


@pytest.mark.parametrize("rule", RULES)
def test_every_move_set_within_8_and_target_up_to_60(rule):
    for moves in search.subsets(8):
        for target in range(61):
            assert_agrees(CountingGame(target, moves, rule=rule), moves)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("name", "is_move"),
    [
        ("odd", lambda m: m % 2),
        ("even", lambda m: m % 2 == 0),
        ("powers_of_two", lambda m: m.bit_count() == 1),
        ("squares", lambda m: math.isqrt(m) ** 2 == m),
        ("primes", lambda m: m > 1 and all(m % d for d in range(2, m))),
    ],
)
def test_named_sets(name, is_move, rule):
    moves = tuple(filter(is_move, range(1, 200)))
    for target in range(200):
        assert_agrees(CountingGame(target, name, rule=rule), moves)


def sieve(moves, last):
    moves, wins = np.array(moves), np.zeros(2 * last + max(moves), bool)
    for heap in range(last + 1):
        if not wins[heap]:
            wins[heap + moves] = True
    return wins[: last + 1]


def winners_by_heap(game, last):
    return game.winner(game.target - np.arange(last + 1)) == 1


def test_squares_and_primes_across_many_blocks():
    last = 100_000
    squares = CountingGame(last, "squares", rule="reach")
    wins = winners_by_heap(squares, last)
    assert (wins == sieve([root**2 for root in range(1, 317)], last)).all()
    # OEIS A030193
    assert np.flatnonzero(~wins)[:12].tolist() == [0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34, 39]
    assert (~wins).sum() == 2781
    primes = CountingGame(20_000, "primes", rule="reach")
    assert (winners_by_heap(primes, 20_000) == sieve(primes.legal_moves(0), 20_000)).all()


def least_period(values):
    """By trying each length on the second half, which must be deep in the repetition."""
    half = len(values) // 2
    length = next(n for n in range(1, half) if values[half:-n] == values[half + n :])
    mismatches = [i + 1 for i in range(half) if values[i] != values[i + length]]
    return max(mismatches, default=0), length


def test_periods_of_small_sets():
    for moves in [*search.subsets(7), (4, 9, 12), (6, 12, 21), (10, 11, 12)]:
        for rule in RULES:
            game, shift = CountingGame(5, moves, rule=rule), rule == "avoid"
            wins = [search.mover_wins(heap + shift, moves, rule) for heap in range(400)]
            assert game.period() == least_period(wins)
        values = [search.grundy(heap, moves) for heap in range(400)]
        assert CountingGame(5, moves).grundy_period() == least_period(values)


def test_periods_with_large_moves_hold_at_any_target():
    rng = random.Random(21)
    for _ in range(25):
        moves = rng.sample(range(1, rng.choice([70, 140, 300])), 3)
        game = CountingGame(10**18, moves, rule="reach")
        preperiod, length = game.period()
        last = 3 * (preperiod + length + max(moves))
        wins = sieve(moves, last)
        assert (winners_by_heap(game, last) == wins).all()
        assert least_period(wins.tobytes()) == (preperiod, length)
        assert game.winner() == 2 - wins[preperiod + (10**18 - preperiod) % length]
        assert (game.grundy() == 0) == (game.winner() == 2)


@pytest.mark.parametrize(
    ("moves", "grundy", "reach", "misere"),
    [
        ((1, 3, 4), (0, 7), (0, 7), (0, 7)),
        ((2, 4, 7), (8, 3), (4, 3), (6, 3)),
        ((2, 5, 7), (0, 22), (0, 22), (0, 22)),
        ((1, 8, 31, 38, 39), (57, 11757), (0, 11757), (0, 11757)),
        ((2, 16, 61, 75, 77), (131, 3539830), (0, 3539830), None),
    ],
)
def test_known_periods(moves, grundy, reach, misere):
    game = CountingGame(21, moves, rule="reach")
    assert (game.grundy_period(), game.period()) == (grundy, reach)
    if misere:
        assert CountingGame(21, moves, rule="misere").period() == misere


def test_known_games():
    game = CountingGame()
    assert (game.winner(), game.safe_totals()) == (2, (4, 8, 12, 16, 20))
    assert (game.best_move(4), game.best_move(20), game.best_move(21)) == (1, 1, None)
    assert (game.winner(21), game.grundy(21)) == (1, 1)
    baskin_robbins, bachet = CountingGame(31), CountingGame(100, range(1, 11), rule="reach")
    assert (baskin_robbins.winner(), baskin_robbins.safe_totals()) == (1, tuple(range(2, 31, 4)))
    assert (bachet.winner(), bachet.safe_totals()) == (1, tuple(range(1, 101, 11)))
    assert CountingGame(rule="reach").winning_moves(0) == (1,)
    assert [CountingGame(21, (2, 3), rule=rule).winner() for rule in ("misere", "avoid")] == [1, 2]
    assert [CountingGame(21, m).winner() for m in [(1, 3, 5), (2, 4, 6), "powers_of_two"]] == [
        2,
        1,
        1,
    ]


def test_closed_forms_at_full_size():
    m = 10**12
    game = CountingGame(TOP, range(1, m + 1))
    assert game.period() == game.grundy_period() == (0, m + 1)
    assert game.winning_moves(0) == (game.grundy(),) == ((TOP - 1) % (m + 1),)
    assert game.safe_totals(TOP - m - 2) == (TOP - m - 2, TOP - 1)
    assert game.best_move(TOP - m - 2) == 1
    assert CountingGame(TOP, "odd", rule="reach").best_move(0) == TOP
    assert CountingGame(TOP, "even", rule="reach").winning_moves(0) == (TOP - 1,)
    assert CountingGame(TOP, [TOP], rule="reach").period() == (0, 2 * TOP)
    assert CountingGame(TOP, [m, 3 * m, 4 * m]).period() == (0, 7 * m)


def test_a_small_target_needs_no_period():
    game = CountingGame(1000, (1, 3, 4, 10**17))
    assert game.winner() == CountingGame(1000, (1, 3, 4)).winner()
    with pytest.raises(LimitError, match="no period shows"):
        game.period()


@pytest.mark.parametrize("rule", RULES)
def test_sweeps_of_interval_games(rule):
    got = counting.winner(np.arange(61)[:, None], range(1, 9), rule=rule)
    moves = [tuple(range(1, m + 1)) for m in range(1, 9)]
    assert got.dtype == np.int8
    assert got.tolist() == [[2 - search.mover_wins(t, m, rule) for m in moves] for t in range(61)]
    assert counting.winner(TOP, TOP, rule=rule) == 1


def test_a_game_is_a_value():
    game = CountingGame(21.0, [3, 1, 2.0], rule=" Avoid")
    assert game == CountingGame() == CountingGame(21, range(3, 0, -1)) != CountingGame(22)
    assert len({game, CountingGame(moves=np.arange(1, 4)), CountingGame(players=3)}) == 2
    assert CountingGame(moves=list(range(1, 500))) == CountingGame(moves=range(1, 500))
    for each in (game, CountingGame(99, "Powers of two"), CountingGame(moves=range(1, 10**12))):
        assert pickle.loads(pickle.dumps(each)) == copy.deepcopy(each) == eval(repr(each)) == each
    with pytest.raises(AttributeError, match="immutable"):
        game.target = 5


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: CountingGame(-1), ValueError, "target must be a whole number from 0, but got -1"),
        (lambda: CountingGame(2**63), LimitError, "target is limited"),
        (lambda: CountingGame("21"), TypeError, "target must be a number"),
        (lambda: CountingGame(moves=[]), ValueError, "moves must be at least one number"),
        (lambda: CountingGame(moves=range(0)), ValueError, "moves must be at least one number"),
        (lambda: CountingGame(moves=range(4)), ValueError, "moves .* from 1, but got 0"),
        (lambda: CountingGame(moves=[1, 2.5]), ValueError, "moves .* 2.5 at index 1"),
        (lambda: CountingGame(moves=[1, None]), TypeError, "moves .* None.* at index 1"),
        (lambda: CountingGame(moves=3), TypeError, r"pass range\(1, 4\)"),
        (lambda: CountingGame(moves="cubes"), ValueError, "moves must be one of 'odd'"),
        (lambda: CountingGame(rule="win"), ValueError, "rule must be one of"),
        (lambda: CountingGame(players=1), ValueError, "players .* from 2"),
        (
            lambda: CountingGame().winner([0, 22]),
            ValueError,
            "total .* 0 to 21, but got 22 at index 1",
        ),
        (lambda: CountingGame().best_move(math.nan), ValueError, "total .* NaN"),
        (lambda: CountingGame(players=3).winner(), ValueError, "players must be 2 .* can_survive"),
        (
            lambda: CountingGame(rule="misere").grundy(),
            ValueError,
            "rule must be avoid, reach or exceed",
        ),
        (lambda: CountingGame(moves="odd").period(), ValueError, "moves must be a finite"),
        (lambda: counting.winner(21, [3, 0]), ValueError, "max_move .* at index 1"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message) as caught:
        call()
    assert caught.type is error


class TestExplain:
    def test_teaches_game_21(self):
        text = CountingGame().explain()
        for phrase in ("Go second", "multiples of 4: 4, 8, 12, 16 and 20", "Work back from 20"):
            assert phrase in text

    def test_names_the_opening(self):
        text = CountingGame(31).explain()
        assert "Go first, and open by adding 2. Say totals 4 apart: 2, 6, 10," in text

    def test_leaves_out_totals_that_cannot_be_said(self):
        assert "multiples of" not in (text := CountingGame(21, (2, 4)).explain())
        assert "totals 6 apart: 2, 8, 14 and 20" in text

    @pytest.mark.parametrize("rule", RULES)
    @pytest.mark.parametrize("players", [2, 3, 200])
    def test_stays_short_and_true(self, rule, players):
        sets = [
            (1,),
            (2, 3),
            (2, 4, 7),
            (50,),
            range(1, 10**12),
            (1, 10**17),
            "odd",
            "even",
            "powers_of_two",
        ]
        games = [(target, moves) for moves in sets for target in (0, 1, 2, 7, 60, TOP)]
        for target, moves in [*games, (5000, "squares"), (5000, "primes")]:
            game = CountingGame(target, moves, rule=rule, players=players)
            text = game.explain()
            assert len(text) < 750
            if "Go " in text:
                assert ("Go first" in text) == (game.winner() == 1)
