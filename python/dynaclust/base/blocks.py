"""Slicing a long job into blocks of rows."""

from collections.abc import Iterator


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of about a million cells, which bound both scratch memory and the wait for Ctrl-C."""
    step = max(1, 2**20 // max(columns, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def chunks(rows: int, size: float) -> list[slice]:
    step = max(1, int(size))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
