"""Threads that share an object. `make test-free-threaded` runs these with no GIL."""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from scipy.stats import poisson
from support import FREE_THREADED, run_python
from twentyone import Chain, CountingGame, Distribution, Pig, best_play, blackjack, draw_until

THREADS = 8


def walk(state, face):
    return (state[0] + 1, state[1]) if face == 1 else (state[0], state[1] + face - 1)


def stop_or_roll(total):
    return {"stop": None, "roll": "d6"} if 0 <= total <= 21 else {}


# How to make each object, and some questions that fill its caches.
SHARED = {
    "Race": (
        lambda: draw_until("2d6", at_least=300, bust_above=306, bust_on=2),
        lambda race: (race.p_bust, race.draws.ppf(0.9), race.given("reached").hits(150)),
        lambda race: (race.total.to_dict(), race.score.var(), race.draws.rvs(5, rng=1)),
    ),
    "board": (
        lambda: draw_until("d6", at_least=100, jumps={50: 3, 9: 70}, overshoot="stay", exact=True),
        lambda race: (race.draws.mean(), race.hits(70)),
        lambda race: (race.visits(3), race.draws.cdf(12)),
    ),
    "Races": (
        lambda: draw_until(poisson(np.linspace(1, 9, 40)), at_least=np.arange(1, 40)[:, None]),
        lambda races: (races.draws.mean(), races.total.ppf(0.9)),
        lambda races: (races[3, 4].draws.sf(2), races.visits(3), races[2:].draws.var()),
    ),
    "Distribution": (
        lambda: Distribution("3d6!") + Distribution(poisson(3)),
        lambda die: (die.sf(400), die.logpmf(900)),
        lambda die: (die.mean(), draw_until(die, at_least=60).draws.mean()),
    ),
    "Chain": (
        lambda: Chain((0, 0), "d4", walk, until=lambda state: max(state) >= 40),
        lambda chain: (chain.hits((3, 4)), chain.visits((3.0, np.int8(4))), chain.final),
        lambda chain: (chain.visits((2.0, 1)), chain.draws.ppf(0.5), chain.states, hash(chain)),
    ),
    "BestPlay": (
        lambda: best_play(
            0,
            stop_or_roll,
            lambda total, action, face: -total - 1 if action == "stop" else total + face,
            payoff=lambda total: max(-total - 1, 0),
        ),
        lambda play: (play.value_at(12.0), play.chain.draws.mean()),
        lambda play: (play.options(17), play.chain.final),
    ),
    "Game": (
        lambda: blackjack.Game(decks=1, max_hands=2),
        lambda game: (game.expected_value(), game.hand([8, 8], 10).best),
        lambda game: (str(game.chart()), game.hand([10, 6], 10).best),
    ),
    "CountingGame": (
        lambda: CountingGame(10**5, "squares"),
        lambda game: (game.winner(), game.grundy(5)),
        lambda game: (game.grundy(np.arange(50)), game.best_move(7)),
    ),
    "Pig": (lambda: Pig(12, exact=True), lambda pig: pig.win_chance(), lambda pig: pig.against(4)),
}


@pytest.fixture
def quick_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("kind", SHARED)
def test_the_first_question_from_many_threads_at_once(kind, quick_switches):
    make, *questions = SHARED[kind]
    alone = [question(make()) for question in questions]
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(30 if FREE_THREADED else 2):
            shared, barrier = make(), Barrier(THREADS)

            def ask(thread, shared=shared, barrier=barrier):
                barrier.wait()
                return questions[thread % 2](shared)

            np.testing.assert_equal(list(pool.map(ask, range(THREADS))), alone * (THREADS // 2))


@pytest.mark.skipif(not FREE_THREADED, reason="needs free-threaded Python")
def test_the_gil_stays_off():
    assert run_python("import sys, twentyone; print(sys._is_gil_enabled())") == "False\n"
