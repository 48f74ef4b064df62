"""What the plots share: axes, colours, and the bars of a distribution."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from twentyone._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STRONG, FAINT = "#2a78d6", "#b9bec7"

# With more values than this, bars would be thinner than their gaps.
_MOST_BARS = 120
_CURVE_POINTS = 600

# Past this, matplotlib's floats and tick labels no longer tell neighbours apart.
LARGEST_COORDINATE = 10**9


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 3.8)) -> Axes:
    """Return `ax`, or those of a new figure."""
    if ax is None:
        pyplot = require("matplotlib.pyplot", "plotting")
        new: Axes = pyplot.subplots(figsize=size, layout="constrained")[1]
        return new
    kind: type[Axes] = require("matplotlib.axes", "plotting").Axes
    if not isinstance(ax, kind):
        raise TypeError(f"ax must be matplotlib Axes, but got {type(ax).__name__}")
    return ax


def whole_ticks(axis: Any) -> None:
    """Put the ticks of an axis on whole numbers."""
    axis.set_major_locator(
        require("matplotlib.ticker", "plotting").MaxNLocator(
            "auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]
        )
    )


def origin(low: int, high: int) -> int:
    """Return what to count an axis from: 0, unless its values are large and close together."""
    return low if max(abs(low), abs(high)) > max(LARGEST_COORDINATE, 1000 * (high - low)) else 0


def counted_from(label: str, zero: int) -> str:
    """Return the label of an axis that is counted from `zero`."""
    return f"{label} − {zero:,}" if zero else label


def distribution(
    ax: Axes,
    values: Any,
    pmf: Callable[[list[int]], Any],
    label: str,
    is_shaded: Callable[[int], bool] = lambda _: True,
) -> None:
    """Draw the chances of ascending `values`; those that are not shaded are faint."""
    as_bars = len(values) <= _MOST_BARS
    if is_sampled := not as_bars and isinstance(values, range):
        picks = {index * (len(values) - 1) // _CURVE_POINTS for index in range(_CURVE_POINTS + 1)}
        values = [values[index] for index in sorted(picks)]
    values = list(values)
    zero = origin(values[0], values[-1])
    x, chances = np.array([float(value - zero) for value in values]), np.asarray(pmf(values), float)
    shaded = np.array([is_shaded(value) for value in values])
    if as_bars:
        # Values that are far apart get spikes, and not bars as wide as the gap.
        width = min(0.8 * min(np.diff(x), default=1), max(0.8, (x[-1] - x[0]) / 30))
        ax.bar(x, chances, width, color=np.where(shaded, STRONG, FAINT))
        whole_ticks(ax.xaxis)
    else:
        # A curve would bridge the values that cannot happen.
        has_holes = not is_sampled and np.diff(x).max() > np.diff(x).min()
        for part, colour in ((np.ones_like(shaded), FAINT), (shaded, STRONG)):
            if has_holes:
                ax.vlines(x[part], 0, chances[part], color=colour)
            else:
                ax.fill_between(x[part], chances[part], step="mid", color=colour, linewidth=0)
    ax.set(xlabel=counted_from(label, zero), ylabel="probability", ylim=(0, None))
    ax.spines[["top", "right"]].set_visible(False)
