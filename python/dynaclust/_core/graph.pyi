from typing import TypedDict, type_check_only

from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, Integers

@type_check_only
class Field(TypedDict):
    basins: Integers
    reach: Floats
    horizon: Floats
    births: Floats
    significance: Floats
    joins: Integers
    join_times: Floats
    ranking: Integers
    clusters: int

def evolve(
    indices: Integers,
    distances: Floats,
    masses: Floats,
    chart: Floats,
    runner: Runner,
    *,
    least_mass: float = 0.0,
    bandwidth: float = 0.0,
    rungs: int = 1,
    finest: bool = False,
    lateral: bool = True,
) -> Field: ...
def rank_rows(rows: Floats, runner: Runner, /) -> Integers: ...
def rank_sparse_rows(
    offsets: Integers, columns: Integers, values: Floats, runner: Runner, /
) -> Integers: ...
def link_neighbours(
    indices: Integers, count: int, runner: Runner, /
) -> tuple[Integers, Integers, Floats]: ...
