"""Tables in HDF5 files, such as Picasso's localisations, through h5py."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from dynaclust.files.arrays import Array, Arrays
from dynaclust.files.formats.h5ad import H5ad
from dynaclust.files.formats.library import Refusal, library, table_number
from dynaclust.files.names import unique_names
from dynaclust.files.source import Options, Source


def hdf5(path: Path, options: Options) -> Source:
    with library(*(("h5ad", "h5ad") if path.suffix == ".h5ad" else ("HDF5", "hdf5"))):
        import h5py

        with h5py.File(path) as file:
            if "obs" in file and "var" in file:
                return H5ad(path)
            tables = _tables(file)
            sheet = options.sheet or ("locs" if "locs" in tables else None)
            name = list(tables)[table_number(list(tables), sheet, "HDF5")]
            columns = _columns(tables[name])
    source = _picasso(path, columns) if name == "locs" else _table(columns)
    source.notes.insert(0, f"Read the table {name!r}.")
    return source


def _tables(file: Any) -> dict[str, Any]:
    """Arrays of records, matrices, and groups of equally long columns."""
    import h5py

    found = {}

    def visit(name: str, item: Any) -> None:
        if "pandas_type" in item.attrs:
            raise Refusal("pandas' HDF5 stores are not read; save the table as Parquet")
        if isinstance(item, h5py.Group):
            shapes = [getattr(part, "shape", None) or () for part in item.values()]
            plain = all(len(shape) == 1 for shape in shapes) and len(set(shapes)) == 1
            if plain and not any(part.dtype.names for part in item.values()):
                found[name] = item
        elif isinstance(item, h5py.Dataset) and item.ndim == (1 if item.dtype.names else 2):
            found[name] = item

    visit("/", file)
    file.visititems(visit)
    return found


def _columns(table: Any) -> dict[str, Array]:
    if not hasattr(table, "dtype"):
        return {name: column[()] for name, column in table.items()}
    rows = table[()]
    if rows.dtype.names:
        return {name: rows[name] for name in rows.dtype.names}
    return dict(zip(unique_names([""] * rows.shape[1]), rows.T, strict=True))


def _table(columns: dict[str, Array]) -> Source:
    arrays = list(map(np.ascontiguousarray, columns.values()))  # They are read twice.
    return Arrays(list(columns), lambda: arrays)


def _picasso(path: Path, columns: dict[str, Array]) -> Source:
    """Picasso gives x and y in camera pixels, but z in nanometres."""
    if not {"x", "y", "z", "lpx"} <= columns.keys():
        return _table(columns)
    settings = path.with_suffix(".yaml")
    text = settings.read_text(errors="replace") if settings.is_file() else ""
    sizes = [float(size) for size in re.findall(r"(?m)^Pixelsize: *(\d+\.?\d*)", text)]
    if not any(sizes[-1:]):
        source = _table(columns)
        source.set_aside["z"] = f"in nanometres, and no {settings.name} gives the Pixelsize"
        return source
    source = _table(columns | {"z [px]": columns["z"] / sizes[-1]})
    source.preferred = ["x", "y", "z [px]"]
    source.notes.append(f"Put z in pixels of {sizes[-1]:g} nm, as x and y are.")
    return source
