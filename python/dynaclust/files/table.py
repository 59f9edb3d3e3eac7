"""From a table file to the numbers in its chosen columns."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from dynaclust.base.arrays import Flags
from dynaclust.base.report import counted
from dynaclust.base.runtime import Job, running
from dynaclust.data.rows.spool import Spool
from dynaclust.data.scaling import Scaling
from dynaclust.files import limits, numerals
from dynaclust.files.columns import Census, reasons_at_first_sight
from dynaclust.files.names import listed, match_columns
from dynaclust.files.opening import AnyPath, naming, open_source, rereadable
from dynaclust.files.selecting import rows_where
from dynaclust.files.source import Block, Options, Source


@dataclass(frozen=True)
class Table:
    source: Source
    columns: list[str]
    numbers: Spool  # NaN where a cell is empty.
    notes: list[str]
    kept: Flags | None = None  # Which of the source's rows these are, if not all.


def read_table(
    path: AnyPath,
    columns: Sequence[str] | str | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transform: str | None = None,
    verbose: bool = False,
) -> pl.DataFrame:
    """The measurements in a table file of any format that is read, ready for `fit`.

    Without `columns`, these are the table's coordinates, or else the numeric columns that are not
    row numbers, identifiers, labels or uncertainties. Empty cells become NaN. The keywords settle
    what is otherwise found from the file: `decimal` is "." or ",", and `header_row` counts from 1,
    with 0 for no header. `transform` is "arcsinh:C", "log" or "none"; by default an FCS file's
    markers get the usual one. `verbose` says on standard error how the file was read.
    """
    wanted = [columns] if isinstance(columns, str) else list(columns or ())
    options = Options(separator, decimal, header_row, encoding, sheet, wanted)
    parts: list[pl.DataFrame] = []
    with running(1, verbose) as job, naming(path), rereadable(path) as file:
        source = open_source(file, options)
        kept, notes = read_numbers(source, wanted, job, parts.append)
    scaling, said = transforming(source, list(kept), transform)
    notes += said
    if verbose:
        print(*notes, sep="\n", file=sys.stderr)
    frame = pl.concat(parts)[:, list(kept.values())]
    frame = frame.fill_null(np.nan) if any(frame.null_count().row(0)) else frame
    frame.columns = list(kept)
    if not said:
        return frame
    return pl.DataFrame(scaling.apply(frame.to_numpy()), list(kept), orient="row")


def transforming(
    source: Source, columns: Sequence[str], asked: str | None
) -> tuple[Scaling, list[str]]:
    """The transform that was asked for, or else the format's own, and a note for each kind."""
    usual = tuple(source.transforms.get(name, "none") for name in columns)
    each = (asked,) * len(columns) if asked else usual
    notes = [
        f"Transformed {counted(each.count(kind), 'column')} by {kind}"
        + ("." if asked else "; --transform chooses another, or none.")
        for kind in sorted(set(each) - {"none"})
    ]
    return Scaling(tuple(columns), transforms=each, as_read=usual), notes


@contextmanager
def open_table(path: AnyPath, options: Options, job: Job) -> Iterator[Table]:
    """Read the numbers; the source's rows can be read again until the context ends."""
    with ExitStack() as cleanup:
        spools: list[Spool] = []
        seen = 0

        # Columns are chosen on every row: what is left of a run of row numbers looks measured.
        def store(frame: pl.DataFrame) -> None:
            nonlocal seen
            rows = frame.to_numpy(order="c")
            if chosen is not None:
                rows = rows[chosen[seen : (seen := seen + len(rows))]]
            if not spools:
                spools.append(cleanup.enter_context(closing(Spool(frame.width, rows.dtype.type))))
            spools[0].append(rows)

        with naming(path):
            source = open_source(cleanup.enter_context(rereadable(path)), options)
            chosen = None if options.where is None else rows_where(source, options.where)
            kept, notes = read_numbers(source, options.wanted, job, store)
        spools[0].kept = list(kept.values())
        if chosen is not None:
            notes.append(f"Kept the {counted(spools[0].rows, 'row')} that --where chose.")
        yield Table(source, list(kept), spools[0], notes, chosen)


