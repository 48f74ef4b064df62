"""The player's game, against published figures and a brute force."""

import itertools
from fractions import Fraction

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from blackjack_reference import CARDS, Table, random_chart, random_table
from support import pl
from twentyone import LimitError, blackjack
from twentyone.blackjack import Game

SIX_DECKS = np.array([24] * 9 + [96])


def game_with(shoe, **rules):
    removed = dict(zip(CARDS, SIX_DECKS - shoe, strict=True))
    return Game(removed=removed, **rules)


# These and the hands below are from Eric Farmer's analyser, and the endless shoe from fractions.
@pytest.mark.parametrize(
    ("rules", "wanted"),
    [
        ({}, (-0.0097141357516, -0.0045688629729, -0.0040287023612)),
        ({"decks": 1}, (-0.0033349159628, 0.0015311999579, 0.0018193430615)),
        (
            {"decks": 1, "double_after_split": False},
            (-0.0033349159628, 0.0002427390505, 0.0004125157699),
        ),
        (
            {"hit_soft_17": True, "surrender": True},
            (-0.0108595221241, -0.0058063471721, -0.0052719154695),
        ),
        ({"resplit_aces": True}, (-0.0097141357516, -0.0045688629729, -0.0033400354996)),
        ({"decks": None}, (-0.0108674227454, -0.0057038801227, -0.0051173363684)),
    ],
)
def test_known_house_edges(rules, wanted, instruction_set):
    got = [Game(**rules, max_hands=hands).expected_value() for hands in (1, 2, 4)]
    assert got == pytest.approx(wanted, abs=1e-13)


@pytest.mark.parametrize(
    ("cards", "up", "wanted", "two_hands"),
    [
        ([10, 6], 10, [-0.540954439019, -0.534675562453, -1.069351124905], None),
        ([4, 5, 7], "k", [-0.539167040081, -0.545943185618], None),
        (["6", " 5"], "A", [-0.661882841355, 0.147595673690, 0.129709878258], None),
        (
            {8: 2},
            10,
            [-0.536853299238, -0.535361038366, -1.070722076732, -0.474893750825],
            -0.483199099503,
        ),
        (
            ["a", 11],
            1,
            [-0.666458248783, -0.022205703673, -0.620238515660, 0.127143795655],
            0.127143795655,
        ),
        (
            [2, 2],
            6,
            [-0.148978694743, 0.014623388465, -0.297957389485, 0.240163579186],
            0.208396572340,
        ),
    ],
)
def test_known_hands(cards, up, wanted, two_hands):
    hand, wanted = (
        Game().hand(cards, up),
        dict(zip(["stand", "hit", "double", "split"], wanted, strict=False)),
    )
    assert (dict(hand), hand.best) == (
        pytest.approx(wanted, abs=1e-12),
        max(wanted, key=wanted.get),
    )
    assert Game(max_hands=2).hand(cards, up).get("split") == pytest.approx(two_hands, abs=1e-12)


def test_known_removal_effects():
    effects = Game(max_hands=2).removal_effects()
    wanted = [-0.000950609829, 0.001245835585, -0.000828462801]
    assert [effects[card] for card in ("A", 5, 10)] == pytest.approx(wanted, abs=1e-12)
    assert set(Game(decks=None).removal_effects().values()) == {0}


@pytest.mark.parametrize("seed", range(40))
def test_small_shoes_agree_with_brute_force(seed):
    shoe, rules, rng = random_table(seed)
    exact, floats = (game_with(shoe, **rules, exact=own) for own in (True, False))
    table = Table(shoe.tolist(), **rules)
    assert exact.expected_value() == table.expected_value()
    assert floats.expected_value() == pytest.approx(table.expected_value(), abs=1e-14)
    kinds = [card for card in CARDS if shoe[card - 1]]
    for hand, up in itertools.product(itertools.combinations_with_replacement(kinds, 2), kinds):
        if all([*hand, up].count(card) <= shoe[card - 1] for card in kinds):
            wanted = table.values(hand, up, tuple(table.allowed(hand, up)))
            assert exact.hand(hand, up) == wanted
            assert floats.hand(hand, up) == pytest.approx(wanted, abs=1e-14)
            assert floats.hand(hand, up).best == table.choice(hand, up)

    assert floats.chart() == exact.chart()
    wild = random_chart(rng)
    assert exact.expected_value(wild) == Table(shoe.tolist(), wild, **rules).expected_value()


def test_small_cards_agree_with_brute_force():
    shoe, rules = [2, 4, 0, 0, 0, 0, 0, 0, 0, 11], {"max_hands": 3, "hit_soft_17": True}
    assert (
        game_with(shoe, **rules, exact=True).expected_value()
        == Table(shoe, **rules).expected_value()
    )


