"""Many distributions: from samples and from arithmetic, indexed, labelled, shown and stored."""

import copy
import inspect
import pickle
import random
from math import inf

import dask.array as da
import icepool
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.stats import binom, poisson, randint
from support import pl
from twentyone import Deck, Distribution, Distributions, Race, Races, draw_until

ITEMS = pd.DataFrame({"demand": [6.0, 0.8, 2.5], "gap": [30, 4, 9]}, ["bolts", "drills", "nuts"])
LOG = pd.DataFrame({"team": list("bacabcab"), "done": [3, 1, None, 5, 3, None, 1, 0]})


def close(wanted):
    return pytest.approx(wanted, rel=1e-12, abs=1e-13)


def test_one_distribution_and_many_have_the_same_names():
    one, many = (
        {name for name in dir(own) if name[0] != "_"} for own in (Distribution, Distributions)
    )
    assert one - many == {"modes", "to_dict", "to_pandas"}
    assert many - one == {"describe", "loc", "shape"}
    for name in (one & many) - {"exact", "from_samples", "plot"}:
        assert inspect.getattr_static(Distribution, name) is inspect.getattr_static(
            Distributions, name
        )


def random_operand(rng, depth, exact):
    """Nineteen distributions, or what broadcasts to them, and a way to make each from scratch."""
    numbers = np.array([rng.randint(1, 4) for _ in range(19)])
    kinds = ["notation", "samples", "weights", "score", "one"] + ["poisson", "mixed", "randint"] * (
        not exact
    )
    kind = rng.choice(["computed"] * depth * 4 + kinds)
    if kind == "computed":
        (first, each), (second, other) = (random_operand(rng, depth - 1, exact) for _ in "ab")
        if rng.random() < 0.4:
            second, other = numbers, lambda at: int(numbers[at])
        names = ["__add__", "__sub__", "max", "min"] + [
            "__mul__",
            "__floordiv__",
            "repeat",
            "__rsub__",
        ] * (second is numbers)
        name = rng.choice(names)
        return getattr(first, name)(second), lambda at: getattr(each(at), name)(other(at))
    if kind == "samples":
        table = np.array([[rng.randint(0, 6) for _ in range(5)] for _ in numbers])
        return Distributions.from_samples(table, exact=exact), lambda at: Distribution(
            table[at], exact=exact
        )
    if kind == "one":
        return Distribution("d4", exact=exact), lambda _: Distribution("d4", exact=exact)
    make = {
        "notation": lambda n: [f"{own}d3" for own in n] if np.ndim(n) else f"{n}d3",
        "weights": lambda n: {-1: n, "d2": 2, 5: 1},
        "score": lambda n: draw_until("d3", at_least=2 * n, bust_on=1, exact=exact).score,
        "poisson": lambda n: poisson(n / 2, loc=n % 2),
        "mixed": lambda n: {0: n, binom(n, 0.4): 2, poisson(1.5): 1},
        "randint": lambda n: randint(0, n + 1),
    }[kind]
    return Distributions(make(numbers), exact=exact), lambda at: Distribution(
        make(int(numbers[at])), exact=exact
    )


@pytest.mark.parametrize("seed", range(24))
def test_each_cell_of_arithmetic_is_the_single_distribution(seed):
    rng, exact = random.Random(seed), seed % 4 == 0
    many, each = random_operand(rng, 2, exact)
    many = many + np.zeros(19, int)
    assert many.exact == exact
    same = (lambda wanted: wanted) if exact else close
    questions = [
        lambda own: own.mean(),
        lambda own: own.var(),
        lambda own: own.pmf(2),
        lambda own: own.sf(4),
        lambda own: own.ppf(0.83),
        lambda own: own.interval(0.77)[0],
        lambda own: own.support()[1],
        lambda own: (own.min(20).map(abs) - 1).cdf(1),
        lambda own: draw_until(own, at_least=9, floor=0, max_draws=6, exact=exact).total.mean(),
        lambda own: draw_until(own.max(1), at_least=15, exact=exact).draws.var(),
    ]
    again, cells = pickle.loads(pickle.dumps(many)), rng.sample(range(19), 3)
    assert again == many == copy.deepcopy(many)
    assert b"twentyone._" not in pickle.dumps(many)
    for ask in questions:
        answers = ask(again)
        for at in cells:
            assert answers[at] == same(ask(each(at)))
    assert many[cells[0]].mean() == same(each(cells[0]).mean())
    assert many[cells].mean().tolist() == [same(each(at).mean()) for at in cells]


