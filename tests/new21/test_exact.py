"""exact=True against brute force."""

from collections import Counter
from fractions import Fraction
from functools import partial
from math import gcd

import numpy as np
import pytest
from twentyone import LimitError, new21


def brute_force(k, max_pts, start=0):
    """The final totals with their chances, and the mean number of draws."""
    mass, draws = Counter({start: Fraction(1)}), 0
    for total in range(start, k):
        chance = mass.pop(total, 0)
        draws += chance
        for draw in range(1, max_pts + 1):
            mass[total + draw] += chance / max_pts
    return mass, draws


def assert_matches_brute_force(k, max_pts, start):
    mass, draws = brute_force(k, max_pts, start)
    totals = range(min(mass) - 2, max(mass) + 3)
    below = [sum(p for total, p in mass.items() if total <= n) for n in totals]
    options = {"start": start, "exact": True}
    assert new21.cdf(totals, k, max_pts, **options).tolist() == below
    assert new21.sf(totals, k, max_pts, **options).tolist() == [1 - p for p in below]
    assert new21.pmf(totals, k, max_pts, **options).tolist() == [mass[n] for n in totals]
    mean = sum(total * p for total, p in mass.items())
    variance = sum((total - mean) ** 2 * p for total, p in mass.items())
    for stat, true in [("mean", mean), ("var", variance), ("expected_draws", draws)]:
        assert getattr(new21, stat)(k, max_pts, **options) == true
        assert getattr(new21, stat)(k, max_pts, start=start) == pytest.approx(true, 1e-14, 1e-15)


@pytest.mark.parametrize("max_pts", range(1, 13))
@pytest.mark.parametrize("start", [0, -3, 5])
def test_every_small_game(max_pts, start):
    for k in range(-4, 41):
        assert_matches_brute_force(k, max_pts, start)


@pytest.mark.parametrize(
    ("k", "max_pts"), [(63, 2), (64, 2), (143, 3), (144, 3), (600, 6), (150, 70)]
)
def test_far_goals(k, max_pts):
    assert_matches_brute_force(k, max_pts, 0)


def test_a_huge_die():
    w = 2**63 - 1
    assert new21.pmf(3, 3, w, exact=True) == Fraction((w + 1) ** 2, w**3)


def test_answers_are_plain_reduced_fractions():
    answer = new21.var(200, 12, exact=True)
    assert type(answer) is Fraction
    assert type(answer.numerator) is int
    assert gcd(answer.numerator, answer.denominator) == 1
    assert new21.cdf([[6]], 1, 10, exact=True).dtype == object


def test_out_takes_fractions():
    out = np.empty(2, object)
    assert new21.cdf([5, 6], 1, 10, exact=True, out=out) is out
    assert out.tolist() == [Fraction(1, 2), Fraction(3, 5)]
    with pytest.raises(TypeError, match="out must be a NumPy array of object"):
        new21.cdf([5, 6], 1, 10, exact=True, out=np.empty(2))


def test_certain_answers_have_no_size_limit():
    assert new21.cdf([0, 10**30], 10**18, 10, exact=True).tolist() == [0, 1]
    assert new21.mean(10**18, 1, exact=True) == 10**18


def test_one_cell_past_the_limit_refuses_the_call():
    with pytest.raises(LimitError, match=r"log2\(max_pts\) is limited to 1000000.*index 1"):
        new21.cdf([300_000, 10**9], [300_000, 10**9], 10, exact=True)


def test_a_fraction_cannot_be_missing():
    with pytest.raises(ValueError, match="n must be a number, but got NaN"):
        new21.cdf(np.nan, 5, 3, exact=True)


@pytest.mark.parametrize("start", [0, -2])
def test_games_that_share_their_work_get_the_answers_that_they_get_alone(start):
    rng = np.random.default_rng(16)
    max_pts = rng.choice([1, 2, 7, 60, 400, 2**62], 600)
    k = np.where(
        max_pts == 400, rng.choice([-1, 799, 800, 801, 2500], 600), rng.integers(-3, 130, 600)
    )
    k[:2], max_pts[:2] = (1500, 1501), 500
    n = k + rng.integers(-1, np.minimum(max_pts, 200) + 1)
    for stat, *first in [("cdf", n), ("sf", n), ("pmf", n), ("mean",), ("var",)]:
        answer = partial(getattr(new21, stat), start=start, exact=True)
        alone = map(answer, *(column.tolist() for column in (*first, k, max_pts)))
        assert answer(*first, k, max_pts).tolist() == list(alone)


def test_a_run_of_goals_matches_brute_force():
    goals = range(45, -1, -1)
    for max_pts in (3, 20, 100):
        draws = [brute_force(k, max_pts)[1] for k in goals]
        assert new21.expected_draws(goals, max_pts, exact=True).tolist() == draws
