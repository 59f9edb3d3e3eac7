"""Fitting in a few passes over rows that are never all in memory. Free of scikit-learn."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from dynaclust._core import Runner
from dynaclust.arrays import Floats
from dynaclust.fit import fit_field, suits_grid
from dynaclust.grid.fit import NO_ROWS, fit_surveys
from dynaclust.metrics import Metric
from dynaclust.model import FieldModel
from dynaclust.options import FieldOptions
from dynaclust.runtime import Job
from dynaclust.spiking.sampling import seed_from
from dynaclust.streaming.heuristics import sample_rows
from dynaclust.streaming.rows import with_streamed_rows
from dynaclust.streaming.sample import Sample


class Gatherer(Protocol):
    """What one pass fills. Its result depends on neither the order nor the chunks of the rows."""

    def add(self, rows: Floats, weights: Floats | None, runner: Runner, /) -> None: ...

    def plan(self) -> tuple[Any, ...]:
        """The arguments that make an empty copy, in this process or another."""

    def findings(self) -> Any: ...

    def absorb(self, findings: Any, /) -> None:
        """Add what a copy has found."""


def fit_chunks(
    read: Callable[[], Iterable[Floats]], columns: int, options: FieldOptions, job: Job
) -> FieldModel:
    """`read` gives every row once, in chunks of any size, and is called once for each pass."""

    def feed(gatherer: Gatherer) -> None:
        for rows in read():
            gatherer.add(rows, None, job.runner)

    return fit_passes(feed, columns, options, job)


def fit_passes(
    feed: Callable[[Gatherer], None], columns: int, options: FieldOptions, job: Job
) -> FieldModel:
    """A grid counts every row. Anything else is fitted on a sample, taken in one pass."""
    if suits_grid(columns, options):
        return with_streamed_rows(fit_surveys(feed, lambda _: NO_ROWS, columns, options, job))
    sample = empty_sample(columns, options)
    job.stage("sampling")
    feed(sample)
    return with_streamed_rows(fit_field(*sample.weighted_rows(), options, job))


def empty_sample(columns: int, options: FieldOptions) -> Sample:
    if Metric.named(options.metric, options.metric_params).name == "precomputed":
        raise ValueError("precomputed distances cannot be fitted in chunks")
    return Sample(sample_rows(columns), seed_from(options.random_state))