class TestSamples:
    def test_one(self):
        die = Distribution.from_samples([0, 2, 2, 3, 3, 3, 5, 8, None, np.nan])
        assert draw_until(die, at_least=20).draws.mean() == close(6.74806602967186)
        assert (
            Distribution.from_samples(pd.Series([2**60 + 1, None], dtype="Int64")).support()
            == (2**60 + 1,) * 2
        )

    @pytest.mark.parametrize(
        "by", [LOG["team"], LOG["team"][::-1], LOG["team"].tolist(), [LOG["team"]]]
    )
    def test_groups_are_labelled_in_sorted_order(self, by):
        weekly = Distributions.from_samples(LOG["done"], by=by)
        assert weekly.mean().dropna().to_dict() == {"a": close(7 / 3), "b": close(2)}
        weeks = draw_until(weekly, at_least=pd.Series({"b": 6, "a": 10, "c": 1})).draws.ppf(0.85)
        assert weeks.isna().to_dict() == {"a": False, "b": False, "c": True}
        assert weeks["a"] == draw_until([1, 5, 1], at_least=10).draws.ppf(0.85)
        assert pickle.loads(pickle.dumps(weekly)) == weekly

    def test_groups_in_other_containers(self):
        log, wanted = pl.from_pandas(LOG), [close(7 / 3), 2, None]
        assert Distributions.from_samples(log["done"], by=log["team"]).mean().to_list() == wanted
        plain = Distributions.from_samples(LOG["done"].to_numpy(), by=list(LOG["team"]))
        assert plain.median().tolist() == [1, 3, None]
        team = xr.DataArray(list(LOG["team"]), name="team")
        assert (
            Distributions.from_samples(xr.DataArray(LOG["done"].to_numpy()), by=team)
            .mean()
            .sel(team="b")
            == 2
        )

    @pytest.mark.parametrize(
        "make",
        [
            np.array,
            lambda rows: [[own for own in row if own == own] for row in rows],
            lambda rows: pd.DataFrame(rows).astype("Int64"),
            pd.Series,
            np.ma.masked_invalid,
            xr.DataArray,
            lambda rows: xr.DataArray(rows).chunk(1),
            lambda rows: da.from_array(np.array(rows), 2),
            lambda rows: pl.DataFrame(rows, orient="row"),
            pl.Series,
        ],
    )
    def test_rows(self, make):
        rows = [[1.0, 2.0, 6.0], [np.nan] * 3, [4.0, np.nan, 5.0]]
        means = np.asarray(Distributions.from_samples(make(rows)).mean(), float)
        np.testing.assert_allclose(means, [3, np.nan, 4.5], rtol=1e-14)

    def test_an_expression(self):
        means = Distributions.from_samples(pl.col("done")).mean()
        assert pl.DataFrame({"done": [[1, 2], [], [7]]}).select(means).to_series().to_list() == [
            1.5,
            None,
            7,
        ]

    @pytest.mark.parametrize(
        ("call", "error", "message"),
        [
            (lambda: Distribution.from_samples([1, 2.5]), ValueError, "values .* 2.5 at index 1"),
            (lambda: Distribution.from_samples([1, "2"]), TypeError, "values .* at index 1"),
            (lambda: Distribution.from_samples([None]), ValueError, "not missing"),
            (lambda: Distribution.from_samples({1: 2}), TypeError, "a list"),
            (
                lambda: Distribution.from_samples([[1], [2]]),
                ValueError,
                "Distributions.from_samples",
            ),
            (lambda: Distributions.from_samples([1, 2]), ValueError, "give by="),
            (lambda: Distributions.from_samples([1, 2], by=[1]), ValueError, "each of 2 samples"),
            (
                lambda: Distributions.from_samples([1, 2], by="team"),
                TypeError,
                "by must be a column",
            ),
            (lambda: draw_until(pd.Series([1, 1, 2]), at_least=5), TypeError, "from_samples"),
        ],
    )
    def test_refusals(self, call, error, message):
        with pytest.raises(error, match=message):
            call()


