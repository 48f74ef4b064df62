"""Whether a function that numba is about to compile can call `new21`, by the names that it uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from numba import types
from numba.core.dispatcher import Dispatcher
from numba.experimental.jitclass.base import JitClassType

from twentyone import new21

Names = frozenset[str]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _within(value: Any, names: Names) -> tuple[Iterable[Any], Names]:
    """Return what code with these `names` can reach through a value, and the names used on that."""
    match value:
        case FunctionType():
            names = frozenset(_names(value.__code__))
            used = [value.__globals__.get(name) for name in names]
            for cell in value.__closure__ or ():
                with suppress(ValueError):
                    used.append(cell.cell_contents)
            return used, names
        case ModuleType():
            return map(vars(value).get, names), names
        case Dispatcher():
            return [value.py_func], names
        case types.Dispatcher():
            return [value.dispatcher], names
        case JitClassType():
            return [vars(value)["class_type"].instance_type], names
        case types.ClassInstanceType():
            getters = [own.get("get") for own in value.jit_props.values()]
            return [*value.jit_methods.values(), *getters, *value.struct.values()], names
    return (), names


def calls_new21(values: Iterable[Any]) -> bool:
    """Tell whether any of the `values` is a function of `new21`, or leads to one."""
    functions = {id(getattr(new21, name)) for name in new21.__all__}
    waiting: list[tuple[Iterable[Any], Names]] = [(values, frozenset())]
    seen = {}
    while waiting:
        values, names = waiting.pop()
        for value in values:
            if id(value) in functions:
                return True
            if (id(value), names) not in seen:
                seen[id(value), names] = value
                waiting.append(_within(value, names))
    return False
