"""Spiking clustering as a scikit-learn estimator."""

import warnings
from typing import Any, Literal, Self

from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from dynaclust.base.sampling import Seed
from dynaclust.estimators.base import Clusterer
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import Auto, SpikingOptions
from dynaclust.model.spiking import Spikes, SpikingModel


class SpikingClustering(Clusterer[SpikingModel]):
    """Clusters are the neurons that fire together, with a neuron for each distinct row.

    Parameters
    ----------
    n_clusters : int or None
        Exactly this many clusters, or as many as the network finds.
    noise : bool
        Whether strays, a background and silent neurons get -1. If not, each joins a near cluster.
    metric : str
        "euclidean", "cityblock", "chebyshev", "minkowski", "mahalanobis", "cosine", "haversine" or
        "precomputed".
    metric_params : dict or None
        `p` for Minkowski; `V` or `VI` for Mahalanobis.
    network : "auto", "dense" or "sparse"
        The dense network is the paper's. The sparse one links nearest neighbours, and a judge
        joins its volleys. "auto" is dense if any of `a` to `neuron` is set.
    a, b : float or "auto"
        Of the dense network's weights W = (a - D) / b, in the units of the distances D.
    gamma : float or "auto"
        Global inhibition, in the units of W. More gives smaller volleys.
    gain : float or "auto"
        A spike moves the other potentials by gain (W - gamma) / n.
    balance : float or "auto"
        Multiplies the negative weights.
    normalise : bool
        Give every neuron the same total excitation, and the same total inhibition.
    one_spike : bool
        A neuron fires again only once all the others have fired.
    neuron : "integrate-and-fire" or "continuous"
        The first is simulated exactly. The second has two variables, and takes Euler steps.
    time_step : float
        Of the continuous neuron, whose period is 13.7.
    max_cycles : int or "auto"
        A run that has not begun to repeat by then ends with a `ConvergenceWarning`. By default a
        dense network gets 200 cycles; a sparse one runs for 3, and need not repeat.
    n_neighbors : int
        The links of each neuron in the sparse network.
    max_neurons : int, None or "auto"
        With more distinct rows than this, a sample gets neurons and each other row takes the label
        of the nearest. "auto" and None set no limit.
    n_jobs : int or None
        Threads; None uses every core that the process may use.
    random_state : int, generator or None
        Seeds the first potentials and the sample.
    verbose : bool
        Draw a progress bar on a terminal.

    Attributes
    ----------
    labels_ : array of int
        Clusters are numbered by falling size. -1 is a stray row, or one whose neuron was silent.
    n_clusters_ : int
    spikes_ : Spikes
        The raster: `times`, `neurons` (row numbers) and `volleys`, and `total_activity()`.
    n_cycles_ : int
    period_ : int
        The cycles after which the firing repeats; 0 if it had not begun to.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        noise: bool = True,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        network: Literal["auto", "dense", "sparse"] = "auto",
        a: float | Auto = "auto",
        b: float | Auto = "auto",
        gamma: float | Auto = "auto",
        gain: float | Auto = "auto",
        balance: float | Auto = "auto",
        normalise: bool = True,
        one_spike: bool = True,
        neuron: Literal["integrate-and-fire", "continuous"] = "integrate-and-fire",
        time_step: float = 0.01,
        max_cycles: int | Auto = "auto",
        n_neighbors: int = heuristics.NEIGHBOURS,
        max_neurons: int | Auto | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.noise = noise
        self.metric = metric
        self.metric_params = metric_params
        self.network = network
        self.a = a
        self.b = b
        self.gamma = gamma
        self.gain = gain
        self.balance = balance
        self.normalise = normalise
        self.one_spike = one_spike
        self.neuron = neuron
        self.time_step = time_step
        self.max_cycles = max_cycles
        self.n_neighbors = n_neighbors
        self.max_neurons = max_neurons
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        options = SpikingOptions.of(vars(self))
        self._fit(X, sample_weight, options)
        if not self.period_ and (options.network.dense or self.max_cycles != "auto"):
            warnings.warn(
                f"the firing had not begun to repeat after {self.n_cycles_} cycles, so the labels "
                "are those of the last; raise max_cycles or gain",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    @property
    def spikes_(self) -> Spikes:
        return self.model_.spikes.of_rows(self.model_.neurons.of_row)

    @property
    def n_cycles_(self) -> int:
        return self.model_.cycles

    @property
    def period_(self) -> int:
        return self.model_.period