class TestWhatMayVary:
    def test_the_floor(self):
        floors, starts = np.array([-3, 0, 2]), np.array([[0], [5]])
        means = draw_until([-2, 1, 3], at_least=9, floor=floors, start=starts).draws.mean()
        for (row, at), mean in np.ndenumerate(means):
            race = draw_until([-2, 1, 3], at_least=9, floor=floors[at], start=starts[row, 0])
            assert mean == close(race.draws.mean())

    def test_decks_and_the_dice_of_others(self):
        draws = [
            Deck([1, 2, 3, 4]),
            icepool.Deck([2, 2, 5]),
            icepool.d6,
            icepool.d8,
            poisson(2),
            "d4",
        ]
        races = draw_until(draws, at_least=7)
        assert races.draws.mean().tolist() == [
            close(draw_until(own, at_least=7).draws.mean()) for own in draws
        ]
        assert pickle.loads(pickle.dumps(races)) == races
        put_back = draw_until(Distributions(draws[:1]), at_least=7)
        assert [put_back.draws.mean()[0], put_back[0].draws.mean()] == close([3.189697265625] * 2)

    def test_a_key_of_a_mixture(self):
        assert draw_until({0: 0.3, poisson(4): 0.7}, at_least=12).draws.mean() == close(
            4.999870117619949
        )
        races = draw_until({0: 0.3, poisson(pd.Series({"a": 4, "b": 1})): 0.7}, at_least=12)
        assert [races.draws.mean()["a"], races.loc["a"].draws.mean()] == close(
            [4.999870117619949] * 2
        )

    def test_a_table_of_chances_is_its_distribution(self):
        for exact in (False, True):
            roll = Distribution("2d6", exact=exact)
            assert Distribution(roll.to_pandas(), exact=exact) == roll


class TestIndexing:
    RACES = draw_until(poisson(ITEMS["demand"]), at_least=ITEMS["gap"].to_numpy())

    @pytest.mark.parametrize(
        "index",
        [
            0,
            (1, 2),
            slice(1, None),
            (..., 1),
            ([0, 1], [2, 0]),
            (None, 1),
            np.eye(2, 3, dtype=bool),
            (0, [True, False, True]),
        ],
    )
    @pytest.mark.parametrize("make", [np.array, pd.DataFrame, xr.DataArray, np.ma.array])
    def test_positions_are_numpys(self, make, index):
        goals = np.array([[3, 9, 14], [5, 20, 8]])
        draws = draw_until("d6", at_least=make(goals), start=[0, 1, 2]).draws
        assert np.asarray(draws[index].mean()) == close(np.asarray(draws.mean())[index])

    def test_labels(self):
        means = self.RACES.draws.mean()
        assert isinstance(self.RACES.loc["nuts"], Race)
        assert self.RACES.draws.loc["nuts"].mean() == close(means["nuts"])
        for some in (
            self.RACES.loc["drills":],
            self.RACES[1:],
            self.RACES[(ITEMS["gap"] < 10)[::-1]],
        ):
            assert isinstance(some, Races)
            assert some.draws.mean().to_dict() == close(means[1:].to_dict())
        assert [race.p_reached for race in self.RACES] == [1, 1, 1]
        with pytest.raises(TypeError, match=r"use \.loc\['nuts'\]"):
            self.RACES["nuts"]
        with pytest.raises(KeyError):
            self.RACES.loc["nails"]
        with pytest.raises(TypeError, match="loc needs the labels"):
            draw_until("d6", at_least=[3]).loc[0]

    def test_a_plain_array_follows_the_labels_beside_it(self):
        weeks = pd.Series({"nuts": 4, "bolts": 5, "drills": 6})
        wanted = {name: self.RACES.loc[name].draws.cdf(weeks[name]) for name in weeks.index}
        assert self.RACES.draws.cdf(weeks).to_dict() == close(wanted)

    def test_lazy_and_polars(self):
        lazy = draw_until("d6", at_least=da.arange(1, 9, chunks=3))[2:5].draws.mean()
        column = draw_until("d6", at_least=pl.Series(range(1, 9)))[2:5].draws.mean()
        assert [*lazy.compute(), *column] == close([(7 / 6) ** n for n in (2, 3, 4)] * 2)


