"""`draw_until` over arrays: each cell is the single race, in any container and on any threads."""

import copy
import pickle
import random
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from distributed import Client
from scipy import stats
from support import pl
from twentyone import Deck, Distribution, LimitError, Race, Races, draw_until

NAN = np.nan


def questions(n, t):
    """Each question, as a function of a Race or of Races."""
    asked = {name: lambda r, name=name: getattr(r, name) for name in ("p_reached", "p_bust")}
    asked |= {"hits": lambda r: r.hits(t), "visits": lambda r: r.visits(t)}
    arguments = {"pmf": n, "cdf": n, "sf": n, "ppf": 0.9, "isf": 0.7, "mean": None, "var": None}
    for part in ("total", "score", "draws"):
        for method, argument in arguments.items():
            argument = 4 if part == "draws" and method in ("pmf", "cdf", "sf") else argument
            own = () if argument is None else (argument,)
            asked[f"{part}.{method}"] = lambda r, p=part, m=method, a=own: getattr(
                getattr(r, p), m
            )(*a)
    return asked


def assert_cells_are_single_races(races, n=14, t=7, most=25, only=""):
    cells = list(np.ndindex(races.shape))
    chosen = {cell: races[cell] for cell in random.Random(0).sample(cells, min(most, len(cells)))}
    for name, ask in questions(n, t).items():
        if name.startswith(only):
            answers = ask(races)
            assert answers.shape == races.shape
            for cell, race in chosen.items():
                wanted = ask(race)
                wanted = wanted if races.exact else pytest.approx(wanted, rel=1e-12, abs=1e-290)
                assert answers[cell] == wanted, (name, race)


def attack(hit):
    return {0: 1 - hit, "2d6+4": hit - 0.05, "4d6+4": 0.05}


def test_known_values():
    demand = stats.poisson([6, 0.5, 20, 1e-6, 800])
    means = draw_until(demand, at_least=[6, 3, 60, 2, 2000]).draws.mean()
    known = [1.4663478126098603, 6.4998324935347077, 3.4895549780662119, 2000000.5, 3.0]
    np.testing.assert_allclose(means, known, rtol=1e-12)
    for hit, goals in ((0.3, [10, 45, 100]), (np.full(3, 0.3), [10, 45, 100]), (0.3, range(101))):
        draws, picks = draw_until(attack(hit), at_least=goals).draws, np.isin(goals, [10, 45, 100])
        known = [4.107081618655693, 14.005675801897402, 29.080166153159137]
        np.testing.assert_allclose(draws.mean()[picks], known, rtol=1e-12)
        assert draws.ppf(0.9)[picks].tolist() == [9, 22, 41]


def test_a_mixture_is_exact_if_its_parts_are():
    mixed = Distribution({0: 0.5, "d2": 0.25, Distribution("d2+1"): Fraction(1, 4)}, exact=True)
    assert mixed.to_dict() == {0: 1 / 2, 1: 1 / 8, 2: 1 / 4, 3: 1 / 8}
    assert Distribution({Distribution(stats.poisson(2)): 1, 10: 1}).mean() == pytest.approx(6)


@pytest.mark.parametrize(
    "law",
    [
        stats.poisson(0.3),
        stats.poisson(900, 2),
        stats.binom(50, 0.2),
        stats.binom(7, 1),
        stats.nbinom(2.5, 0.1),
        stats.geom(0.3),
    ],
)
def test_the_named_families_are_those_of_scipy(law):
    table = Distribution(law).to_dict()
    np.testing.assert_allclose(list(table.values()), law.pmf(list(table)), rtol=1e-10, atol=1e-280)
    assert law.sf(max(table)) + law.cdf(min(table) - 1) < 1e-290


@pytest.mark.parametrize("family", ["poisson", "binom", "nbinom", "geom", "mixture", "logser"])
def test_a_die_for_each_row(family, instruction_set):
    rng = np.random.default_rng(1)
    p, n = rng.uniform(0.06, 0.95, 70), rng.integers(1, 30, 70)
    parameters = {
        "poisson": [10 ** rng.uniform(-4, 1.5, 70)],
        "binom": [n, p],
        "nbinom": [n / 7, p],
    }
    draw = (
        attack(p) if family == "mixture" else getattr(stats, family)(*parameters.get(family, [p]))
    )
    goal = rng.integers(-1, 16, 70)
    ceiling = {"bust_above": goal + rng.integers(-1, 5, 70)} if family in ("binom", "geom") else {}
    races = draw_until(draw, at_least=goal, start=rng.integers(-2, 3, 70), **ceiling)
    assert_cells_are_single_races(races, most=8)
    assert_cells_are_single_races(races, n=60, most=70, only="total.sf")
    assert_cells_are_single_races(races, n=15, most=70, only="total.cdf")


