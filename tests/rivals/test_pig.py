"""Pig, against plain value iteration, its own equations in fractions, and a simulation."""

import random
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import pl
from twentyone import Deck, LimitError, Pig


def value_iteration(goal, weights, bust_on, habit=None):
    """By (seat, mine, theirs, turn): the mover's chance by rolling, by holding, and at best.

    With `habit`, the seat 1 holds at that turn total.
    """
    chances = {face: weight / sum(weights.values()) for face, weight in weights.items()}
    mine, theirs, turn = np.ogrid[:goal, :goal, : goal + max(weights)]
    best = np.ones((2, *np.broadcast(mine, theirs, turn).shape))
    for _ in range(100_000):
        holding = 1 - best[::-1, theirs, np.minimum(mine + turn, goal - 1), 0]
        rolling = sum(
            p * (holding[..., :1] if face in bust_on else np.roll(best, -face, axis=-1))
            for face, p in chances.items()
        )
        chosen = np.maximum(rolling, holding)
        if habit:
            chosen[1] = np.where(turn < habit, rolling[1], holding[1])
        before, best = best, np.where(mine + turn >= goal, 1, np.where(turn, chosen, rolling))
        if abs(best - before).max() < 5e-16:
            return rolling, holding, best
    raise AssertionError("no convergence")


def turns_alone(goal, weights, bust_on):
    later = np.zeros((goal + max(weights), goal + max(weights)))
    for _ in range(1000):
        for score, total in ((s, t) for s in reversed(range(goal)) for t in range(goal)[s:][::-1]):
            rolling = sum(
                weight
                * (1 + later[score, score] if face in bust_on else later[score, total + face])
                for face, weight in weights.items()
            ) / sum(weights.values())
            later[score, total] = (
                min(rolling, 1 + later[total, total]) if total > score else rolling
            )
    return 1 + later[0, 0]


def random_game(seed):
    rng = random.Random(seed)
    bust, *others = faces = rng.sample(range(8), rng.randint(3, 5))
    bust_on = [bust, *rng.sample(others, len(others) > 2)]
    return rng.randint(1, 14), {face: rng.randint(1, 4) for face in faces}, bust_on


def test_known_values():
    pig = Pig()
    got = (pig.win_chance(), pig.mean_turns(), *pig.against(20))
    wanted = (0.530592725274, 12.545232351955, 0.587367621237, 0.522381972391)
    assert got == pytest.approx(wanted, abs=1e-12)
    larger = [Pig(goal).win_chance() for goal in (200, 1000)]
    assert larger == pytest.approx([0.521529324244, 0.509637418487], abs=1e-12)
    assert (pig.hold_at(18, 82), pig.should_roll(18, 82, 43)) == (42, True)
    small = [str(Pig(goal, exact=True).win_chance()) for goal in (10, 20)]
    assert small == ["7776/10961", "15116544/24557443"]
    piglet = [str(Pig(goal, [0, 1], bust_on=[0], exact=True).win_chance()) for goal in range(2, 7)]
    assert piglet == ["4/7", "6/11", "2236/4165", "1026/1925", "275848876/521145625"]


@pytest.mark.parametrize("seed", range(25))
def test_random_games_agree_with_value_iteration(seed, instruction_set):
    goal, weights, bust_on = random_game(seed)
    pig, position = Pig(goal, weights, bust_on=bust_on), np.ogrid[:goal, :goal, :goal]
    rolling, holding, best = (own[0, ..., :goal] for own in value_iteration(goal, weights, bust_on))
    np.testing.assert_allclose(pig.win_chance(*position), best, rtol=0, atol=1e-13)
    is_open = position[0] + position[2] < goal
    rolls = is_open & ((rolling > holding + 1e-13) | (position[2] == 0))
    np.testing.assert_array_equal(pig.should_roll(*position), rolls)
    made = {0}
    for _ in range(goal):
        made |= {total + face for total in made for face in weights.keys() - bust_on}
    goes_on = rolls | (is_open & ~np.isin(position[2], list(made)))
    first_hold = np.pad(goes_on, [(0, 0), (0, 0), (0, 1)]).argmin(axis=-1)
    np.testing.assert_array_equal(pig.hold_at(*np.ogrid[:goal, :goal]), first_hold)

    reply = value_iteration(goal, weights, bust_on, habit := 1 + seed % 7)[2]
    wanted = (reply[0, 0, 0, 0], 1 - reply[1, 0, 0, 0])
    assert pig.against(habit) == pytest.approx(wanted, abs=1e-13)


