"""Sweep 36 million New 21 games, and show a few of them."""

import time

from twentyone import new21

totals, goals, dice = range(1, 601), range(1, 301), range(1, 201)

began = time.perf_counter()
chances = new21.sweep(n=totals, k=goals, max_pts=dice)
seconds = time.perf_counter() - began

shown = (6, 10, 13, 20)
print("\nThe chance of ending at 21 or below, drawing until the total reaches k\n")
print("  k" + "".join(f"{f'max_pts={die}':>20}" for die in shown))
for k in range(15, 22):
    row = chances[totals.index(21), goals.index(k)]
    print(f"{k:3}" + "".join(f"{row[dice.index(die)]:20.15f}" for die in shown))

millions = chances.size / 1e6
print(f"\nnew21.sweep gave a {chances.dtype} array of shape {chances.shape}:")
print(
    f"{millions:.0f} million answers in {seconds:.3f} s, {millions / seconds:.0f} million a second"
)
