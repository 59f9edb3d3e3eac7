"""Several input files: the names of their outputs, and their rows as one table."""

import os
import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from dynaclust.base.runtime import Job
from dynaclust.cli.files import layout_options
from dynaclust.data.rows.spool import Spool
from dynaclust.files.stacked import Stacked
from dynaclust.files.table import Table, open_table
from dynaclust.files.writing import output_suffix

_FOR_EACH_FIT = ("plot", "save", "outlines", "report")


def for_each_file(chosen: Namespace) -> list[Namespace]:
    """The options as they would be for each file alone, with its output in the folder."""
    paths = [Path(re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)).absolute() for name in chosen.files]
    each = []
    for name, path, stem in zip(chosen.files, paths, _stems(paths), strict=True):
        suffix = output_suffix(path.name) if not chosen.distances else ".csv"
        suffix = ".parquet" if Path(name).is_dir() else suffix
        own = {"files": [name], "output": str(Path(chosen.output, stem + suffix))}
        for option in _FOR_EACH_FIT:
            if (given := vars(chosen)[option]) and not chosen.pool:
                own[option] = str(Path(given).with_name(f"{stem}.{Path(given).name}"))
        each.append(Namespace(**vars(chosen) | own))
    return each


def _stems(paths: Sequence[Path]) -> list[str]:
    """Files of one name are told apart by their folders, or else by their suffixes."""
    top = os.path.commonpath([path.parent for path in paths])
    stems = [path.stem for path in paths]
    for longer in (
        ["_".join(path.relative_to(top).with_suffix("").parts) for path in paths],
        ["_".join(path.relative_to(top).parts) for path in paths],
    ):
        copies = Counter(map(str.casefold, stems))
        pairs = zip(stems, longer, strict=True)
        stems = [other if copies[stem.casefold()] > 1 else stem for stem, other in pairs]
    return stems


@contextmanager
def open_tables(chosen: Namespace, job: Job) -> Iterator[dict[str, Table]]:
    """Every file, in the columns that are chosen for the first."""
    with ExitStack() as cleanup:
        tables: dict[str, Table] = {}
        wanted = chosen.columns or ()
        for name in chosen.files:
            table = cleanup.enter_context(open_table(name, layout_options(chosen, wanted), job))
            tables[name], wanted = table, table.columns
        yield tables


@contextmanager
def pooled(tables: Mapping[str, Table]) -> Iterator[Table]:
    """The first table, with the numbers of them all."""
    first, *others = tables.values()
    if not others:
        yield first
        return
    kind = np.result_type(*{table.numbers.dtype for table in tables.values()}).type
    with closing(Spool(len(first.columns), kind)) as numbers:
        for table in tables.values():
            for rows in table.numbers:
                numbers.append(rows)
        yield replace(first, numbers=numbers)


def stacked(tables: Mapping[str, Table], whole: Table) -> Table:
    """For one output that holds every file's rows."""
    masks = [table.kept for table in tables.values() if table.kept is not None]
    source = Stacked({name: table.source for name, table in tables.items()})
    return replace(whole, source=source, kept=np.concatenate(masks) if masks else None)
