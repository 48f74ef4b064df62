"""Write core/src/new21/coefficients.rs: the deviation of each block, as a polynomial.

docs/new21-method.md defines the deviation. It is fitted in mpmath from its closed form, by
Chebyshev interpolation in the position within the block and in 1/max_pts.
"""

from itertools import accumulate, pairwise
from pathlib import Path

import mpmath
from mpmath import mpf

mpmath.mp.dps = 60

# Each fit has a name, and a least max_pts that it serves.
FITS = {"NARROW": 64, "WIDE": 1024}
# The kernels take up to so many powers of 1/max_pts in a row.
LONGEST_ROW = 8
# Absolute, in quantities of size 1; each dropped Chebyshev term is below it.
TOLERANCE = mpf("5e-17")
POSITION_NODES, WIDTH_NODES = 26, 12
# From this block on, the deviation is below rounding error.
SETTLED = 18
TARGET = Path(__file__).parents[1] / "core/src/new21/coefficients.rs"


def summed_visits(block, offset, w):
    """H(block * w + offset), continued to any real offset and w."""
    total = mpf(0)
    for j in range(block + 1):
        s = offset + (block - j) * w
        term = (1 + 1 / w) ** s
        for i in range(j + 1):
            total += term
            term *= -(s - i) / ((i + 1) * (w + 1))
    return w * (total - block - 1)


def deviation(block, y, q):
    """(H - its limit) * (w + 1) / w**2, at position y from the middle of the block."""
    w = 1 / q
    offset = (y + mpf(1) / 2) * w
    t = block * w + offset
    limit = t * (t + 1) + 2 * t * (w - 1) / 3 + (w - 1) * (w + 2) / 18
    return (summed_visits(block, offset, w) * (w + 1) - limit) * q**2


def nodes(count, low, high):
    angles = (mpmath.pi * (i + mpf(1) / 2) / count for i in range(count))
    return [(low + high + (high - low) * mpmath.cos(angle)) / 2 for angle in angles]


def chebyshev(values):
    count = len(values)
    return [
        (2 if j else 1)
        * mpmath.fsum(v * mpmath.cospi(j * (i + mpf(1) / 2) / count) for i, v in enumerate(values))
        / count
        for j in range(count)
    ]


def powers(series, low, high):
    """The coefficients, lowest first, of a Chebyshev series on [low, high]."""
    count = len(series)
    points = nodes(count, low, high)
    values = [
        sum(c * mpmath.chebyt(j, (2 * x - low - high) / (high - low)) for j, c in enumerate(series))
        for x in points
    ]
    matrix = mpmath.matrix([[x**p for p in range(count)] for x in points])
    return list(mpmath.lu_solve(matrix, values)) if count else []


def needed(series, weight=1):
    """How many terms of a Chebyshev series matter, when each is multiplied by `weight`."""
    return max((j + 1 for j, c in enumerate(series) if abs(c) * weight > TOLERANCE), default=0)


def fit(block, least_width):
    """Rows of one coefficient for each power of q, lowest first.

    The first row is the value where the block begins. The slope of the chord from there to y has
    the others, one for each power of y.
    """
    # Positions are measured from the middle of the block, and reach one total past its end.
    radius = mpf(1) / 2 + mpf(1) / least_width
    q_range, y_range = (mpf(0), mpf(1) / least_width), (-radius, radius)
    positions = nodes(POSITION_NODES, *y_range)

    # The kernels take second differences, so it is the second derivative that is cut short.
    def value_slope_and_curvature(q):
        c = powers(chebyshev([deviation(block, y, q) for y in positions]), *y_range)
        bend = [p * (p - 1) * c[p] for p in range(len(c) - 1, 1, -1)]
        return c[:2] + chebyshev([mpmath.polyval(bend, y) for y in positions])

    by_width = map(value_slope_and_curvature, nodes(WIDTH_NODES, *q_range))
    terms = [chebyshev(values) for values in zip(*by_width, strict=True)]
    # No row is longer than the one before, so that the powers of y have the same shape.
    lengths = list(accumulate(map(needed, reversed(terms)), max))[::-1]
    rows = [powers(row[:n], *q_range) for row, n in zip(terms, lengths, strict=True) if n]
    for power in range(lengths[2]):
        curvature = powers([row[power] for row in rows[2:] if power < len(row)], *y_range)
        for p, coefficient in enumerate(curvature):
            rows[p + 2][power] = coefficient / ((p + 1) * (p + 2))
    for lower, higher in reversed(list(pairwise(rows))):
        for power, coefficient in enumerate(higher):
            lower[power] -= coefficient / 2
    assert lengths[0] <= LONGEST_ROW
    return rows


def source(name, least_width):
    yield from (
        "",
        f"/// The least `max_pts` that [`{name}`] is fitted for.",
        f"pub(super) const LEAST_{name}: u64 = {least_width};",
        "",
        "#[rustfmt::skip]",
        f"pub(super) static {name}: [Fit; {SETTLED + 1}] = [",
    )
    for block in range(-1, SETTLED):
        rows = [[float(mpmath.chop(c, 1e-30)) for c in row] for row in fit(block, least_width)]
        yield f"    Fit {{ at_edge: &{rows[0][::-1]}, chord: ["
        for length in range(1, LONGEST_ROW + 1):
            yield f"        &{[c for row in rows[1:] if len(row) == length for c in row][::-1]},"
        yield "    ] },"
    yield "];"


def series(name, meaning, function, high):
    """One polynomial for a function of size 1/2 on [0, high]."""
    high = mpf(high)
    terms = chebyshev([function(x) for x in nodes(POSITION_NODES, 0, high)])
    coefficients = [float(c) for c in reversed(powers(terms[: needed(terms, 5)], 0, high))]
    yield from ("", f"/// {meaning}, from 0 to {high}.", "#[rustfmt::skip]")
    yield f"pub(super) const {name}: [f64; {len(coefficients)}] = {coefficients};"


def main():
    lines = [
        "//! Written by `scripts/fit_new21_blocks.py`.",
        "//!",
        "//! Highest powers come first. Each block from -1 has a fit, until they are all but 0.",
        "",
        '#![expect(clippy::unreadable_literal, reason = "generated")]',
        "",
        "use super::fit::Fit;",
        *series("EXP_REST", "(exp(z) − 1 − z) / z²", lambda z: (mpmath.expm1(z) - z) / z**2, 1),
        *series(
            "LOG_REST", "(q − log(1 + q)) / q²", lambda q: (q - mpmath.log1p(q)) / q**2, 1 / 64
        ),
        *(line for each in FITS.items() for line in source(*each)),
    ]
    TARGET.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
