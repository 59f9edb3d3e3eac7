"""Clustering by Amari's neural field."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, Self

from dynaclust.arrays import Floats
from dynaclust.estimators.base import Clusterer, checked_weights, warn_of_rows_not_finite
from dynaclust.fit import fit_field
from dynaclust.hierarchy import Hierarchy
from dynaclust.model import FieldModel
from dynaclust.options import FieldOptions
from dynaclust.runtime import running

if TYPE_CHECKING:
    import polars as pl


class FieldClustering(Clusterer):
    """Clusters are the excited regions of a neural field that the data drives.

    Parameters
    ----------
    n_clusters : int, optional
        Find exactly this many. By default the data decides.
    bandwidth : float or "auto"
        The standard deviation of the blur on the data, in the data's units.
    min_cluster_size : int or "auto"
        No cluster has fewer rows, or less weight, than this.
    noise : bool
        Whether rows outside every cluster get -1. If not, each joins a cluster near it.
    metric : str
        "euclidean", "cityblock", "minkowski", "mahalanobis", "cosine", "haversine" or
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
        Seeds the approximate neighbour search on large, wide data.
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
        For each cluster, the time from its ignition until it meets another.
    hierarchy_ : Hierarchy
        Gives other cuts with no new fit, and a SciPy linkage.
    """

    model_: FieldModel

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        bandwidth: float | Literal["auto"] = "auto",
        min_cluster_size: int | Literal["auto"] = "auto",
        noise: bool = True,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        field: Any = None,
        lifetime: Literal["T", "clustering"] = "T",
        times: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        options = self._options()
        points = self._checked_rows(X, fitting=True)
        weights = checked_weights(sample_weight, points.shape[0])
        if self.metric != "precomputed":
            warn_of_rows_not_finite(points)
        with running(self.n_jobs, self.verbose) as job:
            model = fit_field(points, weights, options, job)
        self._adopt(model)
        return self

    def predict(self, X: Any) -> Any:
        """The cluster that each new row falls in, or -1."""
        points = self._checked_rows(X, fitting=False)
        with running(self.n_jobs, self.verbose) as job:
            return self.model_.predict(points, job)

    def predict_proba(self, X: Any) -> Floats:
        """A column for each cluster. Rows sum to at most 1, and to 0 for noise."""
        points = self._checked_rows(X, fitting=False)
        with running(self.n_jobs, self.verbose) as job:
            return self.model_.predict_proba(points, job)

    def summary(self) -> "pl.DataFrame":
        """A row for each cluster: size, centre, spread, volume, density, lifetime, significance."""
        return self.model_.summary()

    @property
    def n_clusters_(self) -> int:
        return self.model_.n_clusters

    @property
    def hierarchy_(self) -> Hierarchy:
        return self.model_.hierarchy

    @property
    def probabilities_(self) -> Any:
        return self.model_.probabilities()

    @property
    def outlier_scores_(self) -> Any:
        return self.model_.outlier_scores()

    @property
    def cluster_lifetimes_(self) -> Floats:
        return self.model_.lifetimes()

    def _options(self) -> FieldOptions:
        return FieldOptions(
            **{item.name: getattr(self, item.name) for item in fields(FieldOptions)}
        )
