from collections.abc import Callable, Sequence
from typing import Any

from dynaclust._core import Bound, Runner
from dynaclust.base.arrays import Floats, Integers

NETWORK_INPUTS: list[int]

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
    def place(self, points: Floats, runner: Runner, /) -> tuple[Integers, Floats]: ...
    def surroundings(self, points: Floats, runner: Runner, /) -> tuple[Integers, Floats]: ...

class SiteMap(metaclass=Bound):
    def __init__(
        self,
        frame: Floats,
        points: Floats,
        depths: Integers,
        basins: Integers,
        rivals: Integers,
        levels: Floats,
        rival_shares: Floats,
        reaches: Floats,
        noise: bool,
        /,
    ) -> None: ...
    def arguments(
        self,
    ) -> tuple[Floats, Floats, Integers, Integers, Integers, Floats, Floats, Floats, bool]: ...
    def place(self, points: Floats, runner: Runner, /) -> tuple[Integers, Floats]: ...
    def place_at_sites(
        self, points: Floats, runner: Runner, /
    ) -> tuple[Integers, Floats, Integers]: ...

class Study(metaclass=Bound):
    def __init__(self, points: Floats, weights: Floats | None, /) -> None: ...
    def sites(self) -> Floats:
        """A row for each site: three coordinates and a mass."""
    def regions(
        self, weights: Floats, group_of_site: Integers, groups: int, /
    ) -> tuple[Floats, Floats]:
        """What the screen sees or, given weights, the judge; and each region's mass by group."""
    def members(self, weights: Floats, /) -> tuple[Floats, Integers, Integers]:
        """What the member network sees of each site, and the site's cluster and rival."""
    def outcome(self, weights: Floats, united: bool, /) -> tuple[Floats, Integers, Integers]:
        """What the seam network sees, or the verdict's; each site's label; each seam's sides."""

class Survey(metaclass=Bound):
    def __init__(self, plan: Floats, /) -> None: ...
    def plan(self) -> tuple[Floats]: ...
    def add(self, points: Floats, weights: Floats | None, runner: Runner, /) -> None: ...
    @property
    def rows_not_finite(self) -> int: ...
    def findings(self) -> Floats: ...
    def absorb(self, findings: Floats, /) -> None: ...

class CellCounts(metaclass=Bound):
    def __init__(self, corner: Sequence[float], sides: Sequence[float], /) -> None: ...
    def __len__(self) -> int: ...
    def add(
        self, points: Floats, weights: Floats | None, most_cells: int, runner: Runner, /
    ) -> int: ...
    def estimate_cells(self, points: Floats, /) -> int: ...
    def cells(self) -> Floats:
        """A row for each cell: three coordinates and a weight."""

def fit(
    read_rows: Callable[[Survey], object],
    clusters: int,
    bandwidth: float,
    least_weight: float,
    noise: bool,
    inhibition: bool,
    weights: Floats,
    runner: Runner,
    /,
) -> dict[str, Any]: ...
