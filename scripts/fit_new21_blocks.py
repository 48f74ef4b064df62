"""Write core/src/new21/coefficients.rs: the deviation of each block, as a polynomial.

docs/new21-method.md defines the deviation. It is fitted in mpmath from its closed form, by
Chebyshev interpolation in the position within the block and in 1/max_pts.
"""

from pathlib import Path

import mpmath
from mpmath import mpf

mpmath.mp.dps = 60

# Each fit has a name, and a least max_pts that it serves.
FITS = {"NARROW": 64, "WIDE": 1024}
# The kernels take these numbers of powers of 1/max_pts in a row.
ROW_LENGTHS = range(4, 9)
# Absolute, in quantities of size 1; each dropped Chebyshev term is below it.
TOLERANCE = mpf("1e-16")
POSITION_NODES, WIDTH_NODES = 26, 12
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


def needed(series, weight):
    """How many terms of a Chebyshev series matter, when each is multiplied by `weight`."""
    return max((j + 1 for j, c in enumerate(series) if abs(c) * weight > TOLERANCE), default=0)


def fit(block, least_width):
    """One row for each power of y, with one coefficient for each power of q; lowest first."""
    # Positions are measured from the middle of the block, and reach one total past its end.
    radius = mpf(1) / 2 + mpf(1) / least_width
    q_range, y_range = (mpf(0), mpf(1) / least_width), (-radius, radius)
    positions = nodes(POSITION_NODES, *y_range)
    full = [
        powers(chebyshev([deviation(block, y, q) for y in positions]), *y_range)
        for q in nodes(WIDTH_NODES, *q_range)
    ]
    # The kernels take second differences, so it is the second derivative that is cut short.
    curvatures = [
        chebyshev(
            [sum(p * (p - 1) * c[p] * y ** (p - 2) for p in range(2, len(c))) for y in positions]
        )
        for c in full
    ]
    terms = max(needed(series, 1) for series in curvatures)
    cut = [
        c[:2] + [a / ((p + 1) * (p + 2)) for p, a in enumerate(powers(series[:terms], *y_range))]
        for c, series in zip(full, curvatures, strict=True)
    ]
    rows = [chebyshev(values) for values in zip(*cut, strict=True)]
    weights = [p * (p - 1) * radius ** (p - 2) if p >= 2 else 1 for p in range(len(rows))]
    length = max(ROW_LENGTHS[0], *map(needed, rows, weights))
    assert length in ROW_LENGTHS
    rows = [powers(row[:length], *q_range) for row in rows]
    return rows if terms else None


def source(name, least_width):
    blocks = []
    while rows := fit(len(blocks) - 1, least_width):
        blocks.append(rows)
    yield from (
        "",
        f"/// The least `max_pts` that [`{name}`] is fitted for.",
        f"pub(super) const LEAST_{name}: u64 = {least_width};",
        "",
        "#[rustfmt::skip]",
        f"pub(super) static {name}: [(usize, &[f64]); {len(blocks)}] = [",
    )
    for rows in blocks:
        body = (
            ", ".join(repr(float(mpmath.chop(c, 1e-30))) for c in reversed(row))
            for row in reversed(rows)
        )
        yield from (f"    ({len(rows[0])}, &[", *(f"        {row}," for row in body), "    ]),")
    yield "];"


def series(name, meaning, function, high):
    """One polynomial for a function of size 1/2 on [0, high]."""
    high = mpf(high)
    terms = chebyshev([function(x) for x in nodes(POSITION_NODES, 0, high)])
    coefficients = [float(c) for c in reversed(powers(terms[: needed(terms, 10)], 0, high))]
    yield from ("", f"/// {meaning}, from 0 to {high}.", "#[rustfmt::skip]")
    yield f"pub(super) const {name}: [f64; {len(coefficients)}] = {coefficients};"


def main():
    lines = [
        "//! Written by `scripts/fit_new21_blocks.py`.",
        "//!",
        "//! Highest powers come first. A fit has, for each block from -1, a row for each power",
        "//! of the position, and in it a coefficient for each power of 1/`max_pts`. The length of",
        "//! its rows comes first. Later blocks are all but zero.",
        "",
        '#![expect(clippy::unreadable_literal, reason = "generated")]',
        *series("EXP_REST", "(exp(z) − 1 − z) / z²", lambda z: (mpmath.expm1(z) - z) / z**2, 1),
        *series(
            "LOG_REST", "(q − log(1 + q)) / q²", lambda q: (q - mpmath.log1p(q)) / q**2, 1 / 64
        ),
        *(line for each in FITS.items() for line in source(*each)),
    ]
    TARGET.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
