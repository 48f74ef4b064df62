"""Each scalar function of `new21` as a call of the native one, by a name that caches can keep."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload

from twentyone import _native, new21
from twentyone._input._options import CHANCES
from twentyone._numba._refusal import Refusal

_WORD = ir.IntType(64)
_NUMBERS = (types.Boolean, types.Integer, types.Float)
# The 64-bit types that the native functions read, in the order of their codes.
_WIDE = (types.int64, types.uint64, types.float64)


def _present(number: Any) -> Any:
    """Return the type of a number that might be None, which numba checks as it converts it."""
    return number.type if isinstance(number, types.Optional) else number


def _widened(number: Any) -> Any:
    number = _present(number)
    if isinstance(number, types.Float):
        return types.float64
    return types.uint64 if number == types.uint64 else types.int64


def _native_call(symbol: str, answer: Any, takes_q: bool) -> Any:
    """Return a function of four numbers, which gives the answer and whether there is one."""

    def typed(_: Any, first: Any, k: Any, max_pts: Any, start: Any) -> Any:
        wide = [_widened(own) for own in (types.float64 if takes_q else first, k, max_pts, start)]
        codes = ir.IntType(32)(
            sum(_WIDE.index(own) << 8 * at for at, own in enumerate(wide) if at or not takes_q)
        )

        def generate(context: Any, builder: Any, signature: Any, numbers: Any) -> Any:
            out = cgutils.alloca_once(builder, context.get_value_type(answer))
            arguments = [*(builder.bitcast(number, _WORD) for number in numbers), codes, out]
            form = ir.FunctionType(ir.IntType(8), [argument.type for argument in arguments])
            function = cgutils.get_or_insert_function(builder.module, form, symbol)
            is_answered = builder.trunc(builder.call(function, arguments), ir.IntType(1))
            return context.make_tuple(
                builder, signature.return_type, [builder.load(out), is_answered]
            )

        return types.Tuple([answer, types.boolean])(*wide), generate

    return intrinsic(typed)


def _require_numbers(**arguments: Any) -> None:
    for name, given in arguments.items():
        # A default comes as itself, or wrapped.
        if not isinstance(_present(given), (*_NUMBERS, types.Omitted, int)):
            raise TypingError(f"in compiled code, {name} must be one number, but got {given}")


def _register(name: str, address: int) -> None:
    symbol, takes_q = f"twentyone_new21_{name}", name in ("ppf", "isf")
    binding.add_symbol(symbol, address)
    call = _native_call(symbol, types.int64 if takes_q else types.float64, takes_q)

    def chance(n: float, k: float, max_pts: float, start: float = 0) -> Any:
        answer, is_answered = call(n, k, max_pts, start)
        if not is_answered:
            raise Refusal(name, start, n, k, max_pts)
        return answer

    def quantile(q: float, k: float, max_pts: float, start: float = 0) -> Any:
        answer, is_answered = call(q, k, max_pts, start)
        if not is_answered:
            raise Refusal(name, start, q, k, max_pts)
        return answer

    def moment(k: float, max_pts: float, start: float = 0) -> Any:
        answer, is_answered = call(0, k, max_pts, start)
        if not is_answered:
            raise Refusal(name, start, k, max_pts)
        return answer

    compiled = quantile if takes_q else chance if name in CHANCES else moment
    signature = inspect.signature(compiled)

    @functools.wraps(compiled)
    def typed(*given: Any, **named: Any) -> Callable[..., Any]:
        _require_numbers(**signature.bind(*given, **named).arguments)
        return compiled

    overload(getattr(new21, name))(typed)


for _name, _address in _native.new21_addresses():
    _register(_name, _address)
