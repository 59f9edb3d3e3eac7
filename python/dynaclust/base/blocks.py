"""Slicing a long job into blocks of rows."""

from collections.abc import Iterator


def blocks(rows: int, size: float) -> Iterator[slice]:
    step = max(1, int(size))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of about a million cells, which bound both scratch memory and the wait for Ctrl-C."""
    return blocks(rows, 2**20 // max(columns, 1))
