"""The `twentyone` command."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence

from twentyone import __version__
from twentyone._cli import _dice, _games, _new21
from twentyone._cli._common import Parser

_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    parser = Parser(prog="twentyone", description="Exact answers for games that race to a total.")
    parser.add_argument("--version", action="version", version=f"twentyone {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (_new21, _games, _dice):
        module.register(commands)

    # Exact answers may have a million digits, and a prompt may be sent any bytes.
    sys.set_int_max_str_digits(0)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
    try:
        options = parser.parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except (ValueError, MemoryError) as error:
        print(f"twentyone: {' '.join(str(error).split())}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python would flush again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    return 0
