"""winning_chances, against every combination of the players' ends."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from board_reference import JUMPS
from scipy import stats
from support import pl
from twentyone import Deck, LimitError, draw_until, winning_chances


def finishes(race):
    """The chance of reaching the goal by the draws that it takes, with infinity for never."""
    table = Counter()
    for (end, _, draws), chance in race.joint().items():
        table[draws if end == "reached" else math.inf] += chance
    return table


def every_combination(races, ties):
    chances = [0] * len(races)
    for ends in itertools.product(*(finishes(race).items() for race in races)):
        draws, chance = [end[0] for end in ends], math.prod(end[1] for end in ends)
        first = [seat for seat, own in enumerate(draws) if own == min(draws) < math.inf]
        for seat in (winners := first if ties == "share" else first[:1]):
            chances[seat] += chance / len(winners)
    return tuple(chances)


def random_rules(rng):
    faces = rng.choices(range(1, 6), k=rng.randint(2, 6))
    rules = rng.choice(
        [
            {"draw": faces},
            {"draw": Deck(faces)},
            {"draw": [0, *faces], "max_draws": 4},
            {"draw": [-1, *faces], "max_draws": 5, "overshoot": "bounce"},
        ]
    )
    extra = rng.choice([{}, {"bust_on": faces[0]}, {"bust_above": 9}])
    return rules | extra | {"at_least": rng.randint(0, 9)}


def test_known_values():
    exact, floats = (draw_until("d6", at_least=10, exact=exact) for exact in (True, False))
    assert winning_chances(exact, exact)[0] == Fraction(67120060377295, 101559956668416)
    wanted = (0.5247857908934875, 0.2923734242896044, 0.18284078481690808)
    assert winning_chances(floats, exact, floats) == pytest.approx(wanted, rel=1e-14)


@pytest.mark.parametrize(
    ("overshoot", "first"),
    [("stop", 0.5087844060516), ("stay", 0.5079115938699), ("bounce", 0.5069818037805)],
)
def test_chutes_and_ladders(overshoot, first):
    game = draw_until("d6", at_least=100, jumps=JUMPS, overshoot=overshoot)
    assert winning_chances(game, game) == pytest.approx((first, 1 - first), abs=1e-13)


@pytest.mark.parametrize("ties", ["order", "share"])
@pytest.mark.parametrize("seed", range(40))
def test_random_races_agree_with_every_combination(seed, ties):
    rng = random.Random(seed)
    players = [random_rules(rng) for _ in range(rng.randint(1, 4))]
    exact = [draw_until(**rules, exact=True) for rules in players]
    wanted = every_combination(exact, ties)
    assert winning_chances(*exact, ties=ties) == wanted
    floats = winning_chances(*(draw_until(**rules) for rules in players), ties=ties)
    assert floats == pytest.approx(list(map(float, wanted)), rel=1e-13, abs=0)


@pytest.mark.parametrize("chance", [0.5, 1e-2, 1e-4])
def test_endless_draws_are_a_geometric_series(chance):
    first, second = (draw_until({0: 1 - p, 1: p}, at_least=1) for p in (chance, 2 * chance))
    either = 3 * chance - 2 * chance**2
    wanted = (chance / either, (1 - chance) * 2 * chance / either)
    assert winning_chances(first, second) == pytest.approx(wanted, rel=1e-12)


def test_a_tiny_chance_keeps_its_digits():
    slow, coin = draw_until([1], at_least=900), draw_until([0, 1], at_least=1)
    assert winning_chances(slow, coin) == pytest.approx((2.0**-899, 1), rel=1e-12, abs=0)


def test_fractions_need_a_last_round():
    coin = draw_until([0, 1], at_least=1, exact=True)
    risky, sure = (draw_until([1, 2], at_least=2, bust_on=b, exact=True) for b in (1, ()))
    assert winning_chances(coin, risky) == (Fraction(3, 4), Fraction(1, 4))
    assert winning_chances(coin, coin, sure) == tuple(Fraction(n, 32) for n in (18, 9, 5))
    with pytest.raises(ValueError, match=r"no exact chances .* use floats"):
        winning_chances(coin, coin, risky)


def test_one_who_is_too_late_takes_no_work():
    near, far = (draw_until("d6", at_least=goal) for goal in (100, 10**15))
    assert winning_chances(far, near) == (0.0, 1.0)
    slow = draw_until({0: 1, 1: 1e-18}, at_least=1)
    assert winning_chances(slow, near)[0] == pytest.approx(1e-18 * near.draws.mean(), abs=0)
    risky = draw_until("d6", at_least=20, bust_on=1)
    assert winning_chances(risky, far) == pytest.approx((risky.p_reached, risky.p_bust))
    with pytest.raises(LimitError):
        winning_chances(far, far)


def test_many_players():
    race = draw_until("d6", at_least=30)
    assert winning_chances(*[race] * 200, ties="Share") == pytest.approx([1 / 200] * 200, rel=1e-13)


@pytest.mark.parametrize("exact", [False, True])
def test_a_table_of_match_ups(exact):
    dice, goals = ["d6", "2d4", "d8"], [[5], [9]]
    rows = draw_until("d6", at_least=goals, bust_on=1, exact=exact)
    columns = draw_until(dice, at_least=8, exact=exact)
    third = draw_until(Deck([1, 2, 3, 4]), at_least=7, bust_above=8, exact=exact).given("reached")
    table = np.array(winning_chances(rows, columns, third, ties="share"))
    for row, column in np.ndindex(2, 3):
        one = winning_chances(rows[row, 0], columns[column], third, ties="share")
        assert table[:, row, column].tolist() == pytest.approx(one, rel=0 if exact else 1e-14)


def test_threads_change_no_bit():
    races = [draw_until({0: 1, "d6": 2}, at_least=g) for g in np.ogrid[1:40, 1:40]]
    np.testing.assert_array_equal(*(winning_chances(*races, threads=count) for count in (1, 3)))


def test_a_family_with_more_dice_than_are_tabulated_at_once():
    highs, rival = 2 + np.arange(4200) % 3, draw_until("d2", at_least=3)
    chances = winning_chances(draw_until(stats.betabinom(highs, 1, 1, loc=1), at_least=4), rival)[0]
    wanted = [winning_chances(draw_until(f"d{n}", at_least=4), rival)[0] for n in (3, 4, 5)]
    np.testing.assert_allclose(chances, np.resize(wanted, 4200), rtol=1e-12)


def test_containers():
    def first(goals, other=10):
        return winning_chances(*(draw_until("d6", at_least=own) for own in (goals, other)))[0]

    wanted = [first(8), first(12)]
    series = first(pd.Series([8, None, 12], list("abc"), "Int64"))
    assert (series.tolist(), series.index.tolist()) == ([wanted[0], pd.NA, wanted[1]], list("abc"))
    assert first(pl.Series([8, None])).to_list() == [wanted[0], None]
    assert pl.DataFrame({"a": [8, 12]}).select(first(pl.col("a")))["a"].to_list() == wanted
    assert first(da.from_array([8, 12], chunks=1)).compute().tolist() == wanted
    labelled = first(xr.DataArray([8, 12], dims="mine"), xr.DataArray([10], dims="theirs"))
    assert (labelled.dims, labelled[:, 0].values.tolist()) == (("mine", "theirs"), wanted)
    np.testing.assert_array_equal(first([8, np.nan]), [wanted[0], np.nan])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda race: winning_chances(), ValueError, "a race for each player"),
        (lambda race: winning_chances([race, race]), TypeError, "one by one"),
        (lambda race: winning_chances(race, "d6"), TypeError, "must come from draw_until"),
        (lambda race: winning_chances(race, ties="coin"), ValueError, "ties must be one of"),
        (
            lambda race: winning_chances(race, draw_until("d6", at_least=[1, 2, 3])),
            ValueError,
            r"at_least of player 1 \(2,\), at_least of player 2 \(3,\)",
        ),
        (lambda race: winning_chances(race, race), LimitError, "at index 1"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(draw_until("d6", at_least=[5, 10**15]))
