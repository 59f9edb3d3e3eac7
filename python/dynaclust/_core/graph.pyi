from dynaclust._core import Runner
from dynaclust.arrays import Floats, Integers

def rank_rows(rows: Floats, runner: Runner, /) -> Integers: ...
def rank_sparse_rows(
    offsets: Integers, columns: Integers, values: Floats, runner: Runner, /
) -> Integers: ...
def link_neighbours(
    indices: Integers, count: int, runner: Runner, /
) -> tuple[Integers, Integers, Floats]: ...
