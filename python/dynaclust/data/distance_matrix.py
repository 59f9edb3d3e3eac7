"""Checks on distances that the user worked out: square, condensed or sparse.

Infinity, or a pair that a sparse matrix does not store, means that two rows are not linked.
"""

from math import isqrt
from typing import Any, cast, overload

import numpy as np

from dynaclust.base.arrays import Flags, Floats, Integers, Sparse, Table, dense, is_sparse, unmasked
from dynaclust.base.blocks import row_blocks
from dynaclust.data.metrics import as_table

# Two halves that differ by less than this share of their size were rounded, not mistaken.
_ROUNDING = 0.01
_TELLING_ROWS = 200


@overload
def checked_distances(data: Floats) -> tuple[Floats, Flags]: ...
@overload
def checked_distances(data: Sparse) -> tuple[Sparse, Flags]: ...
def checked_distances(data: Table) -> tuple[Table, Flags]:
    """A square matrix, and which rows have distances at all (the others are all NaN).

    A dense matrix is not copied, so its halves may differ by rounding: read it with
    `symmetric_rows`. A sparse one comes back symmetric and without its diagonal.
    """
    if is_sparse(data):
        _require_square(data.shape)
        links = _checked_sparse(data)
        _refuse_connectivities(links[:_TELLING_ROWS])
        return links, np.ones(data.shape[0], dtype=bool)
    matrix = unmasked(data)
    if matrix.ndim == 1:
        matrix = square_from_condensed(matrix)
    _require_square(matrix.shape)
    matrix = dense(as_table(matrix))
    _refuse_connectivities(matrix[:_TELLING_ROWS])
    size = len(matrix)
    gaps = np.concatenate([np.isnan(matrix[rows]).sum(axis=1) for rows in row_blocks(size, size)])
    known = gaps < max(size - 1, 1)
    if np.count_nonzero(known) == 0 and size > 1:
        return matrix, known
    slack = _slack(matrix[known.argmax()])
    for rows in row_blocks(size, size):
        block, mirror = matrix[rows], matrix[:, rows].T
        faults = _faulty(block, mirror, slack) & known & known[rows, None]
        own = np.arange(len(block)), np.arange(rows.start, rows.stop)
        faults[own] = np.abs(block[own]) > 1000 * slack
        if faults.any():
            row, column = np.argwhere(faults)[0]
            raise _fault(row + rows.start, column, block[row, column], mirror[row, column])
    return matrix, known


def symmetric_rows(matrix: Floats, rows: Integers | slice) -> Floats:
    """Some rows of a checked dense matrix, averaged with their columns."""
    means: Floats = np.maximum(matrix[rows] / 2 + matrix[:, rows].T / 2, 0)
    return means


def dense_distances(data: Any) -> Floats:
    """Checked distances of any form as a new square, symmetric array."""
    matrix, known = checked_distances(data)
    if is_sparse(matrix):
        stored = matrix.tocoo()
        square = np.full(matrix.shape, np.inf)
        square[stored.row, stored.col] = stored.data
    else:
        square = symmetric_rows(matrix, slice(None)).astype(np.float64, copy=False)
    np.fill_diagonal(square, np.where(known, 0, np.nan))
    return square


def checked_new_distances(data: Table, fitted_rows: int) -> Table:
    """Distances from new rows to every row of the fit."""
    matrix = data.tocsr() if is_sparse(data) else as_table(data)
    if matrix.shape[1] != fitted_rows:
        raise ValueError(
            f"new rows need a distance to each of the {fitted_rows} fitted rows, "
            f"not {matrix.shape[1]} columns"
        )
    values = matrix.data if is_sparse(matrix) else matrix
    if values.size and (negative := values < -_slack(values.ravel()[:fitted_rows])).any():
        row, column = (int(axis[0]) for axis in (matrix <= values[negative].min()).nonzero())
        raise _fault(row, column, matrix[row, column], np.nan)
    return matrix


def _refuse_connectivities(rows: Table) -> None:
    """UMAP's weights, which scanpy keeps, are 1 for each row's nearest and fall away from there."""
    values = rows.data if is_sparse(rows) else rows[rows != 0]
    count, width = rows.shape
    if not 0 < len(values) < 0.8 * count * (width - 1) or not values.max() <= 1 + 1e-6:
        return
    peaks = dense(rows.max(axis=1))
    varied = len(np.unique(values)) > len(values) / 10 and np.median(values) < 0.9
    if count >= 20 and varied and np.mean(peaks > 1 - 1e-6) > 0.95:
        raise ValueError(
            "these look like scanpy's connectivities, in which 1 is nearest, and not distances; "
            'pass adata.obsp["distances"], or fit adata.obsm["X_pca"] with the default metric '
            "(if they are distances, double them)"
        )


def _require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"precomputed distances must be square or condensed, not of shape {shape}")


def square_from_condensed(values: Floats) -> Floats:
    from scipy.spatial.distance import squareform

    size = (1 + isqrt(1 + 8 * len(values))) // 2
    if size * (size - 1) // 2 != len(values):
        raise ValueError(f"{len(values)} condensed distances are not n(n - 1)/2 for any n")
    square: Floats = squareform(values)
    return square


def _slack(sample: Floats) -> float:
    """What single-precision arithmetic may leave where a distance should be zero."""
    sizes = np.abs(sample[np.isfinite(sample) & (sample != 0)])
    return 1e-5 * float(np.median(sizes)) if len(sizes) else 0.0


def _faulty(values: Floats, mirror: Floats, slack: float) -> Flags:
    near = values * (1 - _ROUNDING) <= mirror + 100 * slack
    return ~(near & (values >= -slack))


def _fault(row: int, column: int, value: float, mirror: float) -> ValueError:
    cell = f"the distance in row {row}, column {column}"
    if value < 0:
        return ValueError(f"Negative values in data: {cell} is {value:g}")
    if row == column:
        return ValueError(f"{cell} is {value:g}, not 0: are these similarities?")
    if np.isnan(value):
        return ValueError(f"{cell} is NaN; use infinity for rows that are not linked")
    if not mirror >= 0:
        return _fault(column, row, mirror, value)
    return ValueError(
        f"the distances are not symmetric: {cell} is {value:g}, "
        f"but that in row {column}, column {row} is {mirror:g}"
    )


def _checked_sparse(data: Sparse) -> Sparse:
    from scipy.sparse import csr_array

    # Sparse arithmetic drops stored zeros, which here mark duplicates, so pair the cells by hand.
    stored, size = data.tocoo(), data.shape[0]
    values = stored.data.astype(np.float64)
    row, column = stored.row.astype(np.int64), stored.col.astype(np.int64)
    cells, cell_of = np.unique(np.r_[row * size + column, column * size + row], return_inverse=True)
    mirror = np.empty(len(cells))
    mirror[cell_of[: len(values)]] = values
    mirror[cell_of[len(values) :]] = values
    opposite, slack = mirror[cell_of[: len(values)]], _slack(values)
    faults = np.where(
        row == column, np.abs(values) > 1000 * slack, _faulty(values, opposite, slack)
    )
    if faults.any():
        at = faults.argmax()
        raise _fault(row[at], column[at], values[at], opposite[at])
    means = np.bincount(cell_of, np.r_[values, values]) / np.bincount(cell_of)
    row, column = np.divmod(cells, size)
    kept = (row != column) & np.isfinite(means)
    offsets = np.searchsorted(row[kept], np.arange(size + 1))
    parts = np.maximum(means[kept], 0), column[kept], offsets
    return cast(Sparse, csr_array(parts, shape=data.shape))
