"""Sums over a run, means of a function, logarithms, uncertain goals and many best stops."""

import math
import pickle
import random
from collections import Counter
from fractions import Fraction

import dask.array as da
import mpmath
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from board_reference import Board
from scipy import stats
from support import pl
from twentyone import Deck, Distribution, Distributions, LimitError, best_stop, draw_until


def close(wanted):
    return pytest.approx(wanted, rel=1e-12, abs=0)


class TestAccumulate:
    def test_a_known_sum(self):
        wanted = Fraction(41799943, 3359232)
        for goal in (10, [10]):
            assert draw_until("d6", at_least=goal, exact=True).accumulate(int) == wanted
            assert draw_until("d6", at_least=goal).accumulate(int) == close(float(wanted))

    def test_the_best_reorder_policies_of_veinott_and_wagner(self):
        demand, top, gap = np.array([10, 21])[:, None, None], np.arange(80)[:, None], range(1, 70)
        day, cycle = Distributions(stats.poisson(demand)), stats.poisson(demand)
        cycle = draw_until(cycle, at_least=gap)

        def cost_of_a_day(used):
            return day.expect(lambda sold: np.maximum(top - used - sold, 9 * (sold + used - top)))

        costs = (64 + cycle.accumulate(cost_of_a_day)) / cycle.draws.mean()
        assert costs.min(axis=(1, 2)) == pytest.approx([35.02155527232, 50.40601989289], rel=1e-12)
        best = [np.unravel_index(own.argmin(), own.shape) for own in costs]
        assert [(top - gap[at], top) for top, at in best] == [(6, 40), (15, 65)]

    @pytest.mark.parametrize("seed", range(10))
    def test_boards_against_brute_force(self, seed):
        rng = random.Random(seed)
        faces = {face: rng.randint(1, 4) for face in [1, *rng.sample([-2, -1, 0, 2, 3, 5], 2)]}
        rules = rng.choice([{"bust_below": -1}, {"floor": 0}])
        rules |= rng.choice([{}, {"bust_above": 8}, {"overshoot": "bounce"}, {"jumps": {2: 4}}])
        wanted = [Board(faces, goal, 0, **rules).solve(lambda t: t * t + 1)[0] for goal in (5, 7)]
        for exact in (True, False):
            races = draw_until(faces, at_least=[5, 7], **rules, exact=exact)
            got = [*races.accumulate(lambda t: t * t + 1), races[1].accumulate(lambda t: t * t + 1)]
            assert got == ([*wanted, wanted[1]] if exact else close([*wanted, wanted[1]]))

    @pytest.mark.parametrize(
        ("draw", "rules"),
        [
            (Deck([1, 2, 2, 5, 7]), {"at_least": [9, 30]}),
            ("d6", {"at_least": [math.inf], "bust_on": 1}),
            ({0: 1, 2: 1}, {"at_least": [9, 30], "max_draws": 7}),
            ({1: 2, -1: 1}, {"at_least": [4]}),
        ],
    )
    def test_with_one_it_counts_the_draws(self, draw, rules):
        for races in (draw_until(draw, **rules), draw_until(draw, **rules)[0]):
            assert races.accumulate(lambda _: 1) == close(races.draws.mean())

    def test_the_function_is_called_once_for_each_total_with_an_int(self):
        calls = Counter()
        goals = np.random.default_rng(0).integers(1, 40, 500)
        draw_until("d6", at_least=goals).accumulate(lambda t: calls.update([(type(t), t)]) or 1.0)
        assert calls == {(int, total): 1 for total in range(goals.max())}

    def test_labels_missing_cells_and_laziness(self):
        cycles = draw_until([2], at_least=pd.Series({"a": 3, "b": None, "c": 5}))
        price = pd.Series({"c": 10, "b": 1, "a": 100})
        assert cycles.accumulate(lambda t: price * t).dropna().to_dict() == {"a": 200, "c": 60}
        goals = xr.DataArray([3, 5], dims="goal")
        price = xr.DataArray([1, 10], dims="price")
        assert draw_until([2], at_least=goals).accumulate(lambda t: price * t).shape == (2, 2)
        lazy = draw_until([2], at_least=da.from_array([3, 5], 1)).accumulate(int)
        column = draw_until([2], at_least=pl.col("k")).accumulate(int)
        assert lazy.compute().tolist() == [2, 6]
        assert pl.DataFrame({"k": [3, 5]}).select(column).to_series().to_list() == [2, 6]

    def test_refusals(self):
        races = draw_until("d6", at_least=[3, 9])
        with pytest.raises(TypeError, match="f must"):
            races.accumulate(3)
        with pytest.raises(TypeError, match=r"f\(0\) is None"):
            races.accumulate(lambda _: None)
        with pytest.raises(ValueError, match=r"at_least \(2,\), f\(0\) \(3,\)$"):
            races.accumulate(lambda _: np.ones(3))
        with pytest.raises(LimitError):
            draw_until("d6", at_least=[10**15]).accumulate(int)


