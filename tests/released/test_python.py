"""Every released Python name and argument, used as a user would. Only ever add to this file."""

import importlib
import importlib.metadata
import io
import math
import pickle
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import twentyone
import xarray as xr
from matplotlib import pyplot
from matplotlib.axes import Axes
from scipy import stats
from support import pl
from twentyone import (
    BestStop,
    CountingGame,
    Deck,
    Distribution,
    LimitError,
    Race,
    best_stop,
    bits,
    blackjack,
    counting,
    draw_until,
    new21,
    plot,
)

F = Fraction


def same(got, wanted):
    """Floats agree to 1e-12, and all else exactly. Types count: no float passes for a fraction."""
    if isinstance(wanted, np.ndarray):
        assert (type(got), got.dtype) == (np.ndarray, wanted.dtype)
        got, wanted = got.tolist(), wanted.tolist()
    assert isinstance(got, type(wanted))
    assert not isinstance(got, np.generic)
    if isinstance(wanted, dict):
        got, wanted = list(got.items()), list(wanted.items())
    if isinstance(wanted, list | tuple):
        for pair in zip(got, wanted, strict=True):
            same(*pair)
    elif isinstance(wanted, float):
        assert got == pytest.approx(wanted, rel=1e-12, abs=0)
    else:
        assert got == wanted


def calls(function, positional, **keywords):
    """Call with the `positional` arguments by position, and then by name."""
    yield function(*positional.values(), **keywords)
    yield function(**positional, **keywords)


def check(wanted, function, positional, **keywords):
    for got in calls(function, positional, **keywords):
        same(got, wanted)


def int8(*values):
    return np.array(values, np.int8)


@pytest.fixture(params=[float, Fraction], ids=["floats", "exact"])
def kind(request):
    return request.param


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*lines, ""])))


# The package


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("twentyone", "BestStop CountingGame Deck Distribution LimitError Race best_stop"),
        ("twentyone", "bits blackjack counting draw_until new21 plot"),
        ("twentyone.bits", "play successors winner"),
        ("twentyone.blackjack", "DealerHand dealer dealer_table"),
        ("twentyone.counting", "CountingGame Match Turn winner"),
        ("twentyone.new21", "cdf dataset expected_draws isf mean pmf ppf rvs sf std sweep var"),
        ("twentyone.plot", "final_total heatmap safe_totals"),
    ],
)
def test_star_imports(module, names):
    assert set(names.split()) <= set(importlib.import_module(module).__all__)


def test_version_and_running_the_module():
    assert twentyone.__version__ == importlib.metadata.version("twentyone")
    command = [sys.executable, "-m", "twentyone", "new21", "6", "1", "10", "--exact"]
    assert "3/5" in subprocess.check_output(command, text=True, timeout=60).split()


def test_kinds_of_error():
    assert issubclass(LimitError, ValueError)
    with pytest.raises(LimitError):  # No memory will ever hold this fraction.
        new21.cdf(10**18 + 3, 10**18, 10, exact=True)
    with pytest.raises(ValueError, match="max_pts"):
        new21.cdf(21, 17, 0)
    with pytest.raises(TypeError):
        new21.cdf(21, 17, object())


@pytest.mark.parametrize(
    "make",
    [
        lambda n: CountingGame(n),
        lambda n: Deck([1, n]),
        lambda n: Distribution([1, n]),
        lambda n: draw_until("d6", at_least=n),
        lambda n: draw_until("d6", at_least=n).total,
        lambda n: best_stop("d6", bust_on=n),
        lambda n: blackjack.dealer(n),
    ],
)
def test_objects_are_values(make):
    value = make(5)
    assert value == make(5) == pickle.loads(pickle.dumps(value)) != make(6)
    assert hash(value) == hash(make(5))
    assert repr(value)


# New 21. From 1, draws of 1 or 2 until 4 end at 4 or 5, with chances 5/8 and 3/8.

GAME = {"k": 4, "max_pts": 2}
CHANCES = {"cdf": (F(5, 8), F(1)), "sf": (F(3, 8), F(0)), "pmf": (F(5, 8), F(3, 8))}
MOMENTS = {"mean": F(35, 8), "var": F(15, 64), "expected_draws": F(9, 4)}


