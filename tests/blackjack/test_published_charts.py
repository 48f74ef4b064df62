"""Charts as casino guides and repositories write them give the same chart as ours."""

import datetime
import io

import pandas as pd
import pytest
from support import pl
from twentyone.blackjack import Chart, Game

GAME = Game(hit_soft_17=True, surrender=True)
UPS = [*map(str, range(2, 11)), "A"]
# No chart lists soft 12, which is played only where aces cannot be split.
OURS = GAME.chart().replace({("soft 12", 6): "H"})
CODES = OURS.to_pandas()

WORDS = {"H": "Hit", "S": "Stand", "P": "Split", "Dh": "Double", "Ds": "Double"}
WORDS |= dict.fromkeys(["Rh", "Rs", "Rp"], "Surrender")


def tables(hard="{}", soft="A,{card}", pair="{0},{0}", codes=None, ups=UPS):
    """The lines of the three tables, as lists of cells."""

    def line(label, row):
        return [label, *((codes or {}).get(code, code) for code in CODES.loc[row])]

    hards = [line(hard.format(n), f"hard {n}") for n in range(5, 18)]
    softs = [line(soft.format(n, card=n - 11), f"soft {n}") for n in range(13, 21)]
    pairs = [line(pair.format(card), f"pair {card}") for card in UPS]
    return [[["", *ups], *own] for own in (hards, softs, pairs)]


def csv(lines, sep=","):
    quoted = ([f'"{cell}"' if "," in cell else cell for cell in line] for line in lines)
    return "\n".join(map(sep.join, quoted))


def read(lines, **options):
    return pd.read_csv(io.StringIO(csv(lines)), **options)


def single(*arguments, **options):
    hard, soft, pair = tables(*arguments, **options)
    return hard + soft[1:] + pair[1:]


READINGS = pytest.mark.parametrize("options", [{}, {"index_col": 0}, {"header": None}], ids=str)


@READINGS
@pytest.mark.parametrize(
    "labels",
    [
        ("{}", "A,{card}", "{0},{0}"),
        ("H{}", "S{}", "P{}"),
        ("{}", "A{card}", "{0}{0}"),
        ("Hard {}", "A-{card}", "{0}-{0}"),
        ("{} hard", "{}S", "{}'s"),
        ("{}.0", "Ace, {card}", "Pair of {}s"),
    ],
)
def test_names_of_rows(labels, options):
    assert Chart(read(single(*labels), **options)) == OURS


@pytest.mark.parametrize(
    "codes",
    [
        WORDS,
        {"Dh": "D", "Rh": "R", "Rp": "SUR", "P": "SP"},
        {"Dh": "D/H", "Ds": "d / s", "Rh": "R/H", "Rs": "R/S", "Rp": "R/P"},
        {"Dh": "double down/hit", "Ds": "Double or stand", "Rh": "H/R", "S": "stay", "P": "Y"},
    ],
)
def test_codes(codes):
    assert Chart(read(single(codes=codes))) == OURS


def test_a_bare_d_is_double_or_hit_where_the_chart_has_a_code_for_the_other():
    assert OURS.replace({("A7", 3): "D"})["A7", 3] == "Ds"
    assert OURS.replace({("A7", 3): "D", ("A7", 4): "Ds"})["A7", 3] == "Dh"


@pytest.mark.parametrize(("ten", "ace"), [("T", "11"), ("Ten", "Ace"), ("10/J/Q/K", "1")])
def test_names_of_columns_in_any_order(ten, ace):
    frame = read(single(ups=[*(f"{n}.0" for n in range(2, 10)), ten, ace]))
    for own in (frame, frame.iloc[::-1, ::-1], frame.set_index(frame.columns[0]).T):
        assert Chart(own) == OURS
    assert Chart(pl.read_csv(io.StringIO(csv(single())))) == OURS


@pytest.mark.parametrize(
    ("row", "label", "covered"),
    [
        *(("8", own, "5 6 7") for own in ("4-8", "8 or less", "≤8", "<9", "5 to 8")),
        *(("A,9", own, "") for own in ("A,9+", "A,9-A,10", "A,9 or more", "soft 20-21")),
        *(("A,2", own, "A,3") for own in ("A,2-A,3", "A2-A3", "A,2-3", "A-2 - A-3", "A2/A3")),
        *(("2,2", own, "3,3") for own in ("2,2-3,3", "2,2 or 3,3", "22, 33")),
        *(("13", own, "14") for own in ("13-14", "13, 14", "13,14")),
        ("10,10", "T,T", "5,5"),
    ],
)
def test_rows_that_stand_for_several(row, label, covered):
    lines = [line for line in single() if line[0] not in covered.split()]
    assert Chart(read([[label, *own[1:]] if own[0] == row else own for own in lines])) == OURS


