"""Clustering by Amari's neural field."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from numbers import Integral
from threading import RLock
from typing import TYPE_CHECKING, Any, Literal, Self, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from dynaclust.base.arrays import Floats, Integers, PerRow, Table, dense
from dynaclust.base.checks import check_number
from dynaclust.base.forks import at_fork
from dynaclust.base.runtime import Job, running
from dynaclust.base.sampling import Seed
from dynaclust.data.labels import members
from dynaclust.data.scaling import Scaling
from dynaclust.estimators.base import Clusterer, warn_of_rows_not_finite
from dynaclust.methods.options import FieldOptions
from dynaclust.methods.stream import FittedRows, Stream
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Hierarchy
from dynaclust.model.streamed_rows import StreamedRows, without_rows
from dynaclust.neural_field.neural_field import NeuralField

if TYPE_CHECKING:
    import polars as pl

# A lock for each estimator, kept outside it so that it stays a plain set of parameters.
_TURNS: "WeakKeyDictionary[FieldClustering, RLock]" = WeakKeyDictionary()
at_fork(after_in_child=_TURNS.clear)  # The threads that held them are gone.


class FieldClustering(Clusterer[FieldModel]):
    """A neural field proposes regions, and a trained judge chooses the clusters among them.

    Parameters
    ----------
    n_clusters : int, optional
        Find exactly this many. By default the data decides.
    resolution : float
        Higher gives finer clusters and lower gives coarser ones. The cuts are nested.
    bandwidth : float or "auto"
        The standard deviation of the blur on the data, in the data's units.
    min_cluster_size : int or "auto"
        No cluster has fewer rows, or less weight, than this.
    noise : bool
        Whether rows outside every cluster get -1. If not, each joins a cluster near it.
    metric : str
        "euclidean", "cityblock", "chebyshev", "minkowski", "mahalanobis", "cosine", "haversine" or
        "precomputed".
    metric_params : dict, optional
        The metric's own parameters, such as Minkowski's ``p``.
    field : NeuralField, optional
        Run the paper's six steps on this field, in place of the automatic method.
    lifetime : "T" or "clustering"
        With a field: which of the paper's lifetimes chooses the clustering.
    times : array of float, optional
        With a field: the times to look at it. By default, every step for five time constants.
    n_jobs : int, optional
        Threads. By default, every core that the process may use. Labels do not depend on it.
    random_state : int
        Seeds the approximate neighbour search on large, wide data, and its sample if it streams.
    verbose : bool
        Show progress, then a table of the clusters, on standard error.

    Attributes
    ----------
    labels_ : array of int
        Clusters are numbered by falling size, and -1 is noise.
    n_clusters_ : int
    probabilities_ : array of float
        The density at each row as a share of its cluster's peak; 0 for noise.
    outlier_scores_ : array of float
        From 0 at a cluster's peak to 1 far from every cluster.
    cluster_lifetimes_ : array of float
        For each cluster, the height in the tree from its peak to its first merge.
    hierarchy_ : Hierarchy
        Gives other cuts with no new fit, and a SciPy linkage.
    """

    _reads_chunks = True
    _stream: Stream

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        resolution: float = 1.0,
        bandwidth: float | Literal["auto"] = "auto",
        min_cluster_size: int | Literal["auto"] = "auto",
        noise: bool = True,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        field: NeuralField | None = None,
        lifetime: Literal["T", "clustering"] = "T",
        times: ArrayLike | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.bandwidth = bandwidth
        self.min_cluster_size = min_cluster_size
        self.noise = noise
        self.metric = metric
        self.metric_params = metric_params
        self.field = field
        self.lifetime = lifetime
        self.times = times
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """A memory map, a Dask array or a Dask data frame is read in chunks."""
        options = FieldOptions.of(vars(self))
        with self._turn():
            self._forget("_stream", "_fitted_rows", "model_", "labels_")
            self._fitted_rows = FittedRows(self._fit(X, sample_weight, options))
        return self

    @available_if(lambda self: self.metric != "precomputed")  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Add a batch to the rows seen so far, in bounded memory.

        The field is fitted when a result is next asked for. `labels_` are the last batch's.
        Threads may add batches at once: they take turns.
        """
        with self._turn():
            not_finite = self._add(X, sample_weight)
        warn_of_rows_not_finite(not_finite)
        return self

    def _add(self, X: Any, sample_weight: ArrayLike | None) -> int:
        options, known = FieldOptions.of(vars(self)), vars(self)
        is_first = known.keys().isdisjoint(["_stream", "model_"])
        batch = self._rows(X, sample_weight, fitting=is_first)
        stream = known.get("_stream") or Stream(self.n_features_in_, options)
        with running(self.n_jobs) as job:
            if "_fitted_rows" in known:
                stream.add(self._fitted_rows.unchanged(), job)
            elif not is_first and "_stream" not in known:
                raise ValueError(
                    "a loaded model does not hold the rows that it was fitted on, so partial_fit "
                    "cannot go on from them; only a pickle of a partial_fit model can be resumed"
                )
            not_finite = stream.add(batch, job)
        stream.options, self._stream = options, stream
        self._forget("_fitted_rows", "model_", "labels_")
        return not_finite

    def predict(self, X: Any) -> PerRow:
        """The cluster that each new row falls in, or -1. For Dask input, a lazy array."""
        return self._answer(X, FieldModel.predict)

    def predict_proba(self, X: Any) -> PerRow:
        """A column for each cluster. Rows sum to at most 1, and to 0 for noise."""
        # On such input, scikit-learn's checks accept only a classifier's shape or a refusal.
        if issparse(X) and X.shape[-1] <= 3:
            raise TypeError("predict_proba takes sparse rows of 4 or more columns; use X.toarray()")
        return self._answer(X, FieldModel.predict_proba)

    def summary(self) -> "pl.DataFrame":
        """A row for each cluster: its size, centre, spread and confidence, among others."""
        return self.model_.summary()

    def exemplars(self, n: int = 5) -> list[Integers]:
        """For each cluster, the numbers of its `n` rows of highest `probabilities_`, best first."""
        check_number("n", n, Integral, 1)
        labels, shares = np.asarray(self.labels_), np.asarray(self.probabilities_)
        groups = members(labels, self.n_clusters_)
        return [rows[np.argsort(-shares[rows], kind="stable")[:n]] for rows in groups]

    def outlines(self, X: Any = None) -> dict[str, Any]:
        """For two columns: a GeoJSON FeatureCollection with each cluster's polygons.

        They hold the fitted rows, or else the rows of X. A model that has neither, such as a loaded
        one, outlines the sites that it keeps.
        """
        from dynaclust.views.outlines import feature_collection

        model, on_sphere = self.model_, self.metric == "haversine"
        if self.metric == "precomputed" or self.n_features_in_ != 2:
            has = "distances" if self.metric == "precomputed" else self.n_features_in_
            raise ValueError(f"outlines need a model of two columns, and this one has {has}")
        names = tuple(getattr(self, "feature_names_in_", "xy"))
        scaling = vars(self).get("scaling_") or Scaling(names)
        places, labels = self._outlined(X, scaling)
        return feature_collection(places, labels, model.summary_columns(), scaling, on_sphere)

    def _outlined(self, X: Any, scaling: Scaling) -> tuple[Floats, Integers]:
        """Places in the table's own units, and their labels."""
        from dynaclust.methods.outlines import stand_ins

        with running(self.n_jobs) as job:
            if X is not None:
                places = scaling.as_stored(dense(self._rows(X).loaded(job).table))
                return places, np.asarray(self.predict(X))
            if "_fitted_rows" in vars(self) and (table := self._fitted_rows.table()) is not None:
                return dense(table), self.model_.labels()
            places, labels = stand_ins(self.model_, job, self.metric == "haversine")
        return scaling.restore(places), labels

    @property
    def hierarchy_(self) -> Hierarchy:
        return self.model_.hierarchy

    @property
    def probabilities_(self) -> PerRow:
        return self.model_.probabilities()

    @property
    def outlier_scores_(self) -> PerRow:
        return self.model_.outlier_scores()

    @property
    def cluster_lifetimes_(self) -> Floats:
        return self.model_.lifetimes()

    @property
    def model_(self) -> FieldModel:
        """`fit` sets this at once, and `partial_fit` leaves it until it is wanted."""
        with self._turn():
            if "model_" not in vars(self):
                if "_stream" not in vars(self):
                    raise NotFittedError(
                        "this FieldClustering is not fitted yet; call fit or partial_fit"
                    )
                with running(self.n_jobs, self.verbose) as job:
                    self.model_ = self._stream.fit(job)
            return cast(FieldModel, vars(self)["model_"])

    @model_.setter
    def model_(self, model: FieldModel) -> None:
        self.__dict__["model_"] = model

    @property
    def labels_(self) -> PerRow:
        with self._turn():
            if "labels_" not in vars(self):
                self.labels_ = self.model_.labels()
            return vars(self)["labels_"]

    @labels_.setter
    def labels_(self, labels: PerRow) -> None:
        self.__dict__["labels_"] = labels

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds neither the data nor labels that are as long as a streamed table."""
        with self._turn():
            dropped = {"_fitted_rows"}
            if "model_" in vars(self) and isinstance(self.hierarchy_.rows, StreamedRows):
                dropped.add("labels_")
            state = {
                key: kept for key, kept in super().__getstate__().items() if key not in dropped
            }
            # It is written out after this returns, when another thread may be adding to it.
            return state | {"_stream": deepcopy(self._stream)} if "_stream" in state else state

    def _turn(self) -> RLock:
        return _TURNS.setdefault(self, RLock())

    def _answer(self, X: Any, method: Callable[[FieldModel, Table, Job], Any]) -> PerRow:
        rows = self._rows(X)
        # Dask's workers need none of the training rows.
        model = self.model_ if rows.is_small else without_rows(self.model_)
        return self._for_rows(rows, partial(method, model))