@pytest.mark.parametrize("family", [stats.poisson, lambda mean: stats.nbinom(mean, 0.4)])
def test_moments_entropy_and_support_are_scipys(family):
    means = np.array([0.5, 3.3, 41.7])
    many = Distributions(family(means))
    for at, mean in enumerate(means):
        law, values = family(mean), np.arange(2000)
        entropy = stats.entropy(law.pmf(values))
        for own, pick in ((many, lambda answers, at=at: answers[at]), (many[at], lambda one: one)):
            assert pick(own.moment(3)) == close(law.moment(3))
            assert pick(own.expect()) == close(law.mean())
            assert pick(own.entropy()) == close(entropy)
            assert pick(own.mode()) == law.pmf(values).argmax()
            assert tuple(map(pick, own.interval(0.9))) == law.interval(0.9)
            assert tuple(map(pick, own.support())) == law.support()
    assert many.rvs(random_state=4).tolist() == many.rvs(rng=4).tolist()


def test_an_entropy_whose_chances_underflow():
    races = draw_until({1: 1, 6: 50}, at_least=[221, 220], bust_on=6).given("bust")
    assert races.total.entropy() == close([-math.log(50 / 51) + math.log(51) / 50] * 2)


class TestLogarithms:
    @pytest.mark.parametrize(("mean", "goal"), [(40, 150), (0.001, 3), (900, 20), (7, 1000)])
    def test_the_draws_of_a_poisson_die(self, mean, goal):
        def going(n):
            return mpmath.gammainc(goal, mpmath.mpf(mean) * n, regularized=True) if n else 1

        def over(n):
            return mpmath.gammainc(goal, 0, mpmath.mpf(mean) * n, regularized=True) if n else 0

        counts, one = [1, 2, 36, 300], draw_until(stats.poisson(mean), at_least=goal).draws
        with mpmath.workdps(40):
            wanted = {
                "logsf": [
                    mpmath.log(going(n)) if over(n) > 0.5 else mpmath.log1p(-over(n))
                    for n in counts
                ],
                "logcdf": [
                    mpmath.log(over(n)) if over(n) < 0.5 else mpmath.log1p(-going(n))
                    for n in counts
                ],
            }
        many = draw_until(stats.poisson([mean]), at_least=goal).draws
        for name, logs in wanted.items():
            for draws in (one, many):
                assert getattr(draws, name)(counts) == pytest.approx(
                    np.array(logs, float), rel=1e-12, abs=1e-290
                )

    def test_a_known_value(self):
        for mean in (40, [40]):
            draws = draw_until(stats.poisson(mean), at_least=150).draws
            assert draws.logpmf(36) == close(-920.5071367585312)

    @pytest.mark.parametrize(
        ("draw", "rules", "part", "n"),
        [
            ({0: 1, 1: 10**9}, {"at_least": 3}, "draws", 60),
            ({1: 1, 2: 10**9}, {"at_least": math.inf, "max_draws": 50}, "total", 52),
            ({1: 10**9, 2: 1}, {"at_least": 90, "bust_on": 1}, "score", 90),
            ({-1: 10**9, 1: 1}, {"at_least": 50, "bust_below": 0}, "total", 50),
            ({-1: 1, 1: 10**9}, {"at_least": 2, "floor": 0}, "draws", 90),
        ],
    )
    def test_against_fractions(self, draw, rules, part, n):
        chance = getattr(draw_until(draw, **rules, exact=True), part).pmf(n)
        wanted = math.log(chance.numerator) - math.log(chance.denominator)
        assert wanted < -750
        for exact in (False, True):
            for start in (0, [0]):
                own = getattr(draw_until(draw, **rules, start=start, exact=exact), part)
                assert own.logpmf(n) == close(wanted)

    def test_dice_and_their_arithmetic(self):
        assert Distribution("600d6").logpmf(600) == close(-600 * math.log(6))
        assert Distribution("d6").repeat(600).logsf(3599) == close(-600 * math.log(6))
        for die in (Distribution(stats.poisson(2)), Distributions(stats.poisson([2]))):
            assert (die + 1).logpmf(401) == close(stats.poisson(2).logpmf(400))
            assert die.logpmf(-1) == die.logcdf(-1) == -math.inf


