"""What a user may ask of a field fit."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class FieldOptions:
    """The parameters of `FieldClustering`, checked."""

    n_clusters: int | None = None
    bandwidth: float | Literal["auto"] = "auto"
    min_cluster_size: int | Literal["auto"] = "auto"
    noise: bool = True
    metric: str = "euclidean"
    metric_params: dict[str, Any] | None = None
    field: Any = None
    lifetime: Literal["T", "clustering"] = "T"
    times: Any = None
    random_state: Any = 0

    def __post_init__(self) -> None:
        for name, kind, default, wanted in [
            ("n_clusters", Integral, None, "None or a positive integer"),
            ("bandwidth", Real, "auto", "'auto' or a positive number"),
            ("min_cluster_size", Integral, "auto", "'auto' or a positive integer"),
        ]:
            value = getattr(self, name)
            if not (0 < float(value) < np.inf if isinstance(value, kind) else value == default):
                raise ValueError(f"{name} must be {wanted}, not {value!r}")
        if not isinstance(self.noise, bool | np.bool_):
            raise ValueError(f"noise must be True or False, not {self.noise!r}")
        if self.lifetime not in ("T", "clustering"):
            raise ValueError(f"lifetime must be 'T' or 'clustering', not {self.lifetime!r}")
        if self.field is None and (self.times is not None or self.lifetime != "T"):
            raise ValueError("times and lifetime steer the paper's six steps, so they need a field")
