import os
import sys

import pytest
from hypothesis import HealthCheck, settings
from twentyone import _native

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(params=_native.instruction_sets())
def instruction_set(request):
    _native.select_instruction_set(request.param)
    yield request.param
    _native.select_instruction_set(_native.instruction_sets()[0])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
