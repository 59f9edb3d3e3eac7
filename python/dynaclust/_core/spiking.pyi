from collections.abc import Sequence
from typing import Never, TypeAlias

from dynaclust._core import Bound, Runner
from dynaclust.base.arrays import Floats, Integers

# Each neuron's group; cycles; period; sharp; the raster's times, neurons and volleys.
_Run: TypeAlias = tuple[Integers, int, int, bool, tuple[Floats, Integers, Integers]]

class Network(metaclass=Bound):
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...

class Dynamics(metaclass=Bound):
    def __init__(
        self,
        inhibition: float,
        one_spike: bool,
        max_cycles: int,
        continuous: bool = False,
        step: float = ...,
        record: bool = True,
    ) -> None: ...

def dense_network(
    distances: Floats,
    masses: Floats,
    a: float,
    b: float,
    gain: float,
    normalise: bool,
    balance: float,
    runner: Runner,
) -> Network: ...
def sparse_network(
    starts: Integers, targets: Integers, pulses: Floats, masses: Floats
) -> Network: ...
def simulate(
    network: Network, dynamics: Dynamics, potentials: Floats, runner: Runner, /
) -> _Run: ...
def run_ensemble(
    trials: Sequence[tuple[Network, Dynamics, int]], least: tuple[float, float], runner: Runner, /
) -> list[_Run]: ...
