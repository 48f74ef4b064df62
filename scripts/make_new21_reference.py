"""Write tests/data/new21_*.csv: hard cases of New 21, from the 260-digit oracle, in minutes."""

import csv
import functools
import random
from pathlib import Path

import mpmath
import new21_oracle as oracle

DATA = Path(__file__).parents[1] / "tests/data"
TOP = 2**63 - 1
# Each side of the widest table (63) and of the widest grid (2**16), and past the floats' 2**53.
WIDTHS = [1, 2, 3, 63, 64, 1023, 1024, 2**16, 2**16 + 1, 10**9 + 7, 2**53 + 1, 2**58, 2**62, TOP]
# Every block with a polynomial, and each side of where the polynomials and the tables end.
BLOCKS = [*range(21), 31, 32, 33]

oracle._visits = functools.cache(oracle._visits)


def games(rng):
    for w in WIDTHS:
        edges = {b * w + side for b in BLOCKS for side in (0, 1, 2)}
        inner = {b * w + rng.randint(1, w) for b in BLOCKS}
        yield from ((k, w) for k in sorted(edges | inner | {1000 * w, TOP}) if 1 <= k <= TOP)


def totals(k, w, rng):
    """Both far tails, each side of the block edge within the window, and one more."""
    edge = w - 1 - (k - 1) % w
    overshoots = {0, w - 2, edge - 1, edge, rng.randrange(w)}
    return [k + overshoot for overshoot in sorted(overshoots) if 0 <= overshoot < w]


def is_settled(k, w):
    return k > oracle.SETTLED_AFTER_BLOCKS * (w + 1)


def pmf(n, k, w):
    if is_settled(k, w):
        return mpmath.mpf(2 * (k + w - n)) / (w * (w + 1))
    return (oracle._visits(k - 1, w) - oracle._visits(n - w - 1, w)) / w


def mean_and_variance(k, w):
    """By Wald's identities. The tests check them against brute force in fractions."""
    if is_settled(k, w) or w == 1:
        return k + mpmath.mpf(w - 1) / 3, mpmath.mpf((w - 1) * (w + 2)) / 18
    draws = oracle._visits(k - 1, w)
    totals_drawn_from = k * draws - oracle._summed_visits(k - 1, w)
    mean = draws * (w + 1) / 2
    return mean, (w + 1) * (totals_drawn_from + draws * (2 * w + 1) / 6) - mean**2


def write(name, header, rows):
    with (DATA / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def main():
    rng = random.Random(21)
    chances, moments = [], []
    with mpmath.workdps(oracle.DIGITS):
        for k, w in games(rng):
            moments.append(
                [k, w, *map(float, mean_and_variance(k, w)), oracle.expected_draws(k, w)]
            )
            chances += [
                [n, k, w, *oracle.tails(n, k, w), float(pmf(n, k, w))] for n in totals(k, w, rng)
            ]
    write("new21_chances.csv", "n k max_pts cdf sf pmf", chances)
    write("new21_moments.csv", "k max_pts mean var expected_draws", moments)


if __name__ == "__main__":
    main()
