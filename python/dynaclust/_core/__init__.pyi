from collections.abc import Callable

compiler: str
openmp: bool

class Runner:
    def __init__(self, threads: int = 0, tick: Callable[[], object] | None = None) -> None: ...
    @property
    def threads(self) -> int: ...
