"""Parquet files, and folders of them."""

import base64
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from dynaclust.files import limits
from dynaclust.files.arrays import Sliced
from dynaclust.files.source import Options

# These keep superseded files beside the current ones, and only their logs tell which is which.
_LOGS = {"_delta_log": "Delta Lake", "metadata/*.metadata.json": "Iceberg", ".hoodie": "Hudi"}


class Parquet(Sliced):
    """The parts of a folder may differ in their columns, and in types that one type can hold."""

    def __init__(self, path: Path, _: Options) -> None:
        files = _parts(path) if path.is_dir() else [path]
        metadata = pl.read_parquet_metadata(files[0])
        if re.search(rb"[-+]\d\d:(15|30|45)", base64.b64decode(metadata.get("ARROW:schema", ""))):
            os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"  # Or India's offset is a panic.
        scans = [pl.scan_parquet(file, glob=False, hive_partitioning=False) for file in files]
        keys = _partition_keys([file.relative_to(path).parent for file in files])
        for at, scan in enumerate(scans * bool(keys)):
            stored = scan.collect_schema()
            own = {n: pl.lit(key[at], key.dtype) for n, key in keys.items() if n not in stored}
            scans[at] = scan.with_columns(**own)
        self._frame = pl.concat(scans, how="diagonal_relaxed") if len(scans) > 1 else scans[0]
        schema = self._frame.collect_schema()
        super().__init__(schema.names(), self._frame.select(pl.len()).collect().item())
        # These two describe the columns as they were, and the output has more.
        self.metadata = {k: v for k, v in metadata.items() if k not in ("ARROW:schema", "pandas")}
        self.parts = len(files)
        index = json.loads(metadata.get("pandas", "{}")).get("index_columns", [])
        self.set_aside = {name: "index" for name in index if isinstance(name, str)}
        self.set_aside |= dict.fromkeys(keys, "partition key")
        for at, (name, kind) in enumerate(zip(self.names, schema.dtypes(), strict=True)):
            if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric():
                top = self._frame.select(pl.nth(at).drop_nulls().head(100)).collect().to_series()
                if len(lengths := set(map(len, top))) == 1:
                    self.list_lengths[name] = lengths.pop()

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        return self._frame.select(pl.nth(positions))[rows].collect().get_columns()

    def block_rows(self, positions: Sequence[int]) -> int:
        """Only the chosen columns are read, and each has a cost."""
        width = sum(self.list_lengths.get(self.names[at]) or 1 for at in positions)
        return limits.widened(limits.BLOCK_CELLS, 30 * width) // width


def _parts(folder: Path) -> list[Path]:
    """In the order that people and Dask number them: part.2 comes before part.10."""
    for log, name in _LOGS.items():
        if any(folder.rglob(log)) or any(any(up.glob(log)) for up in folder.resolve().parents):
            raise ValueError(f"{name} tables are not read; export this one as plain Parquet")
    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq", ".parq")
        and file.is_file()
        and not re.search("(^|/)[._][^=/]*(/|$)", file.relative_to(folder).as_posix())
    ]
    if not files:
        raise ValueError("this folder holds no .parquet files")
    return sorted(files, key=lambda file: [p.zfill(20) for p in re.split("([0-9]+)", str(file))])


def _partition_keys(folders: Sequence[Path]) -> dict[str, pl.Series]:
    """From key=value in each file's folders. They are numbers only if that changes no spelling."""
    found = [dict(part.split("=", 1) for part in folder.parts if "=" in part) for folder in folders]
    keys = {}
    for name in dict.fromkeys(name for pairs in found for name in pairs):
        typed = [unquote(pairs.get(name, "")) for pairs in found]
        key = pl.Series(
            [None if v in ("", "__HIVE_DEFAULT_PARTITION__") else v for v in typed], dtype=pl.String
        )
        numbers = key.cast(pl.Int64, strict=False)
        keys[unquote(name)] = numbers if numbers.cast(pl.String).equals(key) else key
    return keys