def test_new21_defaults():
    same(new21.cdf(21, 17, 10), 0.7327777870686081)
    same((new21.sf(6, 1, 10), new21.pmf(6, 1, 10)), (0.4, 0.1))
    same((new21.ppf(0.5, 17, 10), new21.isf(0.05, 17, 10)), (19, 25))
    same((new21.mean(1, 7), new21.var(1, 7), new21.std(1, 7)), (4.0, 4.0, 2.0))
    same(new21.expected_draws(3, 2), 2.25)
    same(new21.rvs(17, 1), 17)
    same(new21.sweep([5, 6], 1, 10), np.array([0.5, 0.6]))
    same(new21.dataset([5, 6], 1, 10)["cdf"].values, np.array([0.5, 0.6]))


@pytest.mark.parametrize("name", CHANCES)
def test_new21_chances(name, kind):
    function, wanted = getattr(new21, name), np.array(list(map(kind, CHANCES[name])))
    options = {"start": 1, "exact": kind is Fraction}
    check(kind(wanted[0]), function, {"n": 4} | GAME, **options)
    check(wanted, function, {"n": [4, 5]} | GAME, **options, out=None, threads=2)
    out = np.empty_like(wanted)
    assert function(range(4, 6), 4, 2, **options, out=out, threads=None) is out
    same(out, wanted)


@pytest.mark.parametrize("name", MOMENTS)
def test_new21_moments(name, kind):
    function, wanted, exact = getattr(new21, name), kind(MOMENTS[name]), kind is Fraction
    check(wanted, function, GAME, start=1, exact=exact)
    same(function([4], 2, start=[1], exact=exact, threads=1), np.array([wanted]))


def test_new21_std_and_quantiles():
    check(math.sqrt(15) / 8, new21.std, GAME, start=1, threads=1)
    q = {"q": [0, 0.5, 0.7, 1]}
    check(np.array([4, 4, 5, 5], np.int64), new21.ppf, q | GAME, start=1, threads=1)
    check(np.array([5, 4, 4, 4], np.int64), new21.isf, q | GAME, start=1, threads=1)


def test_new21_takes_any_real_number():
    same(new21.cdf(F(9, 2), Decimal("3.5"), 2.0, start=np.int8(1)), 0.625)
    same((new21.pmf(2.5, 1, 10), new21.cdf(math.inf, 1, 10)), (0.0, 1.0))
    same(new21.pmf(2**63 - 1, 2**63 - 1, 1), 1.0)
    assert math.isnan(new21.cdf(math.nan, 17, 10))


def test_new21_samples():
    first, second = calls(new21.rvs, GAME | {"size": (20, 10)}, start=1, rng=7, threads=1)
    same(first, second)
    assert (first.shape, first.dtype, set(first.flat)) == ((20, 10), np.int64, {4, 5})
    assert new21.rvs(4, 2, 3, start=9, rng=np.random.default_rng(1)).tolist() == [9, 9, 9]


@pytest.mark.parametrize("progress", [None, False, True])
def test_new21_sweeps(progress):
    axes = {"n": [4, 5], "k": range(4, 5), "max_pts": 2}
    options = {"start": 1, "threads": 1, "progress": progress}
    wanted = {name: np.array([pair], float).T for name, pair in CHANCES.items()}
    for name, cells in wanted.items():
        check(cells, new21.sweep, axes, stat=name, **options)
    wanted |= {name: np.array([value], float) for name, value in MOMENTS.items()}
    wanted["std"] = np.sqrt(wanted["var"])
    for games in calls(new21.dataset, axes, stats=list(wanted), chunks=None, **options):
        assert isinstance(games, xr.Dataset)
        assert (games["cdf"].dims, games["n"].values.tolist()) == (("n", "k"), [4, 5])
        for name, cells in wanted.items():
            same(games[name].values, cells)


@pytest.mark.parametrize("chunks", ["auto", 1, (1, 2), {"n": 1}])
def test_new21_lazy_sweeps(chunks):
    lazy = new21.dataset([4, 5], 4, 2, stats="sf", start=[1, 3], chunks=chunks)["sf"]
    assert (lazy.dims, isinstance(lazy.data, da.Array)) == (("n", "start"), True)
    same(lazy.compute(scheduler="synchronous").values, np.array([[0.375, 0.5], [0, 0]]))