def read_numbers(
    source: Source, wanted: Sequence[str], job: Job, store: Callable[[pl.DataFrame], None]
) -> tuple[dict[str, int], list[str]]:
    """Give `store` each block's numbers, in every column that may be used.

    Returns which of those are used, by name, and notes on how the file was read.
    """
    limits.require_at_most(sum(source.list_lengths.values()), limits.MAX_COLUMNS, "columns")
    homes: dict[str, str] = {}  # Each column's key in the blocks.
    for at, name in enumerate(source.names):
        homes.update(zip(_elements(source, at, name), _elements(source, at, str(at)), strict=True))
    if source.no_default and not wanted:
        raise ValueError(source.no_default)
    is_default, wanted = not wanted, wanted or source.preferred
    names = match_columns(wanted, list(homes), source.aliases) if wanted else list(homes)
    positions = dict.fromkeys(int(homes[name].partition("[")[0]) for name in names)
    blocks = (_without_lists(source, block) for block in source.blocks(list(positions)))
    if (first := next(blocks, None)) is None:
        raise ValueError("the table has no rows")
    columns = {column.name: column for column in first.cells}
    seen = {name: columns[homes[name]] for name in names}
    reasons = dict.fromkeys(names) if wanted else reasons_at_first_sight(source, seen)
    census = Census(_remaining(reasons), survey=not wanted)
    for name in census.names:
        if not numerals.may_hold_numbers(seen[name].dtype):
            raise ValueError(f"column {name!r} holds {seen[name].dtype}, not numbers")
    keys = [homes[name] for name in census.names]
    for block in with_progress(chain([first], blocks), "reading", job):
        store(census.count(source, replace(block, cells=block.cells[keys])))
    reasons |= {} if wanted else census.reasons_to_leave_out()
    used = _remaining(reasons)
    size = f"{counted(census.rows, 'row')} and {counted(len(used), 'column')}"
    notes = [*source.notes, f"Using {size}: {listed(used, 12)}."]
    left_out = {**source.set_aside} if is_default and wanted else reasons
    if any(left_out.values()):
        notes.append(f"Left out: {_explained(left_out)}. --columns chooses others.")
    return {name: at for at, name in enumerate(census.names) if not reasons[name]}, notes


def _elements(source: Source, at: int, name: str) -> list[str]:
    """A column of lists stands for the columns name[0], name[1] and so on."""
    return [f"{name}[{i}]" for i in range(source.list_lengths.get(source.names[at], 0))] or [name]


def _without_lists(source: Source, block: Block) -> Block:
    for column in block.cells if source.list_lengths else ():
        name = source.names[at := int(column.name)]
        if length := source.list_lengths.get(name):
            if isinstance(column.dtype, pl.List):
                if (column.list.len() != length).any():
                    raise ValueError(f"the lists in column {name!r} differ in length")
                column = column.list.to_array(length)
            parts = column.arr.to_struct(_elements(source, at, column.name)).struct.unnest()
            block = replace(block, cells=block.cells.hstack(parts))
    return block


def with_progress(blocks: Iterator[Block], stage: str, job: Job) -> Iterator[Block]:
    job.stage(stage, 100)
    done = 0
    for block in blocks:
        yield block
        job.advance(int(100 * block.share_read) - done)
        done = int(100 * block.share_read)


def _remaining(reasons: dict[str, str | None]) -> list[str]:
    if all(reasons.values()):
        raise ValueError(f"no column holds measurements: {_explained(reasons)}; try --columns")
    return [name for name, reason in reasons.items() if reason is None]


def _explained(reasons: Mapping[str, str | None]) -> str:
    groups = defaultdict(list)
    for name, reason in reasons.items():
        if reason:
            groups[reason].append(name)
    return "; ".join(f"{listed(names)} ({reason})" for reason, names in groups.items())
