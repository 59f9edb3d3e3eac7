"""What a user may ask of a field fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, Self

from numpy.typing import ArrayLike

from dynaclust.base.arrays import Integers
from dynaclust.base.checks import ABOVE_ZERO, check_choice, check_number, fields_in
from dynaclust.base.sampling import Seed
from dynaclust.model.hierarchy import Hierarchy

if TYPE_CHECKING:
    from dynaclust.neural_field.neural_field import NeuralField


@dataclass(frozen=True)
class FieldOptions:
    """The parameters of `FieldClustering`, checked."""

    n_clusters: int | None = None
    resolution: float = 1.0
    bandwidth: float | Literal["auto"] = "auto"
    min_cluster_size: int | Literal["auto"] = "auto"
    noise: bool = True
    metric: str = "euclidean"
    metric_params: dict[str, Any] | None = None
    field: "NeuralField | None" = None
    lifetime: Literal["T", "clustering"] = "T"
    times: ArrayLike | None = None
    random_state: Seed = 0

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        return cls(**fields_in(cls, parameters))

    def cut_of(self, hierarchy: Hierarchy) -> Integers:
        """The cluster of each basin."""
        if self.n_clusters is not None:
            return hierarchy.partition(self.n_clusters)
        return hierarchy.partition(resolution=self.resolution)

    def __post_init__(self) -> None:
        check_number("n_clusters", self.n_clusters, Integral, 1, None)
        check_number("resolution", self.resolution, Real, ABOVE_ZERO)
        if self.resolution != 1 and (self.n_clusters is not None or self.field is not None):
            other = "a field" if self.n_clusters is None else "n_clusters"
            raise ValueError(f"resolution cannot be given with {other}")
        check_number("bandwidth", self.bandwidth, Real, ABOVE_ZERO, "auto")
        check_number("min_cluster_size", self.min_cluster_size, Integral, 1, "auto")
        check_choice("noise", self.noise, True, False)
        check_choice("lifetime", self.lifetime, "T", "clustering")
        if self.field is None and (self.times is not None or self.lifetime != "T"):
            raise ValueError("times and lifetime steer the paper's six steps, so they need a field")