@pytest.mark.parametrize("decks", [None, 1, 8, 62])
def test_floats_agree_with_fractions(decks):
    rules = {"decks": decks, "hit_soft_17": True, "resplit_aces": True, "hit_split_aces": True}
    floats, exact = (Game(**rules, exact=own).expected_value() for own in (False, True))
    assert floats == pytest.approx(exact, abs=1e-15)


def test_a_huge_shoe_is_nearly_endless():
    assert Game(decks=10**6).expected_value() == pytest.approx(-0.0051173363684, abs=1e-8)


def test_the_player_meets_the_same_dealer():
    ends = blackjack.dealer(
        1, decks=2, hit_soft_17=True, peek=True, removed=[10, 8], exact=True
    ).outcomes
    stands = ends["bust"] + ends[17] - ends[19] - ends[20] - ends[21]
    assert Game(decks=2, hit_soft_17=True, exact=True).hand([10, 8], "A")["stand"] == stands


def test_a_peek_that_seldom_finds_nothing_loses_no_digits():
    removed = dict.fromkeys(range(2, 10), 248) | {1: 247, 5: 245}
    exact, floats = (
        Game(decks=62, removed=removed, exact=own).hand([5, 10], 1) for own in (True, False)
    )
    assert floats == {action: float(gain) for action, gain in exact.items()}


def test_insurance():
    assert Game(decks=None, exact=True).insurance() == Fraction(-1, 13)
    assert Game(decks=1, removed=[2, 3]).insurance([4, 5]) == pytest.approx(3 * 16 / 47 - 1)


def shoes(count):
    return np.random.default_rng(21).multivariate_hypergeometric(SIX_DECKS, 100, count)


def test_many_shoes_are_each_a_game():
    some, game = shoes(6), Game(decks=None, surrender=True)
    wanted = [game_with(shoe, surrender=True).expected_value() for shoe in some]
    for threads in (1, 3):
        got = game.expected_values(np.asfortranarray(some.reshape(2, 3, 10)), threads=threads)
        assert got.ravel().tolist() == wanted
    assert game.expected_values(some[0].tolist()) == wanted[0]
    assert game.expected_values(some[:0]).shape == (0,)
    small = [1, 0, 0, 0, 0, 0, 0, 5, 0, 11]
    assert Game(exact=True).expected_values([small]).tolist() == [Table(small).expected_value()]


def test_shoes_in_containers():
    some, game = shoes(2), Game(max_hands=1)
    wanted, labels = game.expected_values(some).tolist(), ["A", *map(str, range(2, 11))]
    frame = pd.DataFrame(some, ["x", "y"], labels)
    for own in (frame, frame[labels[::-1]], pd.DataFrame(some, ["x", "y"])):
        pd.testing.assert_series_equal(game.expected_values(own), pd.Series(wanted, ["x", "y"]))
    assert game.expected_values(frame.iloc[0, ::-1]) == wanted[0]
    assert game.expected_values(pl.from_pandas(frame)).to_list() == wanted
    lazy = game.expected_values(da.from_array(some, chunks=(1, 4)))
    assert (lazy.chunks, lazy.compute().tolist()) == (((1, 1),), wanted)
    labelled = game.expected_values(xr.DataArray(some, dims=["shoe", "card"]))
    assert (labelled.dims, labelled.values.tolist()) == (("shoe",), wanted)
    frame = frame.astype("Int64")
    frame.iloc[1, 3] = pd.NA
    assert game.expected_values(frame).tolist() == [wanted[0], pd.NA]


@pytest.mark.parametrize(
    ("typed", "cards"),
    [
        *((own, [1, 7]) for own in ("A7", "A,7", "a-7", "7 A", "A♠ 7♥", "ace, seven")),
        *((own, [10, 6]) for own in ("T6", "10 6", "106", "K+6")),
        ("88", [8, 8]),
        ("A23", [1, 2, 3]),
    ],
)
def test_hands_as_players_write_them(typed, cards):
    assert Game().hand(typed, 9) == Game().hand(cards, 9)


def test_rules_as_they_are_written():
    assert Game(pays="6:5") == Game(pays="6 to 5") == Game(pays=1.2) != Game()
    assert Game(surrender="Late") == Game(surrender=True) != Game(surrender="early")
    deck = dict.fromkeys([*"A23456789JQK", "10"], 4)
    for shoe in (deck, pd.Series(deck), [4] * 9 + [16], np.array([4.0] * 9 + [16])):
        assert Game(shoe=shoe) == Game(decks=1)
    game = Game(shoe={"tens": 20, 5: 4}, charlie=5, surrender="early_ten")
    assert (
        game
        == eval(repr(game))
        == game_with([0, 0, 0, 0, 4, 0, 0, 0, 0, 20], charlie=5, surrender="early ten")
    )


