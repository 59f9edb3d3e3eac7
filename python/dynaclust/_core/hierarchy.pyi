from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, Integers

def grow_from_seeds(basin_count: int, joins: Integers, seeds: Integers, /) -> Integers: ...
def linkage(
    basin_of_row: Integers, births: Floats, joins: Integers, times: Floats, end_time: float, /
) -> Floats: ...
def span_basins(
    births: Floats,
    mass: Floats,
    seeds: Integers,
    candidates: Integers,
    times: Floats,
    end_time: float,
    /,
) -> tuple[Integers, Floats, Integers]: ...
def label_basins(basins: Integers, label_of: Integers, /) -> Integers: ...
def share_out(
    labels: Integers,
    totals: Floats,
    around: Integers,
    pulls: Floats,
    clusters: int,
    runner: Runner,
    /,
) -> Floats: ...
