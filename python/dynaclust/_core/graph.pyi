from typing import TypedDict, type_check_only

from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, Integers

@type_check_only
class Field(TypedDict):
    basins: Integers
    reach: Floats
    horizon: Floats
    significance: Floats
    confidence: Floats
    joins: Integers
    join_times: Floats
    ranking: Integers
    resolutions: Floats
    lessons: tuple[Integers, Floats, Floats, Floats]

def evolve(
    indices: Integers,
    distances: Floats,
    masses: Floats,
    chart: Floats,
    runner: Runner,
    *,
    least_mass: float = 0.0,
    rows_per_mass: float = 1.0,
    bandwidth: float = 0.0,
    clusters: int = 0,
    regions: Integers | None = None,
    weights: Floats | None = None,
    only_tree: int = -1,
) -> Field: ...
def join_by_distance(
    chart: Floats, cluster: Integers, masses: Floats, count: int, runner: Runner, /
) -> tuple[Integers, Floats]: ...
def ward(squares: Floats, masses: Floats, runner: Runner, /) -> Integers: ...
def rank_rows(rows: Floats, runner: Runner, /) -> Integers: ...
def rank_sparse_rows(
    offsets: Integers, columns: Integers, values: Floats, runner: Runner, /
) -> Integers: ...
def link_neighbours(
    indices: Integers, count: int, runner: Runner, /
) -> tuple[Integers, Integers, Floats]: ...
