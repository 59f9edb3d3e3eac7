"""Rows of any width as places on a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Table, dense, finite_rows, is_sparse
from dynaclust.base.blocks import row_blocks
from dynaclust.base.sampling import thinned
from dynaclust.data.strays import near_middle, within_fences
from dynaclust.views.outlines import is_latitude_first

_SAMPLE = 50_000
_SAMPLE_CELLS = 2_000_000
_LIKE_EXTENTS = 2.5


@dataclass(frozen=True)
class Plane:
    x: Floats
    y: Floats | None  # None for data of one column.
    names: Sequence[str]
    projected: bool = False

    @classmethod
    def of(cls, X: Any, names: Sequence[str] | None = None) -> "Plane":
        """Up to two columns as they are; the first two principal components of more."""
        names = [str(name) for name in (getattr(X, "columns", ()) if names is None else names)]
        points: Any = X.tocsr() if is_sparse(X) else np.asarray(X)
        if not is_sparse(points) and points.dtype.kind != "f":
            points = points.astype(float)
        if points.ndim == 1:
            points = points[:, None]
        if points.ndim != 2 or not all(points.shape):
            raise ValueError(f"expected rows and columns to plot, not the shape {points.shape}")
        if points.shape[1] > 2:
            return _principal_plane(points)
        columns = dense(points).T
        return cls(columns[0], columns[1] if len(columns) > 1 else None, names or ["x", "y"])

    def longitude_across(self, model: object = None) -> "Plane":
        """As on a map, if the names or the model's metric say that the latitude came first."""
        unnamed = self.names == ["x", "y"] and getattr(model, "metric", None) == "haversine"
        if self.y is None or not (unnamed or is_latitude_first(self.names)):
            return self
        names = ["Longitude", "Latitude"] if unnamed else self.names[::-1]
        return replace(self, x=self.y, y=self.x, names=names)


def like_extents(box: Sequence[float]) -> bool:
    """Whether the axes should get one scale, so that circles stay round."""
    return 1 / _LIKE_EXTENTS < (box[1] - box[0]) / (box[3] - box[2]) < _LIKE_EXTENTS


def limits(values: Floats, labels: Integers | None = None) -> tuple[float, float]:
    """A range that holds the clusters and the noise near them, but no far strays."""
    finite = np.isfinite(values)
    present = values[finite]
    if not len(present):
        return 0.0, 1.0
    low, high = np.quantile(present[thinned(len(present), _SAMPLE)], [0.02, 0.98], method="nearest")
    if labels is not None:
        # One row of each cluster, so that a small one far from the rest is not lost.
        members = np.full(labels.max(initial=0) + 2, np.nan)
        members[np.maximum(labels[finite], -1)] = present
        low, high = np.nanmin([low, *members[:-1]]), np.nanmax([high, *members[:-1]])
    near = values[within_fences(values, low, high, 0.5)]
    low, high = float(near.min()), float(near.max())
    margin = 0.03 * (high - low) or max(0.5, 1e-6 * abs(low))
    return low - margin, high + margin


def _principal_plane(points: Table) -> Plane:
    from sklearn.decomposition import PCA

    rows, width = points.shape
    sample = points[thinned(rows, min(_SAMPLE, max(1000, _SAMPLE_CELLS // width)))].astype(float)
    sample = sample[finite_rows(sample)]
    if not is_sparse(sample) and len(sample):
        # One stray row would otherwise be the first component.
        sample = sample[near_middle(sample - np.median(sample[:1000], axis=0), 5, share=0.9)]
    axes, middle, shares = np.eye(2, width), np.zeros(width), np.zeros(2)
    if sample.shape[0] > 2 and abs(sample[1:] - sample[:-1]).max() > 0:
        solver = "arpack" if is_sparse(sample) else "randomized"
        fitted = PCA(2, svd_solver=solver, random_state=0).fit(sample)
        axes, middle, shares = fitted.components_, fitted.mean_, fitted.explained_variance_ratio_
    with np.errstate(invalid="ignore"):
        places = np.vstack([points[block] @ axes.T for block in row_blocks(rows, width)])
    x, y = (places - axes @ middle).T
    names = [f"Principal component {n} ({share:.0%})" for n, share in enumerate(shares, 1)]
    return Plane(x, y, names, projected=True)
