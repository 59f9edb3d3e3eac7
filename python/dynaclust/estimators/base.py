"""The input checks that every estimator shares."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from dynaclust.base.arrays import Floats
from dynaclust.base.report import print_fit


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    metric: str
    verbose: bool

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = not tags.input_tags.pairwise
        return tags

    def _checked_rows(self, X: Any, *, fitting: bool) -> Any:
        """A float32 or float64 array or CSR matrix, copied only if it was neither."""
        if not fitting and self._is_plainly_valid(X):
            return X
        if not fitting:
            check_is_fitted(self)
        if fitting and self.metric == "precomputed" and np.ndim(X) == 1:
            from scipy.spatial.distance import squareform

            X = squareform(np.asarray(X))
        if isinstance(X, np.ma.MaskedArray):  # scikit-learn would read what lies under the mask.
            X = np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
        rows = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )
        # A model that the command line saved brings its scaling, which a new fit drops.
        if fitting:
            self.__dict__.pop("scaling_", None)
        return self.scaling_.apply(rows) if hasattr(self, "scaling_") else rows

    def _is_plainly_valid(self, X: Any) -> bool:
        """scikit-learn's checks take many times as long as predicting a few rows."""
        return (
            type(X) is np.ndarray
            and X.dtype in (np.float64, np.float32)
            and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and len(X) > 0
            and vars(self).keys().isdisjoint(["feature_names_in_", "scaling_"])
        )

    def _adopt(self, model: Any) -> None:
        self.model_ = model
        self.labels_ = model.labels()
        if self.verbose:
            print_fit(model, self.labels_)


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {rows} rows")
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative in row {weights.argmin()}")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row")
    return weights


def warn_of_rows_not_finite(points: Any) -> None:
    values = points.data if issparse(points) else points
    if np.isfinite(values).all():
        return
    if issparse(points):
        count = len(np.unique(points.tocoo().row[~np.isfinite(values)]))
    else:
        count = int(np.count_nonzero(~np.isfinite(values).all(axis=1)))
    warn_of_count_not_finite(count, stacklevel=4)


def warn_of_count_not_finite(count: int, stacklevel: int = 3) -> None:
    if count:
        message = f"{count} rows hold NaN or infinity and are labelled -1"
        warnings.warn(message, stacklevel=stacklevel)
