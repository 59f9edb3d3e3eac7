"""Times dynaclust beside its peers. Each contender runs in a fresh process."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

OURS = "dynaclust"
MOST_REPEATS = 7
SECONDS_TO_REPEAT = 1.5


@dataclass(frozen=True)
class Job:
    """`make` builds the input, untimed. A contender takes it, does any untimed set-up (imports,
    compilation, a fit before `predict`) and returns the call to time. Ours come first, and their
    names start with "dynaclust"."""

    name: str
    make: Callable[[], Any]
    contenders: dict[str, Callable[[Any], Callable[[], Any]]]
    score: Callable[[Any, Any], float] | None = None  # From the input and the call's result.
    needs: tuple[str, ...] = field(default=())  # What pip must install for the peers.
    slow: bool = False  # Takes minutes, so it runs only when asked for.


class SelfTimed(NamedTuple):
    """What a call returns if it cannot keep its own set-up out of the time."""

    result: Any
    seconds: float


class Result(NamedTuple):
    seconds: float  # The fastest of the repeats.
    megabytes: float  # Peak memory beyond what the process held before the first call.
    score: float | None


def _megabytes(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def _measure(load: Callable[[], list[Job]], index: int, contender: str) -> Result:
    job = load()[index]
    data = job.make()
    call = job.contenders[contender](data)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    before = _megabytes("VmRSS")
    times: list[float] = []
    while len(times) < MOST_REPEATS and sum(times) < SECONDS_TO_REPEAT:
        started = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - started)
        if isinstance(result, SelfTimed):
            result, times[-1] = result
        if len(times) == 1:
            children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            peak = max(_megabytes("VmHWM") - before, children)
    return Result(min(times), peak, job.score(data, result) if job.score else None)


def measure(load: Callable[[], list[Job]], index: int, contender: str) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, load, index, contender).result()
