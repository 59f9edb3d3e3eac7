"""Metrics, each as a map into a space where a Minkowski distance ranks pairs the same way."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from dynaclust.base.arrays import Flags, Floats, Table, dense, is_sparse, unmasked
from dynaclust.data.strays import near_middle

_POWERS = {"cityblock": 1.0, "chebyshev": np.inf}
_ALIASES = {
    "l1": "cityblock",
    "manhattan": "cityblock",
    "city-block": "cityblock",
    "l2": "euclidean",
}
_PARAMETERS = {"minkowski": {"p"}, "mahalanobis": {"V", "VI"}}
METRICS = (
    "euclidean",
    "cityblock",
    "chebyshev",
    "minkowski",
    "mahalanobis",
    "cosine",
    "haversine",
    "precomputed",
)


def as_table(data: Any) -> Table:
    """Floating-point rows; float32 stays as it is. The caller's data is never written to."""
    table: Table
    if is_sparse(data):
        from scipy.sparse import csr_array

        table = sparse = csr_array(data, dtype=_float_type(data), copy=True)
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
    else:
        values = unmasked(data)
        table = np.asarray(values, dtype=_float_type(values), order="C")
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"expected rows with at least one column, not the shape {table.shape}")
    return table


def _float_type(table: Table) -> type:
    return np.float32 if table.dtype == np.float32 else np.float64


def _largest_in_rows(table: Table) -> Floats:
    """Each row's largest magnitude, which is not finite if any of its values is not."""
    if is_sparse(table):
        return np.asarray(abs(table).max(axis=1).toarray().ravel())
    return np.asarray(np.maximum(table.max(axis=1), -table.min(axis=1)))


@dataclass(frozen=True)
class Metric:
    name: str = "euclidean"
    p: float | None = 2.0  # None is infinity, which JSON cannot hold.
    centre: Floats | None = None
    whitening: Floats | None = None

    @classmethod
    def named(cls, name: str, parameters: Mapping[str, Any] | None = None) -> "Metric":
        """Check a user's choice. Minkowski takes `p`; Mahalanobis takes `V`, `VI` or neither."""
        name = _ALIASES.get(name, name) if isinstance(name, str) else name
        if name not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {name!r}")
        parameters = parameters or {}
        if unknown := set(parameters) - _PARAMETERS.get(name, set()):
            raise ValueError(f"the {name} metric has no parameter {min(unknown)!r}")
        p = parameters.get("p", _POWERS.get(name, 2.0))
        if not (isinstance(p, Real) and float(p) >= 1):
            raise ValueError(f"the Minkowski power p must be at least 1, not {p!r}")
        whitening = None
        if "VI" in parameters:
            whitening = _matrix_root(parameters["VI"], "VI")
        elif "V" in parameters:
            whitening = np.linalg.inv(_matrix_root(parameters["V"], "V")).T
        return cls(name, None if p == np.inf else float(p), whitening=whitening)

    @property
    def power(self) -> float:
        return np.inf if self.p is None else self.p

    @property
    def projects(self) -> bool:
        return self.name in ("cosine", "haversine", "mahalanobis")

    def usable(self, table: Table) -> Flags:
        """The rows that have a place: finite ones, and under cosine those with a direction."""
        largest = _largest_in_rows(table)
        usable: Flags = np.isfinite(largest)
        if self.name == "cosine" and (zeros := np.count_nonzero(largest == 0)):
            message = f"{zeros} rows are all zero and have no cosine distance: they are noise"
            warnings.warn(message, stacklevel=2)
            usable &= largest > 0
        return usable

    def project(self, table: Table) -> Table:
        """The first half of the map, row by row: rows at distance zero become equal."""
        if self.name == "cosine":
            return _unit_rows(table)
        if not self.projects:
            return table
        return _on_sphere(dense(table)) if self.name == "haversine" else dense(table)

    def fitted(self, points: Table, weights: Floats) -> "Metric":
        """The metric with whatever it learns from projected rows."""
        if self.name != "mahalanobis":
            return self
        points = dense(points)
        centre = np.median(points, axis=0).astype(np.float64)
        if self.whitening is None:
            return replace(self, centre=centre, whitening=_whitening(points - centre, weights))
        if len(self.whitening) != len(centre):
            size = len(self.whitening)
            raise ValueError(f"the covariance is {size} x {size}, for {len(centre)} columns")
        return replace(self, centre=centre)

    def whiten(self, points: Table) -> Table:
        """The second half of the map."""
        if self.whitening is None or self.centre is None:
            return points
        return (dense(points) - self.centre) @ self.whitening

    def from_mapped(self, distances: Floats) -> Floats:
        """Distances between mapped rows, in the metric's own terms."""
        if self.name == "haversine":
            return 2 * np.arcsin(np.minimum(distances / 2, 1))
        return distances**2 / 2 if self.name == "cosine" else distances

    def to_mapped(self, distance: float) -> float:
        if self.name == "haversine":
            return float(2 * np.sin(min(distance, np.pi) / 2))
        return float(np.sqrt(2 * distance)) if self.name == "cosine" else distance


