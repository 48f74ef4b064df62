"""The commands that answer."""

import json
import shlex
import subprocess
import sys

import pytest
from support import COMMAND, run_command
from twentyone import __version__, blackjack, draw_until
from twentyone._cli import main


@pytest.fixture
def cli(capsys):
    digits = sys.get_int_max_str_digits()
    yield lambda line: (main(shlex.split(line)), *capsys.readouterr())
    sys.set_int_max_str_digits(digits)


@pytest.fixture
def facts(cli):
    return lambda line: json.loads(cli(f"{line} --json")[1])


def test_both_entry_points():
    assert run_command("new21", "21", "17", "10") == (0, "0.7327777870686081\n", "")
    module = subprocess.check_output([sys.executable, "-m", "twentyone", "--version"], text=True)
    assert module == f"twentyone {__version__}\n"


def test_help_keeps_the_capital_of_a_name():
    assert "Whether to roll or to hold in the dice game Pig." in run_command("pig", "--help")[1]


def test_new21(cli, facts):
    assert cli("new21 6 1 10 --exact")[1] == "3/5\n"
    assert cli("new21 -inf 16.5 1e1 --stat SF")[1] == "1.0\n"
    assert cli("new21 2**63-1 9,223,372,036,854,775,807 1")[1] == "1.0\n"
    assert facts("new21 6 1 10 --exact") == {
        "n": 6,
        "k": 1,
        "max_pts": 10,
        "start": 0,
        "cdf": "3/5",
    }
    assert len(cli("new21 10000 10000 10 --exact")[1]) > 19_000


def test_solve(cli, facts):
    assert "Go second" in cli("solve")[1]
    answer = facts("solve --total 5")
    assert (answer["winner"], answer["best_move"], answer["winning_moves"]) == (1, 3, [3])
    assert answer["safe_totals"] == [4, 8, 12, 16, 20]
    assert facts("solve --target 10^18 --moves 1..1e12")["safe_totals"] is None
    assert facts("solve --moves 'Powers of two' --rule Misère")["winner"] == 1
    assert facts("solve --players 4")["can_survive"] == []


