"""What several test modules share."""

import importlib
import signal
import subprocess
import sys
import sysconfig
import textwrap
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
import twentyone

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
TOP = 2**63 - 1
FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


class NoPolars:
    """Skips a test where it first calls polars, which has no build for free-threaded Python."""

    def __getattr__(self, name):
        return lambda *_, **__: pytest.skip("needs polars")


pl = NoPolars() if FREE_THREADED else importlib.import_module("polars")


def close(value, rel=1e-12):
    return pytest.approx(value, rel=rel, abs=0)


def icepool_table(die):
    return {outcome: die.probability(outcome) for outcome in die if die[outcome]}


def assert_floats_match(floats, table):
    """Check each chance, both tails and the support of a Distribution against fractions."""
    values = sorted(table)
    below = list(accumulate(table[value] for value in values))
    wanted = {"pmf": map(table.get, values), "cdf": below, "sf": (1 - p for p in below)}
    for stat, chances in wanted.items():
        got = getattr(floats, stat)(values)
        np.testing.assert_allclose(got, list(map(float, chances)), rtol=1e-12, atol=1e-320)
    assert floats.support() == (values[0], values[-1])


def run_python(code, **options):
    """Run `code` in a fresh interpreter, and return what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def seconds_to_interrupt(call, setup=""):
    """Send Ctrl-C to an interpreter that runs `call`, and see how long it takes to notice."""
    code = f"""
import signal, time
import numpy as np
from twentyone import *
signal.signal(signal.SIGINT, signal.default_int_handler)
{setup}
try:
    print("ready", flush=True)
    {call}
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert child.stdout.readline() == "stopped\n"
            return time.monotonic() - sent
        finally:
            child.kill()


COMMAND = str(Path(sys.executable).with_name("twentyone"))


def run_command(*arguments, typed=b""):
    """Run the installed command through pipes: its exit status, output and error output."""
    done = subprocess.run([COMMAND, *arguments], input=typed, capture_output=True, timeout=120)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


class StillWorkingError(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""


def begins(call, seconds=0.3):
    """Work that takes seconds is stopped once it has shown that it was not refused."""

    def stop(_, frame):
        # Other libraries, and callbacks of the garbage collector, are left to finish.
        if frame.f_code.co_filename.startswith((twentyone.__path__[0], str(ROOT / "tests"))):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise StillWorkingError

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.05)
    # The signal may be handled just after the call returns.
    with suppress(StillWorkingError):
        try:
            call()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
