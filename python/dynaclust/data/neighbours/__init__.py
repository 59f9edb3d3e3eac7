"""From rows or distances to weighted sites and their nearest neighbours."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dynaclust.base.arrays import Floats, Table
from dynaclust.base.runtime import Job
from dynaclust.data.metrics import Metric
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.points import PointIndex, index_points
from dynaclust.data.neighbours.precomputed import DistanceIndex, index_distances
from dynaclust.data.sites import Sites

__all__ = ["Index", "Neighbourhood", "Neighbours", "Sites", "find_neighbours"]

Index = PointIndex | DistanceIndex


@dataclass(frozen=True)
class Neighbourhood:
    sites: Sites
    neighbours: Neighbours  # Of each site, itself left out.
    index: Index  # All that `index.query(new_rows, count, job)` needs.


def find_neighbours(
    data: Table,
    count: int | Callable[[int], int],
    job: Job,
    *,
    metric: str = "euclidean",
    metric_params: Mapping[str, Any] | None = None,
    weights: Floats | None = None,
    seed: int = 0,
) -> Neighbourhood:
    """Fold duplicate rows into sites, and list the `count` nearest other sites of each.

    The count may be a function of the number of sites.
    The result depends neither on the order of the rows nor on the number of threads.
    """
    wanted = count if callable(count) else lambda sites: count
    chosen = Metric.named(metric, metric_params)
    if chosen.name == "precomputed":
        return Neighbourhood(*index_distances(data, weights, wanted, job))
    return Neighbourhood(*index_points(data, weights, wanted, job, chosen, seed))
