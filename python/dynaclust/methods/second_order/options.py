"""What a user may ask of second-order clustering."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

from dynaclust.base.checks import check_number, fields_in
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import NetworkOptions, NeuronOptions


@dataclass(frozen=True)
class SecondOrderOptions:
    neurons: NeuronOptions
    network: NetworkOptions
    estimator: Any = None  # Any scikit-learn clusterer. None makes the solutions by spiking.
    param_distributions: dict[str, Any] | None = None
    subsample: float = 0.8
    n_solutions: int = heuristics.SOLUTIONS

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        network = NetworkOptions(parameters.get("network", "auto"))
        spikes = parameters.get("estimator") is None
        neurons = NeuronOptions.of(parameters, dense=spikes and network.dense)
        return cls(**fields_in(cls, {**parameters, "neurons": neurons, "network": network}))

    def __post_init__(self) -> None:
        check_number("n_solutions", self.n_solutions, Integral, 1)
        if not (isinstance(self.subsample, Real) and 0 < self.subsample <= 1):
            raise ValueError(f"subsample must be above 0 and at most 1, not {self.subsample!r}")
        if self.estimator is None and self.param_distributions is not None:
            raise ValueError("param_distributions needs an estimator whose parameters to vary")
        if self.estimator is not None and not hasattr(self.estimator, "fit_predict"):
            raise ValueError(f"estimator must be a clusterer, with fit_predict: {self.estimator!r}")
