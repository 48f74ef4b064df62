"""New 21 inside numba's compiled code, held against the same calls from Python."""

import itertools
import os
import re
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
import twentyone
from support import TOP, run_python
from twentyone import LimitError, new21
from twentyone.new21 import sf


def answers(n, q, k, max_pts, start):
    return (
        new21.cdf(n, k, max_pts, start=start),
        sf(n=n, max_pts=max_pts, k=k, start=start),
        twentyone.new21.pmf(n, k, max_pts, start=start),
        new21.ppf(q, k, max_pts, start=start),
        new21.isf(q=q, k=k, max_pts=max_pts, start=start),
        new21.mean(k, max_pts, start=start),
        new21.var(k, max_pts, start=start),
        new21.std(k, max_pts, start=start),
        new21.expected_draws(k, max_pts, start=start),
    )


@numba.njit
def point_mass(n, k, max_pts):
    return new21.pmf(n, k, max_pts)


@numba.njit
def median(k, max_pts):
    return new21.ppf(0.5, k, max_pts)


def outcome(function, *numbers):
    try:
        return repr(function(*numbers))
    except ValueError as error:
        return type(error), str(error)


@pytest.fixture(scope="module")
def compiled():
    return numba.njit(answers)


def test_every_function_has_the_bits_of_python(compiled, instruction_set):
    rng = np.random.default_rng(21)
    w = np.exp(rng.uniform(0, 38, 2000)).astype(np.int64)
    start = rng.integers(-5, 5, len(w))
    k = (w * rng.exponential(4, len(w))).astype(np.int64)
    columns = k + rng.integers(-1, w + 1), rng.random(len(w)), k, w, start
    for numbers in zip(*(column.tolist() for column in columns), strict=True):
        assert repr(compiled(*numbers)) == repr(answers(*numbers))


def test_floats_and_their_errors_are_read_as_python_reads_them():
    odd = [np.nan, np.inf, -np.inf, -1e300, 2.0**63, -3.0, 0.0, 2.5, 10.0, 17.0, 21.0, 2.0**62]
    for numbers in itertools.product(odd, repeat=3):
        assert outcome(point_mass, *numbers) == outcome(new21.pmf, *numbers)


def test_narrow_and_unsigned_types():
    for numbers in [
        (np.int8(-128), np.float32(-128.5), True),
        *itertools.product(np.array([1, TOP - 1, TOP + 1, 2 * TOP], np.uint64), repeat=3),
    ]:
        assert outcome(point_mass, *numbers) == outcome(new21.pmf, *numbers)


def test_a_number_that_might_be_none():
    maybe = numba.njit("float64(optional(int64))")(lambda max_pts: new21.mean(1, max_pts))
    assert maybe(6) == 3.5
    with pytest.raises(ValueError, match=r"^max_pts"):
        maybe(0)
    with pytest.raises(TypeError, match="got None"):
        maybe(None)


def test_wrong_arguments(compiled):
    with pytest.raises(ValueError, match=r"^max_pts must be a whole number from 1, but got 0$"):
        compiled(21, 0.5, 17, 0, 0)
    for q in (1.5, np.nan):
        with pytest.raises(ValueError, match=f"^q must be a probability .* got (?i:{q})"):
            compiled(21, q, 17, 10, 0)
    with pytest.raises(LimitError, match=re.escape("2^63 - 1")):
        median(TOP, TOP)
    with pytest.raises(numba.TypingError, match="k must be one number, but got array"):
        median(np.arange(3), 10)


PARALLEL = """
    import numba, numpy as np
    from twentyone import new21

    @numba.njit(cache=True)
    def helper(max_pts):
        return new21.cdf(2100, 1700, max_pts)

    @numba.njit(parallel=True, cache=True)
    def chances(widths):
        out = np.empty(len(widths))
        for cell in numba.prange(len(widths)):
            out[cell] = helper(widths[cell])
        return out

    for wrong in (0, 500, 999):
        widths = np.arange(1, 1001)
        assert chances(widths).tolist() == new21.cdf(2100, 1700, widths).tolist()
        widths[wrong] = -wrong
        try:
            chances(widths)
        except ValueError as error:
            print(error)
    print(len(chances.stats.cache_hits))
"""


def test_prange_and_the_cache(tmp_path):
    """By itself, numba would drop these errors. The layers differ in who runs the first cells."""
    (tmp_path / "user.py").write_text(textwrap.dedent(PARALLEL))
    errors = [f"max_pts must be a whole number from 1, but got {got}" for got in (0, -500, -999)]
    for hits, layer in enumerate(["workqueue", "default"]):
        settings = os.environ | {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "3"}
        printed = run_python("import user", cwd=tmp_path, env=settings)
        assert printed.splitlines() == [*errors, str(hits)]


