"""What a user may ask of a spiking network."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np

from dynaclust.base.checks import ABOVE_ZERO, check_choice, check_number, fields_in
from dynaclust.base.sampling import seed_from
from dynaclust.methods.spiking import heuristics

Auto = Literal["auto"]


@dataclass(frozen=True)
class NetworkOptions:
    """The parameters of `SpikingClustering` that shape the network and its dynamics."""

    network: Literal["auto", "dense", "sparse"] = "auto"
    a: float | Auto = "auto"
    b: float | Auto = "auto"
    gamma: float | Auto = "auto"
    gain: float | Auto = "auto"
    balance: float | Auto = "auto"
    normalise: bool = True
    one_spike: bool = True
    neuron: Literal["integrate-and-fire", "continuous"] = "integrate-and-fire"
    time_step: float = 0.01
    max_cycles: int | Auto = "auto"

    def __post_init__(self) -> None:
        check_choice("network", self.network, "auto", "dense", "sparse")
        check_choice("neuron", self.neuron, "integrate-and-fire", "continuous")
        for name in ("normalise", "one_spike"):
            check_choice(name, getattr(self, name), True, False)
        check_number("a", self.a, Real, -np.inf, "auto")
        check_number("b", self.b, Real, ABOVE_ZERO, "auto")
        for name in ("gamma", "gain", "balance"):
            check_number(name, getattr(self, name), Real, 0, "auto")
        check_number("time_step", self.time_step, Real, ABOVE_ZERO)
        check_number("max_cycles", self.max_cycles, Integral, 1, "auto")
        if self.network == "sparse" and (self.a, self.b, self.balance) != ("auto",) * 3:
            raise ValueError("a, b and balance belong to the dense network, not the sparse one")

    @property
    def dense(self) -> bool:
        """Any of the paper's settings asks for the paper's network."""
        if self.network != "auto":
            return self.network == "dense"
        settings = (item for item in fields(self) if item.name not in ("time_step", "max_cycles"))
        return any(getattr(self, item.name) != item.default for item in settings)


def chosen(given: float | Auto, otherwise: float) -> float:
    return otherwise if isinstance(given, str) else float(given)


@dataclass(frozen=True)
class NeuronOptions:
    """The parameters that decide which rows get a neuron, and which neurons are neighbours."""

    n_clusters: int | None = None
    metric: str = "euclidean"
    metric_params: dict[str, Any] | None = None
    n_neighbors: int = heuristics.NEIGHBOURS
    max_neurons: int | None = None
    dense: bool = False
    seed: int = 0
    noise: bool = True

    @classmethod
    def of(cls, parameters: Mapping[str, Any], *, dense: bool) -> Self:
        settled: dict[str, Any] = {
            "dense": dense,
            "seed": seed_from(parameters.get("random_state", 0)),
        }
        if parameters.get("max_neurons", "auto") == "auto":
            settled["max_neurons"] = None
        return cls(**fields_in(cls, parameters) | settled)

    def __post_init__(self) -> None:
        check_choice("noise", self.noise, True, False)
        check_number("n_clusters", self.n_clusters, Integral, 1, None)
        check_number("n_neighbors", self.n_neighbors, Integral, 2)
        check_number("max_neurons", self.max_neurons, Integral, 1, "auto", None)


@dataclass(frozen=True)
class SpikingOptions:
    neurons: NeuronOptions
    network: NetworkOptions

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        network = NetworkOptions(**fields_in(NetworkOptions, parameters))
        return cls(NeuronOptions.of(parameters, dense=network.dense), network)
