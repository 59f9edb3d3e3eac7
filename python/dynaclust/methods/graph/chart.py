"""A few coordinates for each site, in which distances are roughly right.

Links decide where the borders run. The chart tells the judge how far apart two regions lie, and
orders the joins between clusters that never touch.
"""

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Table, dense, is_sparse
from dynaclust.base.axes import leading_axes
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import one_blas_thread
from dynaclust.base.sampling import evenly, thinned
from dynaclust.data.distance_matrix import symmetric_rows
from dynaclust.data.neighbours import Neighbourhood
from dynaclust.data.neighbours.points import PointIndex
from dynaclust.data.sites import rows_of_sites
from dynaclust.methods.graph.heuristics import CHART_COLUMNS, LANDMARKS, SAMPLE_ROWS, STRAY_SIZE

FAR = 1e15  # In units of the usual distance between neighbours. Its square fits single precision.


def chart_of(found: Neighbourhood, data: Table, unit: float) -> Floats:
    if isinstance(found.index, PointIndex):
        return _of_points(found.index.points, unit * _straightness(found, found.index))
    distances = _to_landmarks(found, data) / unit
    linked = np.isfinite(distances)
    distances[~linked] = 2 * distances[linked].max()
    return _single(_triangulated(np.minimum(distances, FAR)))


def _straightness(found: Neighbourhood, index: PointIndex) -> float:
    """The usual length of a link as the crow flies, over its length in the metric."""
    lists = found.neighbours
    if index.metric.power == 2 or not lists.indices.size:
        return 1
    some = thinned(len(lists.indices), 32)
    some, power = some[lists.indices[some, 0] >= 0], index.metric.power
    steps = np.abs(dense(index.points[some] - index.points[lists.indices[some, 0]]), dtype=float)
    steps /= np.maximum(steps.max(axis=1, keepdims=True), np.finfo(float).tiny)
    ratios = (np.linalg.norm(steps, axis=1) + 1e-9) / (np.linalg.norm(steps, power, axis=1) + 1e-9)
    return float(np.median(ratios)) if len(ratios) else 1


def _landmarks(sites: int, most: int) -> Integers:
    return np.linspace(0, sites - 1, min(sites, most)).astype(int)


def _triangulated(distances: Floats) -> Floats:
    """Classical scaling of the landmarks, among which the other sites then find their places."""
    among = distances[_landmarks(*distances.shape)]
    usual = np.median(among, axis=0)
    near = usual <= STRAY_SIZE * np.median(usual)
    squares, among = np.square(distances[:, near]), np.square(among[near][:, near])
    centred = among - among.mean(axis=0)
    with one_blas_thread():
        sizes, axes = np.linalg.eigh((centred.mean(axis=1, keepdims=True) - centred) / 2)
        # An axis no longer than the worst imaginary one is an artefact of the metric.
        real = sizes > max(-sizes[0], 1e-10 * sizes[-1], 0)
        if not real.any():
            return np.zeros((len(distances), 1))
        places: Floats = (among.mean(axis=0) - squares) @ (axes[:, real] / np.sqrt(4 * sizes[real]))
    return places


def _single(values: Floats) -> Floats:
    return np.clip(values, -FAR, FAR).astype(np.float32, copy=False)


def _of_points(points: Table, unit: float) -> Floats:
    sites, columns = points.shape
    sample = evenly(points, SAMPLE_ROWS)
    centre = None if is_sparse(sample) else np.median(sample, axis=0)

    def scaled(rows: Table) -> Table:
        return rows / unit if centre is None else _single((dense(rows) - centre) / unit)

    axes = None
    if columns > CHART_COLUMNS or centre is None:
        from sklearn.preprocessing import normalize

        # Unit rows keep a stray from taking an axis.
        axes = leading_axes(normalize(scaled(sample).astype(np.float64)), CHART_COLUMNS, rounds=1)
    chart = np.empty((sites, columns if axes is None else axes.shape[1]), dtype=np.float32)
    for rows in row_blocks(sites, min(columns, 1024)):
        block = scaled(points[rows])
        chart[rows] = _single(dense(block) if axes is None else block @ axes.astype(np.float32))
    return chart


def _to_landmarks(found: Neighbourhood, matrix: Table) -> Floats:
    """Each site's distance to a few others; along the graph, if no more is known."""
    rows = rows_of_sites(found.sites.of_row)
    landmarks = rows[_landmarks(len(rows), LANDMARKS if is_sparse(matrix) else CHART_COLUMNS)]
    if is_sparse(matrix):
        from scipy.sparse.csgraph import dijkstra

        distances = np.array([dijkstra(matrix, directed=False, indices=row) for row in landmarks])
    else:
        distances = symmetric_rows(matrix, landmarks).astype(np.float64)
    distances[np.arange(len(landmarks)), landmarks] = 0
    return distances[:, rows].T
