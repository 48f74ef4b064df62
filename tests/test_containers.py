"""pandas, polars, xarray, Dask and masked arrays, with the real libraries."""

import pickle
from decimal import Decimal
from fractions import Fraction
from functools import partial

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal
from support import pl
from twentyone import CountingGame, bits, counting, new21

NAN = np.nan
NUMBERS = np.array([3, 9, 1, 20, 12])
FUNCTIONS = {
    "cdf n": partial(new21.cdf, k=8, max_pts=[6, 7, 8, 9, 10]),
    "sf k": partial(new21.sf, 12, max_pts=range(6, 11)),
    "pmf max_pts": partial(new21.pmf, np.full(5, 9), 8),
    "cdf start": lambda start: new21.cdf(21, 17, 10, start=start),
    "exact": partial(new21.cdf, 12, 8, exact=True),
    "ppf": partial(new21.ppf, 0.5, 17),
    "isf": partial(new21.isf, 0.1, max_pts=6),
    "mean": partial(new21.mean, 17),
    "var": partial(new21.var, 17),
    "std": partial(new21.std, 17),
    "expected_draws": partial(new21.expected_draws, 17),
    "rvs": partial(new21.rvs, max_pts=1),
    "bits.winner": bits.winner,
    "counting.winner": partial(counting.winner, 21),
    "game.winner": CountingGame().winner,
    "game.grundy": CountingGame().grundy,
}
CONTAINERS = {
    "Series": lambda x: pd.Series(x, list("abcde")),
    "nullable": lambda x: pd.Series(x, dtype="UInt8"),
    "arrow": lambda x: pd.Series(x, dtype="int64[pyarrow]"),
    "categorical": lambda x: pd.Series(x, dtype="category"),
    "Index": pd.Index,
    "DataFrame": lambda x: pd.DataFrame([x, x]),
    "polars": pl.Series,
    "DataArray": lambda x: xr.DataArray(x, dims="x"),
    "lazy DataArray": lambda x: xr.DataArray(x, dims="x").chunk(2),
    "dask": lambda x: da.from_array(x, 2),
    "masked": np.ma.MaskedArray,
}
WITH_A_GAP = {
    "nullable": lambda x: pd.Series(x, dtype="Int64"),
    "arrow": lambda x: pd.Series(x, dtype="uint8[pyarrow]"),
    "object": lambda x: pd.Series(x, dtype=object),
    "float": lambda x: pd.Series(x, dtype=float),
    "categorical": lambda x: pd.Series(x, dtype="category"),
    "Index": lambda x: pd.Index(x, dtype="Int16"),
    "polars": pl.Series,
    "masked": lambda x: np.ma.masked_equal([value or -7 for value in x], -7),
    "masked dask": lambda x: da.from_array(np.ma.masked_equal([value or -7 for value in x], -7), 2),
}

each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


@each_function
@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_the_same_kind_comes_out(function, wrap):
    container, expected = wrap(NUMBERS), function(NUMBERS)
    result = function(container)
    assert type(result) is type(container)
    assert getattr(result, "chunks", None) == getattr(container, "chunks", None)
    values = np.asarray(result.to_list() if type(result) is pl.Series else result)
    assert (values == expected).all()


@each_function
@pytest.mark.parametrize("wrap", WITH_A_GAP.values(), ids=WITH_A_GAP)
def test_a_missing_value_stays_missing(function, wrap):
    result = function(wrap([3, None, 1, 20, 12]))
    result = result.compute() if isinstance(result, da.Array) else result
    got = result.to_list() if type(result) is pl.Series else result.tolist()
    assert pd.isna(got.pop(1))
    assert got == np.delete(function(NUMBERS), 1).tolist()


@each_function
def test_expressions_in_eager_and_lazy_frames(function):
    frame, expression = pl.DataFrame({"x": NUMBERS}), function(pl.col("x"))
    assert frame.select(expression)["x"].to_list() == function(NUMBERS).tolist()
    lazy = frame.lazy().with_columns(y=expression)
    assert lazy.collect_schema()["y"] == lazy.collect()["y"].dtype


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, xr.DataArray, np.ma.array, da.from_array])
def test_any_byte_but_zero_is_true(function, wrap):
    truths = np.array([255, 2, 1, 128, 3], np.uint8).view(bool)
    got, wanted = (FUNCTIONS[function](wrap(own)) for own in (truths, np.ones(5, int)))
    assert np.asarray(got).tolist() == np.asarray(wanted).tolist()


