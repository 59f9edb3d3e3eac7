"""What the steps behind a Dask data frame do to the order of its rows."""

from typing import Any


def _is_a(step: Any, *classes: str) -> bool:
    """By name, since the classes of Dask's expressions have no public home."""
    return any(base.__name__ in classes for base in type(step).__mro__)


def keeps_partitions(step: Any) -> bool:
    """Whether each partition of this expression comes from one stored partition, row by row."""
    if _is_a(step, "IO"):
        return True
    is_row_by_row = _is_a(step, "Blockwise") and not _is_a(step, "MapOverlap")
    return is_row_by_row and all(map(keeps_partitions, step.dependencies()))


def require_one_order(frame: Any, otherwise: str) -> None:
    """For whatever pairs a frame's rows with something else by their positions."""
    if hasattr(frame, "to_dask_array") and any(
        _is_a(step, "ShuffleBase", "HashJoinP2P") for step in frame.optimize(fuse=False).expr.walk()
    ):
        raise ValueError(
            "the rows of this Dask frame are shuffled, as by a sort or a merge, and can come in "
            f"another order each time that they are computed; persist() it first, or {otherwise}"
        )
