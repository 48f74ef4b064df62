"""Exact answers for games that race to a total.

`new21` solves New 21, and `draw_until` its relatives with any dice or cards. `winning_chances`,
`Pig`, `Showdown` and `blackjack` are about the best play. `CountingGame` solves Game 21, `Heaps`
Nim, and `bits` the bit game. `Chain` and `best_play` take rules of your own.

>>> new21.cdf(21, 17, 10)
0.7327777870686081
"""

from twentyone import bits, blackjack, counting, new21, plot
from twentyone._base._free_threads import share_globals as _share_globals
from twentyone._base._value import publish as _publish
from twentyone._dice._distribution import Distribution
from twentyone._dice._distributions import Distributions
from twentyone._dice._draws import Deck
from twentyone._dice._race import Race, draw_until
from twentyone._dice._races import Races
from twentyone._dice._stop import BestStop, best_stop
from twentyone._native import VERSION as _VERSION
from twentyone._native import LimitError
from twentyone._rivals._first import winning_chances
from twentyone._rivals._pig import Pig
from twentyone._rivals._showdown import Showdown
from twentyone._rules._chain import Chain
from twentyone._rules._play import BestPlay, best_play
from twentyone.counting import CountingGame, Heaps

__all__ = [
    "BestPlay",
    "BestStop",
    "Chain",
    "CountingGame",
    "Deck",
    "Distribution",
    "Distributions",
    "Heaps",
    "LimitError",
    "Pig",
    "Race",
    "Races",
    "Showdown",
    "best_play",
    "best_stop",
    "bits",
    "blackjack",
    "counting",
    "draw_until",
    "new21",
    "plot",
    "winning_chances",
]
__version__ = _VERSION

_publish(__name__, BestStop, Deck, Distribution, Distributions, Race, Races, best_stop, draw_until)
_publish(__name__, Pig, Showdown, winning_chances)
_publish(__name__, BestPlay, Chain, best_play)
_share_globals()
