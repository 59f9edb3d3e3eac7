"""The neighbour graph as the core takes it: in safe units, and in an order that suits the cache."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import NOISE, Floats, Integers, Table
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import Neighbourhood
from dynaclust.methods.graph.chart import FAR, chart_of
from dynaclust.methods.graph.heuristics import CACHED_SITES

if TYPE_CHECKING:
    from dynaclust._core.graph import Field


@dataclass(frozen=True)
class Graph:
    indices: Integers
    distances: Floats  # In multiples of `unit`.
    masses: Floats  # In multiples of `usual_mass`.
    chart: Floats
    place: Integers  # Of each site in those arrays.
    unit: float
    usual_mass: float

    @classmethod
    def of(cls, found: Neighbourhood, data: Table) -> Self:
        size, unit = len(found.sites.weights), _usual_distance(found)
        order = found.index.local_order() if size > CACHED_SITES else np.arange(size)
        place = np.full(size + 1, -1, dtype=np.int32)
        place[order] = np.arange(size)
        indices = np.empty_like(found.neighbours.indices)
        distances = np.empty(indices.shape, dtype=np.float32)
        for block in row_blocks(*indices.shape):
            indices[block] = place[found.neighbours.indices[order[block]]]
            with np.errstate(over="ignore"):
                scaled = found.neighbours.distances[order[block]] / unit
            distances[block] = np.clip(scaled, 1 / FAR, FAR)
        usual_mass = float(np.median(found.sites.weights))
        masses = np.clip(found.sites.weights[order] / usual_mass, 1 / FAR, FAR)
        chart = chart_of(found, data, unit)[order]
        return cls(indices, distances, masses, chart, place[:size], unit, usual_mass)

    def evolve(
        self,
        job: Job,
        *,
        least: float = 0,
        bandwidth: float = 0,
        clusters: int = 0,
        regions: Integers | None = None,
        weights: Floats | None = None,
        only_tree: int = -1,
    ) -> "Field":
        """`regions` replace the field's own basins, and what follows is for training."""
        field = _core.graph.evolve(
            self.indices,
            self.distances,
            self.masses,
            self.chart,
            job.runner,
            # Sums of masses are rounded, and a cluster of exactly the least size must pass.
            least_mass=least / self.usual_mass * (1 - 1e-12),
            rows_per_mass=self.usual_mass,
            bandwidth=float(np.clip(bandwidth / self.unit, 1 / FAR, FAR)) if bandwidth else 0,
            clusters=clusters,
            regions=None if regions is None else regions[np.argsort(self.place)],
            weights=weights,
            only_tree=only_tree,
        )
        field["basins"] = field["basins"][self.place]
        field["reach"], field["horizon"] = field["reach"][self.place], field["horizon"][self.place]
        return field


def clusters_of(field: "Field", count: int | None = None, resolution: float = 1) -> Integers:
    """For each basin, numbered as their seeds are ranked."""
    seeds = field["ranking"][: count or np.count_nonzero(field["resolutions"] <= resolution)]
    return _core.hierarchy.grow_from_seeds(len(field["confidence"]), field["joins"], seeds)


def labels_of(field: "Field", count: int | None = None, resolution: float = 1) -> Integers:
    """The same for each site, or -1 for noise."""
    of_basin = clusters_of(field, count, resolution)
    return np.where(field["horizon"] > 0, of_basin[field["basins"]], NOISE)


def without_noise(field: "Field") -> "Field":
    whole = field.copy()
    whole["horizon"] = np.full_like(field["horizon"], np.inf)
    if not len(field["ranking"]):  # Nothing is large enough, and still every site needs a cluster.
        whole["ranking"], whole["resolutions"] = field["basins"][:1], np.zeros(1)
    return whole


def _usual_distance(found: Neighbourhood) -> float:
    """The unit of length, which keeps the core's single precision clear of over- and underflow."""
    distances = found.neighbours.distances
    sample = distances[:: 1 + len(distances) // 1024]
    sample = sample[np.isfinite(sample) & (sample > 0)]
    return float(np.median(sample)) if len(sample) else 1.0