@pytest.mark.parametrize("seed", range(8))
def test_mean_turns_agree_with_value_iteration(seed):
    goal, weights, bust_on = random_game(seed)
    for exact in (False, True):
        got = Pig(goal, weights, bust_on=bust_on, exact=exact).mean_turns()
        assert got == pytest.approx(turns_alone(goal, weights, bust_on), rel=1e-12)


@pytest.mark.parametrize(
    "game", [*map(random_game, range(12)), (9, {0: 1, 1: 1}, [0]), (7, {0: 10**9, 1: 1, 3: 1}, [0])]
)
def test_fractions_satisfy_the_equations_of_the_game(game):
    goal, weights, bust_on = game
    pig, floats = (Pig(goal, weights, bust_on=bust_on, exact=exact) for exact in (True, False))
    position = np.ogrid[:goal, :goal, : goal + max(weights)]
    best, rolls = pig.win_chance(*position), floats.should_roll(*position)
    for mine, theirs, turn in np.argwhere(
        np.broadcast_to(position[0] + position[2] < goal, best.shape)
    ):
        bust, holding = 1 - best[theirs, mine, 0], 1 - best[theirs, mine + turn, 0]
        rolling = sum(
            weight * (bust if face in bust_on else best[mine, theirs, turn + face])
            for face, weight in weights.items()
        ) / sum(weights.values())
        assert best[mine, theirs, turn] == (max(rolling, holding) if turn else rolling)
        assert rolls[mine, theirs, turn] == (rolling > holding or not turn)
    np.testing.assert_allclose(floats.win_chance(*position), best.astype(float), rtol=0, atol=1e-14)
    assert list(map(float, pig.against(3))) == pytest.approx(floats.against(3), abs=1e-14)


def test_a_d6_to_50_in_fractions():
    exact, floats, scores = Pig(50, exact=True), Pig(50), np.ogrid[:50:3, :50:3]
    wanted = exact.win_chance(*scores).astype(float)
    np.testing.assert_allclose(floats.win_chance(*scores), wanted, rtol=0, atol=1e-14)
    got = (floats.mean_turns(), *floats.against(20))
    assert got == pytest.approx((exact.mean_turns(), *exact.against(20)), rel=1e-14)


@pytest.mark.parametrize(
    ("goal", "weights"), [(150, dict.fromkeys(range(1, 7), 1)), (90, {1: 2, 2: 9, 17: 1, 200: 0.1})]
)
def test_large_games_satisfy_their_equations(goal, weights, instruction_set):
    """A sweep that looks at every turn total gives the table again."""
    pig, scores = Pig(goal, weights), np.ogrid[:goal, :goal]
    chances = {face: weight / sum(weights.values()) for face, weight in weights.items()}
    rolling = chances.pop(1) * (1 - pig.win_chance(*scores[::-1]))
    rolling += sum(p * pig.win_chance(*scores, face) for face, p in chances.items())
    np.testing.assert_allclose(pig.win_chance(*scores), rolling, rtol=0, atol=2e-15)


def test_decisions_stay_sound_where_a_chance_is_tiny():
    pig = Pig(1200)
    # The rival needs one roll, so each turn that ends in a hold costs a factor of 6.
    assert 0 < pig.win_chance(0, 1199) < 1e-20
    assert pig.hold_at(0, 1199) == 1200
    assert 5 < pig.hold_at(1100, 0) < 15
    with pytest.raises(LimitError, match="a decision in floats"):
        Pig(1100, [0, 1], bust_on=0).hold_at(0, 1099)


def test_a_die_of_fives_holds_at_five_times_as_much():
    assert Pig(500, range(5, 31, 5), bust_on=5).hold_at(0, [0, 250]).tolist() == [5 * 21, 5 * 29]


@pytest.mark.parametrize("weights", [{6: 5, 7: 10**17}, {6: 1, 1: 10**9, 2: 10**12}])
@pytest.mark.parametrize("habit", [5, 2])
def test_a_reply_that_hangs_on_a_rare_bust_keeps_its_digits(weights, habit):
    exact, floats = (Pig(5, weights, bust_on=6, exact=own).against(habit) for own in (True, False))
    assert floats == pytest.approx(exact, rel=1e-13, abs=0)