@pytest.mark.parametrize(
    ("draw", "rules"),
    [
        ("2d6", {}),
        ({0: 3, 2: 1, 6: 1e-9}, {"start": 1}),
        ("d6", {"bust_on": 1}),
        ("d8", {"bust_above": 15}),
        ("d6-1", {"max_draws": [[2], [9]]}),
        (["d4", "2d6+1", Distribution({0: 1, 30: 1})], {}),
        (attack(np.array([0.1, 0.5, 0.9])), {}),
        (stats.poisson([0.5, 3, 9]), {"bust_on": 2}),
        (Deck([1, 2, 2, 3, 5, 9]), {"bust_on": 3}),
    ],
)
def test_dice_that_cells_share(draw, rules, instruction_set):
    assert_cells_are_single_races(draw_until(draw, above=np.arange(-1, 40)[:, None, None], **rules))


@pytest.mark.parametrize("draw", ["2d6", {10: 1, 12: 3}, {30: 1, 31: 1}])
def test_far_goals(draw):
    goals = np.random.default_rng(2).integers(1, 10 ** np.arange(1, 19).repeat(3))
    races = draw_until(draw, at_least=goals)
    singles = [draw_until(draw, at_least=goal) for goal in goals]
    for stat in ("pmf", "cdf", "sf"):
        wanted = [getattr(race.total, stat)(n) for race, n in zip(singles, goals + 3, strict=True)]
        np.testing.assert_allclose(getattr(races.total, stat)(goals + 3), wanted, rtol=1e-12)
    np.testing.assert_allclose(races.draws.mean(), [r.draws.mean() for r in singles], rtol=1e-12)


@pytest.mark.parametrize("q", [1e-8, 0.25, 0.5, 0.75, 1 - 1e-8, 1 - 1e-12])
def test_quantiles_of_the_draws_to_every_goal(q, instruction_set):
    for draw, rules in (("d2", {}), ("d6", {"bust_on": 6}), (attack(0.4), {})):
        wanted = [draw_until(draw, at_least=goal, **rules).draws.ppf(q) for goal in range(150)]
        assert draw_until(draw, at_least=range(150), **rules).draws.ppf(q).tolist() == wanted


@pytest.mark.parametrize(
    "draw", ["d6", ["d3", "2d4"], {1: [Fraction(1, 3), 0.1], "d4": 1}, Deck([1, 2, 9])]
)
def test_fractions(draw):
    races = draw_until(draw, at_least=np.arange(3, 9)[:, None], bust_above=9, exact=True)
    assert_cells_are_single_races(races, n=8, most=6)
    assert (type(races.p_bust[0, 0]), races.total.std().dtype) == (Fraction, float)


def test_arguments_broadcast_against_the_races():
    races = draw_until("d6", at_least=[3, 8, np.inf], bust_on=1)
    assert races.total.cdf(np.arange(4)[:, None])[2].tolist() == pytest.approx(
        [races[i].total.cdf(2) for i in range(3)], rel=1e-15, abs=0
    )
    assert (len(races), type(races[-1]), races.draws.shape) == (3, Race, (3,))
    samples = races.draws.rvs((4000, 3), rng=0)
    assert (
        abs(samples.mean(axis=0) - races.draws.mean()) < 4 * races.draws.std() / 4000**0.5
    ).all()


def test_a_cell_that_cannot_end_so_is_missing():
    def given(ceilings, **rules):
        return draw_until("d6", at_least=1, bust_above=ceilings, **rules).given("bust").total

    np.testing.assert_array_equal(given([3, 6]).mean(), [5, NAN])
    assert given([3, 6]).median().tolist() == given([3, 6], exact=True).mean().tolist() == [5, None]
    assert given(pd.Series([3, 6])).median().tolist() == [5, pd.NA]
    assert given(pl.Series([3, 6])).mean().to_list() == [5, None]
    assert given(da.from_array(np.array([3, 6]), 1)).median().compute().tolist() == [5, None]


def test_threads_change_no_bit():
    rng = np.random.default_rng(3)
    demand, gap = stats.nbinom(rng.uniform(1, 5, 60_000), 0.3), rng.integers(1, 60, 60_000)
    one, many = (draw_until(demand, at_least=gap, threads=n).total.sf(gap + 5) for n in (1, 5))
    assert one.tobytes() == many.tobytes()
    one, many = (draw_until("d6", at_least=gap, threads=n).total.rvs(rng=1) for n in (1, 5))
    assert (one == many).all()


