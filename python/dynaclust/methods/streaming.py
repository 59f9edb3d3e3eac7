"""Fitting in a few passes over rows that are never all in memory. Free of scikit-learn."""

from collections.abc import Callable, Iterable
from typing import Any

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import seed_from
from dynaclust.data.metrics import Metric
from dynaclust.data.rows.limits import sample_rows
from dynaclust.data.rows.sample import Sample
from dynaclust.data.rows.source import Gatherer, Source
from dynaclust.methods.dispatch import fit_field, suits_grid
from dynaclust.methods.grid.fit import NO_ROWS, fit_surveys
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Placement
from dynaclust.model.streamed_rows import with_streamed_rows


def fit_chunks(
    read: Callable[[], Iterable[Floats]], columns: int, options: FieldOptions, job: Job
) -> FieldModel:
    """`read` gives every row once, in chunks of any size, and is called once for each pass."""

    def feed(gatherer: Gatherer) -> None:
        for rows in read():
            gatherer.add(rows, None, job.runner)

    return _fit_passes(feed, columns, options, job)


def fit_source(source: Source, options: FieldOptions, job: Job) -> tuple[FieldModel, int]:
    """The model, and the number of rows that are not finite, which the first pass counts."""
    not_finite = []

    def feed(gatherer: Gatherer) -> None:
        source.feed(gatherer, job)
        not_finite.append(gatherer.rows_not_finite)

    model = _fit_passes(feed, source.header.shape[1], options, job)
    return reading_from(model, source, job), not_finite[0]


def reading_from(model: FieldModel, source: Source, job: Job) -> FieldModel:
    """The model with the source's rows as its training rows."""
    medium, threads = model.medium, job.runner.threads

    def mapper(function: Callable[[Placement], Any]) -> Any:
        return source.map(lambda rows, own: function(medium.place(rows, own)), Job(threads))

    return with_streamed_rows(model, mapper)


def _fit_passes(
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
