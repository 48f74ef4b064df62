"""Notation, arithmetic, boards and arrays of races, as released. Only ever add to this file."""

import math
from fractions import Fraction

import dask.array as da
import icepool
import numpy as np
import pandas as pd
import pytest
import test_python
import xarray as xr
from matplotlib import colors
from scipy import stats
from support import pl
from test_python import F, calls, check, same
from twentyone import Deck, Distribution, Distributions, Race, Races, best_stop, draw_until, new21

kind = test_python.kind


def table(weights, kind):
    return {value: kind(F(weight, sum(weights.values()))) for value, weight in weights.items()}


def row(kind, *values):
    return np.array([kind(F(value)) for value in values])


def int64(*values):
    return np.array(values, np.int64)


# One roll


@pytest.mark.parametrize(
    ("draw", "weights"),
    [
        ("0d6", {0: 1}),
        ("2dF", {-2: 1, -1: 2, 0: 3, 1: 2, 2: 1}),
        ("2d2kh", {1: 1, 2: 3}),
        ("3d2kl2", {2: 4, 3: 3, 4: 1}),
        ("3d2dl", {2: 1, 3: 3, 4: 4}),
        ("3d2dh2", {1: 7, 2: 1}),
        ("d3ro<=2", {1: 2, 2: 2, 3: 5}),
        ("d3rr=2", {1: 1, 3: 1}),
        ("2d2ro1kh1", {1: 1, 2: 15}),
        ("2d3cs>=2", {0: 1, 1: 4, 2: 4}),
        ("(d2 + 1) * 2", {4: 1, 6: 1}),
        ("d2 - d2", {-1: 1, 0: 2, 1: 1}),
        ("-d3//2", {-2: 1, -1: 2}),
        ("max(d2, d2, d2)", {1: 1, 2: 7}),
        ("min(d3, 2)", {1: 1, 2: 2}),
        ("d2 × 4 ÷ 2 + 2d3cs≥1 − 3d3cs≤3", {1: 1, 3: 1}),
        ([-1, 2], {-1: 1, 2: 1}),
        ({0: 0.5, "d2": 0.2, Distribution([2, 3], exact=True): 0.3}, {0: 10, 1: 2, 2: 5, 3: 3}),
        (icepool.d2.highest(2, 1), {1: 1, 2: 3}),
    ],
)
def test_draws(draw, weights, kind):
    exact = kind is Fraction
    same(Distribution(draw, exact=exact).to_dict(), table(weights, kind))
    race = draw_until(draw, at_least=1000, max_draws=1, exact=exact)
    same(race.total.to_dict(), table(weights, kind))


def test_an_exploding_die():
    same(Distribution("d2!").pmf([1, 2, 3, 5]), np.array([0.5, 0, 0.25, 0.125]))
    same(Distribution("d2ro1!each").pmf(3), 3 / 16)