class TestContainers:
    MEANS = draw_until(stats.poisson([6, 0.5]), at_least=[6, 3]).draws.mean().tolist()

    def test_pandas_keeps_its_index_and_its_gaps(self):
        items = pd.DataFrame({"demand": [6, 0.5, -1], "gap": pd.array([6, 3, None])}, list("abc"))
        races = draw_until(stats.poisson(items["demand"]), at_least=items["gap"][::-1])
        means = [pytest.approx(mean, rel=1e-15) for mean in self.MEANS]
        assert races.draws.mean().to_dict() == {"a": means[0], "b": means[1], "c": None}
        assert races.draws.ppf(0.9).dtype == "Int64"
        assert races[1] == draw_until(stats.poisson(0.5), at_least=3)

    @pytest.mark.parametrize(
        "column", [pd.Series, pl.Series, lambda x: pd.Series(x, dtype="category")]
    )
    def test_a_column_of_dice(self, column):
        chances = draw_until(column(["d2", None, " 2D2 "]), at_least=3).draws.cdf(1)
        np.testing.assert_array_equal(chances.to_numpy(), [0, NAN, 0.75])

    def test_expressions_stay_lazy(self):
        frame = pl.LazyFrame({"hit": [0.3, None], "hp": [45, 9], "die": ["d2", "d4"]})
        attacks = draw_until(attack(pl.col("hit")), at_least=pl.col("hp")).draws.ppf(0.9)
        rolls = draw_until(pl.col("die"), at_least=1).total.mean()
        assert frame.select(a=attacks, b=rolls).collect().rows() == [(22, 1.5), (None, 2.5)]

    def test_data_arrays_broadcast_by_dimension(self):
        hit, goal = xr.DataArray([0.3, 0.6], dims="hit"), xr.DataArray([10, 45, 100], dims="hp")
        for own in (goal, goal.chunk(2)):
            races = draw_until(attack(hit), at_least=own)
            attacks = races.draws.ppf(0.9)
            assert (attacks.chunks is None) == (own is goal)
            assert attacks.isel(hit=0).values.tolist() == [9, 22, 41]
            assert races[1, 0] == draw_until(attack(0.3), at_least=45)
        demand = xr.DataArray([6, 0.5], dims="item")
        assert draw_until(stats.poisson(demand), at_least=goal).p_reached.dims == ("hp", "item")

    def test_dask_graphs_pickle(self):
        goals = da.arange(10**9, chunks=10**5)
        lazy = draw_until(stats.poisson(6), at_least=goals).draws.mean()[6]
        assert pickle.loads(pickle.dumps(lazy)).compute() == pytest.approx(self.MEANS[0], rel=1e-12)


