"""Teams and random play."""

import itertools

import counting_search as search
import pytest
from counting_search import RULES
from twentyone import CountingGame

MOVE_SETS = [(1,), (1, 2, 3), (2, 3), (1, 3), (2, 5, 7), (4, 6)]


def teams(players):
    return [frozenset(seat - 1 for seat in team) for team in search.subsets(players)]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("players", [2, 3, 4])
def test_against_a_plain_search(rule, players):
    for moves, left in itertools.product(MOVE_SETS, range(26)):
        game, total = CountingGame(25, moves, rule=rule, players=players), 25 - left
        for team in teams(players):
            others = frozenset(range(players)) - team
            expected = search.forces(left, moves, rule, players, team, others)
            assert game.can_survive([seat + 1 for seat in team], total) is expected
        chances = tuple(search.losing_chance(left, moves, rule, players, s) for s in range(players))
        assert game.losing_chances(total, exact=True) == chances
        assert game.losing_chances(total) == pytest.approx(chances, rel=1e-14, abs=0)


def test_game_21_for_four():
    game = CountingGame(players=4)
    assert not any(game.can_survive(seat) for seat in range(1, 5))
    pairs = filter(game.can_survive, itertools.combinations(range(1, 5), 2))
    assert list(pairs) == [(1, 2), (1, 4), (2, 4)]


@pytest.mark.parametrize("moves", MOVE_SETS)
def test_long_games_fold_and_leap_rightly(moves):
    game = CountingGame(3000, moves, players=3)
    for team in teams(3):
        others = frozenset(range(3)) - team
        # Upwards, so that the search never recurses far.
        for left, seat in itertools.product(range(3001), range(3)):
            search.forces(left, moves, "avoid", 3, team, others, seat)
        for total in range(5):
            expected = search.forces(3000 - total, moves, "avoid", 3, team, others, 0)
            assert game.can_survive([seat + 1 for seat in team], total) is expected
    assert game.losing_chances() == pytest.approx(game.losing_chances(exact=True), rel=1e-13, abs=0)


def test_huge_targets():
    assert CountingGame(10**18, players=3).losing_chances() == pytest.approx([1 / 3] * 3, rel=1e-14)
    assert CountingGame(10**18, (1, 3)).losing_chances() == (0, 1)
    assert CountingGame(10**18, (1,), players=7).losing_chances().index(1) == (10**18 - 1) % 7
    assert not CountingGame(10**18, players=3).can_survive(1)


def test_wrong_seats():
    game = CountingGame(players=3)
    with pytest.raises(ValueError, match="seats must be a whole number from 1 to 3, but got 0"):
        game.can_survive([0, 1])
    with pytest.raises(ValueError, match="at least one seat"):
        game.can_survive([])
    with pytest.raises(TypeError, match="seats"):
        game.can_survive("12")
