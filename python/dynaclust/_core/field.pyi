from collections.abc import Sequence

from dynaclust._core import Bound, Runner
from dynaclust.base.arrays import Floats, Integers

class Gaussian(metaclass=Bound):
    def __init__(self, sigma: float, mass: float = 1.0, reach: float = 4.0) -> None: ...

class Ball(metaclass=Bound):
    def __init__(self, radius: float, weight: float) -> None: ...

class Kernel(metaclass=Bound):
    def __init__(
        self, gaussians: Sequence[Gaussian] = (), balls: Sequence[Ball] = (), constant: float = 0.0
    ) -> None: ...

class Dynamics(metaclass=Bound):
    def __init__(
        self, kernel: Kernel, h: float, tau: float, time_step: float, steepness: float = 0.0
    ) -> None: ...

class Integrator(metaclass=Bound):
    def __init__(self, dynamics: Dynamics, input: Floats, initial_state: Floats) -> None: ...
    def step(self, runner: Runner) -> float: ...
    def state(self) -> Floats: ...

def bin_points(
    points: Floats,
    weights: Floats,
    shape: Sequence[int],
    origin: Sequence[float],
    cell: float,
    runner: Runner,
) -> Floats: ...
def label_regions(state: Floats, runner: Runner) -> tuple[Integers, int]: ...
def peaks_above(state: Floats, starts: Integers, runner: Runner) -> Integers: ...
def convolve(grid: Floats, kernel: Kernel, runner: Runner) -> Floats: ...
