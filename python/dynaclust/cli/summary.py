"""The table of clusters, in the data's own units and under its own column names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.atomic import replacing
from dynaclust.base.report import Tally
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
        self.tally = Tally(n_clusters, 2 * len(names))
        self._origins = np.zeros((n_clusters + 1, len(names)))  # The spare last row takes noise.
        self._west = 0.0

    @np.errstate(invalid="ignore", over="ignore")
    def add(self, labels: Integers, rows: Floats) -> None:
        rows = rows[:, : len(self.names)]
        new = np.flatnonzero(np.append(self.tally.sizes[1:] == 0, False)[labels])
        clusters, firsts = np.unique(labels[new], return_index=True)
        self._origins[clusters] = rows[new[firsts]]
        gaps = rows - self._origins[labels]
        if self._turn:
            gaps[:, -1] = (gaps[:, -1] + self._turn / 2) % self._turn - self._turn / 2
            if (rows[labels >= 0, -1] < 0).any():
                self._west = -self._turn / 2
        self.tally.add(labels, np.hstack([gaps, gaps**2]))

    @np.errstate(invalid="ignore", over="ignore")
    def described(self) -> tuple[Floats, Floats]:
        """The means and the deviations, with a row for each column."""
        shifts, squares = np.split(self.tally.centres(), 2)
        means = self._origins[:-1].T + shifts
        if self._turn:
            means[-1] = (means[-1] - self._west) % self._turn + self._west
        return means, np.sqrt(np.maximum(squares - shifts**2, 0))


def summary_of(state: Model, moments: Moments, counts: Mapping[str, Integers]) -> pl.DataFrame:
    """`counts` are the clusters' sizes in each of several files."""
    sizes = moments.tally.sizes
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