@pytest.mark.parametrize(
    "wrap", [np.array, np.ma.array, pd.Series, pd.Index, pd.DataFrame, pl.Series, xr.DataArray]
)
def test_containers_come_back(wrap):
    n = wrap([5, 6])
    for got in (new21.cdf(n, 1, 10), Distribution("d10").cdf(n)):
        assert type(got) is type(n)
        same(np.asarray(got).ravel(), np.array([0.5, 0.6]))


def test_lazy_containers_and_missing_values():
    lazy = new21.cdf(da.from_array(np.array([5, 6]), 1), 1, 10)
    same(lazy.compute(scheduler="synchronous"), np.array([0.5, 0.6]))
    frame = pl.DataFrame({"n": [6, None]}).select(p=new21.cdf(pl.col("n"), 1, 10))
    same(frame["p"].to_list(), [0.6, None])
    winners = bits.winner(pd.Series([2**53 + 1, None], ["a", "b"], "Int64"))
    assert (winners["a"], winners["b"] is pd.NA) == (2, True)


# Counting games


def test_game_21():
    game = CountingGame()
    assert counting.CountingGame is CountingGame
    same((game.target, game.moves, game.rule, game.players), (21, (1, 2, 3), "avoid", 2))
    same((game.winner(), game.grundy(), game.safe_totals()), (2, 0, (4, 8, 12, 16, 20)))
    same((game.legal_moves(), game.winning_moves(), game.best_move()), ((1, 2, 3), (), 1))
    same((game.period(), game.grundy_period()), ((0, 4), (0, 4)))
    assert isinstance(game.explain(), str)
    check(1, game.winner, {"total": 5})
    check(int8(2, 1), game.winner, {"total": [4, 5]}, threads=1)
    check(3, game.grundy, {"total": 5})
    check(np.array([1, 0, 1], np.int64), game.grundy, {"total": range(19, 22)}, threads=1)
    check((1, 2), game.legal_moves, {"total": 19})
    check((3,), game.winning_moves, {"total": 5})
    check(3, game.best_move, {"total": 5})
    check(None, game.best_move, {"total": 21})
    check((8, 12), game.safe_totals, {"first": 5, "last": 12})
    same(CountingGame(moves=(2, 4, 7), rule="reach").period(), (4, 3))
    huge = CountingGame(10**18, range(1, 10**12 + 1), rule="reach")
    same((huge.moves, huge.best_move()), (range(1, 10**12 + 1), 10**18 % (10**12 + 1)))


@pytest.mark.parametrize("rule", ["avoid", "reach", "misere"])
@pytest.mark.parametrize(
    ("moves", "sizes"),
    [
        ({5, 2}, (2, 5)),
        (range(2, 5), (2, 3, 4)),
        ("odd", (1, 3, 5, 7, 9, 11)),
        ("even", (2, 4, 6, 8, 10, 12)),
        ("powers_of_two", (1, 2, 4, 8)),
        ("squares", (1, 4, 9)),
        ("primes", (2, 3, 5, 7, 11)),
    ],
)
def test_winners_against_a_search(moves, sizes, rule):
    wins = {}
    for total in range(12, -1, -1):
        after = [wins[total + size] for size in sizes if total + size <= 12]
        stuck_wins = rule == "misere" or (rule == "avoid" and total == 12)
        wins[total] = not all(after) if after else stuck_wins
    for game in calls(CountingGame, {"target": 12, "moves": moves}, rule=rule, players=2):
        same((game.moves, game.rule), (moves if isinstance(moves, str) else sizes, rule))
        same(game.legal_moves(), sizes)
        same(game.winner(list(wins)), int8(*(2 - won for won in wins.values())))


def test_three_players(kind):
    # From 1, seat 1 either says 3 or leaves it to seat 2.
    game, exact = CountingGame(3, (1, 2), players=3), kind is Fraction
    same(game.players, 3)
    same(game.losing_chances(), (0.0, 0.75, 0.25))
    check(tuple(map(kind, (0.5, 0.5, 0))), game.losing_chances, {"total": 1}, exact=exact)
    same((game.can_survive(1), game.can_survive(2)), (True, False))
    check(False, game.can_survive, {"seats": {1, 3}, "total": 2})
    check(True, game.can_survive, {"seats": [2, 3], "total": 2})


def test_winners_of_many_games():
    same(counting.winner(21, 3), 2)
    games = {"target": [20, 21], "max_move": 3}
    check(int8(2, 1), counting.winner, games, rule="reach", threads=1)


