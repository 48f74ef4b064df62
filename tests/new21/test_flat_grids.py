"""Flat columns that hold a grid share tables, as the grid does. Those that nearly do must not."""

import itertools

import numpy as np
import pandas as pd
import pytest
from twentyone import new21

AXES = np.arange(90, 290, 4), np.arange(70, 170, 2), np.arange(64, 112)


def shuffled(function, columns, **options):
    """The answers cell by cell, which differ from those of the tables in some last bits."""
    order = np.random.default_rng(0).permutation(len(columns[0]))
    return function(*(column[order] for column in columns), **options)[np.argsort(order)]


def flat(order=(0, 1, 2)):
    return [column.transpose(order).flatten() for column in np.meshgrid(*AXES, indexing="ij")]


@pytest.mark.parametrize("stat", ["cdf", "sf", "pmf"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_every_order_has_the_bits_of_the_sweep(instruction_set, stat, order):
    function, sweep = getattr(new21, stat), new21.sweep(*AXES, stat=stat).transpose(order).ravel()
    by_cells = shuffled(function, flat(order))
    assert (by_cells != sweep).any()
    np.testing.assert_allclose(by_cells, sweep, rtol=2e-15, atol=0)
    assert (function(*flat(order)) == sweep).all()


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a,
        np.asfortranarray,
        lambda a: a.astype(np.int16),
        lambda a: a.astype(np.float32).ravel()[::-1],
        lambda a: np.tile(a.ravel(), 3),
    ],
)
def test_layouts_and_types(form):
    sweep = new21.sweep(*AXES, start=3).transpose(1, 0, 2)
    columns = [form(column) for column in np.meshgrid(*AXES)]
    wanted = sweep[tuple(np.searchsorted(AXES[at], columns[at]) for at in (1, 0, 2))]
    assert (new21.cdf(*columns, start=np.full_like(columns[0], 3), threads=3) == wanted).all()


def test_a_cross_join_with_a_table_of_games():
    rng = np.random.default_rng(0)
    games = pd.DataFrame({"k": np.sort(rng.integers(99, 130, 200)), "w": rng.integers(64, 70, 200)})
    totals = pd.DataFrame({"n": range(-1800, 200)})
    grid = new21.cdf(totals.to_numpy(), games["k"].to_numpy(), games["w"].to_numpy())
    rows = totals.merge(games, how="cross")
    np.testing.assert_allclose(new21.cdf(rows["n"], rows["k"], rows["w"]), grid.ravel(), rtol=2e-15)


@pytest.mark.parametrize("argument", range(3))
@pytest.mark.parametrize("cell", [0, 1, 47, 48, 2047, 2048, 2400, 61_234, -1])
def test_one_cell_out_of_line(argument, cell):
    for number in (111, np.nan):
        columns = [column.astype(float) for column in flat()]
        columns[argument][cell] = number + (columns[argument][cell] == number)
        np.testing.assert_array_equal(new21.cdf(*columns), shuffled(new21.cdf, columns))


def test_a_missing_cell_is_not_taken_for_its_placeholder():
    n, k, w = flat()
    w = w - 63.0
    w[4800] = np.nan
    assert np.flatnonzero(np.isnan(new21.cdf(n, k, w))).tolist() == [4800]


def test_a_wrong_cell_is_named():
    n, k, w = flat()
    w[5000], out = 0, np.full(len(w), 7.0)
    for options in ({}, {"out": out}):
        with pytest.raises(ValueError, match="but got 0 at index 5000"):
            new21.cdf(n, k, w, **options)
    assert (out == 7).all()


def test_random_products():
    rng = np.random.default_rng(21)
    for _ in range(40):
        shape = rng.integers(1, 40, 4) + np.array([0, 0, 0, 10])
        shape[rng.integers(3)] = rng.integers(1, 3)
        own_shapes = np.where(rng.random((3, 4)) < 0.4, shape, 1)
        columns = [np.broadcast_to(rng.integers(1, 90, own), shape).ravel() for own in own_shapes]
        np.testing.assert_allclose(new21.sf(*columns), shuffled(new21.sf, columns), rtol=2e-15)
