"""The second half of `cluster` and `predict`: label a table, write it, and describe the result."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.report import Tally, counted
from dynaclust.base.runtime import Job
from dynaclust.cli.files import renamings, say
from dynaclust.data.rows.source import not_finite_in
from dynaclust.data.scaling import Scaling
from dynaclust.files.names import listed
from dynaclust.files.table import Table
from dynaclust.files.writing import Destination, write_labelled
from dynaclust.model.fitted import Model

_CENTRE_COLUMNS = 4  # More would not fit on a line.
_PLOTTED_CELLS = 1 << 22


class Labelling:
    """A table's labels a chunk at a time: the `known` ones, or else what the model predicts."""

    def __init__(
        self, table: Table, scaling: Scaling, state: Model, job: Job, known: Integers | None = None
    ) -> None:
        self._table, self._scaling, self._state = table, scaling, state
        self._job, self._known = job, known
        self._centred = table.columns if len(table.columns) <= _CENTRE_COLUMNS else []
        self.tally = Tally(state.n_clusters, len(self._centred))

    def centres(self) -> dict[str, Floats]:
        names = (listed([name]) for name in self._centred)
        return dict(zip(names, self.tally.centres(), strict=True))

    def write(self, chosen: Namespace, destination: Destination) -> None:
        say(chosen, *renamings(self._table.source))
        table = self._table
        write_labelled(table.source, self._chunks(), destination, self._job, table.columns)

    def plot(self, path: str, with_method: bool) -> None:
        from dynaclust.plot.overview import save_overview

        self._job.stage("plotting")
        rows, positions = self._table.numbers.sample(_PLOTTED_CELLS)
        labels = self._predict(rows) if self._known is None else self._known[positions]
        state = self._state if with_method else None
        save_overview(Path(path), rows, labels, self._table.columns, self._scaling, state)

    def _predict(self, rows: Floats) -> Integers:
        # A job of its own, so that the model's stages do not reset the bar of the writing.
        job = Job(self._job.runner.threads)
        return self._state.predict(self._scaling.apply(rows), job)

    def _chunks(self) -> Iterator[Integers]:
        start = incomplete = 0
        for rows in self._table.numbers:
            known = self._known
            labels = self._predict(rows) if known is None else known[start : start + len(rows)]
            self.tally.add(labels, rows)
            start += len(rows)
            incomplete += not_finite_in(rows)
            yield labels
        if incomplete:
            message = f"{counted(incomplete, 'row')} with an empty or infinite cell got cluster -1"
            warnings.warn(message, stacklevel=1)
