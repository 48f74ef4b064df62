"""Laws that hold for every game, on seeded random ones."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import TOP
from twentyone import new21


@st.composite
def games(draw, widest):
    max_pts = draw(st.integers(1, min(widest, 2 ** draw(st.integers(1, 63)))))
    blocks = draw(st.sampled_from([1, 3, 40, 10**6]))
    return draw(st.integers(1, min(blocks * max_pts, TOP - max_pts + 1))), max_pts


def scattered(cells, top, seed=0):
    rng = np.random.default_rng(seed)
    w = np.exp(rng.uniform(0, np.log(top), cells)).astype(np.int64)
    k = (w * rng.exponential(3, cells)).astype(np.int64)
    return k + rng.integers(-1, w + 1), k, w


@given(games(10**5))
def test_whole_distributions(game):
    k, max_pts = game
    n = np.arange(max_pts) + k
    cdf, sf, pmf = new21.cdf(n, *game), new21.sf(n, *game), new21.pmf(n, *game)
    assert np.abs(cdf + sf - 1).max() < 1e-15
    assert pmf.sum() == pytest.approx(1, abs=2e-15)
    assert (np.diff(cdf) > 0).all()
    assert (cdf[-1], sf[-1]) == (1.0, 0.0)
    assert (new21.ppf(cdf, *game) == n).all()
    assert (new21.isf(sf, *game) == n).all()
    overshoot = pmf @ (n - k)
    assert new21.mean(*game) == pytest.approx(k + overshoot, rel=1e-13)
    assert new21.var(*game) == pytest.approx(pmf @ (n - k - overshoot) ** 2, rel=1e-13)


@given(games(TOP), st.floats(0, 1), st.booleans())
def test_quantiles_bracket_q_in_both_tails(game, q, tiny):
    q = q**20 if tiny else q
    slack = 1e-14 * q
    n = new21.ppf(q, *game)
    assert new21.cdf(n - 1, *game) - slack <= q <= new21.cdf(n, *game) + slack
    assert new21.ppf([q], *game).tolist() == [n]
    n = new21.isf(q, *game)
    assert new21.sf(n, *game) - slack <= q <= new21.sf(n - 1, *game) + slack
    assert new21.isf([q], *game).tolist() == [n]


@given(games(10**6), st.integers(-(10**12), 10**12), st.floats(0, 1))
def test_start_shifts_the_totals(game, start, q):
    k, max_pts = game
    n = new21.ppf(q, k, max_pts)
    assert new21.ppf(q, k + start, max_pts, start=start) == n + start
    assert new21.pmf(n + start, k + start, max_pts, start=start) == new21.pmf(n, k, max_pts)
    assert new21.var([k + start], max_pts, start=[start]) == new21.var(k, max_pts)


@pytest.mark.parametrize("stat", [new21.cdf, new21.sf, new21.pmf])
def test_probabilities_stay_in_range_and_match_the_scalar_call(instruction_set, stat):
    n, k, w = scattered(50_000, 1e17)
    for totals in (n, k, k + w - 2):
        chances = stat(totals, k, w)
        assert ((chances >= 0) & (chances <= 1)).all()
    scalars = map(stat, n[:3000].tolist(), k.tolist(), w.tolist())
    assert list(scalars) == stat(n, k, w)[:3000].tolist()


@pytest.mark.parametrize("stat", ["cdf", "sf", "pmf"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_every_axis_order_of_a_grid(instruction_set, stat, order):
    axes = np.arange(-3, 190), np.arange(-2, 95), np.array([1, 2, 3, 5, 9, 31, 63, 64, 65, 70, 99])
    function = getattr(new21, stat)
    sparse = [a.transpose(order) for a in np.meshgrid(*axes, indexing="ij", sparse=True)]
    grid, starts = function(*sparse, start=1), np.ones(np.broadcast(*sparse).shape)
    # A start that varies keeps the tables out.
    starts[0, 0, 0] = 0
    one_by_one = function(*sparse, start=starts)
    np.testing.assert_allclose(grid.flat[1:], one_by_one.flat[1:], rtol=2e-15, atol=0)
    assert (new21.sweep(*axes, stat=stat, start=1).transpose(order) == grid).all()


@pytest.mark.parametrize(
    "shapes",
    [
        [(300, 1), (1, 200), (1, 200)],
        [(300, 1, 1), (1, 100, 1), (3,)],
        [(20, 15, 1, 1), (1, 1, 8, 25), ()],
        [(20, 1, 15, 1), (1, 8, 1, 25), (1, 8, 1, 1)],
        [(300, 1), (1, 200), (300, 1)],
        [(300, 1, 5), (1, 200, 5), (5,)],
    ],
)
def test_other_patterns_of_broadcasting(shapes):
    rng = np.random.default_rng(1)
    arguments = [rng.integers(1, 40, shape) for shape in shapes]
    full = np.broadcast_arrays(*arguments)
    expected = new21.cdf(*(a.ravel() for a in full)).reshape(full[0].shape)
    assert (new21.cdf(*arguments) == expected).all()
    assert (new21.cdf(*arguments, out=np.empty(expected.shape, order="F")) == expected).all()
    assert (new21.cdf(*arguments, out=np.empty((2, *expected.shape))) == expected).all()


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_threads_change_no_bit(threads):
    n, k, w = scattered(300_000, 1e6)
    q = np.linspace(0, 1, len(n))
    calls = [
        lambda t: new21.cdf(n, k, w, threads=t),
        lambda t: new21.std(k, w, threads=t),
        lambda t: new21.ppf(q, k, w, threads=t),
        lambda t: new21.rvs(k, w, rng=5, threads=t),
        lambda t: new21.sweep(range(301), range(101), range(60, 127), threads=t),
    ]
    for call in calls:
        assert call(threads).tobytes() == call(1).tobytes()


@pytest.mark.parametrize("game", [(1, 6), (17, 10), (3, 100), (100, 100), (250, 100), (10**15, 20)])
@pytest.mark.parametrize("copies", [1, 2])
def test_samples_follow_pmf(game, copies):
    k, max_pts = game
    counts = np.bincount(
        new21.rvs([k] * copies, max_pts, (200_000, 2), rng=21).ravel() - k, minlength=max_pts
    )
    expected = 400_000 * new21.pmf(np.arange(max_pts) + k, *game)
    assert stats.chisquare(counts, expected).pvalue > 1e-4


@pytest.mark.parametrize("game", [(1, 6), (17, 10), (100, 100), (2500, 2000), (5, 1), (-3, 4)])
def test_one_game_is_looked_up_with_the_same_results(game):
    k, max_pts = game
    n, many = np.arange(20_000) % (max_pts + 4) + k - 2, np.full(20_000, k)
    for stat in (new21.cdf, new21.sf, new21.pmf):
        assert (stat(n, k, max_pts) == stat(n, many, max_pts)).all()
    q = np.concatenate([np.linspace(0, 1, 10_000), new21.cdf(n[:10_000], *game)])
    for stat in (new21.ppf, new21.isf):
        assert (stat(q, k, max_pts) == stat(q, many, max_pts)).all()


def test_samples_of_a_huge_game_use_every_bit():
    samples = new21.rvs(10**18, 10**18, size=20_000, rng=1)
    assert len(np.unique(samples)) == len(samples)
    assert stats.chisquare(np.bincount(samples % 64)).pvalue > 1e-4
    assert stats.kstest(new21.cdf(samples, 10**18, 10**18), "uniform").pvalue > 1e-4


def test_samples_follow_the_generator():
    generator = np.random.default_rng(3)
    first, second = (new21.rvs(17, 10, 50, rng=generator) for _ in range(2))
    assert (first == new21.rvs(17, 10, 50, rng=3)).all()
    assert (first != second).any()
    assert new21.rvs([10, 1000], 6, size=(3, 2), rng=0).shape == (3, 2)
    assert new21.rvs(5, 6, start=9) == 9


@pytest.mark.parametrize("top", [1e3, 1e6, 1e11])
def test_quantiles_beside_a_step(instruction_set, top):
    """Where a crossing found in floats could round to the wrong total."""
    n, k, w = scattered(20_000, top)
    n = np.clip(n, k, k + np.where(k > 0, w, 1) - 1)
    step, below = new21.pmf(n, k, w), new21.cdf(n - 1, k, w)
    for share in (1e-4, 1e-3, 2e-3, 0.5, 1 - 2e-3, 1 - 1e-3, 1 - 1e-4):
        clear = min(share, 1 - share) * step > 1e-14
        assert clear.sum() > 5000
        q = np.minimum(below + share * step, 1)
        assert (new21.ppf(q, k, w) == n)[clear].all()
        assert (new21.isf(1 - q, k, w) == n)[clear].all()


def test_quantiles_of_huge_games_match_the_scalar_call(instruction_set):
    _, k, w = scattered(3000, 1e17)
    q = np.random.default_rng(0).random(len(k)) ** np.resize([1, 1, 30], len(k))
    for stat in (new21.ppf, new21.isf):
        assert list(map(stat, q.tolist(), k.tolist(), w.tolist())) == stat(q, k, w).tolist()


def test_one_float_or_two_for_a_count_give_the_same_bits(instruction_set):
    """Below 2^46 a tile has one, unless it holds a larger game. Block edges test the quotient."""
    rng = np.random.default_rng(0)
    w = rng.integers(2**40, 2**46, 6400) >> rng.integers(0, 5, 6400)
    k = np.minimum(rng.integers(1, 19, 6400), (2**46 - 4) // w) * w + rng.integers(-1, 3, 6400)
    n, mixed = k + rng.choice([0, 1, 2**30], 6400), np.where(np.arange(6400) % 64, k, TOP)
    for stat in (new21.cdf, new21.sf, new21.pmf):
        assert (stat(n, k, w) == stat(n, mixed, w))[mixed == k].all()


@pytest.mark.parametrize("cells", [1, 10, 16, 17, 48, 49, 64, 65, 1000])
def test_short_arrays_have_the_bits_of_long_ones(cells):
    n, k, w = scattered(3000, 1e6)
    q = np.linspace(0, 1, len(n))
    for stat, *first in [(new21.cdf, n), (new21.pmf, n), (new21.isf, q), (new21.var,)]:
        columns = (*first, k, w)
        short = stat(*(column[-cells:].reshape(1, -1) for column in columns))
        np.testing.assert_array_equal(short, stat(*columns)[None, -cells:], strict=True)


@pytest.mark.parametrize("stat", ["cdf", "sf", "pmf"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_sorted_axes_change_no_bit_of_a_grid(instruction_set, stat, order):
    axes = np.arange(-3, 190) // 2 * 2, np.arange(-2, 95), np.r_[1, 1:100]
    rising, falling = (
        getattr(new21, stat)(*(a.transpose(order) for a in np.ix_(*(a[::by] for a in axes))))
        for by in (1, -1)
    )
    assert (rising == np.flip(falling)).all()
