"""A few coordinates for each site, in which distances are roughly right.

Links decide the clusters. The chart only orders the merges and splits that links cannot: between
clusters that never touch, and inside one that has no neck.
"""

import numpy as np

from dynaclust.base.arrays import Floats, Table, dense, is_sparse
from dynaclust.base.axes import leading_axes
from dynaclust.base.blocks import row_blocks
from dynaclust.base.sampling import evenly
from dynaclust.data.distance_matrix import symmetric_rows
from dynaclust.data.neighbours import Neighbourhood
from dynaclust.data.neighbours.points import PointIndex
from dynaclust.data.sites import rows_of_sites
from dynaclust.methods.graph.heuristics import CHART_COLUMNS, LANDMARKS, SAMPLE_ROWS

FAR = 1e15  # In units of the usual distance between neighbours. Its square fits single precision.


def chart_of(found: Neighbourhood, data: Table, unit: float) -> Floats:
    if isinstance(found.index, PointIndex):
        return _of_points(found.index.points, unit)
    distances = _to_landmarks(found, data)
    linked = np.isfinite(distances)
    distances[~linked] = 2 * distances[linked].max()
    return _single(distances / (unit * np.sqrt(distances.shape[1])))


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
    count = min(len(rows), LANDMARKS if is_sparse(matrix) else CHART_COLUMNS)
    landmarks = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
    if is_sparse(matrix):
        from scipy.sparse.csgraph import dijkstra

        distances = np.array([dijkstra(matrix, directed=False, indices=row) for row in landmarks])
    else:
        distances = symmetric_rows(matrix, landmarks).astype(np.float64)
    distances[np.arange(count), landmarks] = 0
    return distances[:, rows].T
