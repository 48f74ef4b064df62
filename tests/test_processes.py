"""Threads, forks, signals and memory."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python, seconds_to_interrupt
from twentyone import LimitError, new21

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limits")


def test_calls_from_several_python_threads():
    def sweep(max_pts):
        return new21.sweep(range(400), range(300), range(max_pts, max_pts + 8)).tobytes()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(sweep, range(1, 17))) == list(map(sweep, range(1, 17)))


@posix
def test_a_child_forked_after_threads_were_used():
    code = """
        import os
        import numpy as np
        from twentyone import new21
        n = np.arange(10**6)
        before = new21.cdf(n, 5000, 10**6, threads=4)
        if (child := os.fork()) == 0:
            os._exit(7 if (new21.cdf(n, 5000, 10**6, threads=4) == before).all() else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert run_python(code) == "7\n"


@posix
@pytest.mark.parametrize(
    "call",
    [
        "new21.ppf(np.broadcast_to(0.3, 2 * 10**8), 10**18, 10**17)",
        "new21.cdf(range(5 * 10**8), 10**5, 10**10, threads=1)",
        "new21.cdf(300_000, 300_000, 10, exact=True)",
        "new21.var(140_000, 128, exact=True)",
        "CountingGame(2 * 10**8, 'squares').winner()",
        "CountingGame(10**6, 'squares').grundy()",
        "CountingGame(10**18, range(1, 1000), players=5).losing_chances()",
        "draw_until('d6', at_least=150_000).draws.var()",
        "draw_until('d6', at_least=1200, exact=True).joint()",
        "draw_until('2d3000', at_least=10**18).total",
        "draw_until(Deck(list(range(1, 14)) * 100), at_least=3000).total",
    ],
)
def test_ctrl_c_stops_long_work(call):
    assert seconds_to_interrupt(call) < 1


@linux
def test_running_out_of_memory_raises():
    code = """
        import resource
        from twentyone import new21
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        try:
            new21.sweep(range(1000), range(1000), range(1, 400))
        except MemoryError:
            print(new21.sweep(range(100), range(100), range(1, 100), threads=10**6).shape)
    """
    assert run_python(code, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}) == "(100, 100, 99)\n"


def test_the_environment_sets_the_threads(monkeypatch):
    monkeypatch.setenv("TWENTYONE_THREADS", " 3 ")
    assert new21.cdf([6], 1, 10).tolist() == [0.6]
    monkeypatch.setenv("TWENTYONE_THREADS", "many")
    with pytest.raises(ValueError, match=r'TWENTYONE_THREADS must be .* "many"'):
        new21.cdf([6], 1, 10)
    assert new21.cdf([6], 1, 10, threads=np.int8(1)).tolist() == [0.6]


def test_functions_and_errors_reach_spawned_workers():
    assert pickle.loads(pickle.dumps(new21.cdf)) is new21.cdf
    assert type(pickle.loads(pickle.dumps(LimitError("x")))) is LimitError
