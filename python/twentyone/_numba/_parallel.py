"""Raising the errors that numba drops in a `prange`, where it would go on with half-filled arrays.

In a parallel function that can call `new21`, each such loop counts its steps down. A thread that
meets an error never hands in its count, so the loop ends above 0. No other function is touched.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.ir_utils import get_call_table
from numba.core.rewrites.registry import Rewrite, register_rewrite
from numba.extending import register_jitable

from twentyone._numba._reach import calls_new21
from twentyone._numba._refusal import require_finished

# The loops that numba runs in parallel. It makes the last from a comprehension.
_SERIAL = {"prange": range, "pndindex": np.ndindex, "internal_prange": range}


@register_jitable
def _count_steps(steps: Iterable[Any]) -> int:
    count = 0
    for _ in steps:
        count += 1
    return count


def _parallel_loops(blocks: dict[int, Any]) -> list[tuple[Any, Any, Any]]:
    """Return each outermost parallel loop, with the call that it runs over and its serial form."""
    functions, _ = get_call_table(blocks)
    found = []
    for loop in compute_cfg_from_blocks(blocks).loops().values():
        # A loop with a `break` stays serial.
        if len(loop.entries) == len(loop.exits) == 1:
            entry = blocks[min(loop.entries)]
            iterated = {own.value.name for own in entry.find_exprs("getiter")}
            for own in entry.find_insts(ir.Assign):
                if own.target.name in iterated and getattr(own.value, "op", "") == "call":
                    function, *_ = functions.get(own.value.func.name) or [None]
                    if serial := _SERIAL.get(getattr(function, "__name__", function)):
                        found.append((loop, own.value, serial))
    return [own for own in found if not any(own[0].body < outer.body for outer, *_ in found)]


@register_rewrite("before-inference")
class _Guard(Rewrite):
    def __init__(self, state: Any) -> None:
        self.blocks, self.loops = state.func_ir.blocks, []
        # Numba also rewrites closures, without flags. They come again as a part of their function.
        flags = getattr(state, "flags", None)
        is_parallel = flags and flags.auto_parallel.enabled and not flags.force_pyobject
        if is_parallel and calls_new21([state.func_id.func, *state.args]):
            self.loops = _parallel_loops(self.blocks)

    def match(self, func_ir: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        return bool(self.loops) and block is self.blocks[min(self.blocks)]

    def apply(self) -> Any:
        blocks, (loop, call, serial) = self.blocks, self.loops.pop()
        first, header = blocks[min(blocks)], blocks[loop.header]
        loc = header.loc

        def assigned(value: Any) -> Any:
            return ir.Assign(value, first.scope.redefine("$guard", loc), loc)

        def called(function: Any, *arguments: Any, vararg: Any = None) -> list[Any]:
            known = assigned(ir.Global(function.__name__, function, loc))
            return [known, assigned(ir.Expr.call(known.target, [*arguments], (), loc, vararg))]

        # Other paths may join the end of the loop, so they need a count too.
        left = first.scope.redefine("steps_left", loc)
        first.prepend(ir.Assign(ir.Const(0, loc), left, loc))
        counted = called(serial, *call.args, vararg=call.vararg)
        counted += called(_count_steps, counted[-1].target)
        blocks[min(loop.entries)].body[-1:-1] = *counted, ir.Assign(counted[-1].target, left, loc)
        one = assigned(ir.Const(1, loc))
        less = assigned(ir.Expr.inplace_binop(operator.isub, operator.sub, left, one.target, loc))
        blocks[header.terminator.truebr].body[:0] = one, less, ir.Assign(less.target, left, loc)
        blocks[min(loop.exits)].body[:0] = called(require_finished, left)
        return first
