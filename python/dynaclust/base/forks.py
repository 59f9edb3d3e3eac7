"""polars' threads do not survive fork, and a child that needs them waits for ever."""

import os
import sys

polars_may_hang = False


def _note_fork() -> None:
    global polars_may_hang
    polars_may_hang = "polars" in sys.modules


os.register_at_fork(after_in_child=_note_fork)
