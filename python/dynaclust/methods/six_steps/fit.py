"""`FieldClustering(field=...)`: the paper's six steps, fitted into the shared model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import distance_transform_edt

from dynaclust.base.arrays import NOISE, Floats, Integers, Table, dense, totals
from dynaclust.base.runtime import Job
from dynaclust.methods.options import FieldOptions
from dynaclust.methods.six_steps.clusterings import watch
from dynaclust.methods.six_steps.hierarchy import nested_tree
from dynaclust.model.clusterings import Clusterings
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins
from dynaclust.model.lattice import Lattice
from dynaclust.model.moments import moments
from dynaclust.model.raster import Raster
from dynaclust.model.stepped_hierarchy import SteppedHierarchy, heavy_regions
from dynaclust.neural_field import heuristics
from dynaclust.neural_field.neural_field import NeuralField
from dynaclust.neural_field.state import FieldState, clusters_of


def fit_six_steps(
    points: Table, weights: Floats | None, options: FieldOptions, job: Job
) -> FieldModel:
    field = _checked_field(options)
    # Four columns are enough to be refused, so a wide sparse matrix is never expanded.
    data, data_weights = field.shaping_rows(dense(points[:, :4]), weights)
    evolution = field.start(data, data_weights, job)
    lattice = evolution.lattice
    cells, cell_of_row = np.unique(lattice.cells_of(data), return_inverse=True)
    states = evolution.states(_times(field, options.times))
    clusterings, basin_of_cell = watch(states, cells, job.runner)

    job.stage("choosing a clustering")
    basin_of_row = basin_of_cell[cell_of_row]
    mass = totals(basin_of_row, data_weights)
    least_mass = 0.0 if options.min_cluster_size == "auto" else float(options.min_cluster_size)
    regions = np.array([heavy_regions(row, mass, least_mass) for row in clusterings.excited])
    chosen = _longest_lived(clusterings, regions, options)
    (state,) = evolution.states(clusterings.times[[chosen]])

    job.stage("building the hierarchy")
    nearest, contacts = _territories(lattice, cells, basin_of_cell)
    medium = _freeze(state, clusterings.excited[chosen], nearest, options.noise, job)
    births, joins, join_times, ranking = nested_tree(
        regions, clusterings.times, chosen, mass, contacts
    )
    basins = _describe(medium, births, data, data_weights, basin_of_row)
    hierarchy = SteppedHierarchy(
        basins,
        joins,
        join_times,
        float(np.float32(clusterings.times[-1])),
        ranking,
        medium.place(points, job),
        options.noise,
        clusterings=clusterings,
        chosen=chosen,
        least_mass=least_mass,
        contacts=contacts,
    )
    if options.n_clusters is None:
        return FieldModel(medium, hierarchy, hierarchy.partition(time=state.time))
    return FieldModel(medium, hierarchy, hierarchy.partition(options.n_clusters))


def _checked_field(options: FieldOptions) -> NeuralField:
    if not isinstance(options.field, NeuralField):
        raise ValueError(f"field must be None or a NeuralField, not {options.field!r}")
    if options.metric != "euclidean":
        raise ValueError(f"a NeuralField is Euclidean, so metric cannot be {options.metric!r}")
    if options.bandwidth != "auto":
        raise ValueError("with a field, set its input_sigma and its kernel's sigma, not bandwidth")
    return options.field


def _times(field: NeuralField, times: ArrayLike | None) -> Floats:
    """Step 2's sequence."""
    if times is None:
        steps = round(heuristics.WATCHED_TAUS * field.tau / field.step)
        field.checked_times(steps * field.step)
        times = field.step * np.arange(steps + 1)
    return field.checked_times(times)


def _longest_lived(clusterings: Clusterings, regions: Integers, options: FieldOptions) -> int:
    """The middle of the longest spell, among the times with a suitable number of clusters."""
    counts = np.array([np.count_nonzero(np.bincount(row + 1)[1:]) for row in regions])
    if not counts.any():
        raise ValueError(
            "no excited region holds a cluster at any time: raise the field's amplitude, or "
            "lower h or min_cluster_size"
        )
    # Everything ends as one cluster, which says nothing about the data, so that comes last.
    wanted = options.n_clusters
    preferences = [counts == wanted, counts > wanted] if wanted else [counts > 1]
    suitable = next(times for times in [*preferences, counts > 0] if times.any())
    by_regions = options.lifetime == "T"
    spells = clusterings.region_spells() if by_regions else clusterings.clustering_lifetimes()
    best = np.flatnonzero(suitable & (spells == spells[suitable].max()))
    first_spell = best[best - best[0] == np.arange(len(best))]
    return int(first_spell[len(first_spell) // 2])


def _territories(lattice: Lattice, cells: Integers, basins: Integers) -> tuple[Integers, Integers]:
    """Each cell's nearest basin, and the pairs of basins that so meet, nearest first."""
    basin_at = np.full(lattice.shape, NOISE, dtype=np.int32)
    basin_at.flat[cells] = basins
    distance, source = distance_transform_edt(basin_at == NOISE, return_indices=True)
    nearest = basin_at[tuple(source)]
    pairs, gaps = [], []
    for axis in range(nearest.ndim):
        along, away = np.moveaxis(nearest, axis, 0), np.moveaxis(distance, axis, 0)
        border = along[1:] != along[:-1]
        pairs.append(np.column_stack([along[1:][border], along[:-1][border]]))
        gaps.append(away[1:][border] + away[:-1][border])
    ordered = np.sort(np.concatenate(pairs))[np.argsort(np.concatenate(gaps), kind="stable")]
    first = np.unique(ordered[:, 0].astype(np.int64) << 32 | ordered[:, 1], return_index=True)[1]
    return nearest.ravel(), ordered[np.sort(first)]


def _freeze(
    state: FieldState, region_of_basin: Integers, nearest: Integers, noise: bool, job: Job
) -> Raster:
    """Steps 3 and 4 for every cell. A cell keeps its nearest basin if that is in its cluster."""
    clusters, count = clusters_of(np.arange(state.u.size, dtype=np.int32), state.u, job.runner)
    regions = np.where(clusters < count, clusters, NOISE)
    member = np.full(count + 1, NOISE, dtype=np.int32)
    member[region_of_basin] = np.arange(len(region_of_basin))
    member[NOISE] = NOISE
    basins = np.where(region_of_basin[nearest] == regions, nearest, member[regions])
    if not noise:
        basins = np.where(basins == NOISE, nearest, basins)
    return Raster(state.lattice, basins, np.maximum(state.u, 0).ravel(), endless=not noise)


def _describe(
    medium: Raster, births: Floats, data: Floats, weights: Floats, basin_of_row: Integers
) -> Basins:
    count, excited = len(births), (medium.levels > 0) & (medium.basins != NOISE)
    peak = np.zeros(count, dtype=np.float32)
    np.maximum.at(peak, medium.basins[excited], medium.levels[excited])
    mass, centre, scatter = moments(data, basin_of_row, weights, count)
    return Basins(
        birth=births.astype(np.float32),
        peak=peak,
        significance=np.full(count, np.nan),
        mass=mass,
        centre=centre,
        scatter=scatter,
        volume=np.bincount(medium.basins[excited], minlength=count)
        * float(medium.lattice.cell ** data.shape[1]),
    )
