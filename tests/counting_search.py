"""Plain memoised searches, straight from the rules as the manual states them."""

import functools
import itertools
from fractions import Fraction

RULES = ["avoid", "reach", "misere"]


def subsets(largest):
    moves = range(1, largest + 1)
    return [c for size in moves for c in itertools.combinations(moves, size)]


def legal(left, moves):
    return tuple(move for move in moves if move <= left)


def last_mover_loses(left, rule):
    """Where nobody can move: has the previous player lost, and not the one to move?"""
    return rule == "misere" or (rule == "avoid" and left == 0)


@functools.cache
def mover_wins(left, moves, rule):
    if not legal(left, moves):
        return last_mover_loses(left, rule)
    return any(not mover_wins(left - move, moves, rule) for move in legal(left, moves))


@functools.cache
def length(left, moves, rule):
    """The moves that remain if the winner hurries and the loser stalls."""
    after = [left - move for move in legal(left, moves)]
    if mover_wins(left, moves, rule):
        return min(
            (1 + length(a, moves, rule) for a in after if not mover_wins(a, moves, rule)), default=0
        )
    return max((1 + length(a, moves, rule) for a in after), default=0)


@functools.cache
def grundy(heap, moves):
    options = {grundy(heap - move, moves) for move in legal(heap, moves)}
    return next(value for value in itertools.count() if value not in options)


def loser(left, rule, seat, players):
    return (seat - 1) % players if last_mover_loses(left, rule) else seat


@functools.cache
def forces(left, moves, rule, players, team, victims, seat=0):
    """Can `team` make the loser one of `victims`? Seats count from 0."""
    if not legal(left, moves):
        return loser(left, rule, seat, players) in victims
    after = (
        forces(left - m, moves, rule, players, team, victims, (seat + 1) % players)
        for m in legal(left, moves)
    )
    return any(after) if seat in team else all(after)


@functools.cache
def losing_chance(left, moves, rule, players, victim, seat=0):
    if not (options := legal(left, moves)):
        return Fraction(loser(left, rule, seat, players) == victim)
    return sum(
        losing_chance(left - m, moves, rule, players, victim, (seat + 1) % players) for m in options
    ) / len(options)
