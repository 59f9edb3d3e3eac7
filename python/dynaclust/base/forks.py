"""polars' threads do not survive fork, and a child that needs them waits for ever."""

import os
import sys

polars_may_hang = False
at_fork = getattr(os, "register_at_fork", lambda **_: None)  # Windows has no fork.


def _note_fork() -> None:
    global polars_may_hang
    polars_may_hang = "polars" in sys.modules


at_fork(after_in_child=_note_fork)
