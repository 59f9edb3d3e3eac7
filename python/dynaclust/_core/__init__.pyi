from collections.abc import Callable
from typing import type_check_only

from dynaclust._core import field as field
from dynaclust._core import graph as graph
from dynaclust._core import grid as grid
from dynaclust._core import hierarchy as hierarchy
from dynaclust._core import spiking as spiking

compiler: str
openmp: bool

def active_isa() -> str: ...
def bound_cores() -> list[int]: ...
def supported_isas() -> list[str]: ...
def use_isa(name: str) -> None: ...

@type_check_only
class Bound(type):
    """Stands for pybind11's metaclass."""

class Runner(metaclass=Bound):
    def __init__(self, threads: int = 0, tick: Callable[[], object] | None = None) -> None: ...
    @property
    def threads(self) -> int: ...
