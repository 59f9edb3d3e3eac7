"""The short table of clusters that ends a verbose fit or a command."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, PerRow
from dynaclust.base.blocks import row_blocks

_SHOWN = 20


def sizes_of(labels: PerRow, n_clusters: int) -> Integers:
    """Noise comes first. The labels of a streamed fit are a lazy array, or one on disk."""
    labels = labels.to_dask_array() if hasattr(labels, "to_dask_array") else labels
    parts = [slice(None)] if hasattr(labels, "dask") else row_blocks(len(labels), 1)
    counts = (np.asarray(np.bincount(labels[at] + 1, minlength=n_clusters + 1)) for at in parts)
    return sum(counts, np.zeros(n_clusters + 1, np.int64))


def print_clusters(counts: Integers, details: Mapping[str, Floats]) -> None:
    """`counts` begin with that of noise. `details` are further columns, without it."""
    noise, sizes, total = counts[0], counts[1:], max(1, counts.sum())
    found = np.flatnonzero(sizes)
    lines = [
        f"{counted(len(found), 'cluster')}; {noise:,} of {counted(total, 'row')} "
        f"({noise / total:.1%}) are noise, labelled -1."
    ]
    table = [["cluster", "rows", "share", *details]]
    for cluster in found[:_SHOWN]:
        numbers = (_brief(column[cluster]) for column in details.values())
        table.append(
            [str(cluster), f"{sizes[cluster]:,}", f"{sizes[cluster] / total:.1%}", *numbers]
        )
    if len(found):
        widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
        lines += ["".join(map(str.rjust, row, widths)) for row in table]
    if len(rest := found[_SHOWN:]):
        lines.append(f"  and {len(rest):,} more, with {counted(sizes[rest].sum(), 'row')}")
    print(*lines, sep="\n", file=sys.stderr)


def counted(count: Any, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _brief(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 1e10 else f"{value:.4g}"
