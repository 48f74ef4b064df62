"""Writing a sweep to Zarr on two worker processes: time and memory as the cells grow."""

import tempfile
import time

from bench_memory import peak_bytes
from distributed import Client, LocalCluster
from timing import duration, factor, row, table
from twentyone import new21


def write(copies):
    """Repeats the same dice, so that every size has the same work for each cell."""
    dice = list(range(401, 501)) * copies
    games = new21.dataset(
        range(1000), range(1000), dice, chunks={"n": 500, "k": 500, "max_pts": 20}
    )
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        games.to_zarr(folder, mode="w", consolidated=False)
        return time.perf_counter() - began


def main():
    table("A sweep written to Zarr by two workers", "Cells", "Time", "Growth", "Peak of a worker")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings, memory_limit="1GB") as cluster, Client(cluster) as client:
        write(1)
        first = None
        for label, copies in (("10^8", 1), ("10^9", 10)):
            seconds = write(copies)
            first = first or seconds
            peak = max(client.run(peak_bytes).values())
            row(label, duration(seconds), factor(seconds / first), f"{peak / 1e6:.0f} MB")
