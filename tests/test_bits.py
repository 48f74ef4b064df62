"""The bit game."""

import functools
import itertools
from fractions import Fraction

import numpy as np
import pytest
from counting_search import RULES, last_mover_loses
from twentyone import bits


@functools.cache
def mover_wins(n, moves, rule):
    """Tries every way to clear bits, without knowing that only their number matters."""
    set_bits = [1 << bit for bit in range(n.bit_length()) if n >> bit & 1]
    masks = [sum(chosen) for count in moves for chosen in itertools.combinations(set_bits, count)]
    if not masks:
        return last_mover_loses(n, rule)
    return any(not mover_wins(n - mask, moves, rule) for mask in masks)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("moves", [(1,), (1, 2), (2, 3), (1, 3, 4)])
def test_against_a_plain_search(instruction_set, moves, rule):
    expected = [2 - mover_wins(n, moves, rule) for n in range(4096)]
    assert bits.winner(range(4096), moves=moves, rule=rule).tolist() == expected


def test_known_values():
    assert [bits.winner(n) for n in (8, 3, 0, 2**32 + 1, 2**31)] == [1, 2, 2, 2, 1]
    assert bits.winner([1, 2**63 + 1]).tolist() == [1, 2]
    assert bits.winner(np.array([[1, 3], [7, 0]]).T).tolist() == [[1, 1], [2, 2]]
    assert (type(bits.winner(8)), bits.winner([8]).dtype) == (int, np.int8)


@pytest.mark.parametrize("code", np.typecodes["AllInteger"])
def test_every_integer_dtype_over_its_range(code):
    top = np.iinfo(code).max
    n = np.append(np.random.default_rng(0).integers(0, top, 5000, code), np.array([top], code))
    expected = [1 + (value.bit_count() % 3 == 0) for value in n.tolist()]
    assert bits.winner(n, moves=(1, 2)).tolist() == expected


def test_numbers_of_any_size_and_type():
    numbers = [2**ones - 1 for ones in range(300)] + [
        2**5000 - 1,
        2**127,
        1e300,
        7.0,
        Fraction(10**50),
    ]
    expected = [1 + (int(n).bit_count() % 4 == 0) for n in numbers]
    assert bits.winner(numbers, moves=range(1, 4)).tolist() == expected
    assert [bits.winner(n, moves=range(1, 4)) for n in numbers] == expected
    assert bits.winner([2**400 - 1, 2**39 - 1], moves="squares").tolist() == [1, 2]


@pytest.mark.parametrize(
    "n", [-1, 2.5, [3, -(2**70)], np.array([-1], "i1"), np.nan, np.inf, Fraction(10**50 + 1, 2)]
)
def test_negative_and_fractional_numbers(n):
    with pytest.raises(ValueError, match="n must be a whole number from 0"):
        bits.winner(n)


def test_successors():
    assert bits.successors(0) == ()
    assert bits.successors(np.uint8(11)) == bits.successors(11.0) == (3, 9, 10)
    assert bits.successors(2**200 + 2) == (2, 2**200)
    with pytest.raises(ValueError, match="n must be"):
        bits.successors(-3)
