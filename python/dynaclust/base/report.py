"""The short table of clusters that ends a verbose fit or a command."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, PerRow
from dynaclust.base.blocks import row_blocks

_SHOWN = 20


class Tally:
    """The size and centre of each cluster, added up over chunks. Noise comes first."""

    def __init__(self, n_clusters: int, n_columns: int = 0) -> None:
        self.sizes = np.zeros(n_clusters + 1, dtype=np.int64)
        self._sums = np.zeros((n_columns, n_clusters + 1))

    def add(self, labels: Integers, rows: Floats | None = None) -> None:
        bins = labels.astype(np.intp) + 1
        self.sizes += np.bincount(bins, minlength=len(self.sizes))
        if rows is not None:
            for sums, column in zip(self._sums, rows.T, strict=False):
                sums += np.bincount(bins, column, minlength=len(self.sizes))

    def centres(self) -> Floats:
        """A row for each column of the data."""
        with np.errstate(invalid="ignore"):
            return self._sums[:, 1:] / self.sizes[1:]


def tally_of(labels: PerRow, n_clusters: int) -> Tally:
    """The labels of a streamed fit are a lazy array, or one on disk."""
    tally = Tally(n_clusters)
    labels = labels.to_dask_array() if hasattr(labels, "to_dask_array") else labels
    if hasattr(labels, "dask"):
        tally.sizes += np.asarray(np.bincount(labels + 1, minlength=len(tally.sizes)))
    else:
        for part in row_blocks(len(labels), 1):
            tally.add(labels[part])
    return tally


def print_clusters(tally: Tally, details: Mapping[str, Floats]) -> None:
    """`details` are further columns, with a value for each cluster."""
    noise, sizes, total = tally.sizes[0], tally.sizes[1:], max(1, tally.sizes.sum())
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
