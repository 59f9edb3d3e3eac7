from collections.abc import Sequence

from dynaclust._core import Runner
from dynaclust.arrays import Floats

class Gaussian:
    def __init__(self, sigma: float, mass: float = 1.0, reach: float = 4.0) -> None: ...

class Ball:
    def __init__(self, radius: float, weight: float) -> None: ...

class Kernel:
    def __init__(
        self, gaussians: Sequence[Gaussian] = (), balls: Sequence[Ball] = (), constant: float = 0.0
    ) -> None: ...

class Dynamics:
    def __init__(
        self, kernel: Kernel, h: float, tau: float, time_step: float, steepness: float = 0.0
    ) -> None: ...

def convolve(grid: Floats, kernel: Kernel, runner: Runner) -> Floats: ...
def ignition_times(
    input: Floats, dynamics: Dynamics, initial_state: float, steps: int, runner: Runner
) -> Floats: ...
