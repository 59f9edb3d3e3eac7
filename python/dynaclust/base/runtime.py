"""Threads, progress and the build report."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from dynaclust import _core
from dynaclust.base.forks import at_fork

if TYPE_CHECKING:
    from tqdm import tqdm


@contextmanager
def _on_every_core() -> Iterator[None]:
    """OMP_PROC_BIND pins this thread to one core, and any thread that it starts. Undo that here."""
    if not (cores := _core.bound_cores()) or not hasattr(os, "sched_setaffinity"):
        yield
        return
    pinned = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, pinned)


@cache
def _usable_cores() -> int:
    from joblib import cpu_count  # It knows about cgroups, which OpenMP does not.

    with _on_every_core():
        return int(cpu_count())


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every usable core, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a non-zero integer, not {n_jobs!r}")
    wanted = -1 if n_jobs is None else int(n_jobs)
    return wanted if wanted > 0 else max(1, _usable_cores() + 1 + wanted)


class Job:
    """One piece of work: the core's runner, and the progress bar if there is one."""

    def __init__(self, n_jobs: int | None = None, bar: "tqdm[Any] | None" = None) -> None:
        self._bar = bar
        tick = None if bar is None else lambda: bar.update(0)
        self.runner = _core.Runner(thread_count(n_jobs), tick)

    def stage(self, name: str, steps: int | None = None) -> None:
        """Begin a named stage, of a known number of steps or not."""
        if self._bar is not None:
            self._bar.set_description_str(name, refresh=False)
            self._bar.bar_format = None if steps else _UNCOUNTED
            self._bar.total, self._bar.n = steps, 0

    def advance(self, steps: int = 1) -> None:
        if self._bar is not None:
            self._bar.update(steps)


_UNCOUNTED = "{desc} [{elapsed}]"


@contextmanager
def running(n_jobs: int | None = None, verbose: bool = False) -> Iterator[Job]:
    """A job that, if verbose, draws a bar on a terminal once it has run for half a second."""
    if not verbose:
        yield Job(n_jobs)
        return
    from tqdm import tqdm

    with tqdm(bar_format=_UNCOUNTED, delay=0.5, miniters=0, leave=False, disable=None) as bar:
        yield Job(n_jobs, None if bar.disable else bar)


# BLAS has one limit for the whole process, so two fits would restore each other's.
_blas_lock = threading.RLock()
at_fork(
    before=_blas_lock.acquire, after_in_parent=_blas_lock.release, after_in_child=_blas_lock.release
)


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, and only an import brings a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For products whose rounding must not depend on the number of threads."""
    with _blas_lock, _thread_pools(len(sys.modules)).limit(limits=1):
        yield


def build_info() -> dict[str, str | int | bool]:
    """The compiler, the instruction set in use and the threads that a fit would get."""
    return {
        "compiler": _core.compiler,
        "instruction_set": _core.active_isa(),
        "openmp": _core.openmp,
        "threads": Job().runner.threads,
    }


Task = TypeVar("Task")
Result = TypeVar("Result")


def in_order(work: Callable[[Task], Result], tasks: Iterable[Task], job: Job) -> Iterator[Result]:
    """The results of short tasks, run a few ahead on threads of our own.

    The libraries' own thread pools would hang a forked child, and their rounding may depend on
    how they split the work, so each task uses one thread and tasks depend on the data alone.
    """
    waiting, threads = iter(tasks), job.runner.threads
    pool = ThreadPoolExecutor(threads)

    def begin(task: Task) -> Callable[[], Result]:
        try:
            with _on_every_core():
                return pool.submit(work, task).result
        except RuntimeError:  # The main thread has ended, and Python starts no more.
            return partial(work, task)

    try:
        begun = deque(map(begin, islice(waiting, 3 * threads)))
        while begun:
            done = begun.popleft()()
            begun.extend(map(begin, islice(waiting, 1)))
            yield done
    finally:
        pool.shutdown(cancel_futures=True)


def run_tasks(name: str, work: Callable[[Task], None], tasks: Iterable[Task], job: Job) -> None:
    """A stage of short tasks, with progress and Ctrl-C between them."""
    tasks = list(tasks)
    job.stage(name, len(tasks))
    for _ in in_order(work, tasks, job) if len(tasks) > 1 else map(work, tasks):
        job.advance()