@pytest.mark.parametrize("function", ["cdf n", "ppf", "bits.winner"])
def test_a_signalling_nan_is_missing(function):
    column = pd.Series([3, 9, Decimal("sNaN"), 20, 12])
    assert FUNCTIONS[function](column).isna().tolist() == [False, False, True, False, False]


def test_labels_that_are_not_aligned_must_agree():
    n, k = (
        pd.DataFrame({"a": [21, 20], "b": [19, 18]}),
        pd.DataFrame({"a": [17, 16], "b": [15, 14]}),
    )
    for convert in (pa.Table.from_pandas, pl.from_pandas, partial(dd.from_pandas, npartitions=1)):
        assert_frame_equal(new21.cdf(n, convert(k), 10), new21.cdf(n, k, 10))
        for first in (n, convert(n), xr.DataArray(n)):
            with pytest.raises(ValueError, match="the same labels in different places"):
                new21.cdf(first, convert(k[["b", "a"]]), 10)
    with pytest.raises(ValueError, match="k and n have the same labels in different places"):
        new21.cdf(n["a"][::-1], dd.from_pandas(k["a"], npartitions=1), 10)


def test_a_mask_or_a_table_is_not_lost_in_a_list():
    with pytest.raises(TypeError, match="n is a list, which drops its masks"):
        new21.cdf([np.ma.array([20, 21], mask=[0, 1])], 17, 10)
    with pytest.raises(TypeError, match=r"sizes must be .* but got a table"):
        counting.Heaps(pd.DataFrame([[3, 4, 5]]))


def test_known_values():
    winners = bits.winner(pd.Series([2**53 + 1, None], dtype="Int64"))
    assert_series_equal(winners, pd.Series([2, None], dtype="Int8"))
    assert new21.cdf(pl.Series([2, 2]), pl.Series([2, None]), 2).to_list() == [0.75, None]
    empty = new21.cdf(xr.DataArray(np.empty((0, 0), int)), 17, 10)
    assert (empty.shape, empty.dtype) == ((0, 0), np.float64)


class TestPandas:
    @pytest.mark.parametrize(
        "indexes",
        [
            ("abc", "abc", "abc"),
            ("cba", "abd", "eb"),
            ("aab", "ab", "ba"),
            ("", "ab", "b"),
            ("ba", "ba", "abc"),
        ],
    )
    def test_series_align_as_in_arithmetic(self, indexes):
        n, k, w = (
            pd.Series(np.arange(len(i)) + low, pd.Index(list(i), str))
            for i, low in zip(indexes, (20, 16, 8), strict=True)
        )
        zero = 0 * n + 0 * k + 0 * w
        aligned = (n + 0 * k + 0 * w, 0 * n + k + 0 * w, 0 * n + 0 * k + w)
        expected = pd.Series(new21.cdf(*(s.to_numpy() for s in aligned)), zero.index)
        assert_series_equal(new21.cdf(n, k, w), expected)

    def test_alignment_passes_no_integer_through_a_float(self):
        target = pd.Series([2**53 + 1, 2**53 + 2], ["a", "b"])
        winners = counting.winner(target, pd.Series([1, 1], ["a", "c"]))
        assert_series_equal(winners, pd.Series([2, None, None], list("abc"), "Int8"))

    def test_frames_align_on_both_axes_and_series_meet_columns(self):
        n = pd.DataFrame({"x": [20, 21], "y": [22.0, 23.0]}, ["a", "b"])
        k = pd.DataFrame({"y": [17, 18], "z": [1, 2]}, ["b", "c"])
        w = pd.Series({"y": 10, "x": 6})
        result = new21.cdf(n, k, w)
        assert_frame_equal(result.isna(), (n + k + w).isna())
        assert result.loc["b", "y"] == new21.cdf(23, 17, 10)

    def test_mixed_columns_keep_every_bit(self):
        frame = pd.DataFrame(
            {
                "i": [2**53 + 1],
                "f": [1.0],
                "u": np.array([2**64 - 1], "u8"),
                "gap": pd.array([None], "Int8"),
            }
        )
        assert bits.winner(frame).iloc[0].tolist() == [2, 1, 2, pd.NA]

    @pytest.mark.parametrize(
        ("given", "floats", "integers"),
        [
            ("int32", "float64", "int8"),
            ("Int64", "Float64", "Int8"),
            ("float32[pyarrow]", "double[pyarrow]", "int8[pyarrow]"),
        ],
    )
    def test_the_storage_is_kept(self, given, floats, integers):
        series = pd.Series([3, 4], dtype=given, name="x")
        assert (new21.mean(series, 6).dtype, bits.winner(series).dtype) == (floats, integers)
        assert new21.mean(series.to_frame(), 6).dtypes.tolist() == [floats]

    @pytest.mark.skipif(not hasattr(pd, "col"), reason="needs pandas 3")
    def test_expressions(self):
        frame = pd.DataFrame({"n": [21, 20], "k": pd.array([17, None])}, ["a", "b"])
        n, k = pd.col("n"), pd.col("k")
        result = frame.assign(p=new21.cdf(n, k, 10), q=new21.cdf(frame["n"], k.max(), 10) > 0.7)
        assert_series_equal(result["p"], new21.cdf(frame["n"], frame["k"], 10), check_names=False)
        assert result["q"].tolist() == [True, False]
        with pytest.raises(ValueError, match="max_pts must be"):
            new21.cdf(n, k, 0)
        with pytest.raises(TypeError, match="k must have values of its own"):
            new21.sweep(21, k, 10)

    def test_names_and_lone_values(self):
        x, y = pd.Series([1], name="x"), pd.Series([1], name="y")
        assert (new21.mean(x, x).name, new21.mean(x, y).name) == ("x", None)
        assert_index_equal(
            bits.winner(pd.RangeIndex(2, name="i")), pd.Index([2, 1], "int8", name="i")
        )
        assert new21.mean(pd.NA, 6) is pd.NA
        assert bits.winner(pd.array([1, None])).tolist() == [1, pd.NA]


