"""Stored pickles open with the meaning that they had, even where their notation is now refused.

Run this file with the release that still took a call, to store it. It never rewrites a pickle.
"""

import copy
import io
import json
import pickle
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import DATA, pl
from twentyone import Distribution, Pig, Showdown, best_stop, draw_until
from twentyone._input import _stored

TEXTS = [
    "1d20cs>=19+5",
    "d4ro1 CS ≤ 2 + dFcs-1 + 01d%rr>=3cs2",
    "1/2*d6",
    "3/2*2d6",
    "d6/2*2",
    "10-d6/2",
    "-d6/2",
    "\ufeffＤ６ ÷ −2 + max(d4\u22152, 1) \u2013 7 / 2",  # noqa: RUF001
    "1d20ro-1",
    "d6ro7",
    "4d6rr⩾7kh3",
    "2d6ro<=9 + 2d6ro>=0dl",
    "2dFro-1",
    "3d6cs>=7 + 3d6cs<=7 + d3cs0",
    "d6ro=1!",
    "3d4rr2! + d4ro9!",
]
COLUMN = ["d6/2*2", "d6", "d20cs>=11", "3"]
LABELS = list("abcd")


def sweep(draw):
    return draw_until(draw, at_least=[[5], [9]] if isinstance(draw, list | str | dict) else 5)


CALLS = {
    **{f"text-{at}": partial(Distribution, text) for at, text in enumerate(TEXTS)},
    "computed": lambda: Distribution("d6/2*2", exact=True).repeat(2) + Distribution("d6ro7"),
    "Race": lambda: draw_until("d6/2*2", at_least=9, bust_on=2, exact=True).given("reached"),
    "Races": lambda: sweep("d6ro1!"),
    "list": lambda: sweep(COLUMN),
    "array": lambda: sweep(np.array(COLUMN)),
    "masked": lambda: sweep(np.ma.MaskedArray(COLUMN, [0, 1, 0, 0])),
    "pandas": lambda: sweep(pd.Series([*COLUMN[:3], None], LABELS, "category", "weapon")),
    "polars": lambda: sweep(pl.Series("weapon", [*COLUMN, None])),
    "xarray": lambda: sweep(xr.DataArray(COLUMN, {"weapon": LABELS})),
    "mixture": lambda: sweep({"d6ro7": [1, 2], "d6": 1, "d6ro8": 3, "d4/2*2": 2, 9: 1}),
    "Distributions": lambda: sweep(["d6/2*2", Distribution("10-d6/2")]).total,
    "BestStop": lambda: best_stop("d6/2*2", bust_on=2),
    "Pig": lambda: Pig(12, "d6/2*2", bust_on=0),
    "Showdown": lambda: Showdown("10-d6/2", bust_above=16, exact=True),
}
QUESTIONS = {
    "Distribution": lambda own: own.pmf(range(-9, 40)),
    "Race": lambda own: own.total.pmf(range(20)),
    "Races": lambda own: own.total.mean(),
    "Distributions": lambda own: own.var(),
    "BestStop": lambda own: [own.value, *own.thresholds],
    "Pig": lambda own: own.win_chance(),
    "Showdown": lambda own: own.chances,
}


def answers(own):
    """As plain data, with the kind of their container and its labels."""
    found = QUESTIONS[type(own).__name__](own)
    labels = found.to_series() if isinstance(found, xr.DataArray) else found
    numbers = found.filled(np.nan) if np.ma.isMaskedArray(found) else np.asarray(found, float)
    labels = list(labels.index) if isinstance(labels, pd.Series) else None
    return type(found).__name__, labels, numbers.tolist()


def path(name):
    return DATA / f"pickles/notation-{name}.pickle"


LOADERS = {
    "loads": pickle.loads,
    "load": lambda data: pickle.load(io.BytesIO(data)),
    "in Python": pickle._loads,
    "pandas": lambda data: pd.read_pickle(io.BytesIO(data)),
}


@pytest.mark.parametrize("load", LOADERS.values(), ids=LOADERS)
@pytest.mark.parametrize("name", CALLS)
def test_a_stored_call_gives_the_answers_that_were_stored_with_it(name, load):
    if name == "polars":
        pytest.importorskip("polars")
    if name in ("pandas", "xarray"):
        pytest.importorskip("pandas", "3")  # It stored these, and an older one cannot open them.
    opened, (*frame, numbers) = load(path(name).read_bytes())
    for own in (opened, copy.deepcopy(opened), pickle.loads(pickle.dumps(opened))):
        *own_frame, own_numbers = answers(own)
        assert own_frame == frame
        np.testing.assert_allclose(own_numbers, numbers, rtol=1e-12)


@pytest.mark.parametrize("name", CALLS)
def test_the_same_call_is_refused_when_it_is_made_anew(name):
    with pytest.raises(ValueError, match="at character"):
        CALLS[name]()


def test_only_what_is_refused_is_respelled():
    opened, _ = pickle.loads(path("list").read_bytes())
    assert repr(opened).startswith("draw_until(['d6//2*2', 'd6', '(d20>=11)', '3']")


@_stored.migrating
def strict(draw, *, exact):
    if not _stored.is_opening():
        raise ValueError("refused")
    return draw, exact


class Stored:
    def __reduce__(self):
        return partial(strict, exact=True), ([Fraction(1)],)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("kind", [pickle.Unpickler, pickle._Unpickler])
def test_only_the_call_of_an_unpickler_is_let_through(kind, protocol):
    data = pickle.dumps([Stored(), Stored(), Stored().__reduce__()], protocol)
    unpickler = kind(io.BytesIO(data))
    first, second, (function, arguments) = unpickler.load()
    assert first == second == ([1], True)
    # A task that was sent to a worker, and options from a file, are a user's calls.
    for call in (function, partial(strict, **json.loads('{"exact": true}'))):
        with pytest.raises(ValueError, match="refused"):
            call(*arguments)


if __name__ == "__main__":
    for name, make in CALLS.items():
        if not path(name).exists():
            path(name).write_bytes(pickle.dumps((make(), answers(make())), protocol=4))