@numba.njit(parallel=True, nogil=True)
def mean_sum(widths):
    total = 0.0
    for cell in numba.prange(len(widths)):
        total += new21.mean(1, widths[cell])
    return total


def test_compiled_code_catches_the_error_of_a_prange():
    @numba.njit
    def each(rows):
        sums = np.empty(len(rows))
        for at in range(len(rows)):
            try:
                sums[at] = mean_sum(rows[at])
            except Exception:
                sums[at] = -1
        return sums

    assert each(np.array([[0, 3], [3, 0], [3, 5]])).tolist() == [-1, -1, 5]


def test_an_error_stays_in_its_own_call():
    good, bad = np.full(5000, 3), np.arange(5000)[::-1].copy()
    mean_sum(good)
    if numba.threading_layer() == "workqueue":
        pytest.skip("this layer serves one thread at a time")

    def repeated(widths):
        return {outcome(mean_sum, widths) for _ in range(200)}

    with ThreadPoolExecutor(2) as pool:
        answered, refused = pool.map(repeated, [good, bad])
    assert answered == {"10000.0"}
    assert refused == {outcome(new21.mean, 1, 0)}


def test_nothing_runs_after_a_failed_loop():
    @numba.njit(parallel=True)
    def twice(widths, sums):
        for turn in range(len(sums)):
            total = 0.0
            if turn != 1:
                for cell in numba.prange(1, len(widths)):
                    if widths[cell] < 0:
                        continue
                    for k in numba.prange(2):
                        total += new21.mean(k, widths[cell])
            sums[turn] = total + 1

    sums = np.zeros(3)
    for wrong in (1, 4):
        widths = np.full(5, 9)
        widths[wrong] = 0
        with pytest.raises(ValueError, match=r"^max_pts"):
            twice(widths, sums)
        assert not sums.any()
    twice(np.array([0, 9, -1, 11]), sums)
    assert sums.tolist() == [12, 1, 12]


def listed(widths):
    return np.array([new21.mean(1, widths[cell]) for cell in range(len(widths))]).sum()


def indexed(widths):
    total = 0.0
    for cell in numba.pndindex(widths.shape):
        total += new21.mean(1, widths[cell])
    return total


@numba.experimental.jitclass
class Die:
    sides: int

    def __init__(self, sides):
        self.sides = sides

    def mean(self):
        return new21.mean(1, self.sides)


def through_a_class(widths):
    total = 0.0
    for cell in numba.prange(len(widths)):
        total += Die(widths[cell]).mean()
    return total


@pytest.mark.parametrize("function", [listed, indexed, through_a_class])
def test_other_ways_into_a_parallel_loop(function):
    compiled = numba.njit(parallel=True)(function)
    assert compiled(np.array([3, 5, 7])) == 9
    for widths in ([0, 5, 7], [3, 5, 0]):
        assert outcome(compiled, np.array(widths)) == outcome(new21.mean, 1, 0)


def test_other_parallel_functions_are_left_alone():
    def is_guarded(of):
        @numba.njit("float64[:](int64)", parallel=True)
        def cells(count):
            return np.array([of(cell) for cell in range(count)])

        assert cells(3).tolist() == [1, 2, 3]
        return "PyErr_NormalizeException" in cells.inspect_llvm(cells.signatures[0])

    assert not is_guarded(numba.njit(lambda k: k + 1.0))
    assert is_guarded(numba.njit(lambda k: new21.mean(k + 1, 1)))


def test_code_that_numba_inlines():
    @numba.njit(inline="always")
    def inlined(max_pts):
        return new21.mean(1, max_pts)

    average = numba.stencil(lambda cells: (cells[-1] + cells[1]) / 2)

    @numba.njit(parallel=True)
    def smoothed(widths):
        def doubled(number):
            return 2 * number

        out = np.empty(len(widths))
        for cell in numba.prange(len(widths)):
            out[cell] = doubled(inlined(widths[cell]))
        return average(out)

    assert smoothed(np.array([1, 3, 9, 5])).tolist() == [0, 6, 5, 0]
    assert smoothed.overloads[smoothed.signatures[0]].metadata["parfors"]
    with pytest.raises(ValueError, match="max_pts"):
        smoothed(np.array([1, 3, 9, 0]))


def test_importing_does_not_import_numba():
    assert run_python("import sys, twentyone; print('numba' in sys.modules)") == "False\n"
