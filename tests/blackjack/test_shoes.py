"""The labels of shoes say which card is which, whatever holds them."""

import io
from collections import namedtuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from support import pl
from twentyone.blackjack import Game

CARDS = ["A", *map(str, range(2, 11))]
WORDS = ["Aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens"]
ORDER = [9, 1, 2, 4, 3, 5, 6, 7, 8, 0]
# Ten shoes, so that the shape does not tell the shoes from the cards.
SHOES = np.array([24] * 9 + [96]) - 3 * np.tri(10, dtype=int)
GAME = Game(max_hands=1)


@pytest.fixture(scope="module")
def wanted():
    def gone(shoe):
        return dict(zip(CARDS, [24] * 9 + [96] - shoe, strict=True))

    return [Game(max_hands=1, removed=gone(shoe)).expected_value() for shoe in SHOES]


def array(frame):
    return xr.DataArray(frame.to_numpy(), {"value": list(frame)}, ("shoe", "value"))


def from_csv(frame):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)))


HOLDERS = {
    "pandas": lambda frame: frame,
    "CSV": from_csv,
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "Table": pa.Table.from_pandas,
    "RecordBatch": pa.RecordBatch.from_pandas,
    "Dask": lambda frame: dd.from_pandas(frame, npartitions=2),
    "structured": lambda frame: frame.to_records(index=False),
    "records": lambda frame: list(frame.to_records(index=False)),
    "mapping": lambda frame: frame.to_dict("list"),
    "mappings": lambda frame: frame.to_dict("records"),
    "Series": lambda frame: [row for _, row in frame.iterrows()],
    "Dataset": xr.Dataset.from_dataframe,
    "DataArray": lambda frame: array(frame).rename(value="card"),
    "cards first": lambda frame: array(frame).rename(value="card").T,
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("names", [CARDS, WORDS, None])
def test_labels_are_read_and_default_ones_go_by_position(holder, names, wanted):
    frame = pd.DataFrame(SHOES, columns=names or list("0123456789"))
    shoes = HOLDERS[holder](frame.iloc[:, ORDER] if names else frame)
    assert np.asarray(GAME.expected_values(shoes)).tolist() == wanted


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([f"n_{card}" for card in CARDS[::-1]], "but got 'n_10'"),
        (list("9876543210"), "but got '0'"),
        (["K", *CARDS[1:]], "'K' and '10' of shoes name one value"),
    ],
)
def test_a_label_that_is_not_understood_is_named(holder, names, message):
    with pytest.raises(ValueError, match=message):
        GAME.expected_values(HOLDERS[holder](pd.DataFrame(SHOES, columns=names)))


def test_the_cards_may_lie_along_any_axis(wanted):
    frame = pd.DataFrame(SHOES, columns=CARDS).iloc[:, ORDER]
    for shoes in (
        frame.T,
        array(frame).T.assign_coords(shoe=range(1, 11)),
        xr.DataArray(frame.to_numpy().T, {"name": ("x", list(frame))}, ("x", "y")),
        xr.Variable(("card", "shoe"), SHOES.T),
        xr.DataArray(SHOES),
        pl.DataFrame(SHOES, orient="row"),
        [namedtuple("Shoe", WORDS[::-1])(*shoe[::-1]) for shoe in SHOES],
    ):
        assert np.asarray(GAME.expected_values(shoes)).tolist() == wanted
    assert GAME.expected_values(dd.from_pandas(frame.iloc[0], sort=False)) == wanted[0]


def test_shoes_that_could_be_read_either_way_are_refused():
    for shape in [(10, 10), (10, 13), ()]:
        with pytest.raises(ValueError, match=r"one dimension of 10 cards"):
            GAME.expected_values(xr.DataArray(np.full(shape, 24), dims=("x", "y")[: len(shape)]))
    for library in (pd, pl):
        with pytest.raises(TypeError, match="a Series of lists"):
            GAME.expected_values(library.Series(SHOES.tolist()))
