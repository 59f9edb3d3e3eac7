"""Several tables, one below another, with each row's file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from dynaclust.files.names import unique_names
from dynaclust.files.source import Block, Source


class Stacked(Source):
    """Columns are matched by name, and one that a table lacks is empty there."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        self._stored = [source.names[: len(source.header)] for source in sources.values()]
        header = list({name: None for names in self._stored for name in names})
        super().__init__(unique_names([*header, "file"]))
        marks = {source.decimal for source in sources.values()} - {None}
        if len(marks) > 1:
            raise ValueError("the files' decimal marks differ, so write them to a folder/")
        first = next(iter(sources.values()))
        self.decimal, self.separator = next(iter(marks), None), first.separator
        self.byte_order_mark = first.byte_order_mark

    def blocks(self, positions: Sequence[int] | None = None) -> Iterator[Block]:
        for done, (file, source) in enumerate(self._sources.items()):
            for block in source.blocks():
                own = dict(zip(self._stored[done], block.cells, strict=True))
                own[self.names[-1]] = pl.repeat(file, len(block.lines), eager=True)
                blank = pl.Series().clear(len(block.lines)).cast(pl.Null)
                cells = {
                    str(at): own.get(self.names[at], blank)
                    for at in positions or range(len(self.names))
                }
                share = (done + block.share_read) / len(self._sources)
                yield replace(block, cells=pl.DataFrame(cells), share_read=share)
