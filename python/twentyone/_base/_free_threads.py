"""Letting threads without a GIL call the same functions, and not slow each other."""

import sys


def share_globals() -> None:
    """Have CPython stop counting references to what the package's modules hold.

    It does that for Python functions by itself. For native ones and for tables, every call would
    write to one counter, and two threads could be slower than one.
    """
    if getattr(sys, "_is_gil_enabled", lambda: True)():
        return
    import ctypes

    defer = ctypes.pythonapi.PyUnstable_Object_EnableDeferredRefcount
    for name, module in sys.modules.copy().items():
        if name.partition(".")[0] == "twentyone":
            for value in list(vars(module).values()):
                defer(ctypes.py_object(value))