def test_a_sum_of_a_random_number_of_draws():
    count = Distribution(stats.poisson(50))
    assert Distribution("d6").repeat(count).sf(250) == close(0.004928604123916145)
    for law in (stats.poisson(500), stats.nbinom(3.5, 0.1), stats.binom(40, 0.3)):
        thinned = Distribution({0: 3, 1: 1}).repeat(Distribution(law))
        values, counts = np.array([0, 1, 9, 30, 200]), np.arange(4000)[:, None]
        wanted = (law.pmf(counts) * stats.binom.pmf(values, counts, 0.25)).sum(axis=0)
        assert thinned.pmf(values) == pytest.approx(wanted, rel=1e-11, abs=0)
    many = Distribution("d6").repeat(Distributions(stats.poisson([50, 2])))
    assert many.sf(250)[0] == close(0.004928604123916145)


class TestUncertainGoals:
    def test_a_known_value(self):
        die, goal = [0, 2, 2, 3, 3, 3, 5, 8], Distribution("20+d6")
        for own in (goal, Distributions(["20+d6"])):
            assert draw_until(die, at_least=own).draws.mean() == close(7.808565112932629)

    @pytest.mark.parametrize("seed", range(16))
    def test_it_is_the_mixture_of_the_races_to_each_goal(self, seed):
        rng, exact = random.Random(seed), seed % 4 == 0
        faces = rng.sample(range(7), 3)
        weights = np.array([[rng.randint(1, 5) for _ in range(11)] for _ in faces])
        goals = {rng.randint(-1, 14): rng.randint(1, 3) for _ in range(4)}
        shifts = np.array([rng.randint(0, 3) for _ in range(11)])
        rules = rng.choice([{}, {}, {"bust_on": faces[0]}, {"max_draws": 3}, {"bust_above": 19}])
        rules |= {"start": rng.choice([0, 2]), "exact": exact}
        goal = Distribution(goals, exact=exact) + shifts
        races = draw_until(dict(zip(faces, weights, strict=True)), at_least=goal, **rules)
        assert pickle.loads(pickle.dumps(races)) == races
        cell, same = rng.randrange(11), (lambda wanted: wanted) if exact else close
        die = dict(zip(faces, weights[:, cell].tolist(), strict=True))
        parts = {draw_until(die, at_least=own + shifts[cell], **rules): goals[own] for own in goals}
        assert pickle.loads(pickle.dumps(races[cell])) == races[cell]

        def mixed(ask):
            return sum(ask(race) * weight for race, weight in parts.items()) / Fraction(
                sum(goals.values())
            )

        for ask in (
            lambda race: race.p_reached,
            lambda race: race.p_bust,
            lambda race: race.draws.mean(),
            lambda race: race.draws.moment(2),
            lambda race: race.draws.cdf(3),
            lambda race: race.draws.sf(5),
            lambda race: race.total.pmf(9),
            lambda race: race.score.mean(),
            lambda race: race.hits(6),
            lambda race: race.visits(6),
            lambda race: race.accumulate(int),
        ):
            assert [ask(races)[cell], ask(races[cell])] == [same(mixed(ask))] * 2
        square = (
            mixed(lambda race: race.draws.moment(2)) - mixed(lambda race: race.draws.mean()) ** 2
        )
        assert races.draws.var()[cell] == pytest.approx(square, rel=1e-11, abs=1e-13)
        enough = next(n for n in range(999) if mixed(lambda race, n=n: race.draws.cdf(n)) >= 0.853)
        assert races.draws.ppf(0.853)[cell] == races[cell].draws.ppf(0.853) == enough
        for part in ("draws", "total"):
            many, one = getattr(races, part), getattr(races[cell], part)
            for q in (0.0713, 0.853, np.array([[0.0713], [0.853]])):
                assert np.all(many.ppf(q)[..., cell] == np.ravel(one.ppf(q)))
                assert np.all(many.isf(q)[..., cell] == np.ravel(one.isf(q)))
            assert float(many.expect(abs)[cell]) == close(float(one.expect(abs)))

    def test_a_goal_with_no_bound(self):
        # Each draw adds 1, so the draws are the goal.
        for mean in (9, [9]):
            goal = (Distribution if mean == 9 else Distributions)(stats.poisson(mean))
            draws = draw_until([1], at_least=goal).draws
            assert draws.sf(70) == close(stats.poisson(9).sf(70))
            assert draws.var() == close(9)

    @pytest.mark.parametrize("goal", ["2d6", stats.poisson([3, 4])])
    def test_another_draw_is_no_goal(self, goal):
        with pytest.raises(TypeError, match="put it in a Distribution"):
            draw_until("d6", at_least=goal)

    def test_not_on_a_board(self):
        for start in (0, [0]):
            with pytest.raises(ValueError, match=r"at_least .* board"):
                draw_until([-1, 2], at_least=Distribution("d6"), floor=0, start=start).p_reached  # noqa: B018