def test_a_match():
    game = CountingGame(5, players=3)
    for match in (game.start(), *calls(counting.Match, {"game": game})):
        assert isinstance(match, counting.Match)
        match.add(1)
        match.add(move=2)
        same((match.game, match.total, match.turn, match.winner), (game, 3, 3, None))
        with pytest.raises(ValueError, match=r"."):
            match.add(3)
        match.call([5])
        same((match.alive, match.total, match.turn), ((1, 2), 0, 1))
        match.call(numbers=range(1, 4))
        match.call([4, 5])
        same((match.winner, match.turn), (1, None))
        first_round = (1, 1, 1, None), (2, 2, 3, None), (3, None, 3, "miscall")
        same(match.history, (*first_round, (1, 3, 3, None), (2, 2, 5, "said_target")))
        assert pickle.loads(pickle.dumps(match)) == match != game.start()


@pytest.mark.parametrize(
    ("rule", "last"), [("avoid", (2, None, 2, "no_move")), ("misere", (1, 2, 2, "last_move"))]
)
def test_turns(rule, last):
    match = CountingGame(3, [2], rule=rule).start()
    match.add(2)
    turn, fields = match.history[-1], ("seat", "move", "total", "lost")
    assert isinstance(turn, counting.Turn)
    same((turn.seat, turn.move, turn.total, turn.lost), last)
    check(turn, counting.Turn, dict(zip(fields, last, strict=True)))


def test_playing(typing):
    # Whoever says 3 wins, so every reply of the computer is forced.
    game = CountingGame(4)
    typing("y", "hint", "3")
    same(game.play(), 1)
    typing("quit")
    same(game.play(first=True), None)
    typing("1")
    same(game.play(first=False, level="perfect"), 1)
    typing("1 10", "11", "100")
    same(game.play(humans=2, first=None, call=True, binary=True), 2)


@pytest.mark.parametrize("level", ["perfect", "casual", "random"])
def test_a_seed_repeats_a_game(level, capsys):
    options = {"humans": 0, "level": level, "seed": 7}
    for play in (lambda: CountingGame().play(**options), lambda: bits.play(255, **options)):
        first, second = ((play(), capsys.readouterr().out) for _ in range(2))
        assert first == second
        assert first[0] in (1, 2)


def test_the_bit_game(typing):
    same((bits.winner(8), bits.winner(3), bits.winner(2**1001 - 1)), (1, 2, 1))
    check(int8(2, 1, 1), bits.winner, {"n": [1, 3, 7]}, moves=(1, 2), rule="avoid", threads=1)
    check((3, 9, 10), bits.successors, {"n": 0b1011})
    typing("y", "8")
    same(bits.play(8), 1)
    typing("1 + 10", "100")
    same(bits.play(n=7, moves=(1, 2), rule="misere", humans=2, binary=True), 1)
    typing("1", "2", "4")
    same(bits.play(7, players=3, humans=3, first=True), 3)


# Dice and cards


@pytest.mark.parametrize(
    ("draw", "weights"),
    [
        ("d3", {1: 1, 2: 1, 3: 1}),
        ("2D2 + 3", {5: 1, 6: 2, 7: 1}),
        ("d2+d2-1", {1: 1, 2: 2, 3: 1}),
        ("d%", dict.fromkeys(range(1, 101), 1)),
        ([3, 0, 0], {0: 2, 3: 1}),
        (range(1, 3), {1: 1, 2: 1}),
        (np.array([1, 2]), {1: 1, 2: 1}),
        ({1: 0.1, 5: F(9, 10)}, {1: 1, 5: 9}),
        (Deck([1, 1, 2]), {1: 2, 2: 1}),
        (Distribution("d2", exact=True), {1: 1, 2: 1}),
    ],
)
def test_draws(draw, weights, kind):
    exact, whole = kind is Fraction, sum(weights.values())
    wanted = {face: kind(F(weight, whole)) for face, weight in weights.items()}
    for one in calls(Distribution, {"draw": draw}, exact=exact):
        same(one.to_dict(), wanted)
    same(draw_until(draw, at_least=1000, max_draws=1, exact=exact).total.to_dict(), wanted)


