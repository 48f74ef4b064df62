"""The one place where a vectorised function meets its caller's containers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twentyone._containers._plain import as_native

__all__ = ["apply", "as_native"]


def apply(
    kernel: Callable[..., Any],
    arguments: dict[str, Any],
    dtype: Any,
    filler: int = 1,
    **options: Any,
) -> Any:
    """Call a native `kernel` on the `arguments`."""
    return kernel(*(as_native(name, value) for name, value in arguments.items()), **options)
