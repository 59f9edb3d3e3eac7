"""The columns that set each cluster apart."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csc_array

from dynaclust.base.arrays import Floats, Integers, Table, dense, is_sparse, look_up
from dynaclust.base.blocks import row_blocks
from dynaclust.base.sampling import evenly
from dynaclust.data.cells import Cells
from dynaclust.data.labels import coded

if TYPE_CHECKING:
    import polars as pl

# Of a column's whole variance. It bounds the effect of a column that is constant on both sides.
_LEAST_VARIANCE = 1e-4


def markers(X: Any, labels: Any) -> "pl.DataFrame":
    """A frame of `cluster`, `column` and `effect`, with each cluster's highest effect first.

    The effect is the cluster's mean less that of the other clusters' rows, in standard deviations.
    `labels` are numbers, names or a fitted estimator; for an AnnData, also a key of its `obs`.
    """
    import polars as pl

    if isinstance(labels, str) and hasattr(X, "obs"):
        labels = X.obs[labels]
    cells = Cells.of(X)
    codes, names = coded(labels, cells.numbers.shape[0])
    clusters = np.unique(codes[codes >= 0])
    groups = np.where(codes < 0, -1, np.searchsorted(clusters, codes))
    effects = Sums.of(cells.numbers, groups, len(clusters)).effects()
    order = np.argsort(-effects, axis=1, kind="stable")
    cluster = pl.Series(clusters) if names is None else pl.Series(list(names), dtype=pl.String)
    column = pl.Series(np.arange(effects.shape[1]) if cells.names is None else cells.names)
    return pl.DataFrame(
        {
            "cluster": cluster.gather(np.repeat(np.arange(len(clusters)), effects.shape[1])),
            "column": column.gather(order.ravel()),
            "effect": np.take_along_axis(effects, order, axis=1).ravel(),
        }
    )


@dataclass(frozen=True)
class Sums:
    """The count, sum and sum of squares of the finite cells, by group and column. Noise is last."""

    powers: Floats

    @classmethod
    def of(cls, table: Table, groups: Integers, count: int) -> "Sums":
        rows, width = table.shape
        powers = np.zeros((3, count + 1, width))
        if is_sparse(table):
            adding, values = _adding(groups, count), table.astype(np.float64)
            missing: Any = values.copy()
            missing.data = 1.0 - np.isfinite(values.data)
            values.data[missing.data > 0] = 0
            powers[0] = adding.sum(axis=1)[:, None] - dense(adding @ missing)
            powers[1:] = dense(adding @ values), dense(adding @ values.power(2))
            return cls(powers)
        # Sums are taken from a middling value, so that large offsets cost no precision.
        some = evenly(dense(table), 200)
        origin = np.median(np.where(np.isfinite(some), some, 0), axis=0)
        for block in row_blocks(rows, width):
            gaps = table[block] - origin.astype(np.float64)
            finite = np.isfinite(gaps)
            gaps[~finite] = 0
            adding = _adding(groups[block], count)
            with np.errstate(over="ignore"):
                for total, part in zip(powers, (finite, gaps, gaps * gaps), strict=True):
                    total += adding @ part
        return cls(powers)

    def merged(self, cluster_of_group: Integers, count: int) -> "Sums":
        adding = _adding(look_up(cluster_of_group, np.r_[: len(cluster_of_group), -1]), count)
        return Sums(np.stack([adding @ power for power in self.powers]))

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def effects(self) -> Floats:
        """Cohen's d against the other clusters or, for a lone cluster, against the noise."""
        own = self.powers[:, :-1]
        rest = self.powers[:, -1:] if own.shape[1] == 1 else own.sum(axis=1, keepdims=True) - own
        sides = np.stack([own, rest, own + rest], axis=1)
        mean = sides[1] / sides[0]
        variance = np.maximum(sides[2] / sides[0] - mean**2, 0)
        spread = np.sqrt(np.maximum(variance[:2].mean(axis=0), _LEAST_VARIANCE * variance[2]))
        effects: Floats = np.nan_to_num((mean[0] - mean[1]) / spread, posinf=0, neginf=0)
        return effects


def _adding(groups: Integers, count: int) -> Any:
    """The matrix that sums rows by group."""
    size = len(groups)
    entries = (np.ones(size), np.where(groups < 0, count, groups), np.arange(size + 1))
    return csc_array(entries, shape=(count + 1, size))