def test_a_scipy_draw():
    same(Distribution(stats.binom(2, 0.5)).to_dict(), {0: 0.25, 1: 0.5, 2: 0.25})
    same(draw_until(stats.poisson(1), at_least=1).draws.mean(), 1 / (1 - math.exp(-1)))


def test_a_distribution(kind):
    one = Distribution({1: 2, 2: 2, 4: 1}, exact=kind is Fraction)
    same(one.exact, kind is Fraction)
    for method, fifths in ((one.pmf, 2), (one.cdf, 4), (one.sf, 1)):
        check(kind(F(fifths, 5)), method, {"n": 2})
        check(np.array([kind(F(fifths, 5))]), method, {"n": [2]})
    check(2, one.ppf, {"q": F(1, 2)})
    check(np.array([1, 2, 4], np.int64), one.ppf, {"q": [0, 0.5, 1]})
    same((one.mean(), one.var(), one.std()), (kind(2), kind(F(6, 5)), math.sqrt(1.2)))
    same((one.mode(), one.modes(), one.support()), (1, (1, 2), (1, 4)))
    check(kind(F(26, 5)), one.expect, {"f": lambda value: value**2})
    assert isinstance(one.to_pandas(), pd.Series)
    same(one.to_pandas().to_dict(), one.to_dict())
    first, second = calls(one.rvs, {"size": (20, 10), "rng": 7})
    same(first, second)
    assert (first.shape, first.dtype, set(first.flat)) == ((20, 10), np.int64, {1, 2, 4})
    same(Distribution([3, 3]).rvs(), 3)


def test_a_race(kind):
    rules = {"start": 1, "bust_on": [3], "bust_above": 4, "max_draws": 2, "exact": kind is Fraction}

    def ninths(table):
        return {key: kind(F(count, 9)) for key, count in table.items()}

    # The nine pairs of rolls, of which three end at the first.
    joint = {("reached", 4, 2): 2, ("bust", 1, 1): 3, ("unfinished", 3, 2): 1}
    joint |= {("bust", total, 2): 1 for total in (2, 3, 5)}
    races = (
        *calls(draw_until, {"draw": "d3"}, at_least=4, **rules),
        draw_until("d3", above=3, **rules),
    )
    for race in races:
        assert isinstance(race, Race)
        assert isinstance(race.total, Distribution)
        same(race.exact, kind is Fraction)
        same(sorted(race.joint().items()), sorted(ninths(joint).items()))
        same([race.p_reached, race.p_bust, race.p_unfinished], [kind(F(n, 9)) for n in (2, 6, 1)])
        same(race.total.to_dict(), ninths({1: 3, 2: 1, 3: 2, 4: 2, 5: 1}))
        same(race.score.to_dict(), ninths({0: 6, 3: 1, 4: 2}))
        same(race.draws.to_dict(), ninths({1: 3, 2: 6}))
        check(kind(F(4, 9)), race.hits, {"t": 3})
        for end, mean in (("reached", 4), ("bust", F(13, 6)), ("unfinished", 3)):
            for given in calls(race.given, {"end": end}):
                same(given.total.mean(), kind(mean))


def test_a_face_of_zero(kind):
    race = draw_until([0, 1], at_least=1, exact=kind is Fraction)
    check(np.array([kind(1), kind(1)]), race.hits, {"t": [0, 1]})
    check(np.array([kind(2), kind(1)]), race.visits, {"t": [0, 1]})
    same((race.visits(0), race.draws.mean(), race.draws.pmf(3)), (kind(2), kind(2), kind(0.125)))
    same(race.draws.support(), (1, math.inf))


def test_a_deck():
    for deck in (*calls(Deck, {"cards": [2, 1, 1]}), Deck({1: 2, 2: 1})):
        same((dict(deck.counts), len(deck)), ({1: 2, 2: 1}, 3))
        same(draw_until(deck, at_least=2).total.to_dict(), {2: 2 / 3, 3: 1 / 3})
        same(draw_until(deck, at_least=5).p_unfinished, 1.0)


