"""Distributions and races as short tables and as charts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from twentyone import _charts, _html
from twentyone._dice._race import ENDS
from twentyone._native import LimitError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from twentyone._dice import Distribution, Race

_MOST_ROWS = 16
# What a table or a chart may leave to its ends.
_UNSEEN = 1e-4


class Row(NamedTuple):
    """A value or a span of values, and its probability."""

    label: str
    chance: Any


def rows(distribution: Distribution[Any], most: int = _MOST_ROWS) -> list[Row]:
    """Return every value if they are few, and else equal spans that cover them all."""
    least, greatest = distribution.support()
    if greatest - least < 1000 and len(table := distribution.to_dict()) <= most:
        return [Row(str(value), chance) for value, chance in table.items()]
    low, high = distribution.ppf([_UNSEEN, 1 - _UNSEEN]).tolist()
    width = -((low - high - 1) // most)
    firsts = range(low, high + 1, width)
    below = [0, *distribution.cdf([first - 1 for first in firsts[1:]]), 1]
    labels = [str(first) if width == 1 else f"{first} to {first + width - 1}" for first in firsts]
    if len(labels) == 1:
        return [Row(f"about {low}", 1)]
    if least < low:
        labels[0] = f"up to {low + width - 1}"
    if greatest != firsts[-1] + width - 1:
        labels[-1] = f"from {firsts[-1]}"
    spans = (Row(label, below[at + 1] - below[at]) for at, label in enumerate(labels))
    return [row for row in spans if row.chance > 0]


def summary(race: Race[Any]) -> str:
    """Return the ends and the means in a line."""
    chances = zip(ENDS, (race.p_reached, race.p_bust, race.p_unfinished), strict=True)
    ends = ", ".join(f"{end} {float(chance):.6g}" for end, chance in chances if chance)
    parts = ("total", "score", "draws") if race.p_bust else ("total", "draws")
    means = (f"mean {part} {float(getattr(race, part).mean()):.6g}" for part in parts)
    return f"{ends}; {', '.join(means)}"


def _chart_html(caption: str, distribution: Distribution[Any]) -> str:
    shown = rows(distribution)
    peak = max(row.chance for row in shown)
    body: list[list[str | _html.Cell]] = [
        [row.label, f"{float(row.chance):.4f}", _html.Cell(share=float(row.chance / peak))]
        for row in shown
    ]
    return _html.table(caption, [[distribution._part, "probability", ""], *body], header_row=True)


def distribution_html(distribution: Distribution[Any]) -> str:
    """Return a short table with a bar for each row."""
    try:
        moments = (
            f"mean {float(distribution.mean()):.6g}, standard deviation {distribution.std():.6g}"
        )
        return _chart_html(f"{distribution!r}: {moments}", distribution)
    except LimitError as error:
        return _html.table(f"{distribution!r}: {error}", [])


def race_html(race: Race[Any]) -> str:
    """Return the summary over the table of the last total."""
    try:
        return _chart_html(f"{race!r}: {summary(race)}", race.total)
    except LimitError as error:
        return _html.table(f"{race!r}: {error}", [])


def _visible(distribution: Distribution[Any]) -> list[int]:
    table = distribution.to_dict()
    floor = _UNSEEN * max(table.values())
    seen = [value for value, chance in table.items() if chance >= floor]
    return [value for value in table if seen[0] <= value <= seen[-1]]


def plot(distribution: Distribution[Any], ax: Axes | None) -> Axes:
    """Draw the values that are likely enough to see."""
    ax = _charts.axes(ax)
    _charts.distribution(ax, _visible(distribution), distribution.pmf, distribution._part)
    return ax


def plot_race(race: Race[Any], ax: Axes | None) -> Axes:
    """Draw the last total, shading the totals that reach the goal."""
    at_least, _, _, bust_above, _ = race._rules.parts()

    def reaches(total: int) -> bool:
        return at_least <= total and (bust_above is None or total <= bust_above)

    ax = _charts.axes(ax)
    _charts.distribution(ax, _visible(race.total), race.total.pmf, "total", reaches)
    ax.set_title(f"P(reached) = {float(race.p_reached):.4g}")
    return ax
