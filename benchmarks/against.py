"""Time New 21 in the installed package and in a build of a git revision, in turns.

    python benchmarks/against.py REVISION [WORD ...]

With words, only the rows that contain one of them are timed.
"""

import os
import subprocess
import sys
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path

import numpy as np
from baselines import flat_grid, grid, scattered
from bench_shapes import between_blocks
from timing import best_times, duration, factor, on_one_core, row, table
from twentyone import _native, new21

ROOT = Path(__file__).parents[1]


@cache
def workloads():
    """For each row: a call, how often to repeat it, and the number that divides its time."""
    n, k, w = scattered()
    q, cells = np.random.default_rng(0).random(len(n)), len(n)
    huge, far = scattered(top=10**18), between_blocks(2, 20, (100, 1000))

    def short(length):
        """Different games in each call, or the processor would learn their branches by heart."""
        parts = [[column[at : at + length] for column in (n, k, w)] for at in range(0, 10**5, 1000)]
        return (lambda: [new21.cdf(*part) for part in parts]), 10, len(parts)

    def flat(*columns):
        return partial(new21.cdf, *columns, threads=1), 1, np.broadcast(*columns).size

    return {
        "`scattered()`, a cell": (partial(new21.cdf, n, k, w, threads=1), 1, cells),
        "`sf`, a cell": (partial(new21.sf, n, k, w, threads=1), 1, cells),
        "`var`, a cell": (partial(new21.var, k, w, threads=1), 1, cells),
        "`ppf`, a cell": (partial(new21.ppf, q, k, w, threads=1), 1, cells),
        "`isf`, a cell": (partial(new21.isf, q, k, w, threads=1), 1, cells),
        "`ppf` up to 10^18, a cell": (partial(new21.ppf, q, *huge[1:], threads=1), 1, cells),
        "`rvs`, a cell": (partial(new21.rvs, k, w, rng=21, threads=1), 1, cells),
        "2 to 20 blocks from the start, a cell": (partial(new21.cdf, *far, threads=1), 1, cells),
        "`scattered(top=10**18)`, a cell": flat(*huge),
        "`flat_grid()`, a cell": flat(*flat_grid()),
        "`np.meshgrid` of it, a cell": flat(*np.meshgrid(*(axis[::3] for axis in grid()))),
        "a cross join of small games, a cell": flat(
            *flat_grid([range(1, 200), range(1, 120), range(1, 51)])
        ),
        "`np.meshgrid` of k and `max_pts`, a cell": flat(1000, *flat_grid([range(1, 1001)] * 2)),
        "one game, a call": (partial(new21.cdf, 21, 17, 10), 10**5, 1),
        "10 cells, a call": short(10),
        "1,000 cells, a call": short(1000),
        "`sweep(*grid())`, all cores": (partial(new21.sweep, *grid()), 1, 1),
        "exact `mean(range(1, 4001), 10)`": (
            partial(new21.mean, range(1, 4001), 10, exact=True),
            1,
            1,
        ),
    }


def seconds(name, instructions):
    _native.select_instruction_set(instructions)
    call, repeat, divisor = workloads()[name]
    return best_times(call, rounds=0, repeat=repeat)[0] / divisor


def built(revision):
    """A folder that holds the package as it was at `revision`."""
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=ROOT, text=True).strip()
    folder = ROOT / "target" / "revisions" / commit
    if not (folder / "site").exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-xC", folder], input=source, check=True)
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, "--target", folder / "site", folder], check=True)
    return folder / "site"


def main(revision, *words):
    environment = os.environ | {"PYTHONPATH": str(built(revision))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__, "--serve"], env=environment, **pipes) as other:

        def theirs(name, instructions):
            print(name, instructions, sep="\t", file=other.stdin, flush=True)
            return float(other.stdout.readline())

        table(f"Against {revision}", "Work", "Instructions", "Then", "Now", "Faster by")
        for name in workloads():
            if words and not any(word in name for word in words):
                continue
            sets = _native.instruction_sets()
            for instructions in sets[:1] if "exact" in name else (sets[:-1] or sets):
                rounds = range(10 if "exact" in name else 40)
                work = name, instructions
                with nullcontext() if "all cores" in name else on_one_core(other):
                    turns = [(theirs(*work), seconds(*work)) for _ in rounds]
                then, now = map(min, zip(*turns, strict=True))
                row(name, instructions, duration(then), duration(now), factor(then / now))


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        for line in sys.stdin:
            print(seconds(*line.rstrip("\n").split("\t")), flush=True)
    else:
        main(*sys.argv[1:])
