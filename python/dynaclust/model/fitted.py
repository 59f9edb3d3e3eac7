"""What every kind of fitted state offers."""

from typing import Protocol

from dynaclust.base.arrays import Floats, Integers, PerRow, Table
from dynaclust.base.runtime import Job


class Model(Protocol):
    """A `FieldModel`, a `SpikingModel` or a `SecondOrderModel`."""

    @property
    def n_clusters(self) -> int: ...

    def labels(self) -> PerRow:
        """Of the training rows: a NumPy array, or a lazy one if the rows were Dask's."""

    def predict(self, points: Table, job: Job, /) -> Integers: ...

    def quality(self) -> dict[str, Floats]:
        """What is known of how real each cluster is, as named columns."""
