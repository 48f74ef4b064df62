"""Arguments are read in one way, are kept as they were, and all have an effect."""

import pickle
from decimal import Decimal

import dask.array as da
import icepool
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from scipy import stats
from support import DATA, close, pl
from twentyone import Deck, Distribution, LimitError, Pig, best_stop, draw_until, winning_chances


@pytest.mark.parametrize("size", [3, 600_000])
@pytest.mark.parametrize(
    "wrap",
    [
        np.asarray,
        pl.Series,
        pa.array,
        np.ma.masked_array,
        xr.DataArray,
        lambda goals: pd.Series(goals, copy=False),
        lambda goals: pd.Index(goals, copy=False),
        lambda goals: np.broadcast_to(goals, (2, len(goals))),
    ],
)
def test_races_do_not_change_with_their_arguments(wrap, size):
    goals = np.full(size, 1)
    races = draw_until("d6", at_least=wrap(goals))
    goals[:] = 20
    assert np.asarray(races.draws.mean()).max() == 1


def test_nor_do_their_pickles():
    means, faces = np.array([1e3, 2e3]), np.array(["d1", "d1"])
    made = [
        draw_until(stats.poisson(means), at_least=1),
        draw_until(faces, at_least=1, max_draws=1),
    ]
    means[:], faces[:] = 1, "d2"
    opened = pickle.loads(pickle.dumps(made))
    assert [*opened[0].draws.mean(), *opened[1].total.mean()] == close([1] * 4)


@pytest.mark.parametrize("size", [10, 200_000])
@pytest.mark.parametrize("narrow", [np.float16, np.float32])
def test_the_size_does_not_change_the_reading(narrow, size):
    tenths = np.full(size, 0.1, narrow)
    assert draw_until({0: tenths, 1: 0.9}, at_least=9).draws.mean()[-1] == close(10)
    wanted = 1 / float(tenths[0])
    assert draw_until(stats.geom(tenths), at_least=1).total.mean()[-1] == close(wanted)
    assert draw_until(stats.geom(tenths[0]), at_least=1).total.mean() == close(wanted)


def test_a_deck_of_icepool_is_dealt():
    cards = icepool.Deck([1, 2, 3, 4])
    assert draw_until(cards, at_least=7) == draw_until(Deck([1, 2, 3, 4]), at_least=7)
    assert draw_until(cards, at_least=[7]).draws.mean() == close([37 / 12])
    assert best_stop(cards, bust_on=1) == best_stop(Deck([1, 2, 3, 4]), bust_on=1)
    assert Distribution(icepool.Deck([-1, 3])).mean() == 1
    with pytest.raises((TypeError, ValueError), match="Deck"):
        Pig(9, cards)


@pytest.mark.parametrize(
    "call",
    [
        lambda: best_stop("d6", bust_on=[1, 4, 9, 16, 25, 36]),
        lambda: draw_until("2d6", at_least=20, bust_on=[1]),
        lambda: draw_until("2d6", at_least=[20], bust_on=[1]),
        lambda: draw_until("d6!", at_least=20, bust_on=6),
        lambda: draw_until("d6", at_least=20, bust_on=range(7, 9)),
        lambda: draw_until(["d4", None, "d6"], at_least=20, bust_on=7),
        lambda: draw_until({"2d6": [1, 2], 0: 1}, at_least=20, bust_on=1),
        lambda: draw_until(stats.geom(0.5), at_least=20, bust_on=0),
        lambda: draw_until(stats.binom([3, 5], 0.5), at_least=20, bust_on=6),
        lambda: draw_until(Deck([2, 3]), at_least=20, bust_on=1),
        lambda: Pig(9, "d6", bust_on=[1, 7]),
    ],
)
def test_a_face_that_no_die_has_is_refused(call):
    with pytest.raises(ValueError, match="bust_on must be faces that the draw has"):
        call()


@pytest.mark.parametrize(
    ("draw", "bust_on", "wanted"),
    [
        ("d6", range(5, 100), 1 / 3),
        ({1: 0, 2: 1}, 1, 0),
        (Distribution({1: 0, 2: 1}), 1, 0),
        (Deck({1: 0, 2: 1}), 1, 0),
        (stats.binom(3, 1), 2, 0),
        (stats.poisson(3), 500, 0),
        (["d4", "d6"], 6, [0, 1 / 6]),
        (stats.randint(1, np.array([5, 7])), 6, [0, 1 / 6]),
        ({"d2": [1, 0], 9: 1}, 2, [1 / 4, 0]),
        (da.from_array(np.array(["d4", "d6"]), 1), 6, [0, 1 / 6]),
    ],
)
def test_a_face_that_some_die_has_is_taken(draw, bust_on, wanted):
    race = draw_until(draw, at_least=1, bust_on=bust_on)
    for own in (race, pickle.loads(pickle.dumps(race))):
        assert np.asarray(own.p_bust).tolist() == close(wanted)
    if isinstance(wanted, list):
        assert [race[0].p_bust, race[1].p_bust] == close(wanted)