def test_rows_that_programs_list():
    renamed = {"A,A": "1111", "10,10": "1010", "A,9": "A, 9"}
    lines = [[renamed.get(own[0], own[0]), *own[1:]] for own in single()]
    more = [[label, *"H" * 10] for label in ("2", "3", "AA")] + [["AT", *"S" * 10]]
    assert Chart(read(lines + more)) == OURS


def test_a_row_with_no_end():
    changed = OURS.replace({("17+", 2): "H"})
    assert {row for row, up in OURS if OURS[row, up] != changed[row, up]} == {
        f"hard {total}" for total in range(17, 22)
    }


@READINGS
@pytest.mark.parametrize("labels", [(), ("{}", "{}", "{}")])
def test_three_tables(labels, options):
    three = tables(*labels)
    titles = ["HARD TOTALS", "Soft hands (ace counts 11)", "Pair Splitting"]
    titled = [
        [[title, *[""] * 10], *own, [""] * 11] for title, own in zip(titles, three, strict=True)
    ]
    cornered = [[[title, *UPS], *own[1:]] for title, own in zip(titles, three, strict=True)]
    above, below = [["Basic strategy: dealer hits soft 17", *[""] * 10]], [["H", "Hit"], ["Rh = …"]]
    for parts in (three, titled, cornered):
        frames = [read(own, **options) for own in parts]
        assert (
            Chart(frames)
            == Chart(frames[::-1])
            == Chart(dict(zip("abc", frames, strict=True)))
            == OURS
        )
        assert Chart(read([*above, *parts[0], *parts[1], *parts[2], *below], **options)) == OURS
    assert Chart(read(single(*labels), **options)) == OURS


def test_numbers_in_an_index_are_hands_unless_a_column_has_those():
    frames = [read(own, index_col=0).assign(notes="") for own in tables("{}", "{}", "{}")]
    assert Chart(frames) == Chart(read([single()[0], [""] * 11, *single()[1:]]).dropna()) == OURS


def test_a_title_with_no_commas_after_it():
    assert Chart(read([["My chart"], *single()])) == OURS


def test_a_table_of_pairs_with_yes_and_no_and_one_of_surrenders():
    plain, without = Game(hit_soft_17=True), Game(hit_soft_17=True, double_after_split=False)
    hard, soft, _ = tables(codes={"Rh": "H", "Rs": "S"})
    always, sometimes = without.chart(), plain.chart()

    def answer(cell):
        return "Y" if always[cell] == "P" else "Y/N" if sometimes[cell] == "P" else "N"

    pairs = [[f"{n},{n}", *(answer((f"pair {n}", up)) for up in UPS)] for n in UPS]
    chart = Chart([read(hard), read(soft), read([["", *UPS], *pairs])])
    assert chart["4,4", 5] == "Ph"
    for game in (plain, without):
        assert game.expected_value(chart) == game.expected_value(game.chart())

    rows = {"15": "hard 15", "16": "hard 16", "17": "hard 17", "8,8": "pair 8"}
    given_up = [
        [own, *("SUR" * ("R" in code) for code in CODES.loc[row])] for own, row in rows.items()
    ]
    chart = Chart(read([*hard, *soft, *pairs, ["Late surrender", *UPS], *given_up]))
    assert GAME.expected_value(chart) == GAME.expected_value(OURS)


@pytest.mark.parametrize("sep", [";", "\t"])
def test_another_separator_is_named(sep):
    text = csv(single("{}", "A{card}", "{0}{0}"), sep)
    with pytest.raises(ValueError, match=r'read the file with sep="(;|\\t)"'):
        Chart(pd.read_csv(io.StringIO(text)))
    assert Chart(pd.read_csv(io.StringIO(text), sep=sep)) == OURS


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (single(codes={"Rh": "X"}), '"surrender, or else hit" or "split": write Rh or P'),
        (single(codes={"P": "S/P"}), "write P or Ps"),
        (single(codes={"P": "S", "Rp": "S"}), '"stand" or "split": write Stand or P'),
        (single(codes={"H": "1"}), "numbers mean other things"),
        (single(codes={"H": "N"}), "hard 5 against 2 .* is for pairs"),
        (single(codes=WORDS | {"H": "D"}), "hard 12 against 2 .* write Dh or Ds"),
        (single("{} points"), "a hand must be .* '5 points'"),
        (tables()[0], "no code for soft 13 against 2: pass the hard totals, the soft"),
    ],
)
def test_refusals(lines, message):
    with pytest.raises(ValueError, match=message):
        Chart(read(lines))


def test_a_date_that_a_spreadsheet_made_of_a_label():
    with pytest.raises(ValueError, match="format the hands as text"):
        Chart(CODES.rename({"hard 8": datetime.datetime(2024, 4, 8)}))