class TestShowing:
    RACES = draw_until(poisson(ITEMS["demand"]), at_least=ITEMS["gap"])

    def test_describe(self):
        draws = self.RACES.draws
        wanted = {"mean": draws.mean(), "std": draws.std(), "2.5%": draws.ppf(0.025)}
        pd.testing.assert_frame_equal(draws.describe([0.025]), pd.DataFrame(wanted))
        with pytest.raises(ValueError, match="use describe"):
            draws.ppf([[0.1], [0.9]])
        with pytest.raises(ValueError, match="percentiles must be"):
            draws.describe([95])

    def test_describe_in_other_containers(self):
        goals = xr.DataArray([[5, 9]], {"a": ["x"], "b": [10, 20]})
        assert draw_until([2], at_least=goals).draws.describe().loc[("x", 20), "50%"] == 5
        table = pl.DataFrame({"goal": [5, None]})
        eager = draw_until([2], at_least=table["goal"]).draws.describe([0.5])
        lazy = table.select(draw_until([2], at_least=pl.col("goal")).draws.describe([0.5]))
        assert eager.rows() == lazy.unnest("description").rows() == [(3, 0, 3), (None,) * 3]
        assert draw_until(poisson([0, 1]), at_least=1).draws.describe()["50%"].isna().tolist() == [
            True,
            False,
        ]

    def test_jupyter_and_repr(self):
        html = draw_until(
            poisson(ITEMS["demand"].rename({"nuts": "<b>"})), at_least=9
        )._repr_html_()
        assert all(
            own in html
            for own in ("shape (3,)", "bolts", "poisson(0.8)", "&lt;b&gt;", "mean draws")
        )
        assert "5.5" in self.RACES.draws._repr_html_()
        assert "missing" in Distributions.from_samples(LOG["done"], by=LOG["team"])._repr_html_()
        assert "computed later" in draw_until("d6", at_least=pl.col("k"))._repr_html_()
        assert repr(3 - Distributions(poisson([1, 2]))) == "(3 - Distributions(poisson([1, 2])))"

    def test_an_error_names_the_label(self):
        demand = pd.Series([1, -1], ["bolts", "nuts"])
        for own in (demand, demand.to_xarray()):
            with pytest.raises(ValueError, match=r"mu .* at the label 'nuts'$"):
                draw_until(poisson(own), at_least=5)

    def test_plots(self):
        line = draw_until("d6", at_least=np.arange(5, 30)).draws.plot(color="red")
        assert (line.get_xlabel(), line.lines[0].get_xdata()[0], line.lines[0].get_color()) == (
            "at_least",
            5,
            "red",
        )
        assert [own.get_text() for own in self.RACES.draws.plot().get_xticklabels()] == list(
            ITEMS.index
        )
        both = draw_until(poisson(np.array([[1.0], [2.0]])), at_least=[3, 4, 5]).draws
        ax = both.plot()
        assert (ax.get_ylabel(), ax.get_xlabel()) == ("mu", "at_least")
        assert np.ravel(ax.collections[0].get_array()).tolist() == both.mean().ravel().tolist()
        with pytest.raises(ValueError, match="one or two axes"):
            both[0, :1].plot()

    def test_the_plots_of_one_distribution(self):
        for kind, chances in (("cdf", [0, 0.5, 1, 1]), ("sf", [1, 0.5, 0, 0])):
            assert Distribution("d2").plot(kind=kind).lines[0].get_ydata().tolist() == chances
        assert Distribution("d2").plot(alpha=0).patches[0].get_alpha() == 0
        ax = None
        for dice in ("3d6", "2d10", "d20", "4d4"):
            ax = Distribution(dice).plot(ax, label=dice)
        ax.figure.canvas.draw()
        assert max(bar.get_facecolor()[3] for bar in ax.patches) < 0.2
        assert (
            max(bar.get_window_extent().y1 for bar in ax.patches)
            < ax.get_legend().get_window_extent().y0
        )


def test_laziness_carries_through_arithmetic():
    def year(premium):
        return draw_until(
            -Distribution(poisson(2.5)) + premium, start=10, at_least=inf, bust_below=0
        ).p_bust

    wanted = year(np.array([3, 4]))
    assert wanted[0] == pytest.approx(0.01572568, abs=5e-9)
    assert year(da.from_array([3, 4], 1)).compute() == close(wanted)
    assert pl.DataFrame({"a": [3, 4]}).select(year(pl.col("a"))).to_series().to_list() == close(
        wanted
    )
    assert (pd.Series({"x": 3}) - Distribution("d2")).mean().to_dict() == {"x": 1.5}