class TestManyBestStops:
    @pytest.mark.parametrize("seed", range(8))
    def test_each_cell_is_the_single_answer(self, seed):
        rng = np.random.default_rng(seed)
        weights, starts = rng.integers(1, 4, (6, 21)), np.array([[0], [7], [24]])
        rules = [{"bust_on": 1}, {"bust_above": rng.integers(24, 60, 21)}][seed % 2]
        rules |= {"bust_on": 2} if seed > 5 else {}
        best = best_stop(dict(enumerate(weights, 1)), start=starts, **rules, exact=seed == 2)
        assert pickle.loads(pickle.dumps(best)) == best
        values = best.value
        for (row, at), threshold in np.ndenumerate(best.threshold):
            own = {name: value[at] if np.ndim(value) else value for name, value in rules.items()}
            die = dict(enumerate(weights[:, at].tolist(), 1))
            one = best_stop(die, start=starts[row, 0], **own, exact=True)
            assert (threshold, values[row, at]) == (one.threshold, close(one.value))
            assert best.race[row, at].p_bust == close(one.race.p_bust)

    def test_labels_missing_cells_and_decks(self):
        best = best_stop(pd.Series({"a": "d6", "b": None, "c": "d8"}), bust_on=1)
        assert best.threshold.dropna().to_dict() == {"a": 20, "c": 35}
        assert best.value.isna().tolist() == [False, True, False]
        deck = Deck(list(range(1, 11)) * 2)
        wanted = [best_stop(deck, bust_above=own).threshold for own in (15, 21)]
        assert best_stop(deck, bust_above=[15, 21]).threshold.tolist() == wanted
        lazy = best_stop("d6", bust_above=da.from_array([15, 21], 1)).threshold
        assert lazy.compute().tolist() == best_stop("d6", bust_above=[15, 21]).threshold.tolist()
        with pytest.raises(ValueError, match="at index 0"):
            best_stop(["d6"])
