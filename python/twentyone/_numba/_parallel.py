"""Raising the errors that numba drops in a `prange`, where it would return half-filled arrays.

A parallel function that can call `new21` counts the lost errors as it begins, and again before it
returns. No other function is touched.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.dispatcher import Dispatcher
from numba.core.rewrites.registry import Rewrite, register_rewrite
from numba.extending import intrinsic

from twentyone import new21
from twentyone._numba._refusal import count_lost


@intrinsic
def _count_lost(_: Any, expected: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        count = cgutils.alloca_once_value(builder, context.get_constant(types.int64, -1))
        gil = python.gil_ensure()
        # The calling thread takes part in the loop too, and its error is already set.
        with builder.if_then(cgutils.is_null(builder, python.err_occurred())):
            function = python.unserialize(python.serialize_object(count_lost))
            argument = python.long_from_longlong(arguments[0])
            result = python.call_function_objargs(function, [argument])
            with python.if_object_ok(result):
                builder.store(python.long_as_longlong(result), count)
            for own in (function, argument, result):
                python.decref(own)
        python.gil_release(gil)
        with builder.if_then(cgutils.is_neg_int(builder, builder.load(count))):
            context.call_conv.return_exc(builder)
        return builder.load(count)

    return types.int64(types.int64), generate


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _calls_new21(values: Iterable[Any], names: set[str], seen: set[Any]) -> bool:
    """Tell whether any of the `values` is a function of `new21`, or leads to one by its names."""
    for value in values:
        if any(value is getattr(new21, name) for name in new21.__all__):
            return True
        function = value.py_func if isinstance(value, Dispatcher) else value
        if isinstance(function, FunctionType) and function not in seen:
            seen.add(function)
            own = set(_names(function.__code__))
            used = [function.__globals__.get(name) for name in own]
            for cell in function.__closure__ or ():
                with suppress(ValueError):
                    used.append(cell.cell_contents)
            if _calls_new21(used, own, seen):
                return True
        elif isinstance(value, ModuleType) and (key := (value, frozenset(names))) not in seen:
            seen.add(key)
            if _calls_new21(map(vars(value).get, names), names, seen):
                return True
    return False


@register_rewrite("before-inference")
class _Guard(Rewrite):
    def __init__(self, state: Any) -> None:
        self.blocks: dict[int, Any] = {}
        # Numba also rewrites what it inlines, and then passes only a part of this state.
        is_whole = hasattr(state, "lifted")
        if is_whole and state.flags.auto_parallel.enabled and not state.flags.force_pyobject:
            passed = [own.dispatcher for own in state.args if isinstance(own, types.Dispatcher)]
            if _calls_new21([state.func_id.func, *passed], set(), set()):
                self.blocks = state.func_ir.blocks

    def match(self, func_ir: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        return bool(self.blocks) and block is self.blocks[min(self.blocks)]

    def apply(self) -> Any:
        blocks, self.blocks = self.blocks, {}
        entry = blocks[min(blocks)]

        loc = entry.loc

        def assigned(value: Any) -> Any:
            return ir.Assign(value, entry.scope.redefine("$lost", loc), loc)

        function = assigned(ir.Global("count_lost", _count_lost, loc))
        unknown = assigned(ir.Const(-1, loc))
        before = assigned(ir.Expr.call(function.target, [unknown.target], (), loc))
        entry.body[:0] = function, unknown, before
        for block in blocks.values():
            if isinstance(block.terminator, ir.Return):
                after = ir.Expr.call(function.target, [before.target], (), loc)
                block.insert_before_terminator(assigned(after))
        return entry