def test_races_are_values():
    goals = np.array([5, 9])
    every = [
        draw_until("d6", at_least=goals, bust_on=1).given("bust"),
        draw_until(["d6", Distribution("d4")], above=4, exact=True).total,
        draw_until(attack(np.array([0.3, 0.4])), at_least=9),
        draw_until(stats.poisson([1, 2]), at_least=pd.Series(goals)),
        draw_until(Deck([1, 2]), at_least=range(3)),
    ]
    goals[0] = 6
    assert (
        eval(repr(every[0]))
        == every[0]
        != draw_until("d6", at_least=goals, bust_on=1).given("bust")
    )
    assert len(set(every)) == len(every)
    for value in every:
        assert {pickle.loads(pickle.dumps(value)), copy.deepcopy(value)} == {value}
        assert b"twentyone._" not in pickle.dumps(value)
    assert "shape (2,)" in every[0]._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: draw_until("d6", at_least=9, start=[0, 0.5]),
            ValueError,
            "start .* 0.5 at index 1",
        ),
        (lambda: draw_until(stats.poisson([[1, -1]]), at_least=9), ValueError, r"mu .* \(0, 1\)"),
        (lambda: draw_until({0: [1, -1], 1: 1}, at_least=9), ValueError, "weight .* at index 1"),
        (
            lambda: draw_until({2: 1, 1: [1, 0]}, at_least=9, overshoot="stay").p_bust,
            ValueError,
            "for ever.* at index 1",
        ),
        (
            lambda: draw_until(stats.binom([2, 2.5], 0.5), above=9).p_bust,
            ValueError,
            "n .* index 1",
        ),
        (lambda: draw_until(stats.logser([0.5, 2]), at_least=9).p_bust, ValueError, "at index 1"),
        (lambda: draw_until(["d6", "2d"], at_least=9), ValueError, "character 3.* at index 1"),
        (lambda: draw_until(["d6", 3], at_least=9), TypeError, "a mixture of kinds"),
        (lambda: draw_until(["1", "2"], at_least=9), TypeError, "digits as text"),
        (lambda: draw_until(["d6"] * 2, at_least=[1, 2, 3]), ValueError, "do not broadcast"),
        (lambda: draw_until("d6", at_least=["1"]), TypeError, "at_least must be"),
        (lambda: draw_until("d6", at_least=np.array([1j])), TypeError, "at_least must be"),
        (lambda: draw_until("d6", at_least=[-np.inf]), ValueError, "at_least"),
        (lambda: draw_until("d6", at_least=[9], start=[np.inf]), ValueError, "start"),
        (lambda: draw_until("d6", start=[1]), ValueError, "exactly one of"),
        (lambda: draw_until(stats.poisson([1]), above=1, exact=True), ValueError, "exact weights"),
        (lambda: draw_until("d6", at_least=[9, NAN]).draws.median(), ValueError, "NaN .* index 1"),
        (
            lambda: draw_until("d6", at_least=[9]).draws.ppf(2),
            ValueError,
            "q must be a probability",
        ),
        (lambda: draw_until("d6", at_least=[9])[0, 0], IndexError, "no index of the shape"),
        (lambda: draw_until("d6", at_least=[9])[1], IndexError, "no index of the shape"),
        (lambda: draw_until("d6", at_least=[9, 9]).draws.rvs(3), ValueError, "size must be"),
        (lambda: draw_until("d6", at_least=pl.col("k")).shape, TypeError, "no shape"),
        (Races, TypeError, "come from draw_until"),
        # The others would take an hour.
        (
            lambda: draw_until("d6", at_least=[*range(200_000, 203_000), 10**9]).draws.isf(1e-99),
            LimitError,
            "at index 3000",
        ),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message) as caught:
        call()
    assert caught.type is error


@pytest.mark.skipif(not hasattr(stats, "poisson_binom"), reason="it came with SciPy 1.15")
def test_a_vector_that_makes_one_distribution_is_no_sweep():
    law = stats.poisson_binom([0.1, 0.5, 0.7])
    wanted = draw_until(dict(enumerate(law.pmf(range(4)))), at_least=5).draws.mean()
    assert draw_until(law, at_least=5).draws.mean() == pytest.approx(wanted, rel=1e-12)
    assert draw_until(law, at_least=[5, 5]).draws.mean() == pytest.approx([wanted] * 2, rel=1e-12)
    with pytest.raises(ValueError, match="a list of Distributions"):
        draw_until(stats.poisson_binom([[0.1, 0.5], [0.2, 0.2]]), at_least=5)


@pytest.mark.parametrize("items", [[], [None, None]])
@pytest.mark.parametrize(
    "column",
    [
        lambda items: pd.Series(items, dtype="string"),
        lambda items: pd.Series(items, dtype=object),
        lambda items: pl.Series(items, dtype=pl.String),
    ],
)
def test_a_column_with_no_dice_in_it(column, items):
    means = draw_until(column(items), at_least=9).draws.mean().to_list()
    assert [pd.isna(mean) for mean in means] == [True] * len(items)


def test_a_fixed_amount_among_dice():
    races = draw_until(["d1", " 5"], at_least=11)
    assert races.draws.mean() == pytest.approx([11, 3], rel=1e-12)
    assert races[1] == draw_until([5], at_least=11)
    assert Distribution({"5": 1, "d2": 1}) == Distribution([1, 2, 5, 5])


def test_a_cluster_sweeps_dice():
    goals = da.arange(4000, chunks=1000)[:, None]
    lazy = draw_until(attack(np.array([0.3, 0.6])), at_least=goals).draws.mean()
    with Client(processes=False, n_workers=1, dashboard_address=None):
        means = lazy.compute()
    assert means[3210, 1] == pytest.approx(draw_until(attack(0.6), at_least=3210).draws.mean())


def test_more_rows_of_a_scipy_family_than_are_tabulated_at_once():
    chances = np.linspace(0.1, 0.6, 4500)
    races = draw_until(stats.logser(chances), at_least=9)
    means = races.draws.mean()
    for row in (0, 4095, 4096, 4499):
        assert means[row] == pytest.approx(races[row].draws.mean(), rel=1e-12)
    chances[4400] = 2
    with pytest.raises(ValueError, match=r"p=2\.0.* at index 4400"):
        draw_until(stats.logser(chances), at_least=9).draws.mean()