def _unit_rows(table: Table) -> Table:
    # Dividing by the largest value first makes multiples of a row equal, and cannot overflow.
    largest = _largest_in_rows(table)
    if is_sparse(table):
        unit, lengths = table.copy(), np.diff(table.indptr)
        unit.data /= np.repeat(largest, lengths)
        unit.data /= np.repeat(np.sqrt(unit.power(2).sum(axis=1)), lengths)
        return unit
    rows: Floats = table / largest[:, None]
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def _on_sphere(table: Floats) -> Floats:
    if table.shape[1] != 2:
        raise ValueError(f"haversine needs latitude and longitude, not {table.shape[1]} columns")
    latitude, longitude = table.astype(np.float64).T
    if (beyond := np.abs(latitude) > np.pi / 2 + 1e-6).any():
        raise ValueError(
            f"the latitude {latitude[beyond][0]:g} is beyond a pole: haversine takes latitude, "
            "then longitude, in radians"
        )
    ring = np.cos(latitude)
    unit = np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    # Rounding, to micrometres on the Earth, makes one place of a pole and of ±180°.
    return np.round(unit, 12)


def _matrix_root(given: Any, name: str) -> Floats:
    matrix = np.asarray(given, dtype=np.float64)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not np.isfinite(matrix).all():
        raise ValueError(f"{name} must be a finite, square matrix")
    try:
        return np.linalg.cholesky((matrix + matrix.T) / 2)
    except np.linalg.LinAlgError:
        raise ValueError(f"{name} is singular or not positive definite") from None


def inverse_covariance(points: Floats, weights: Floats) -> Floats:
    """The `VI` that a fit of these rows would use. A constant column adds nothing to a distance."""
    whitening = _whitening(points - np.median(points, axis=0).astype(np.float64), weights)
    inverse: Floats = whitening @ whitening.T + np.diag(~whitening.any(axis=1))
    return inverse


def _whitening(centred: Floats, weights: Floats) -> Floats:
    """W with W Wᵀ the inverse covariance, leaving out constant columns and stray rows."""
    varying = np.flatnonzero(np.ptp(centred, axis=0))
    whitening = np.zeros((centred.shape[1], max(len(varying), 1)))
    if len(varying) == 0:
        return whitening
    units = np.array([np.median(column[column > 0]) for column in np.abs(centred[:, varying]).T])
    scaled = centred[:, varying] / units
    kept = near_middle(scaled, 1000)
    scaled, total = scaled[kept], weights[kept].sum()
    scaled -= weights[kept] @ scaled / total
    covariance = (scaled.T * weights[kept]) @ scaled / (total - 1 if total > 1 else total)
    variances, axes = np.linalg.eigh(covariance)
    if variances[0] <= 1e-12 * variances[-1]:
        cause = f"column {varying[np.abs(axes[:, 0]).argmax()]} is a combination of the others"
        if len(scaled) <= len(varying):
            cause = f"{len(scaled)} distinct rows are too few for {len(varying)} columns"
        raise ValueError(
            f"the covariance is singular, so there is no Mahalanobis distance: {cause}"
        )
    whitening[varying] = axes / np.sqrt(variances) / units[:, None]
    return whitening


def minkowski_distances(first: Table, second: Table, power: float) -> Floats:
    """Every distance from a row of `first` to a row of `second`."""
    distances: Floats
    if not is_sparse(first):
        from scipy.spatial.distance import cdist

        distances = cdist(first, second, "minkowski", p=power)
        return distances
    from sklearn.metrics import DistanceMetric
    from sklearn.metrics.pairwise import euclidean_distances

    first, second = first.astype(np.float64, copy=False), second.astype(np.float64, copy=False)
    if power == 2:
        distances = euclidean_distances(first, second)
    else:
        distances = DistanceMetric.get_metric("minkowski", p=power).pairwise(first, second)
    return distances
