"""From a table file to the numbers in its chosen columns."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.base.report import counted
from dynaclust.base.runtime import Job, running
from dynaclust.data.rows.spool import Spool
from dynaclust.files import numerals
from dynaclust.files.columns import Census, reason_at_first_sight
from dynaclust.files.layout import Options
from dynaclust.files.names import listed, match_columns
from dynaclust.files.opening import AnyPath, naming, open_source, rereadable
from dynaclust.files.source import Block, Source, TypedSource

PROGRESS_STEPS = 100
_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum|mean|average|summe|gesamt)\s*:?\s*")


@dataclass(frozen=True)
class Table:
    source: Source
    columns: list[str]
    numbers: Spool  # NaN where a cell is empty.
    notes: list[str]


def read_table(
    path: AnyPath,
    columns: Sequence[str] | str | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    verbose: bool = False,
) -> pl.DataFrame:
    """The measurements in a CSV, TSV, whitespace, xlsx, Parquet or .npy file, ready for `fit`.

    Without `columns`, these are the numeric columns that are not row numbers, identifiers, labels
    or uncertainties. Empty cells become NaN. The keywords settle what is otherwise found from the
    file: `decimal` is "." or ",", and `header_row` counts from 1, with 0 for no header.
    `verbose` says on standard error how the file was read.
    """
    wanted = [columns] if isinstance(columns, str) else list(columns or ())
    options = Options(separator, decimal, header_row, encoding, sheet, wanted)
    with running(1, verbose) as job, open_table(path, options, job) as table:
        frame = pl.from_numpy(table.numbers.read(), table.columns, orient="row")
    if verbose:
        print(*table.notes, sep="\n", file=sys.stderr)
    return frame


@contextmanager
def open_table(path: AnyPath, options: Options, job: Job) -> Iterator[Table]:
    """Read the numbers; the source's rows can be read again until the context ends."""
    with ExitStack() as cleanup:
        with naming(path):
            source = open_source(cleanup.enter_context(rereadable(path)), options)
            table = _read_numbers(source, options.wanted, job, cleanup)
        yield table


def _read_numbers(source: Source, wanted: Sequence[str], job: Job, cleanup: ExitStack) -> Table:
    candidates = match_columns(wanted, source.features) if wanted else source.features
    notes: list[str] = []
    blocks = _without_totals(source, source.feature_blocks(candidates), notes)
    first = next(blocks, None)
    if first is None:
        raise ValueError("the table has no rows")

    reasons: dict[str, str | None] = dict.fromkeys(candidates)
    if not wanted:
        names = set(candidates)
        reasons = {name: reason_at_first_sight(first.cells[name], names) for name in candidates}
        candidates = _remaining(reasons)
    single = all(first.cells[name].dtype == pl.Float32 for name in candidates)
    spool = cleanup.enter_context(closing(Spool(len(candidates), np.float32 if single else float)))
    census = Census(candidates)
    job.stage("reading", PROGRESS_STEPS)
    for block in with_progress(chain([first], blocks), job):
        values = _to_numbers(source, block, census, single)
        if not wanted:
            census.add(values)
        elif census.first_complaint:
            raise ValueError(next(iter(census.first_complaint.values())))
        spool.append(values)

    if not wanted:
        unnamed = source.names[0] if not source.header[0].strip() else None
        for position, name in enumerate(candidates):
            reasons[name] = census.reason_to_leave_out(position, name == unnamed)
            if reasons[name] is None and position in census.first_complaint:
                raise ValueError(census.first_complaint[position] + " (--columns can leave it out)")
        spool.kept = [position for position, name in enumerate(candidates) if not reasons[name]]
    columns = _remaining(reasons)
    size = f"{counted(spool.rows, 'row')} and {counted(len(columns), 'column')}"
    notes.append(f"Using {size}: {listed(columns, 12)}.")
    if len(columns) < len(reasons):
        notes.append(f"Left out: {_explained(reasons)}. --columns chooses others.")
    return Table(source, columns, spool, source.notes + notes)


def with_progress(blocks: Iterator[Block], job: Job) -> Iterator[Block]:
    done = 0
    for block in blocks:
        yield block
        steps = int(block.share_read * PROGRESS_STEPS) - done
        job.advance(steps)
        done += steps


def _remaining(reasons: dict[str, str | None]) -> list[str]:
    if all(reasons.values()):
        raise ValueError(f"no column holds measurements: {_explained(reasons)}; try --columns")
    return [name for name, reason in reasons.items() if reason is None]


def _explained(reasons: dict[str, str | None]) -> str:
    groups = defaultdict(list)
    for name, reason in reasons.items():
        if reason:
            groups[reason].append(name)
    return "; ".join(f"{listed(names)} ({reason})" for reason, names in groups.items())


def _without_totals(source: Source, blocks: Iterator[Block], notes: list[str]) -> Iterator[Block]:
    """Empties a last row that sums up the others."""
    if not isinstance(source, TypedSource):
        yield from blocks
        return
    for block, following in pairwise(chain(blocks, [None])):
        assert block is not None
        if following is None and _TOTAL.fullmatch(str(next(filter(None, block.cells.row(-1)), ""))):
            notes.append(f"Took {source.place} {block.lines[-1]} for totals: it gets cluster -1.")
            block = replace(block, cells=pl.concat([block.cells[:-1], block.cells.clear(1)]))
        yield block


def _to_numbers(source: Source, block: Block, census: Census, single: bool) -> Floats:
    """The census's columns as an array, with a record in the census of each unread cell."""
    typed = block.cells[list(census.names)]
    for name, kind in typed.schema.items():
        if not (kind.is_numeric() or kind.is_temporal() or kind in (pl.String, pl.Boolean)):
            raise ValueError(f"column {name!r} holds {kind}, not numbers")
    values = typed.cast(pl.Float32 if single else pl.Float64, strict=False)
    gaps = zip(typed.dtypes, typed.null_count().row(0), values.null_count().row(0), strict=True)
    for position, (kind, empty, unparsed) in enumerate(gaps):
        if kind != pl.String or (empty == unparsed and source.decimal != ","):
            continue
        cells = typed.to_series(position)
        parsed, unread = numerals.parse(cells, source.decimal)
        values.replace_column(position, parsed)
        if len(unread):
            census.unread[position] += len(unread)
            census.misspelt[position] += numerals.count_numerals(cells.gather(unread))
            where = f"{source.place} {block.lines[unread[0]]}, column {cells.name!r}"
            why = numerals.complaint(cells[unread[0]])
            census.first_complaint.setdefault(position, f"{where}: {why}")
    return values.to_numpy()
