"""Dealing rows out to parts, each of which is then worked on whole."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.rows.source import Rows
from dynaclust.data.rows.spool import Spool

Result = TypeVar("Result")
# From a chunk and its weights to a table for each part. The tables all have one width.
Deal = Callable[[Floats, Floats | None, Job], list[Floats]]


def in_parts(
    rows: Rows, deal: Deal, count: int, work: Callable[[Floats, Job], Result], job: Job
) -> list[Result]:
    """The result of `work` on all that is dealt to each part, after one pass over the rows."""
    if chunks := rows.on_cluster():
        return _as_tasks(chunks, deal, count, work)
    with ExitStack() as stack:
        spools: list[Spool] = []
        for chunk, weights in rows.chunks(job):
            tables = deal(chunk, weights, job)
            spools = spools or [
                stack.enter_context(closing(Spool(table.shape[1], np.float64, on_disk=True)))
                for table in tables
            ]
            for spool, table in zip(spools, tables, strict=True):
                spool.append(table)
        return [work(spool.read(), job) for spool in spools]


def _as_tasks(
    chunks: list[Any], deal: Deal, count: int, work: Callable[[Floats, Job], Result]
) -> list[Result]:
    import dask

    from dynaclust.data.rows.dask_rows import shared

    dealer, worker = shared(deal), shared(work)
    dealt = [list(dask.delayed(_dealt, nout=int(count))(dealer, chunk)) for chunk in chunks]
    parts = (dask.delayed(_worked)(worker, *tables) for tables in zip(*dealt, strict=True))
    return list(dask.compute(*parts))


def _dealt(deal: Deal, chunk: tuple[Floats, Floats | None]) -> list[Floats]:
    return deal(*chunk, Job(1))


def _worked(work: Callable[[Floats, Job], Result], *tables: Floats) -> Result:
    return work(np.concatenate(tables), Job(1))
