"""Each dice question, put to icepool and to dyce in the fastest way that we found.

All give a mapping from outcome to its count.
"""

import functools

import dyce
import icepool
from dyce.h import aggregate_weighted

GOAL = 300
# How each library mixes dice by weight, and makes a certain outcome.
ICEPOOL = (
    lambda pairs: icepool.Die([die for die, _ in pairs], times=[n for _, n in pairs]).simplify(),
    lambda outcome: icepool.Die([outcome]),
)
DYCE = (
    lambda pairs: aggregate_weighted(pairs).lowest_terms(),
    lambda outcome: dyce.H({outcome: 1}),
)


def total_working_back(library):
    mix, certain = library
    roll = list((2 @ icepool.d6).items())
    final = {total: certain(total) for total in range(GOAL, GOAL + 12)}
    for total in reversed(range(GOAL)):
        final[total] = mix([(final[total + face], ways) for face, ways in roll])
    return final[0]


def rolls_by_summing(die, make):
    """A run is still going after n rolls if their sum is at most the goal."""
    counts, going, rolls = {}, {0: 1}, 0
    while going:
        rolls += 1
        sums = dict((make(going) + die).items())
        passed = sum(sums.pop(total) for total in range(GOAL + 1, GOAL + 7) if total in sums)
        counts[rolls], going = passed * 6 ** (GOAL + 1 - rolls), sums
    return counts


def dealer_by_recursion(library, up):
    mix, certain = library

    @functools.cache
    def finish(hand):
        is_soft = hand[0] == 1 and sum(hand) <= 11
        total = sum(hand) + 10 * is_soft
        if total >= 17 + is_soft:
            # 0 for a natural, and 22 for a bust.
            return ends[0 if (total, len(hand)) == (21, 2) else min(total, 22)]
        left = [(96 if card == 10 else 24) - hand.count(card) for card in range(1, 11)]
        return mix([(finish(tuple(sorted((*hand, card)))), n) for card, n in enumerate(left, 1)])

    ends = {end: certain(end) for end in (0, *range(17, 23))}
    return finish((up,))


# icepool's own `map(..., repeat="inf")` takes hundreds of times longer here.
TOTAL = {
    "icepool": [lambda: total_working_back(ICEPOOL)],
    "dyce": [lambda: total_working_back(DYCE)],
}
# icepool's own `time_to_sum` takes minutes here.
ROLLS = {
    "icepool": [lambda: rolls_by_summing(icepool.d6, icepool.Die)],
    "dyce": [lambda: rolls_by_summing(dyce.H(6), dyce.H)],
}
DEALER = {
    name: [lambda library=library: [dealer_by_recursion(library, up) for up in range(1, 11)]]
    for name, library in (("icepool", ICEPOOL), ("dyce", DYCE))
}
