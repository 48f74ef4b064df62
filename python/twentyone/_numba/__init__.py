"""New 21 inside numba's compiled code. Only numba imports this, through its entry point."""


def register() -> None:
    """Teach numba the functions. The modules do that as they are imported."""
    from twentyone._numba import _functions, _parallel  # noqa: F401