@pytest.mark.parametrize(
    "moves",
    ["1,2,3", "1, 2, 3", "'1 2 3'", "1 2 3", "1..3", "1-3", "'(3,2,1)'", "1,0b10-3", "' 1,2,3,\r'"],
)
def test_ways_to_type_moves(facts, moves):
    assert facts(f"solve --moves {moves}")["moves"] == [1, 2, 3]


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("1..2^5-1", range(1, 32)),
        ("1-2**3 - 1", range(1, 8)),
        ("2^2-1..2^3+1", range(3, 10)),
        ("1, 2 ^ 5 +1", [1, 33]),
        ("2^2-6", [4, 5, 6]),
        ("1-3-5", [1, 3, 5]),
    ],
)
def test_powers_in_a_list(facts, typed, moves):
    assert facts(f"solve --target 2^10 --moves '{typed}'")["moves"] == list(moves)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play <&-", "standard input is closed"),
        ("play 0>/dev/null", "Bad file descriptor"),
        ("new21 21 17 10 >&-", "standard output is closed"),
        ("new21 21 17 10 >/dev/full", "No space left"),
        ("--version >/dev/full", "No space left"),
        ("play --humans 0 >/dev/full", "No space left"),
    ],
)
def test_a_closed_or_full_stream_is_one_line(line, message):
    done = subprocess.run(f"'{COMMAND}' {line}", shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("stream", ["2>&-", "2>/dev/full"])
def test_an_error_with_nowhere_to_go(stream):
    done = subprocess.run(f"'{COMMAND}' new21 1 1 0 {stream}", shell=True, capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")


def test_solve_tells_whose_move_it_is(cli, facts):
    assert "player 2 wins. Player 1 holds out longest" in cli("solve --total 20")[1]
    assert "From the start: Take turns" in cli("solve --total 5")[1]
    assert facts("solve --players 200")["can_survive"] is None


def test_dice(cli, facts):
    ability = facts("dice 4d6kh3 --exact")
    assert (ability["mean"], ability["pmf"]["18"]) == ("15869/1296", "7/432")
    assert facts("dice -d2 + 1")["pmf"] == {"-1": 0.5, "0": 0.5}
    lines = cli("dice 'd6!'")[1].splitlines()
    assert lines[0] == "mean 4.2, standard deviation 3.2619"
    assert lines[3].split() == ["1", "0.166667"]


def test_race(cli, facts):
    assert facts("race d6 --at-least 20 --bust-on 1 --exact")["p_bust"] == "9440899/15116544"
    assert facts("race d2 + 1 --above 1")["total"] == {"2": 0.5, "3": 0.5}
    assert "\n21     0.14" in cli("race 2d6 --at-least 21")[1]


@pytest.mark.parametrize(
    "jumps", ["1:3,5:2", "1:3, 5:2", "'{1: 3, 5: 2}'", "'1->3; 5 → 2,'", "1:3 --jumps 5:2"]
)
def test_race_on_a_board(cli, facts, jumps):
    line = f"race d4-2 --at-least 6 --overshoot Stay --jumps {jumps} --floor -1 --exact"
    race = draw_until(
        "d4-2", at_least=6, overshoot="stay", jumps={1: 3, 5: 2}, floor=-1, exact=True
    )
    assert facts(line)["mean_draws"] == str(race.draws.mean())
    assert cli(line)[1].splitlines()[2].split() == ["draws", "probability"]
    assert facts(line)["draws"]["3"] == str(race.draws.pmf(3))
    assert facts("race dF --at-least 5 --bust-on -1")["p_bust"] == 31 / 32
    assert facts("race dF --at-least 1 --bust-on 0,-1")["p_bust"] == pytest.approx(2 / 3)
    assert facts("race dF --start 3 --at-least 10 --bust-below 1")["p_reached"] == 0.3


def test_variations_of_counting(cli, facts):
    for cards in ("1..6x4", "'1-3 × 4, 4 to 6 X4'", "1..6,1..6x3"):
        assert facts(f"solve --target 31 --rule reach --cards {cards}")["winning_moves"] == [
            1,
            2,
            5,
        ]
    assert facts("solve --target 31 --rule reach --cards 1..6x4 --used 3")["winner"] == 1
    assert facts("solve --target 37 --rule reach --moves 1..5 --no-repeat")["winning_moves"] == [4]
    assert facts("solve --target 12 --moves 2,5,7 --rule exceed")["winner"] == 2
    assert facts("solve --heaps 2,4,7 --moves 2,5")["winning_moves"] == [[0, 2], [1, 2], [2, 5]]
    assert facts("solve --heaps 1 3 5 7 --moves any --rule misere")["winner"] == 2
    assert "From 17, seat 1 can be sure" in facts("solve --players 3 --total 17")["explanation"]
    chances = facts("solve --target 3 --moves 1,2 --players 3 --rule reach")
    assert chances["winning_chances"] == [0, 0.75, 0.25]
    assert "--cards" in cli("solve --moves 1,1,2")[2]


def test_pig(cli, facts):
    assert facts("pig --goal 10 --exact") == {
        "win_chance": "7776/10961",
        "should_roll": True,
        "hold_at": 10,
    }
    assert cli("pig")[1].endswith("wins with chance 0.530593.\nRoll, and hold at 21.\n")
    held = facts("pig --mine 18 --theirs 82 --turn 42")
    assert (held["should_roll"], held["win_chance"]) == (False, held["if_hold"])
    assert "has won" in cli("pig --turn 100")[1]
    assert facts("pig --goal 2 --draw d2-1 --bust-on 0 --exact")["win_chance"] == "4/7"


def test_showdown(cli, facts):
    wheel = facts("showdown d20 --bust-above 20 --max-draws 2 --exact")
    assert wheel == {"chances": ["29289/64000", "34711/64000"], "stop_at": 11}
    assert cli("showdown d6 --bust-above 21")[1].endswith("stops at 19 or more.\n")
    assert "19 or more, with 9 draws left" in cli("showdown d6 --bust-above 21 --max-draws 10")[1]
    assert "stops after one draw" in cli("showdown d6 --bust-above 21 --max-draws 1")[1]


def test_the_command_alone_gives_the_help():
    assert run_command() == run_command("--help")


@pytest.mark.parametrize(
    ("typed", "weights"),
    [
        *((own, {0: 2, 1: 1, 3: 1}) for own in ("0,0,1,3", "0, 0, 1, 3", "0 0 1 3", "[0,0..1,3]")),
        *((own, {0: 2, 1: 1, 3: 1}) for own in ("0:2,1:1,3:1", "{0: 0.5, 1: 1/4, 3: 25%}")),
        *((own, {-1: 1, 0: 1, 1: 1}) for own in ("-1,0,1", "-1..1", "-1:1,0:1,1:1")),
        ("0:1,d2:2", {0: 1, 1: 1, 2: 1}),
    ],
)
def test_a_die_by_its_faces_or_weights(facts, typed, weights):
    total = sum(weights.values())
    assert facts(f"dice {typed}")["pmf"] == pytest.approx(
        {str(n): w / total for n, w in weights.items()}
    )


def test_every_command_takes_such_a_die(facts):
    for line in ("race {} --at-least 5", "showdown {} --bust-above 5", "pig --goal 9 --draw {}"):
        assert facts(line.format("1, 2, 3") + " --exact") == facts(line.format("d3") + " --exact")


def test_more_of_blackjack(cli, facts):
    game = blackjack.Game(max_hands=1, surrender="early_ten", charlie=5)
    rules = "blackjack --max-hands 1 --surrender early-ten --charlie 5"
    assert facts(f"{rules} --bet 10")["mean"] == game.round(10).mean()
    for typed in ("A7", "A,7", "a 7"):
        assert facts(f"{rules} --hand {typed} --up T")["actions"] == game.hand([1, 7], 10)
    assert "5 cards win" in cli(rules)[1]


def test_blackjack(cli, facts):
    rules = (
        "--decks inf --pays 6:5 --no-peek --double-on 9..11 --no-double-after-split --max-hands 3"
    )
    game = blackjack.Game(
        decks=None,
        pays=1.2,
        peek=False,
        double_on=[9, 10, 11],
        double_after_split=False,
        max_hands=3,
        hit_soft_17=True,
        resplit_aces=True,
        hit_split_aces=True,
        surrender=True,
    )
    card = facts(f"blackjack {rules} --hit-soft-17 --resplit-aces --hit-split-aces --surrender")
    assert card["expected_value"] == game.expected_value()
    assert card["chart"]["hard 16"]["A"] == game.chart()["hard 16", "A"]
    hand = blackjack.Game(removed=[5, 5], exact=True).hand([1, 7], 10)
    wanted = {"best": "hit", "actions": {action: str(gain) for action, gain in hand.items()}}
    assert facts("blackjack --hand a, 7 --up K --removed 5 --removed 5 --exact") == wanted
    assert cli("blackjack")[1].endswith("-0.4059% by this card, -0.4029% by the best play.\n")


def test_dealer(cli, facts):
    assert facts("dealer --decks 1 --peek --exact")["any"]["bust"] == "6117719913/20531541100"
    assert list(facts("dealer --up a --removed K, q, 10 --decks 1")) == ["A"]
    assert len(cli("dealer --decks 6 --hit-soft-17")[1].splitlines()) == 12
    assert list(facts("dealer --decks 1 --removed A,A,A,A")) == [*map(str, range(2, 11)), "any"]


def test_bits(cli, facts):
    assert cli("bits 8")[1] == "Player 1 wins: the number has 1 set bit.\n"
    assert facts("bits 0b101") == {"n": 5, "set_bits": 2, "winner": 2}
    assert facts("bits --moves 1, 2 7")["winner"] == 2
    assert facts("bits 2**300-1 --moves 1,2")["winner"] == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("poker", "invalid choice"),
        ("new21 21 17", "max_pts"),
        ("new21 21 17 0", "max_pts must be a whole number from 1"),
        ("new21 21 seventeen 10", "argument k: expected a number, but got 'seventeen'"),
        ("new21 1,5 17 10", "argument n: expected a number"),
        ("new21 1e9 1e9 10 --exact", "limited to"),
        ("solve --moves 0,1", "moves must be a whole number from 1"),
        ("solve --moves -1", "argument --moves"),
        ("solve --moves cubes", "moves must be one of"),
        ("solve --total 22", "total must be a whole number from 0 to 21"),
        ("play --humans 3", "humans must be at most players"),
        ("play --first --second", "not allowed with"),
        ("play --target 1e18 --moves 1,1e17", "no period shows"),
        ("solve --moves 1..1,500", "is ambiguous"),
        ("solve --moves 1..9..2", "is ambiguous"),
        ("solve --moves 1..10-1", "is ambiguous"),
        ("new21 1e999999 17 10", "expected a number"),
        ("bits 1011 --binary", "write it as 0b1011"),
        ("play --humans 2 --second", "needs a computer"),
        ("race 4d6k3 --at-least 9", "at character 4"),
        ("race d6", "--at-least --above is required"),
        ("dealer --decks 1 --removed A,A,A,A,A", "the shoe holds 4"),
        ("race d6 --at-least 9 --jumps 1:3,1:4", "1 leads both to 3 and to 4"),
        ("race d6 --at-least 9 --jumps 1,3", "expected pairs"),
        ("pig --mine 100", "mine must be a whole number from 0 to 99"),
        ("pig --seed 3", "need --play"),
        ("pig --play --turn 3", "do not go with --play"),
        ("showdown d6", "--bust-above"),
        ("blackjack --hand 10,6", "--hand and --up go together"),
        ("blackjack --pays 3:0", "expected odds"),
        ("solve --cards 1..6x4 --moves 1,2", "not both"),
        ("solve --cards 1..6x4 --total 5", "the sum of the cards in used"),
        ("play --heaps 3,4 --target 9", "--target does not go with --heaps"),
        ("solve --moves 1,1,2", "give each move once, or use --cards"),
        ("solve --heaps 3,4 --moves 1,1,2", "give each move once"),
        ("solve --no-repeat --total 5", "last must be given"),
        ("solve --total 5 --last 2", "--last needs --no-repeat"),
        ("solve --cards 1..6x4 --used 3 --used=4", "--used is given twice"),
        ("dealer --removed 10,10", "removed needs a number of decks"),
        ("blackjack --decks inf --removed 10", "removed needs a number of decks"),
        ("bits 11 --level random", "need --play"),
        ("bits -1", "n must be a whole number from 0"),
        ("bits 2.5", "expected a whole number"),
        ("bits 2²", "expected a number"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, line, message):
    status, out, errors = cli(line)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert message in errors
