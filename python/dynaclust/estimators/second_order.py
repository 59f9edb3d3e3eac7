"""Second-order clustering as a scikit-learn estimator."""

from typing import Any, Literal, Self

from numpy.typing import ArrayLike

from dynaclust.base.arrays import Floats, Integers, PerRow
from dynaclust.base.sampling import Seed
from dynaclust.estimators.base import Clusterer
from dynaclust.methods.second_order.options import SecondOrderOptions
from dynaclust.methods.second_order.solutions import distinct_solutions
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import Auto
from dynaclust.model.second_order import SecondOrderModel


class SecondOrderClustering(Clusterer[SecondOrderModel]):
    """Clusters the rows many times, then clusters them by how often they fell together.

    Parameters
    ----------
    n_clusters : int or None
        Exactly this many clusters, or as many as most solutions agree on.
    estimator : scikit-learn clusterer or None
        Makes the solutions, each with a new seed and subsample. None uses spiking networks.
    param_distributions : dict or None
        Lists or distributions of the estimator's parameters, as for `RandomizedSearchCV`.
    subsample : float
        The share of the distinct rows that each fit of the estimator sees.
    n_solutions : int
    network : "auto", "dense" or "sparse"
        With no estimator: sparse networks over a range of γ, or the paper's over a, b and γ.
        "auto" is sparse; with `n_clusters` it tries both.
    noise, metric, metric_params, n_neighbors, n_jobs, random_state, verbose
        As for `SpikingClustering`.
    max_neurons : int, None or "auto"
        As for `SpikingClustering`.

    Attributes
    ----------
    labels_ : array of int
        Clusters are numbered by falling size. -1 is a stray row, or noise in most solutions.
    n_clusters_ : int
    stability_ : array of float
        For each row, the mean of C with the other rows of its cluster; 0 for noise.
    cluster_stability_ : array of float
        The mean of `stability_` over each cluster.
    solutions_ : array of int, solutions by rows
    distinct_solutions_, solution_counts_ : arrays of int
        The different partitions, most frequent first, and how often each occurred.
    correlation_ : square array of float
        C of equation 4, among `correlation_rows_`. Equation 5's distances are 1 - C.
    correlation_rows_ : array of int
        Every row, or a sample of 2,000 if there are more.
    eigenvalues_ : array of float
        The three largest of C.
    projection_ : array of float, rows by 2
        C's second and third eigenvectors, scaled by the roots of their eigenvalues.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        estimator: Any = None,
        *,
        param_distributions: dict[str, Any] | None = None,
        subsample: float = 0.8,
        n_solutions: int = heuristics.SOLUTIONS,
        network: Literal["auto", "dense", "sparse"] = "auto",
        noise: bool = True,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_neighbors: int = heuristics.NEIGHBOURS,
        max_neurons: int | Auto | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.estimator = estimator
        self.param_distributions = param_distributions
        self.subsample = subsample
        self.n_solutions = n_solutions
        self.network = network
        self.noise = noise
        self.metric = metric
        self.metric_params = metric_params
        self.n_neighbors = n_neighbors
        self.max_neurons = max_neurons
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        self._fit(X, sample_weight, SecondOrderOptions.of(vars(self)))
        return self

    @property
    def stability_(self) -> Floats:
        return self.model_.stability()[0]

    @property
    def cluster_stability_(self) -> Floats:
        return self.model_.stability()[1]

    @property
    def solutions_(self) -> PerRow:
        return self.model_.solutions_of(slice(None))

    @property
    def distinct_solutions_(self) -> Integers:
        return distinct_solutions(self.solutions_)[0]

    @property
    def solution_counts_(self) -> Integers:
        return distinct_solutions(self.model_.solutions)[1]

    @property
    def correlation_(self) -> Floats:
        return self.model_.correlation()

    @property
    def correlation_rows_(self) -> Integers:
        return self.model_.correlation_rows()

    @property
    def eigenvalues_(self) -> Floats:
        return self.model_.spectrum()[0]

    @property
    def projection_(self) -> Floats:
        return self.model_.spectrum()[1]
