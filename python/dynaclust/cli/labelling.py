"""The second half of `cluster` and `predict`: label a table, write it, and describe the result."""

import warnings
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.report import counted
from dynaclust.base.runtime import Job
from dynaclust.cli.files import say
from dynaclust.cli.summary import Moments
from dynaclust.data.rows.source import ArrayRows, not_finite_in
from dynaclust.data.scaling import Scaling
from dynaclust.files.names import listed
from dynaclust.files.source import making_way
from dynaclust.files.table import Table
from dynaclust.files.writing import CLUSTER, Destination, write_labelled
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model
from dynaclust.model.streamed_rows import with_rows

_CENTRE_COLUMNS = 4  # More would not fit on a line.
_PLOTTED_CELLS = 1 << 22
_SCORES = {"membership": FieldModel.probabilities, "outlier_score": FieldModel.outlier_scores}


def added_names(chosen: Namespace) -> list[str]:
    return [CLUSTER, *(_SCORES if chosen.scores else ())]


def added_columns(chosen: Namespace, state: Model) -> pl.DataFrame:
    """For the rows that the model holds."""
    columns = {CLUSTER: np.asarray(state.labels(), np.int32)}
    for name in added_names(chosen)[1:]:
        columns[name] = np.asarray(_SCORES[name](cast(FieldModel, state)), np.float32)
    return pl.DataFrame(columns)


class Labelling:
    """A table's labels a chunk at a time: those that the model holds, or else predicts."""

    def __init__(
        self,
        chosen: Namespace,
        table: Table,
        scaling: Scaling,
        state: Model,
        job: Job,
        holds_rows: bool = False,
    ) -> None:
        self._chosen, self._table, self._scaling = chosen, table, scaling
        self._state, self._job = state, job
        self._known = added_columns(chosen, state) if holds_rows else None
        self._is_narrow = len(table.columns) <= _CENTRE_COLUMNS
        described = table.columns if self._is_narrow or vars(chosen).get("summary") else []
        turn = 2 * np.pi * (1 if scaling.unit is None else scaling.unit[-1])
        on_sphere = chosen.metric == "haversine"
        self.moments = Moments(state.n_clusters, described, turn if on_sphere else None)
        self.counts: dict[str, Integers] = {}  # Of each cluster, in each part that was written.

    def centres(self) -> dict[str, Floats]:
        names = (listed([name]) for name in self.moments.names)
        return dict(zip(names, self.moments.described()[0], strict=True)) if self._is_narrow else {}

    def write(self, destination: Destination, table: Table, parts: Mapping[str, Table]) -> None:
        """`table` is made of `parts`, which are the next rows of the whole."""
        header = table.source.header
        for old, new in zip(header, making_way(header, added_names(self._chosen)), strict=True):
            if old != new:
                say(self._chosen, f"Kept the earlier column {old!r} as {new!r}.")
        chunks = (chunk for name, part in parts.items() for chunk in self._chunks(name, part))
        write_labelled(table.source, chunks, destination, self._job, table.columns, table.kept)

    def plot(self, path: str, with_method: bool) -> None:
        from dynaclust.plot.overview import save_overview

        self._job.stage("plotting")
        rows, positions = self._table.numbers.sample(_PLOTTED_CELLS)
        added = self._predict(rows) if self._known is None else self._known[positions]
        state = self._state if with_method else None
        names, scaling = self._table.columns, self._scaling
        if len(names) <= 3:
            rows, names = replace(scaling, columns=tuple(names)).as_shown(rows)
        save_overview(Path(path), rows, added[CLUSTER].to_numpy(), names, scaling, state)

    def _predict(self, rows: Floats) -> pl.DataFrame:
        # A job of its own, so that the model's stages do not reset the bar of the writing.
        job, scaled = Job(self._job.runner.threads), self._scaling.apply(rows)
        if not self._chosen.scores:
            return pl.DataFrame({CLUSTER: np.asarray(self._state.predict(scaled, job), np.int32)})
        placed = with_rows(cast(FieldModel, self._state), ArrayRows(scaled), job)
        return added_columns(self._chosen, placed)

    def _chunks(self, name: str, part: Table) -> Iterator[pl.DataFrame]:
        before, incomplete, unloggable = self.moments.sizes.copy(), 0, 0
        for rows in part.numbers:
            start, known = int(self.moments.sizes.sum()), self._known
            added = self._predict(rows) if known is None else known[start : start + len(rows)]
            self.moments.add(added[CLUSTER].to_numpy(), rows)
            incomplete += not_finite_in(rows)
            if "log" in (self._scaling.transforms or ()):
                unloggable += int((rows <= 0).any(axis=1).sum())
            yield added
        self.counts[name] = (self.moments.sizes - before)[1:]
        for count, why in [
            (incomplete, "an empty or infinite cell got cluster -1"),
            (unloggable, "a value of 0 or less got cluster -1; unlike log, arcsinh:C takes those"),
        ]:
            if count:
                warnings.warn(f"{counted(count, 'row')} with {why}", stacklevel=1)