class TestPolars:
    def test_several_columns_and_streaming(self):
        frame = pl.DataFrame({"n": [21, 20, None] * 100_000, "k": [17, None, 3] * 100_000})
        query = frame.lazy().with_columns(p=new21.cdf(pl.col("n"), pl.col("k"), pl.lit(10)))
        expected = [new21.cdf(21, 17, 10), None, None] * 100_000
        assert (
            query.collect()["p"].to_list()
            == query.collect(engine="streaming")["p"].to_list()
            == expected
        )

    def test_what_lies_under_a_null_is_not_checked(self):
        hidden = pl.Series([-5, 6]).set(pl.Series([True, False]), None)
        assert new21.mean(1, hidden).to_list() == [None, 3.5]

    def test_wide_and_odd_dtypes(self):
        assert bits.winner(pl.Series([2**100 + 1, None], dtype=pl.Int128)).to_list() == [2, None]
        assert bits.winner(pl.Series([2**63 + 1, None], dtype=pl.UInt64)).to_list() == [2, None]
        assert bits.winner(pl.Series([True, None])).to_list() == [1, None]
        assert bits.winner(pl.Series([None])).to_list() == [None]
        assert new21.cdf(pl.Series([Decimal("6.5")]), 1, 10, exact=True).to_list() == [
            Fraction(3, 5)
        ]

    def test_nan_is_null_only_where_it_must_be(self):
        assert new21.cdf(pl.Series([NAN]), 1, 10).is_nan().to_list() == [True]
        assert new21.ppf(pl.Series([NAN]), 1, 10).to_list() == [None]

    def test_groups_get_their_own_samples(self):
        frame = pl.DataFrame({"group": [0, 1] * 50, "k": 10**9})
        samples = frame.select(new21.rvs(pl.col("k"), 10**9, rng=0).over("group"))
        assert samples["k"].n_unique() == 100

    @pytest.mark.parametrize("engine", ["in-memory", "streaming"])
    def test_samples_are_a_pure_function_of_the_seed(self, engine):
        frame = pl.LazyFrame({"group": [0, 1, 2] * 50, "k": 10**9})
        samples = new21.rvs(pl.col("k"), 10**9, rng=1)
        query = frame.select(whole=samples, grouped=samples.over("group"))
        first, second = query.collect(engine=engine), query.collect(engine=engine)
        assert first.equals(second)
        assert first["whole"].equals(query.collect()["whole"])
        assert first["grouped"].n_unique() == 150
        sums = frame.group_by("group").agg(samples.sum()).collect(engine=engine)
        assert sums["k"].n_unique() == 3
        both = frame.with_columns(j="k").select(new21.rvs(pl.col("k", "j"), 10**9, rng=1))
        assert both.filter(k=pl.col("j")).collect(engine=engine).height == 0
        assert frame.clear().select(samples).collect(engine=engine).height == 0

    @pytest.mark.parametrize("engine", ["in-memory", "streaming"])
    def test_rows_that_were_dropped_are_not_checked(self, engine):
        frame, m = pl.LazyFrame({"m": [10, 0, 6]}), pl.col("m")
        for kept in (frame.filter(m > 0), frame.join(pl.LazyFrame({"m": [6, 10]}), on="m")):
            assert kept.filter(new21.cdf(21, 17, m) > 0.5).collect(engine=engine).height == 2

    @pytest.mark.parametrize("function", [new21.mean, partial(new21.rvs, rng=1)])
    def test_a_scalar_expression_broadcasts(self, function):
        frame, scalar = pl.DataFrame({"k": [15, 17, 16]}), function(pl.col("k").max(), 1)
        assert frame.with_columns(p=scalar)["p"].to_list() == [17] * 3
        assert frame.select(scalar)["k"].to_list() == [17]
        assert frame.select(function(pl.lit(3), pl.col("k") // 15)).height == 3


class TestXarrayAndDask:
    @pytest.mark.parametrize("join", ["inner", "outer", "left", "right", "exact"])
    def test_datasets_join_as_in_arithmetic(self, join):
        n = xr.Dataset({"a": ("x", [20, 21]), "b": ("x", [21, 22])}, {"x": [1, 2]})
        k = xr.Dataset({"b": ("x", [16, 17]), "c": 5}, {"x": [1, 2]})
        with xr.set_options(arithmetic_join=join):
            result = new21.cdf(n, k, 10)
            xr.testing.assert_identical(result.isnull(), (n + k).isnull())
        assert result["b"][1] == new21.cdf(22, 17, 10)

    def test_a_join_passes_no_integer_through_a_float(self):
        n, k = xr.DataArray([2**53 + 1], {"x": [1]}), xr.DataArray([2**53, 1], {"x": [1, 2]})
        with xr.set_options(arithmetic_join="outer"):
            np.testing.assert_array_equal(new21.pmf(n, k, 1), [0, NAN])

    def test_broadcasting_can_be_turned_off(self):
        x, y = xr.DataArray([6, 8], dims="x"), xr.DataArray([6, 8], dims="y")
        with xr.set_options(arithmetic_broadcast=False):
            assert new21.cdf(x, x, [6, 8]).dims == ("x",)
            for other in (y, y.to_dataset(name="a"), np.ones((1, 2))):
                with pytest.raises(ValueError, match="broadcasting is disabled"):
                    new21.mean(x, other)

    @pytest.mark.skipif("arithmetic_compat" not in xr.get_options(), reason="needs a later xarray")
    def test_conflicting_coordinates_are_treated_as_in_arithmetic(self):
        a, b = (xr.DataArray([6], {"label": label}, "x") for label in "ab")
        with xr.set_options(arithmetic_compat="override"):
            assert new21.mean(a, b).coords.equals((a + b).coords)
        with (
            xr.set_options(arithmetic_compat="equals"),
            pytest.raises(ValueError, match="conflict"),
        ):
            new21.mean(a, b)

    def test_a_range_passes_through_no_float(self):
        k = da.from_array(np.array([2**63 - 1]))
        assert new21.pmf(range(2**63 - 2, 2**63 + 1), k, 1).compute().tolist() == [0, 1, 0]

    def test_a_lazy_scalar(self):
        assert new21.cdf(da.arange(22).max(), 17, 10).compute() == new21.cdf(21, 17, 10)
        assert new21.rvs(da.arange(22).max(), 1).compute() == 21

    def test_dimensions_broadcast_by_name_and_labels_intersect(self):
        k = xr.DataArray(
            [15, 16, 17], {"k": ("k", [15, 16, 17], {"units": "points"})}, attrs={"a": 1}
        )
        result = new21.cdf(k.sel(k=[17, 16]) + 4, k, xr.DataArray([6, 10], dims="die"))
        assert result.sizes == {"k": 2, "die": 2}
        assert result.sel(k=17)[1] == new21.cdf(21, 17, 10)
        assert (result.attrs, result.k.attrs, k.attrs) == ({}, {"units": "points"}, {"a": 1})

    def test_datasets_and_single_values(self):
        means = new21.mean(1, xr.Dataset({"a": ("x", [6]), "b": 4}))
        xr.testing.assert_identical(means, xr.Dataset({"a": ("x", [3.5]), "b": 2.5}))
        assert bits.winner(xr.DataArray(8)).dtype == np.int8

    def test_nothing_is_computed_until_asked(self):
        def fail(block):
            raise AssertionError

        lazy = new21.ppf(0.5, da.ones(10, chunks=5).map_blocks(fail, meta=np.empty(0)), 10)
        assert (lazy.dtype, lazy.chunks) == (np.int64, ((5, 5),))

    def test_chunks_broadcast_and_graphs_pickle(self):
        n, k = np.arange(30)[:, None], np.arange(20)
        lazy = new21.cdf(da.from_array(n, 7), da.from_array(k, 6), k + 1)
        assert (lazy.compute() == new21.cdf(n, k, k + 1)).all()
        winners = CountingGame(29).winner(da.from_array(n, 7))
        assert (pickle.loads(pickle.dumps(winners)).compute() == CountingGame(29).winner(n)).all()

    def test_each_chunk_has_its_own_samples(self):
        k = da.full(100, 10**12, chunks=10)
        samples = new21.rvs(k, 10**12, size=(2, 100), rng=1).compute()
        assert len(np.unique(samples)) == 200
        assert (samples == new21.rvs(k, 10**12, size=(2, 100), rng=1).compute()).all()


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("n", [np.array([21, 20]), np.ma.MaskedArray([21, 20], [False, True])])
def test_a_masked_out_is_left_as_a_ufunc_leaves_it(n, hard):
    out, added = (np.ma.MaskedArray([0.0, 0.0], True, hard_mask=hard) for _ in range(2))
    np.add(n, 1, out=added)
    assert new21.cdf(n, 17, 10, out=out) is out
    assert np.ma.getmaskarray(out).tolist() == np.ma.getmaskarray(added).tolist()
    assert (out[0], out.hardmask) == (new21.cdf(21, 17, 10), hard)


def test_containers_as_the_axes_of_a_sweep():
    expected = new21.sweep([21, NAN], [NAN, 17], [6, 10])
    axes = pd.Series([21, None], dtype="Int64"), np.ma.masked_less([-1, 17], 0), pl.Series([6, 10])
    np.testing.assert_array_equal(new21.sweep(*axes), expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: new21.mean(1, pd.Series([6, 0], dtype="Int8")),
            ValueError,
            "max_pts .* 0 at index 1",
        ),
        (lambda: new21.mean(pd.Series(["1", None]), 6), TypeError, "k must be"),
        (lambda: new21.mean(pl.Series(["1"]), 6), TypeError, "k must hold real numbers"),
        (
            lambda: new21.mean(pd.DataFrame({"a": [1], "b": pd.to_datetime([0])}), 6),
            TypeError,
            "k must be",
        ),
        (
            lambda: new21.mean(pd.Series([1, 2]), [[6], [8]]),
            ValueError,
            r"max_pts has shape \(2, 1\)",
        ),
        (lambda: new21.mean(pd.Series([1]), range(2**63 + 4)), ValueError, "max_pts has shape"),
        (lambda: new21.mean(pl.Series([1, 2]), [6, 7, 8]), ValueError, r"max_pts has shape \(3,\)"),
        (lambda: new21.mean(xr.DataArray([1, 2]), [[6], [8]]), ValueError, "max_pts has shape"),
        (lambda: new21.rvs(pd.Series([1, 2]), 6, size=(3, 2)), ValueError, "size has shape"),
        (lambda: new21.mean(pd.Series([1]), pl.Series([6])), TypeError, "do not align"),
        (lambda: new21.ppf(xr.DataArray([NAN]), 1, 6), ValueError, "q .* NaN"),
        (lambda: new21.mean(da.ones(3), [6, 6, 0]), ValueError, "max_pts .* at index 2"),
        (lambda: new21.mean(da.ones(3), [6, 6]), ValueError, "do not broadcast"),
        (lambda: new21.mean(pl.col("k"), 0), ValueError, "max_pts must be"),
        (lambda: new21.mean(pl.col("k"), None), TypeError, "max_pts must be"),
        (lambda: new21.cdf(da.ones(3), 1, 6, out=np.empty(3)), TypeError, "out cannot be filled"),
        (lambda: bits.winner(pa.array([2**53 + 1, None])), TypeError, "may be rounded"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
