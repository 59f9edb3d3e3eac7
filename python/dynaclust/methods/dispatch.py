"""The one way from rows to a model, for the estimators and the command line alike.

It imports a method only once that is chosen, so the grid loads neither SciPy nor scikit-learn.
"""

from collections.abc import Mapping
from typing import Any, Literal

from dynaclust.base.arrays import Floats, Table
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import seed_from
from dynaclust.data.rows.limits import rows_that_fit, sample_rows
from dynaclust.data.rows.sample import Sample
from dynaclust.data.rows.source import ArrayRows, Rows
from dynaclust.methods.grid.fit import fit_grid, fit_in_passes
from dynaclust.methods.options import FieldOptions
from dynaclust.methods.second_order.options import SecondOrderOptions
from dynaclust.methods.spiking.options import SpikingOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model
from dynaclust.model.site_map import MOST_COLUMNS
from dynaclust.model.streamed_rows import with_rows

Options = FieldOptions | SpikingOptions | SecondOrderOptions
Route = Literal["whole", "passes", "parts", "sample"]

_OPTIONS: dict[str, type[Options]] = {
    "FieldClustering": FieldOptions,
    "SpikingClustering": SpikingOptions,
    "SecondOrderClustering": SecondOrderOptions,
}


def options_of(estimator: str, parameters: Mapping[str, Any]) -> Options:
    """An estimator's parameters, checked. One that is not given has its default."""
    return _OPTIONS[estimator].of(parameters)


def suits_grid(columns: int, options: Options) -> bool:
    if not isinstance(options, FieldOptions):
        return False
    return options.field is None and options.metric == "euclidean" and columns <= MOST_COLUMNS


def route_of(rows: Rows, options: Options) -> Route:
    """How `fit` reads the rows. Only after "whole" does the model hold a label for each."""
    if suits_grid(rows.width, options):
        return "whole" if rows.is_small else "passes"
    if rows.may_load:
        return "whole"
    return "parts" if isinstance(options, FieldOptions) and options.field is None else "sample"


def fit(rows: Rows, options: Options, job: Job) -> Model:
    """Rows that are not finite come out as noise, and rows of zero weight shape nothing."""
    if isinstance(options, FieldOptions):
        return fit_field_rows(rows, options, job)

    if not rows.may_load:
        rows.feed(sample := Sample(rows_that_fit(rows.width), options.neurons.seed), job)
        rows = ArrayRows(*sample.weighted_rows())
    whole = rows.loaded(job)
    if isinstance(options, SpikingOptions):
        from dynaclust.methods.spiking.fit import fit_spiking

        return fit_spiking(whole.table, whole.weights, options, job)
    from dynaclust.methods.second_order.fit import fit_second_order

    return fit_second_order(whole.table, whole.weights, options, job)


def fit_field_rows(rows: Rows, options: FieldOptions, job: Job) -> FieldModel:
    if suits_grid(rows.width, options):
        return fit_in_passes(rows, options, job)
    if not rows.may_load:
        return with_rows(_fit_unloaded(rows, options, job), rows, job)
    whole = rows.loaded(job)
    return fit_field(whole.table, whole.weights, options, job)


def _fit_unloaded(rows: Rows, options: FieldOptions, job: Job) -> FieldModel:
    """Rows of unknown number, or too many to load. Their distinct ones may still fit."""
    if options.metric == "precomputed":
        raise ValueError("precomputed distances cannot be fitted in chunks")
    room, seed = rows_that_fit(rows.width), seed_from(options.random_state)
    sample = Sample(min(room, sample_rows(rows.width)), seed)
    job.stage("sampling")
    rows.feed(sample, job)
    distinct = sample.distinct_rows()
    if distinct > room and options.field is None:
        from dynaclust.methods.graph.parts import fit_in_parts

        return fit_in_parts(rows, sample.weighted_rows(), room / distinct, options, job)
    if distinct >= sample.plan()[0]:
        # The count is right to well within a tenth.
        sample = Sample(int(1.1 * min(distinct, room)) + 100, seed)
        rows.feed(sample, job)
    return fit_field(*sample.weighted_rows(), options, job)


def fit_field(points: Table, weights: Floats | None, options: FieldOptions, job: Job) -> FieldModel:
    """A table in memory, on the medium that suits it."""
    if options.field is not None:
        from dynaclust.methods.six_steps.fit import fit_six_steps

        return fit_six_steps(points, weights, options, job)
    if suits_grid(points.shape[1], options):
        return fit_grid(points, weights, options, job)
    from dynaclust.methods.graph.fit import fit_graph
    from dynaclust.methods.graph.flat import fit_flat

    return fit_flat(points, weights, options, job) or fit_graph(points, weights, options, job)
