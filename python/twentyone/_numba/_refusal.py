"""The errors of compiled code, which are those of the Python functions."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from twentyone import new21

# The latest error of a parallel loop, where it has no caller to go to.
_dropped: dict[str, BaseException] = {}


def _keep(error: BaseException) -> None:
    _dropped["latest"] = error


class Refusal(ValueError):  # noqa: N818
    """What compiled code raises, with the numbers of its call. Making one raises Python's error."""

    def __init__(self, name: str, start: float, *numbers: float) -> None:
        try:
            # As arrays, so that a quantile past 64 bits is refused too.
            getattr(new21, name)(*map(np.asarray, numbers), start=start, threads=1)
        except ValueError as error:
            # Numba's own threads run no Python.
            if (frame := inspect.currentframe()) and frame.f_back is None:
                _keep(error)
            raise


class Unfinished(ValueError):  # noqa: N818
    """What a loop raises if it was cut short. Making one raises the error that did it."""

    def __init__(self) -> None:
        unknown = ValueError("a step of a prange raised an error, which numba dropped")
        raise _dropped.pop("latest", unknown)


def _typed_keep_own_error(_: Any) -> Any:
    """Keep the error that numba leaves set in Python, if the calling thread met it."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        with builder.if_then(cgutils.is_not_null(builder, python.err_occurred())):
            parts = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
            python.err_fetch(*parts)
            form = ir.FunctionType(ir.VoidType(), [part.type for part in parts])
            name = "PyErr_NormalizeException"
            builder.call(cgutils.get_or_insert_function(builder.module, form, name), parts)
            kind, error, traceback = map(builder.load, parts)
            function = python.unserialize(python.serialize_object(_keep))
            result = python.call_function_objargs(function, [error])
            for own in (kind, error, traceback, function, result):
                python.decref(own)
        python.gil_release(gil)
        return context.get_dummy_value()

    return types.none(), generate


_keep_own_error: Any = intrinsic(_typed_keep_own_error)


@register_jitable
def require_finished(steps_left: int) -> None:
    """Raise the error of a parallel loop, if it has steps left."""
    if steps_left:
        _keep_own_error()
        raise Unfinished