def test_a_simulation_wins_as_often_as_it_should():
    pig, games, rng = Pig(), 20_000, np.random.default_rng(21)
    rolls = pig.should_roll(*np.ogrid[:100, :100, :100])
    (mine, theirs, turn), is_first, wins = np.zeros((3, games), int), np.ones(games, bool), 0
    while len(mine):
        faces = np.where(rolls[mine, theirs, turn], rng.integers(1, 7, len(mine)), 0)
        turn = np.where(faces == 1, 0, turn + faces)
        goes_on, passes = mine + turn < 100, faces <= 1
        wins += (is_first & ~goes_on).sum()
        state = np.where(passes, [theirs, mine + turn, 0 * turn], [mine, theirs, turn])
        (mine, theirs, turn), is_first = state[:, goes_on], (is_first ^ passes)[goes_on]
    assert abs(wins / games - pig.win_chance()) < 4 * 0.5 / games**0.5


def test_threads_change_no_bit():
    scores = np.ogrid[:330, :330]
    one, more = (Pig(330, "d300", threads=count).win_chance(*scores) for count in (1, 3))
    assert one.tobytes() == more.tobytes()


def test_any_die():
    wanted = Pig(30, "d6").win_chance()
    assert Pig(30.0, stats.randint(1, 7), bust_on=1).win_chance() == pytest.approx(
        wanted, abs=1e-14
    )
    assert Pig(30, [0, 0, -1, 2, 3, 4, 5, 6], bust_on=-1).win_chance() == wanted
    lumped = {face: stats.zipf(2).pmf(face) for face in range(1, 30)} | {30: stats.zipf(2).sf(29)}
    assert Pig(30, stats.zipf(2)).win_chance() == pytest.approx(Pig(30, lumped).win_chance())
    assert Pig(1, exact=True).win_chance() == Fraction(6, 7)


def test_containers():
    pig = Pig()
    rolls = pig.should_roll(0, 0, pd.Series([10, None, 30], list("abc"), "Int64"))
    pd.testing.assert_series_equal(rolls, pd.Series([True, None, False], list("abc"), "boolean"))
    assert pig.should_roll(0, 0, pl.Series([10, None, 30])).to_list() == [True, None, False]
    assert pl.DataFrame({"a": [10]}).select(pig.should_roll(0, 0, pl.col("a"))).item() is True
    assert pig.hold_at(da.from_array([0, 99], chunks=1)).compute().tolist() == [21, 1]
    np.testing.assert_array_equal(pig.win_chance([np.nan, 99], turn=1), [np.nan, 1])


def test_a_value():
    pig = Pig(20, bust_on=[1, 1], threads=1)
    assert {pig, Pig(20, range(1, 7))} == {pig} != {Pig(20, exact=True)}
    assert repr(pig) == "Pig(20, 'd6', bust_on=(1,))"
    assert "0.6156" in pig._repr_html_()


def test_the_plot_shows_where_to_hold():
    pig = Pig()
    cells = pig.plot().collections[0].get_array().reshape(100, 100)
    assert (cells[82, 18], cells.mask[99].all()) == (42, True)
    assert not Pig(5).plot().collections


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Pig(draw=Deck([1, 2])), TypeError, "draw must be a die, but got a Deck"),
        (lambda: Pig(bust_on=7), ValueError, "faces that the draw has"),
        (lambda: Pig(bust_on=[]), ValueError, "no way to bust"),
        (lambda: Pig(draw=[0, 1]), ValueError, "can never score"),
        (lambda: Pig(draw="d6-3"), ValueError, "a face of draw must be 0 or more, but got -2"),
        (lambda: Pig(0), ValueError, "goal must be a whole number from 1"),
        (lambda: Pig(10**18), LimitError, "goal is limited to 5000"),
        (lambda: Pig(exact=True), LimitError, "lower the goal, or use floats"),
        (lambda: Pig(9, "d6!", exact=True), ValueError, "no exact answers"),
        (lambda: Pig().win_chance(100), ValueError, "mine must be .* from 0 to 99, but got 100"),
        (lambda: Pig().hold_at(0, [5, -1]), ValueError, "theirs must be .* -1 at index 1"),
        (lambda: Pig().should_roll(0, 0, 2.5), ValueError, "turn must be a whole number"),
        (lambda: Pig().against(0), ValueError, "hold_at must be a whole number from 1"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
