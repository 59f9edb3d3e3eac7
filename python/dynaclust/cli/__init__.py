"""The command line. Nothing heavy is imported until the arguments have been understood."""

import atexit
import errno
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from dynaclust.cli.arguments import parse
from dynaclust.cli.failures import FAULTS, show_error

FAILED = 1
_BY_SIGNAL = 128  # A shell's code for a signal is this plus the signal's number.
_SIGPIPE = 13  # Windows has no such signal.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    try:
        chosen = parse(arguments)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            import_module(f"{__name__}.{chosen.command}").run(chosen)
    except KeyboardInterrupt:
        print("dynaclust: interrupted", file=sys.stderr)
        return _BY_SIGNAL + signal.SIGINT
    except FAULTS as error:
        if _is_closed_pipe(error):
            # Python flushes once more as it exits, and would complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _BY_SIGNAL + _SIGPIPE
        show_error(error)
        return FAILED
    return 0


def _is_closed_pipe(error: Exception) -> bool:
    """Windows calls it an invalid argument."""
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def program() -> None:
    """The console script: as `main`, and a request to terminate also removes unfinished files."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_BY_SIGNAL + number))
    # Imports make many lasting objects; searching them for garbage takes a tenth of a short run.
    gc.set_threshold(200_000)
    codes: list[int] = []
    atexit.register(_leave, codes)  # Before the libraries' own handlers, so it runs after them.
    codes.append(main())
    sys.exit(codes[0])


def _leave(codes: Sequence[int]) -> None:
    """Without taking the interpreter apart. polars' threads are never joined, and before Python
    3.14 one that asks for the interpreter during that time can abort the process."""
    for code in codes:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(code)


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"dynaclust: warning: {message}", file=sys.stderr)