@pytest.mark.parametrize("column", [xr.DataArray, pa.array, list, np.array])
def test_a_missing_cell_among_notation(column):
    races = draw_until(column(["d1", None]), at_least=3)
    np.testing.assert_array_equal(races.draws.mean(), [3, np.nan])
    with pytest.raises(ValueError, match=r"cannot hold a missing value\) at index 1"):
        races.draws.median()


def test_columns_of_notation():
    assert draw_until(pd.Series(["d6", "5"]).iloc[1:], at_least=10).draws.mean().to_dict() == {1: 2}
    first, _ = winning_chances(
        draw_until(pl.Series(["d1", "3"]), at_least=3), draw_until([2], at_least=3)
    )
    assert first.to_list() == [0, 1]


def test_labels_that_disagree_are_refused():
    goals, starts = pd.DataFrame({"a": [5], "b": [9]}), pl.DataFrame({"b": [0], "a": [4]})
    with pytest.raises(ValueError, match="same labels in different places"):
        draw_until("d6", at_least=goals, start=starts)


@pytest.mark.parametrize("odd", [pd.NA, Decimal("sNaN")], ids=["NA", "sNaN"])
@pytest.mark.parametrize(
    "call",
    [
        lambda odd: draw_until(odd, at_least=9),
        lambda odd: draw_until([1, odd], at_least=9),
        lambda odd: draw_until({1: 1, 2: odd}, at_least=9).draws.median(),
        lambda odd: draw_until("d6", at_least=9, bust_on=odd),
        lambda odd: Distribution(odd),
        lambda odd: Distribution("d6").max(odd).mean(),
    ],
)
def test_no_error_comes_from_inside(call, odd):
    try:
        answer = call(odd)
    except (TypeError, ValueError) as error:
        answer = str(error)
    assert answer is pd.NA or " must be " in answer


def opened(name):
    return pickle.loads((DATA / f"pickles/{name}.pickle").read_bytes())


class TestStored:
    @pytest.mark.parametrize(
        ("name", "same"),
        [
            ("Race-absent-face", lambda: draw_until("2d6", at_least=20, bust_on=7)),
            ("Races-absent-face", lambda: draw_until(["d4", "2d6"], at_least=20, bust_on=4)),
            ("BestStop-absent-face", lambda: best_stop("d6", bust_on=[1, 4])),
            ("Pig-absent-face", lambda: Pig(12, "2d4", bust_on=2)),
            # These were stored as the weights that they were taken for.
            ("Race-icepool-deck", lambda: draw_until([1, 2, 3, 4], at_least=7)),
            ("Races-icepool-deck", lambda: draw_until([1, 2, 3, 4], at_least=[7, 8])),
            ("Races-poisson", lambda: draw_until(stats.poisson([2.0, 3.0]), at_least=10)),
        ],
    )
    def test_calls(self, name, same):
        if name == "Races-poisson":
            pytest.importorskip("numpy", "2")  # NumPy 1 cannot open the generator stored in it.
        assert opened(name) == pickle.loads(pickle.dumps(opened(name))) == same()

    def test_tables(self):
        assert opened("Distribution-poisson").sf(100) == close(stats.poisson(3).sf(100))
        assert opened("Distribution-exploding-sum").mean() == close(5.2)
        assert opened("Races-float32").draws.mean() == close([10 / 3] * 3)
        heavy, coarse = opened("Race-open"), opened("Distribution-coarse")
        assert heavy.draws.mean() == close(draw_until(stats.zipf(2.5), at_least=20).draws.mean())
        assert coarse.sf(5000) == close(Distribution(stats.nbinom(0.01, 0.006)).sf(5000))
        for ask in (heavy.total.mean, lambda: coarse.sf(20_000)):
            with pytest.raises(LimitError, match="the tail of this distribution"):
                ask()

    @pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs a later SciPy")
    def test_wrong_answers_are_now_right(self):
        assert opened("Races-vector").draws.mean().round(4).tolist() == [2.2826, 2.9206, 3.5990]
        assert opened("Races-binomial-class").draws.mean()[1] == 2
