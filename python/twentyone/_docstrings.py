"""Docstrings whose shared parts are written once: what each argument is, and the usual errors.

The arguments stand in the docstring of a module or a class, as items "- `name`: meaning". Under
``python -OO`` there are no docstrings, and nothing is done.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)
_SECTIONS = ("Parameters", "Returns", "Raises", "Examples")


def describing(
    shared: str | None, **errors: str
) -> Callable[[str], Callable[[_Function], _Function]]:
    """Return a decorator, which takes what a function returns and adds the missing sections."""
    meanings = _meanings(shared)

    def decorator(returns: str) -> Callable[[_Function], _Function]:
        def describe(function: _Function) -> _Function:
            _complete(function, meanings, errors, returns)
            return function

        return describe

    return decorator


def completing(**errors: str) -> Callable[[_Class], _Class]:
    """Return a class decorator, which adds the parameters and errors that a public method lacks."""

    def complete(owner: _Class) -> _Class:
        meanings = _meanings(owner.__doc__)
        for name, member in vars(owner).items():
            if isinstance(member, FunctionType) and not name.startswith("_"):
                _complete(member, meanings, errors)
        return owner

    return complete


def _meanings(shared: str | None) -> dict[str, str]:
    items = re.findall(r"- `(\w+)`: (.+(?:\n +[^-\s].*)*)", shared or "")
    return {name: re.sub(r"\n +", "\n    ", text[0].upper() + text[1:]) for name, text in items}


def _complete(
    function: Any, meanings: dict[str, str], errors: dict[str, str], returns: str = ""
) -> None:
    text, code = function.__doc__, function.__code__
    if not text:
        return
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    # From Python 3.13 on, a docstring has lost its indentation.
    newline = "\n" + text.rpartition("\n")[2]
    bodies = {
        "Parameters": "\n".join(f"{own}\n    {meanings[own]}" for own in names if own in meanings),
        "Returns": returns,
        "Raises": "\n".join(f"{error}\n    {cause}" for error, cause in errors.items()),
    }
    at = len(text)
    for title in reversed(_SECTIONS):
        heading = f"{title}{newline}{'-' * len(title)}{newline}"
        if heading in text:
            at = text.index(heading)
        elif bodies.get(title):
            text = text[:at] + heading + f"{bodies[title]}\n\n".replace("\n", newline) + text[at:]
    function.__doc__ = text
