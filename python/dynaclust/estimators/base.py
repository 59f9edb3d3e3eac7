"""What every estimator shares: the checks on its input, and the way to and from its model."""

import warnings
from types import SimpleNamespace
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from dynaclust.base.arrays import PerRow, Table
from dynaclust.base.report import print_clusters, sizes_of
from dynaclust.base.runtime import running
from dynaclust.data.distance_matrix import square_from_condensed
from dynaclust.data.rows.opening import (
    from_records,
    in_chunks,
    in_memory,
    is_plain_polars,
    polars_rows,
)
from dynaclust.data.rows.source import ArrayRows, RowFunction, Rows
from dynaclust.methods import dispatch
from dynaclust.model.fitted import Model

Fitted = TypeVar("Fitted", bound=Model)


class Clusterer(ClusterMixin, BaseEstimator, Generic[Fitted]):  # type: ignore[misc]
    _reads_chunks: ClassVar[bool] = False  # If not, a memory map or a Dask collection is loaded.
    metric: str
    n_jobs: int | None
    verbose: bool
    model_: Fitted

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = not tags.input_tags.pairwise
        return tags

    def __dir__(self) -> list[str]:
        """scikit-learn's evaluates each property, which here can mean a fit or a pass over rows."""
        names = set(object.__dir__(self))
        results = {name for name in names if name.endswith("_") and not name.startswith("_")}
        others = [name for name in names - results if hasattr(self, name)]
        return [*others, *results] if "n_features_in_" in names else others

    def _get_fitted_attr_html(self, doc_link: str = "") -> Any:
        """A notebook shows only what is already known, for the same reason."""
        known = {name: value for name, value in vars(self).items() if name != "model_"}
        if "model_" in vars(self):
            known["n_clusters_"] = self.n_clusters_
        if not isinstance(known.get("labels_"), np.ndarray):
            known.pop("labels_", None)
        return BaseEstimator._get_fitted_attr_html(SimpleNamespace(**known), doc_link)

    @property
    def n_clusters_(self) -> int:
        return self.model_.n_clusters

    def predict(self, X: Any) -> PerRow:
        """The cluster of each new row's nearest neuron, or -1 if a void lies between them."""
        return self._for_rows(self._rows(X), self.model_.predict)

    def _fit(self, X: Any, sample_weight: ArrayLike | None, options: dispatch.Options) -> Rows:
        rows = self._rows(X, sample_weight, fitting=True)
        with running(self.n_jobs, self.verbose) as job:
            model = dispatch.fit(rows, options, job)
            if self.metric != "precomputed":
                warn_of_rows_not_finite(rows.count_not_finite(job), stacklevel=4)
        self.model_, self.labels_ = cast(Fitted, model), model.labels()
        if self.verbose:
            print_clusters(sizes_of(self.labels_, model.n_clusters), model.quality())
        return rows

    def _for_rows(self, rows: Rows, function: RowFunction) -> PerRow:
        """A model that the command line saved brings its scaling, which new rows get first."""
        scaling = vars(self).get("scaling_")
        with running(self.n_jobs, self.verbose) as job:
            if scaling is None:
                return rows.map(function, job)
            return rows.map(
                lambda table, own: function(scaling.apply(scaling.as_stored(table)), own), job
            )

    def _rows(
        self, X: Any, sample_weight: ArrayLike | None = None, *, fitting: bool = False
    ) -> Rows:
        """A float32 or float64 array or CSR matrix is not copied."""
        X = from_records(X)
        rows = in_chunks(X) if self._reads_chunks and self.metric != "precomputed" else None
        if rows is not None:
            self._validated(_header_of(X, rows.width), fitting)
        elif not fitting and self._is_plainly_valid(X):
            rows = ArrayRows(X)
        elif is_plain_polars(X):
            self._validated(X, fitting, names_only=True)
            rows = ArrayRows(polars_rows(X))
        else:
            X = in_memory(X)
            if fitting and self.metric == "precomputed" and np.ndim(X) == 1:
                X = square_from_condensed(np.asarray(X))
            rows = ArrayRows(self._validated(X, fitting))
        if sample_weight is None:
            return rows
        return rows.weighted(in_memory(sample_weight) if rows.is_small else sample_weight)

    def _validated(self, X: Any, fitting: bool, names_only: bool = False) -> Table:
        if fitting:
            self._forget("scaling_", "_unknown_parameters")
        else:
            check_is_fitted(self)
        table: Table = validate_data(
            self,
            X,
            reset=fitting,
            skip_check_array=names_only,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )
        return table

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)

    def _is_plainly_valid(self, X: Any) -> bool:
        """scikit-learn's checks take many times as long as predicting a few rows."""
        return (
            type(X) is np.ndarray
            and X.dtype in (np.float64, np.float32)
            and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and len(X) > 0
            and "feature_names_in_" not in vars(self)
        )


def _header_of(table: Any, width: int) -> Any:
    """One row in memory with the same columns, for scikit-learn to check them by."""
    if not hasattr(table, "columns"):
        return np.zeros((1, width))
    import pandas as pd

    return pd.DataFrame(np.zeros((1, width)), columns=table.columns)


def warn_of_rows_not_finite(count: int, stacklevel: int = 3) -> None:
    if count:
        message = f"{count} rows hold NaN or infinity and are labelled -1"
        warnings.warn(message, stacklevel=stacklevel)