def test_where_to_stop(kind):
    pig = best_stop("d6", bust_on=1)
    assert isinstance(pig, BestStop)
    same((pig.thresholds, pig.value), ((20, 21), 492303203 / 60466176))
    assert pig.race == draw_until("d6", at_least=20, bust_on=1)
    same(best_stop("d2", bust_above=2).thresholds, (1, 2))
    # From 1, one draw gives 11 or 12, or a bust; a second always busts.
    rules = {"start": 1, "bust_on": [1], "bust_above": 12, "exact": kind is Fraction}
    for best in calls(best_stop, {"draw": [1, 10, 11]}, **rules):
        same((best.thresholds, best.value), (tuple(range(2, 12)), kind(F(23, 3))))


def test_generic_classes_in_annotations():
    assert all(generic[float] and generic[Fraction] for generic in (Distribution, Race, BestStop))


# The blackjack dealer


def deal(hand, shoe, hit_soft_17):
    """Yield the chance of each (outcome, cards), over every order of the cards."""
    soft = 1 in hand and sum(hand) <= 11
    total = sum(hand) + 10 * soft
    if total > 17 or (total == 17 and not (soft and hit_soft_17)):
        natural = (total, len(hand)) == (21, 2)
        yield ("bust" if total > 21 else "natural" if natural else total, len(hand)), F(1)
        return
    for card, count in shoe.items():
        for end, chance in deal([*hand, card], shoe - Counter([card]), hit_soft_17):
            yield end, chance * F(count, shoe.total())


@pytest.mark.parametrize("hit_soft_17", [False, True])
@pytest.mark.parametrize("peek", [False, True])
def test_the_dealer_against_a_search(peek, hit_soft_17, kind):
    # Few low cards keep the search short.
    removed = {1: 2, 2: 3, 3: 3, 4: 3, 5: 3, "K": 10}
    shoe, by_cards = (
        Counter({1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 4, 7: 4, 8: 4, 9: 4, 10: 6}),
        Counter(),
    )
    for end, chance in deal([1], shoe, hit_soft_17):
        if not (peek and end[0] == "natural"):
            by_cards[end] += chance
    outcomes = dict.fromkeys((17, 18, 19, 20, 21, "natural", "bust"), F(0))
    for (outcome, _), chance in by_cards.items():
        outcomes[outcome] += chance / by_cards.total()
    outcomes = {outcome: kind(chance) for outcome, chance in outcomes.items()}

    rules = {"decks": 1, "hit_soft_17": hit_soft_17, "peek": peek, "exact": kind is Fraction}
    for hand in calls(blackjack.dealer, {"up": "A"}, removed=removed, **rules):
        assert isinstance(hand, blackjack.DealerHand)
        same(dict(hand.outcomes), outcomes)
        same((hand.bust, hand.natural), (outcomes["bust"], outcomes["natural"]))
        assert set(hand.by_cards) == set(by_cards)
        for end, chance in by_cards.items():
            same(hand.by_cards[end], kind(chance / by_cards.total()))
    table = blackjack.dealer_table(removed=list(Counter(removed).elements()), **rules)
    same(table.loc["A"].to_dict(), outcomes)


def test_the_dealer_by_default():
    same(blackjack.dealer().natural, 8 / 169)
    same(blackjack.dealer(6).by_cards[17, 2], 1 / 13)
    for names, natural in (([1, 11, "A", "a"], 4 / 13), ([10, "10", *"TJQKtjqk"], 1 / 13)):
        for up in names:
            same(blackjack.dealer(up).natural, natural)
    table = blackjack.dealer_table()
    assert isinstance(table, pd.DataFrame)
    assert list(table.index) == [*range(2, 11), "A"]
    same(float(table.loc["A", "natural"]), 4 / 13)


# Pictures


@pytest.mark.parametrize(
    ("draw", "positional", "options"),
    [
        (plot.final_total, {"n": 21, "k": 17, "max_pts": 10}, {"start": 1}),
        (plot.heatmap, {"n": 21, "k": [16, 17], "max_pts": [6, 10]}, {"stat": "sf", "start": 1}),
        (plot.safe_totals, {"game": CountingGame()}, {"first": 4, "last": 12}),
        (Distribution("2d6").plot, {}, {}),
        (draw_until("d6", at_least=21).plot, {}, {}),
    ],
)
def test_pictures(draw, positional, options):
    ax = draw(*positional.values())
    assert isinstance(ax, Axes)
    assert ax.has_data()
    ax.clear()
    assert draw(**positional, **options, ax=ax) is ax
    assert ax.has_data()
    if not positional:
        assert draw(ax) is ax
    pyplot.close(ax.figure)
