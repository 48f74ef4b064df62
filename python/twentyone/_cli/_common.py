"""What the commands share: reading arguments, and printing answers."""

from __future__ import annotations

import argparse
import itertools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

from twentyone._input import _options, _reading

USUAL_SEATING = {"humans": 1, "first": None, "binary": False, "level": "perfect", "seed": None}
DICE = "notation such as 2d6+3, faces such as 0,0,1,3, or weights such as 0:2,1:1,3:1"
_ANSWER_FLAGS = {"--json": "print the answer as JSON", "--exact": "give fractions"}
_LIST_FLAG = re.compile("--(moves|bust-on|jumps|removed|hand|double-on|cards|heaps|used|draw)")
# Values such as -1e3, -inf and -d6, which argparse would take for flags.
_is_negative = re.compile(r" *-(\.?\d|inf|d[\d%f]|\(|max|min)", re.I).match


class Parser(argparse.ArgumentParser):
    """Raises bad input and a stream that cannot be written, so that either ends as one line."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)


def mended(typed: Sequence[str]) -> list[str]:
    """Return the words of a command line as argparse needs them."""
    # The shell splits `--moves 1, 2, 3` into words. Without the commas, the later words are
    # part of the list only if the command's own argument has come already.
    words: list[str] = []
    for word in typed:
        in_list = len(words) > 1 and _LIST_FLAG.fullmatch(words[-2]) and not word.startswith("-")
        if in_list and (words[-1].endswith(",") or not _awaits_argument(words)):
            words[-1] += " " + word
        else:
            words.append(word)
    # argparse would drop all but the last.
    flags = [word.partition("=")[0] for word in words]
    for flag in filter(_LIST_FLAG.fullmatch, flags):
        if flags.count(flag) > 1 and flag not in ("--jumps", "--removed"):
            raise ValueError(f"{flag} is given twice: give it once, with the whole list")
    # After a space a negative value is no flag. `_read` takes that space off again.
    return [f" {word}" if _is_negative(word) else word for word in words]


def _awaits_argument(words: list[str]) -> bool:
    return words[0] in ("bits", "race") and words[1].startswith("-")


def _read(read: Callable[[str], Any], word: str) -> Any:
    try:
        return read(word.removeprefix(" ") if _is_negative(word[1:]) else word)
    except ValueError as error:
        # Only so does argparse report the reader's own message.
        raise argparse.ArgumentTypeError(str(error)) from None


def value(parser: Any, name: str, read: Callable[[str], Any], meaning: str, **more: Any) -> None:
    """Add an argument, or a flag that takes a value."""
    parser.add_argument(name, type=partial(_read, read), help=meaning, **more)


def switch(parser: Any, flag: str, meaning: str, **more: Any) -> None:
    """Add a flag that takes no value. It is true if given, unless `more` says otherwise."""
    parser.add_argument(flag, help=meaning, **{"action": "store_true"} | more)


def one_of(parser: Parser, name: str, names: Sequence[str], meaning: str, usual: str = "") -> None:
    """Add a flag that takes one of `names`, by default the first."""
    read = partial(_options.choice, name, options=names)
    value(parser, f"--{name}", read, meaning, default=usual or names[0], metavar="|".join(names))


def numbers(name: str, text: str) -> Sequence[int]:
    """Read a list of numbers and spans. A single span stays a range, however long."""
    runs = _reading.runs(text)
    return runs[0] if len(runs) == 1 else _options.items(name, (n for run in runs for n in run))


def faces(text: str, name: str = "bust_on") -> Sequence[int]:
    """Read numbers and spans, or a list with negative numbers, whose spans are as -1..1."""
    plain = _reading.clean(text).strip("[](){} ")
    spans = [
        re.fullmatch(r"(-?\d+)(?:\.\.(-?\d+))?", word) for word in re.findall(r"[^\s,;]+", plain)
    ]
    if not (all(spans) and re.search(r"(^|[,;.])\s*-", plain)):
        return numbers(name, text)
    runs = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if not all(runs):
        raise ValueError(f"expected a span from low to high, but got {text.strip()!r}")
    return _options.items(name, itertools.chain(*runs))


def draw(text: str) -> Any:
    """Read dice notation, a list of faces, or faces with their weights."""
    plain = _reading.clean(text)
    if re.match(r"[{\[(]?\s*['\"]?-?[\dd][^\s,:\[(){]*\s*(:|->|=>|→)", plain):
        return _reading.weights(plain)
    # A lone number may mean a die of so many sides, which the notation's refusal tells.
    if re.search(r"d|[@?*+]", re.sub(r"\band\b", "", plain)) or not re.search(r"\d\D+\d", plain):
        return text
    return faces(plain, "the faces")


def command(
    commands: Any,
    name: str,
    run: Callable[[Any], None],
    summary: str,
    flags: Sequence[str] = ("--json", "--exact"),
) -> Parser:
    """Add a command, with those `flags` that say how it answers."""
    # An abbreviation that works today would break when a flag is added.
    parser: Parser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    parser.set_defaults(run=run)
    for flag in flags:
        switch(parser, flag, _ANSWER_FLAGS[flag])
    return parser


def add_seating(parser: Parser) -> None:
    """Add the flags of a game that is played."""
    value(parser, "--humans", _reading.whole, "how many players are people (1)")
    order = parser.add_mutually_exclusive_group()
    switch(order, "--first", "move first")
    switch(order, "--second", "let a computer open", action="store_false", dest="first")
    switch(parser, "--binary", "show and read the game in base 2")
    one_of(parser, "level", _options.LEVELS, "the computer's skill")
    value(parser, "--seed", _reading.whole, "makes all that is random repeatable")
    parser.set_defaults(**USUAL_SEATING)


def picked(options: Any, names: Iterable[str]) -> dict[str, Any]:
    """Return some of the parsed flags as keyword arguments."""
    return {name: getattr(options, name) for name in names}


def seating(options: Any) -> dict[str, Any]:
    """Return the flags of `add_seating` as the arguments of `play`."""
    return picked(options, USUAL_SEATING)


def shown(chance: Any) -> str:
    """Return a float with six decimals, or a fraction in full."""
    return f"{chance:.6f}" if isinstance(chance, float) else str(chance)


def answer(options: Any, text: str, facts: dict[str, Any]) -> None:
    """Print `text`, or with --json the `facts`. A fraction becomes a string such as "3/5"."""
    print(json.dumps(facts, default=str) if options.json else text)