def test_arithmetic(kind):
    d2, d3 = (Distribution(text, exact=kind is Fraction) for text in ("d2", "d3"))
    for results, weights in [
        ([d2 + d2, sum([d2, d2]), *calls(d2.repeat, {"n": 2})], {2: 1, 3: 2, 4: 1}),
        ([d2 + 3, 3 + d2, 6 - d2], {4: 1, 5: 1}),
        ([d2 - d3], {-2: 1, -1: 2, 0: 2, 1: 1}),
        ([-d2, d2 - 3], {-2: 1, -1: 1}),
        ([d2 * 3, 3 * d2], {3: 1, 6: 1}),
        ([d3 // 2], {0: 1, 1: 2}),
        ([d2.repeat(d2)], {1: 2, 2: 3, 3: 2, 4: 1}),
        (calls(d2.max, {"other": d3}), {1: 1, 2: 3, 3: 2}),
        (calls(d3.min, {"other": 2}), {1: 1, 2: 2}),
        (calls(d3.map, {"f": lambda value: value % 2}), {0: 1, 1: 2}),
    ]:
        for result in results:
            assert isinstance(result, Distribution)
            same(result.to_dict(), table(weights, kind))
    same((d2 + Distribution("d2")).mean(), 3.0)


def test_quantiles(kind):
    d10 = Distribution("d10", exact=kind is Fraction)
    check(8, d10.isf, {"q": F(1, 4)})
    check(int64(10, 8, 1), d10.isf, {"q": [0, 0.25, 1]})
    same(d10.median(), 5)
    check((3, 8), d10.interval, {"confidence": 0.5})
    check((int64(3, 1), int64(8, 10)), d10.interval, {"confidence": [0.5, 1]})


@pytest.mark.parametrize("one", [Distribution("2d6"), draw_until("d6", at_least=21)])
def test_labelled_pictures(one):
    ax = one.plot(label="mine", color="lime")
    assert any("mine" in label for label in ax.get_legend_handles_labels()[1])
    drawn = [art.get_facecolor() for art in (*ax.patches, *ax.collections)]
    drawn += [line.get_color() for line in ax.lines]
    assert "#00ff00" in map(colors.to_hex, drawn)


# Boards


@pytest.mark.parametrize(
    ("rules", "weights"),
    [
        ({"overshoot": "stop", "jumps": None, "floor": None}, {1: 1, 2: 1, 3: 1}),
        ({"overshoot": "stay"}, {0: 1, 1: 1, 2: 1}),
        ({"overshoot": "bounce"}, {1: 2, 2: 1}),
        ({"jumps": {1: 2}}, {2: 2, 3: 1}),
        ({"start": -2, "floor": 0}, {0: 2, 1: 1}),
    ],
)
def test_one_draw_on_a_board(rules, weights, kind):
    rules = rules | {"max_draws": 1, "exact": kind is Fraction}
    race = draw_until("d3", at_least=2, **rules, threads=1)
    assert isinstance(race, Race)
    same(race.total.to_dict(), table(weights, kind))
    same(draw_until("d3", at_least=[2], **rules).total.pmf(1), np.array([race.total.pmf(1)]))


def test_a_gamblers_ruin(kind):
    race = draw_until([-1, 1], at_least=3, start=1, bust_below=1, exact=kind is Fraction)
    same((race.p_reached, race.p_bust, race.draws.mean()), (kind(F(1, 3)), kind(F(2, 3)), kind(2)))
    same((race.hits(2), race.visits(2)), (kind(F(1, 2)), kind(F(2, 3))))
    same(draw_until([-1, 1], at_least=2, floor=0, exact=kind is Fraction).draws.mean(), kind(6))


def test_no_goal(kind):
    # On average five rolls come before the first 1, and each is worth 4.
    race = draw_until("d6", at_least=math.inf, bust_on=1, exact=kind is Fraction)
    same((race.total.mean(), race.p_bust), (kind(20), kind(1)))


def test_where_to_stop_with_a_mixture():
    assert best_stop({1: 1, "d5 + 1": 5}, bust_on=1).thresholds == (20, 21)


# Arrays of races. A d2 until 2 ends at 2 or 3, as 3 to 1; until 3, at 3 or 4, as 5 to 3.


def test_races(kind):
    exact = kind is Fraction
    races = draw_until("d2", at_least=[2, 3], bust_above=[2, 3], max_draws=2, exact=exact)
    assert isinstance(races, Races)
    same((races.exact, races.shape, len(races)), (exact, (2,), 2))
    assert races[1] == draw_until("d2", at_least=3, bust_above=3, max_draws=2, exact=exact)
    same(races.p_reached, row(kind, "3/4", "1/2"))
    same(races.p_bust, row(kind, "1/4", "1/4"))
    same(races.p_unfinished, row(kind, 0, "1/4"))
    same(races.total.mean(), row(kind, "9/4", 3))
    same(races.score.mean(), row(kind, "3/2", 2))
    same(races.draws.mean(), row(kind, "3/2", 2))
    for busts in calls(races.given, {"end": "bust"}):
        assert isinstance(busts, Races)
        same(busts.total.mean(), row(kind, 3, 4))
    missing, mean = races.given("unfinished").total.mean().tolist()
    assert missing is None if exact else math.isnan(missing)
    same(mean, kind(2))

    lingering = draw_until([0, 1], at_least=[1, 2], exact=exact)
    check(row(kind, 0, 1), lingering.hits, {"t": 2})
    check(row(kind, 1, 2), lingering.visits, {"t": 1})


def test_distributions(kind):
    total = draw_until("d2", at_least=[2, 3], exact=kind is Fraction, threads=2).total
    assert isinstance(total, Distributions)
    same(total.shape, (2,))
    check(row(kind, "1/4", "5/8"), total.pmf, {"n": 3})
    check(row(kind, 1, "5/8"), total.cdf, {"n": 3})
    check(row(kind, "1/4", "3/8"), total.sf, {"n": [2, 3]})
    check(int64(2, 4), total.ppf, {"q": 0.7})
    check(int64(3, 4), total.isf, {"q": 0.1})
    same(total.median(), int64(2, 3))
    same(total.var(), row(kind, "3/16", "15/64"))
    same(total.std(), np.sqrt([3 / 16, 15 / 64]))
    first, second = calls(total.rvs, {"size": (100, 2), "rng": 7})
    same(first, second)
    assert (first.dtype, list(map(set, first.T))) == (np.int64, [{2, 3}, {3, 4}])
    same(draw_until([3], at_least=[1, 4]).total.rvs(), int64(3, 6))


@pytest.mark.parametrize(
    ("draw", "rules", "means"),
    [
        ("d2", {"above": [1, 2]}, [1.5, 2.25]),
        ("d2", {"at_least": 3, "start": [1, 2]}, [1.5, 1]),
        ("d2", {"at_least": math.inf, "bust_above": [1, 2]}, [1.5, 2.25]),
        ("d2", {"at_least": 3, "max_draws": [1, 2]}, [1, 2]),
        ("d2", {"at_least": [2, 3], "bust_on": [2]}, [1.5, 1.75]),
        ([-1, 1], {"at_least": 2, "bust_below": [0, -1]}, [2, 4]),
        (Deck([1, 1, 2]), {"at_least": [2, 3]}, [5 / 3, 7 / 3]),
        (["d2", "1"], {"at_least": 3}, [2.25, 3]),
        ([Distribution("d2"), Distribution([1])], {"at_least": 3}, [2.25, 3]),
        ({0: np.array([1, 3]), "d2": 1}, {"at_least": 2}, [3, 6]),
        (stats.poisson(np.log([2, 4])), {"at_least": 1}, [2, 4 / 3]),
        (stats.binom([1, 2], 0.5), {"at_least": 1}, [2, 4 / 3]),
    ],
)
def test_what_may_vary(draw, rules, means):
    same(draw_until(draw, **rules).draws.mean(), np.array(means, float))


def test_races_broadcast():
    races = draw_until(["d2", "1"], at_least=[[2], [3]])
    same(races.draws.mean(), np.array([[1.5, 2], [2.25, 3]]))
    same((races.shape, races[1, 0].draws.mean()), ((2, 2), 2.25))


@pytest.mark.parametrize("wrap", [np.ma.array, pd.Series, pl.Series, xr.DataArray, da.from_array])
def test_containers_of_races(wrap):
    goals = wrap(np.array([2, 3]))
    got = draw_until("d2", at_least=goals).draws.mean()
    assert type(got) is type(goals)
    same(np.asarray(got), np.array([1.5, 2.25]))


def test_polars_expressions():
    means = draw_until("d2", at_least=pl.col("goal")).draws.mean()
    same(pl.DataFrame({"goal": [3, None]}).select(mean=means)["mean"].to_list(), [2.25, None])


@pytest.mark.skipif(not hasattr(pd, "col"), reason="they came with pandas 3")
def test_pandas_expressions():
    frame = pd.DataFrame({"n": [5, 6]}).assign(p=new21.cdf(pd.col("n"), 1, 10))
    same(frame["p"].tolist(), [0.5, 0.6])


def test_a_masked_array_as_out():
    out = np.ma.zeros(2)
    assert new21.cdf(np.ma.array([5, 6], mask=[False, True]), 1, 10, out=out) is out
    same(out.tolist(), [0.5, None])


@pytest.mark.parametrize(
    "make",
    [
        lambda n: Distribution("d6", exact=True) + n,
        lambda n: draw_until("d6", at_least=9, jumps={1: n}),
        lambda n: draw_until("d6", at_least=[1, n]),
        lambda n: draw_until("d6", at_least=[1, n]).total,
    ],
)
def test_objects_are_values(make):
    test_python.test_objects_are_values(make)
