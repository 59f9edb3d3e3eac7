"""The table of clusters, in the data's own units and under its own column names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.atomic import replacing
from dynaclust.base.runtime import Job
from dynaclust.files.arrays import Arrays
from dynaclust.files.names import unique_names
from dynaclust.files.writing import Destination, write_labelled
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model

_UNIT_FREE = ("lifetime", "significance", "confidence")


class Moments:
    """Each cluster's mean and deviation in each column, added up over chunks.

    Sums are taken from one row of each cluster, so that large offsets cost no precision. With a
    `turn`, the last column is a longitude, which is taken the short way round.
    """

    def __init__(self, n_clusters: int, names: Sequence[str], turn: float | None = None) -> None:
        self.names, self._turn = names, turn
        self.sizes = np.zeros(n_clusters + 1, np.int64)  # Noise comes first, here and below.
        self._origins, self._sums, self._squares = np.zeros((3, len(names), n_clusters + 1))
        self._west = 0.0

    @np.errstate(invalid="ignore", over="ignore")
    def add(self, labels: Integers, rows: Floats) -> None:
        bins, count = labels.astype(np.intp) + 1, len(self.sizes)
        new = np.flatnonzero((self.sizes == 0)[bins])
        self.sizes += np.bincount(bins, minlength=count)
        for at, column in enumerate(rows.T[: len(self.names)]):
            self._origins[at, bins[new]] = column[new]
            gaps = column - self._origins[at].take(bins)
            if self._turn and at == len(self.names) - 1:
                gaps = (gaps + self._turn / 2) % self._turn - self._turn / 2
                self._west = -self._turn / 2 if (column[bins > 0] < 0).any() else self._west
            self._sums[at] += np.bincount(bins, gaps, count)
            self._squares[at] += np.bincount(bins, gaps * gaps, count)

    @np.errstate(invalid="ignore", over="ignore")
    def described(self) -> tuple[Floats, Floats]:
        """The means and the deviations, with a row for each column."""
        shifts, squares = np.array([self._sums, self._squares])[..., 1:] / self.sizes[1:]
        means = self._origins[:, 1:] + shifts
        if self._turn:
            means[-1] = (means[-1] - self._west) % self._turn + self._west
        return means, np.sqrt(np.maximum(squares - shifts**2, 0))


def summary_of(state: Model, moments: Moments, counts: Mapping[str, Integers]) -> pl.DataFrame:
    """`counts` are the clusters' sizes in each of several files."""
    sizes = moments.sizes
    columns: list[tuple[str, Any]] = [
        ("cluster", np.arange(state.n_clusters)),
        ("size", sizes[1:]),
        ("share", sizes[1:] / sizes.sum()),
    ]
    means, deviations = moments.described()
    columns += zip(moments.names, means, strict=True)
    columns += zip((f"{name}_sd" for name in moments.names), deviations, strict=True)
    if isinstance(state, FieldModel):
        columns += [pair for pair in state.summary_columns().items() if pair[0] in _UNIT_FREE]
    else:
        columns += state.quality().items()
    names, values = zip(*columns, *counts.items(), strict=True)
    return pl.DataFrame(dict(zip(unique_names(names), values, strict=True)))


def summary_destination(name: str) -> Destination:
    destination = Destination.named(name)
    if destination.kind not in (".csv", ".tsv", ".txt", ".xlsx", ".parquet"):
        raise ValueError("--summary needs a name that ends in .csv, .tsv, .txt, .xlsx or .parquet")
    return destination


def write_summary(summary: pl.DataFrame, name: str) -> None:
    destination = summary_destination(name)
    if destination.kind == ".parquet":
        with replacing(Path(name)) as draft:
            summary.write_parquet(draft)
        return
    # The first column may be a file's name, and the writers keep a source's text as text.
    first = summary.to_series(0)
    source = Arrays([first.name], lambda: [first.to_numpy()])
    write_labelled(source, [summary[:, 1:]], destination, Job(1))
