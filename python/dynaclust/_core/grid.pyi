from collections.abc import Callable, Sequence
from typing import Any

from dynaclust._core import Bound, Runner
from dynaclust.arrays import Floats, Integers

class Atlas(metaclass=Bound):
    def __init__(
        self,
        grids: Floats,
        roundings: Floats,
        bandwidths: Floats,
        targets: Integers,
        levels: Floats,
        floors: Floats,
        /,
    ) -> None: ...
    def arrays(self) -> tuple[Floats, Floats, Floats, Integers, Floats, Floats]: ...
    def place(self, points: Floats, runner: Runner, /) -> tuple[Integers, Floats]: ...
    def surroundings(self, points: Floats, runner: Runner, /) -> tuple[Integers, Floats]: ...

class Survey(metaclass=Bound):
    def __init__(self, routes: Atlas, lattices: Floats, /) -> None: ...
    def plan(self) -> tuple[Atlas, Floats]: ...
    def add(self, points: Floats, weights: Floats | None, runner: Runner, /) -> None: ...
    @property
    def rows_not_finite(self) -> int: ...
    def findings(self) -> Floats: ...
    def absorb(self, findings: Floats, /) -> None: ...

class CellCounts:
    def __init__(self, corner: Sequence[float], sides: Sequence[float], /) -> None: ...
    def __len__(self) -> int: ...
    def add(
        self, points: Floats, weights: Floats | None, most_cells: int, runner: Runner, /
    ) -> int: ...
    def cells(self) -> Floats:
        """A row for each cell: three coordinates and a weight."""

def label_basins(basins: Integers, label_of: Integers, /) -> Integers: ...
def fit(
    read_rows: Callable[[Survey], object],
    clusters: int,
    bandwidth: float,
    least_weight: float,
    noise: bool,
    lateral_gain: float,
    runner: Runner,
    /,
) -> dict[str, Any]: ...
