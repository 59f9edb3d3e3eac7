"""What the two estimators that give each row a neuron share."""

from typing import Any

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import running
from dynaclust.base.sampling import seed_from
from dynaclust.estimators.base import Clusterer, checked_weights, warn_of_rows_not_finite
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import NeuronOptions
from dynaclust.model.spiking import LabelledNeurons


class NeuronalClusterer(Clusterer):
    n_clusters: int | None
    metric_params: dict[str, Any] | None
    noise: bool
    n_neighbors: int
    max_neurons: Any
    n_jobs: int | None
    random_state: Any
    verbose: bool
    model_: LabelledNeurons

    def predict(self, X: Any) -> Any:
        """The cluster of each new row's nearest neuron, or -1 if a void lies between them."""
        points = self._checked_rows(X, fitting=False)
        with running(self.n_jobs, self.verbose) as job:
            return self.model_.predict(points, job)

    @property
    def n_clusters_(self) -> int:
        return self.model_.n_clusters

    def _checked_input(self, X: Any, sample_weight: Any) -> tuple[Any, Floats | None]:
        points = self._checked_rows(X, fitting=True)
        weights = checked_weights(sample_weight, points.shape[0])
        if self.metric != "precomputed":
            warn_of_rows_not_finite(points)
        return points, weights

    def _neuron_options(self, *, dense: bool, sampled: bool) -> NeuronOptions:
        usual = heuristics.SAMPLED_NEURONS if sampled else None
        return NeuronOptions(
            self.n_clusters,
            self.metric,
            self.metric_params,
            self.n_neighbors,
            usual if self.max_neurons == "auto" else self.max_neurons,
            dense,
            seed_from(self.random_state),
            self.noise,
        )
