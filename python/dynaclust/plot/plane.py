"""Rows of any width as places on a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, dense, is_sparse
from dynaclust.base.blocks import row_blocks
from dynaclust.base.sampling import thinned

_SAMPLE = 50_000
_SAMPLE_CELLS = 2_000_000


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
    reach = (high - low) / 2
    near = values[(values >= low - reach) & (values <= high + reach)]
    low, high = float(near.min()), float(near.max())
    margin = 0.03 * (high - low) or max(0.5, 1e-6 * abs(low))
    return low - margin, high + margin


def _principal_plane(points: Any) -> Plane:
    from scipy.sparse.linalg import LinearOperator, svds

    rows, width = points.shape
    sample = points[thinned(rows, min(_SAMPLE, max(1000, _SAMPLE_CELLS // width)))].astype(float)
    sample = sample[np.isfinite(np.asarray(sample.sum(axis=1)).ravel())]
    if not is_sparse(sample) and len(sample):
        # One stray row would otherwise be the first component.
        away = np.abs(sample - np.median(sample[:1000], axis=0)).max(axis=1)
        sample = sample[away <= 5 * np.quantile(away, 0.9)]
    count = sample.shape[0]
    mean = np.asarray(sample.sum(axis=0)).ravel() / max(count, 1)
    if is_sparse(sample):
        total = sample.multiply(sample).sum() - count * mean @ mean
        centred = LinearOperator(
            sample.shape,
            lambda v: sample @ v.ravel() - mean @ v.ravel(),
            lambda u: sample.T @ u.ravel() - mean * u.sum(),
        )
    else:
        centred = sample - mean
        total = np.square(centred).sum()
    axes, shares = np.eye(2, width), np.zeros(2)
    if count > 2 and total > 0:
        _, values, axes = svds(centred, 2, v0=np.random.default_rng(0).random(min(sample.shape)))
        axes, shares = axes[np.argsort(-values)], np.sort(values)[::-1] ** 2 / total
        axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    with np.errstate(invalid="ignore"):
        places = np.vstack([points[block] @ axes.T for block in row_blocks(rows, width)])
    x, y = (places - axes @ mean).T
    names = [f"Principal component {n} ({share:.0%})" for n, share in enumerate(shares, 1)]
    return Plane(x, y, names, projected=True)
