"""NumPy memory maps, read so that their pages do not stay in the process."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynaclust.data.rows import limits

_MAPPED_AROUND = 2 << 20  # Reading one page can map its neighbours, up to a huge page.


def is_large_map(table: NDArray[Any]) -> bool:
    return table.size > limits.ORDINARY_CELLS and _map_under(table) is not None


def _map_under(array: Any) -> Any:
    """The `np.memmap` that owns the memory of this array, if one does."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return array
        array = array.base
    return None


@contextmanager
def borrowed(array: NDArray[Any], part: slice) -> Iterator[NDArray[Any]]:
    """A slice whose pages are given back afterwards. A masked array keeps its mask."""
    owner, chunk = _map_under(array), array[part]
    yield chunk
    # A copy-on-write map holds its changes in its own pages, and would lose them.
    if owner is not None and owner.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
        _release(owner.base, chunk)


def _release(mapping: mmap.mmap, chunk: NDArray[Any]) -> None:
    """Unmap the pages under the chunk. The system's file cache keeps them while it has room."""
    offset = chunk.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
    reaches = [(size - 1) * stride for size, stride in zip(chunk.shape, chunk.strides, strict=True)]
    low = offset + sum(min(reach, 0) for reach in reaches) - _MAPPED_AROUND
    high = offset + sum(max(reach, 0) for reach in reaches) + _MAPPED_AROUND
    start = max(low, 0) // mmap.PAGESIZE * mmap.PAGESIZE
    mapping.madvise(mmap.MADV_DONTNEED, start, min(high, len(mapping)) - start)
