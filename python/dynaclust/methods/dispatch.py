"""From rows to a fitted field, on the medium that suits them. Free of scikit-learn."""

from typing import Any

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.methods.grid.fit import fit_grid
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.nested_grids import MOST_COLUMNS


def suits_grid(columns: int, options: FieldOptions) -> bool:
    return options.field is None and options.metric == "euclidean" and columns <= MOST_COLUMNS


def fit_field(points: Any, weights: Floats | None, options: FieldOptions, job: Job) -> FieldModel:
    """Rows that are not finite come out as noise, and rows of zero weight shape nothing."""
    if options.field is not None:
        from dynaclust.methods.six_steps.fit import fit_six_steps

        return fit_six_steps(points, weights, options, job)
    if suits_grid(points.shape[1], options):
        return fit_grid(points, weights, options, job)
    from dynaclust.methods.graph.fit import fit_graph
    from dynaclust.methods.graph.flat import fit_flat

    return fit_flat(points, weights, options, job) or fit_graph(points, weights, options, job)
