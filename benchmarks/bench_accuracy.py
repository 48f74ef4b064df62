"""The worst relative error of each New 21 function on the stored oracle values."""

import sys
from pathlib import Path

from timing import row, table
from twentyone import _native

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import new21_reference as reference


def worst(error, stat):
    errors = []
    for name in reversed(_native.instruction_sets()):
        _native.select_instruction_set(name)
        errors.append(error(stat))
    return f"{max(errors):.1e}"


def main():
    table(
        "Worst relative error, on any instruction set",
        "Function",
        "Cases",
        "Scalar",
        "Scattered",
        "Grid",
    )
    for stat in reference.CHANCES + reference.MOMENTS:
        cells = [
            worst(error, stat) for error in (reference.scalar_error, reference.scattered_error)
        ]
        grid = worst(reference.grid_error, stat) if stat in reference.CHANCES else ""
        row(f"`{stat}`", len(reference.cases(stat)[1]), *cells, grid)
