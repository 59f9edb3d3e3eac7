"""Single-cell h5ad files, through anndata."""

import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import dense
from dynaclust.files import limits
from dynaclust.files.arrays import Sliced, as_series
from dynaclust.files.formats.library import library
from dynaclust.files.names import listed
from dynaclust.files.source import Additions

_FEW_VARIABLES = 50  # As many as a panel of markers has, and as scanpy clusters without a PCA.


class H5ad(Sliced):
    """The table is `obs`. Each embedding and each variable can be clustered, too."""

    writes = (".h5ad",)

    def __init__(self, path: Path) -> None:
        self._path, self._data = path, _read(path, backed="r")
        data = self._data
        self._embeddings = [
            np.asarray(values) for values in data.obsm.values() if _is_embedding(values)
        ]
        keys = [key for key, values in data.obsm.items() if _is_embedding(values)]
        has_matrix = not data.isbacked or "X" in data.file
        fits = data.n_vars < limits.MAX_COLUMNS - 10_000  # Peaks of chromatin can be more.
        variables = list(map(str, data.var_names)) if has_matrix and fits else []
        header = [str(data.obs.index.name or "obs_names"), *map(str, data.obs.columns)]
        super().__init__(header, data.n_obs, [*keys, *variables])
        self._first_variable = len(header) + len(keys)
        embeddings = self.names[len(header) : self._first_variable]
        self.list_lengths = {
            name: values.shape[1] for name, values in zip(embeddings, self._embeddings, strict=True)
        }
        if "X_pca" in embeddings:
            self.preferred = ["X_pca"]
        elif 0 < len(variables) <= _FEW_VARIABLES:
            self.preferred = self.names[self._first_variable :]
        else:
            others = f", or name an embedding with --columns: {listed(embeddings)}" * bool(keys)
            self.no_default = f"this h5ad file has no X_pca; run scanpy.pp.pca first{others}"

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        variables = [at for at in positions if at >= self._first_variable]
        found: dict[int, pl.Series] = {}
        if variables:
            with library("h5ad", "h5ad"):
                matrix = dense(self._data.X[rows][:, np.array(variables) - self._first_variable])
            found = dict(zip(variables, map(as_series, matrix.T), strict=True))
        return [found[at] if at in found else self._column(at, rows) for at in positions]

    def block_rows(self, positions: Sequence[int]) -> int:
        """Rows of the matrix are read whole, though most of their cells are not stored."""
        stored = self._data.n_vars // 10 * (max(positions) >= self._first_variable)
        return min(super().block_rows(positions), limits.BLOCK_CELLS // max(stored, 1))

    def _column(self, at: int, rows: slice) -> pl.Series:
        if at >= len(self.header):
            return as_series(self._embeddings[at - len(self.header)][rows])
        obs = self._data.obs
        values = obs.iloc[rows, at - 1] if at else obs.index[rows]
        if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
            return as_series(values.to_numpy())
        kind = {"i": pl.Int64, "u": pl.UInt64, "f": pl.Float64, "b": pl.Boolean}
        cells = values.astype(object).to_numpy(na_value=None).tolist()
        return pl.Series(cells, dtype=kind.get(values.dtype.kind, pl.String), strict=False)

    def write_back(self, path: Path, additions: Additions) -> None:
        import h5py
        import pandas as pd
        from anndata.io import write_elem

        obs = self._data.obs.iloc[additions.rows]
        obs = obs.rename(columns=additions.renamed(obs.columns)).assign(**additions.columns)
        # scanpy's plots need categories that are strings.
        obs["cluster"] = pd.Categorical(obs["cluster"]).rename_categories(str)
        with library("h5ad", "h5ad", writing=True):
            with h5py.File(self._path) as file:
                is_current = "encoding-type" in file.attrs
            if is_current and additions.kept is None:
                shutil.copyfile(self._path, path)
                with h5py.File(path, "r+") as file:
                    del file["obs"]
                    write_elem(file, "obs", obs)
            else:
                data = _read(self._path)
                data = data if additions.kept is None else data[additions.kept].copy()
                data.obs = obs
                data.write_h5ad(path)


def _read(path: Path, backed: str | None = None) -> Any:
    with library("h5ad", "h5ad"), warnings.catch_warnings():
        import anndata

        warnings.simplefilter("ignore")  # Of old layouts and repeated names, which do no harm here.
        return anndata.read_h5ad(path, backed=backed)


def _is_embedding(values: Any) -> bool:
    array = np.asarray(values) if hasattr(values, "__array__") else np.empty(0)
    return array.ndim == 2 and array.shape[1] > 0 and array.dtype.kind in "iuf"