def test_an_early_surrender_comes_before_the_peek():
    hand = Game(surrender="early").hand("T4", 10)
    assert (hand.best, hand["surrender"]) == ("surrender", -0.5)
    assert hand["hit"] == pytest.approx(Game(peek=False).hand("T4", 10)["hit"], abs=1e-15)


def test_a_chart_is_followed_in_other_shoes():
    game, fewer = Game(max_hands=2), [23, *SIX_DECKS[1:]]
    chart = game.chart().replace({("hard 16", 7): "S"})
    wanted = [Game(shoe=own, max_hands=2).expected_value(chart) for own in (SIX_DECKS, fewer)]
    assert game.expected_values([SIX_DECKS, fewer], chart.to_pandas()).tolist() == wanted
    assert game.removal_effects(chart)["A"] == pytest.approx(wanted[1] - wanted[0], abs=1e-16)


def test_values():
    game = Game(decks=2.0, pays=np.float32(1.2), double_on=range(9, 12), removed=["K", 10, "a"])
    assert (
        repr(game)
        == "blackjack.Game(decks=2, pays=1.2, double_on=(9, 10, 11), removed={'A': 1, 10: 2})"
    )
    assert {game, eval(repr(game))} == {game} != {Game()}
    hand = Game().hand(["A", "J"], 5)
    assert (hand, repr(hand)) == ({"stand": 1.5}, "<PlayerHand stand: +1.5000>")
    assert hand in {Game().hand([10, 1], 6)}
    assert "A, 10 against 5: stand" in hand._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Game().hand([10], 5), ValueError, "two cards or more, but got 1"),
        (lambda: Game().hand([10, 9, 3], 5), ValueError, "not bust, but got a total of 22"),
        (
            lambda: Game(decks=1).hand([2] * 4, 2),
            ValueError,
            "5 cards of value 2, but the shoe holds 4",
        ),
        (lambda: Game().hand([10, 12], 5), ValueError, "cards must be a whole number from 1 to 11"),
        (lambda: Game().hand([10, 6], "z"), ValueError, "up must be a card"),
        (lambda: game_with([1] + [0] * 8 + [15]).hand([10, 10], 1), ValueError, "make one certain"),
        (
            lambda: game_with([5] + [0] * 8 + [14]),
            ValueError,
            "add up to 146 or more, but they make 145",
        ),
        (lambda: Game(decks=1, removed=[1] * 4).insurance(), ValueError, "the shoe holds 0"),
        (lambda: Game(max_hands=5), ValueError, "max_hands must be a whole number from 1 to 4"),
        (lambda: Game(double_on=[9, 30]), ValueError, "a total of double_on"),
        (lambda: Game(pays=[3, 2]), TypeError, "pays must be a number or odds"),
        (lambda: Game(pays="3:0"), ValueError, "for pays, expected odds"),
        (lambda: Game(pays=-1), ValueError, "pays must be a number from 0 to 100"),
        (lambda: Game(surrender="yes"), ValueError, "surrender must be one of 'late'"),
        (lambda: Game(charlie=2), ValueError, "charlie must be a whole number from 3"),
        (lambda: Game(shoe=SIX_DECKS, decks=6), ValueError, "leave out decks and removed"),
        (lambda: Game(shoe=[24] * 13), ValueError, "shoe must have a last axis of 10"),
        (lambda: Game(shoe=[SIX_DECKS] * 2), ValueError, "one shoe"),
        (lambda: Game(shoe={10: 96, 5: -1}), ValueError, "the count of 5 in shoe"),
        (lambda: Game().hand("16", 10), ValueError, "list the cards one by one"),
        (lambda: Game(decks=63, exact=True), LimitError, "1000 of each card"),
        (lambda: Game().hand(16, 10), ValueError, "list the cards one by one"),
        (
            lambda: Game().expected_values(pd.Series(24, [*"23456789", "10/J", "A"])),
            ValueError,
            "but got '10/J'",
        ),
        (lambda: Game().expected_values({"A": 24}), ValueError, "all ten cards, but none is 2"),
        (lambda: Game().expected_values(object()), TypeError, "an array, a table or a mapping"),
        (lambda: Game(decks=None, removed=[10]), ValueError, "removed needs a number of decks"),
        (lambda: Game(removed=dd.from_pandas(pd.Series([4], [10]))), TypeError, "to_dict"),
        (lambda: Game().expected_values([4] * 13), ValueError, r"last axis of 10 .* \(13,\)"),
        (lambda: Game().expected_values([SIX_DECKS, [1] * 10]), ValueError, "run out.* at index 1"),
        (lambda: Game().expected_values([-SIX_DECKS]), ValueError, "count of aces .* at index 0"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
