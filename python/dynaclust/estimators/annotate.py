"""Clustering an AnnData object in place, as scanpy's tools do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dynaclust.base.arrays import NOISE, is_sparse
from dynaclust.base.palette import hex_colours
from dynaclust.data.labels import natural_order
from dynaclust.estimators.field import FieldClustering

_COMPONENTS = 50


def annotate(
    adata: Any,
    key_added: str = "dynaclust",
    use_rep: str | None = None,
    restrict_to: tuple[str, Sequence[str]] | None = None,
    **parameters: Any,
) -> None:
    """Put the cells' clusters in `adata.obs[key_added]`, as categories "0", "1", ... and "-1".

    `use_rep` is "X" or a key of `obsm`; by default, the principal components. With
    `restrict_to=(key, categories)`, only those cells are clustered, as "3,0", "3,1", ..., and the
    rest keep their category. The other parameters are those of `FieldClustering`.
    """
    import pandas as pd

    if not hasattr(adata, "obsm"):
        raise TypeError(f"annotate takes an AnnData, not a {type(adata).__name__}")
    model = FieldClustering(**parameters)
    names, chosen, prefix = np.empty(adata.n_obs, object), np.ones(adata.n_obs, bool), ""
    if restrict_to is not None:
        names, chosen, prefix = _restriction(adata.obs, restrict_to)
        key_added += "_R" if key_added == "dynaclust" else ""
    if use_rep is None and "X_pca" in adata.obsm:
        use_rep = "X_pca"
    labels = model.fit_predict(_rows(adata, use_rep, chosen))
    numbers = [*range(model.n_clusters_), NOISE]
    names[chosen] = np.array([f"{prefix}{number}" for number in numbers], object)[labels]

    # Noise comes last and is grey, so that the clusters have the colours of our own plots.
    present = set(names[pd.notna(names)])
    noise = {name for name in present if name.rpartition(",")[2] == str(NOISE)}
    clusters = sorted(present - noise, key=natural_order)
    adata.obs[key_added] = pd.Categorical(names, [*clusters, *sorted(noise, key=natural_order)])
    adata.uns[f"{key_added}_colors"] = hex_colours(np.r_[: len(clusters), [NOISE] * len(noise)])
    adata.uns.pop(f"dendrogram_{key_added}", None)  # scanpy would reuse that of the old clusters.
    settings = model.get_params(deep=False) | {"use_rep": use_rep}
    adata.uns[key_added] = {
        "params": {name: value for name, value in settings.items() if np.isscalar(value)}
    }


def _restriction(obs: Any, restrict_to: tuple[str, Sequence[str]]) -> tuple[Any, Any, str]:
    if isinstance(restrict_to, str) or len(restrict_to) != 2:
        raise ValueError('restrict_to is a key of obs and its categories, as ("dynaclust", ["0"])')
    key, categories = restrict_to
    if key not in obs:
        raise ValueError(f"restrict_to names {key!r}, which is not a column of obs")
    wanted = [str(category) for category in np.atleast_1d(categories)]
    names: Any = np.where(obs[key].isna(), None, obs[key].astype(str).to_numpy(object))
    if not wanted or not set(wanted) <= set(names):
        known = sorted(set(names) - {None}, key=natural_order)
        raise ValueError(f"restrict_to asks for {wanted}, but obs[{key!r}] holds {known[:30]}")
    return names, obs[key].astype(str).isin(wanted).to_numpy(), "-".join(wanted) + ","


def _rows(adata: Any, use_rep: str | None, chosen: Any) -> Any:
    if use_rep not in (None, "X", *adata.obsm):
        raise ValueError(f"use_rep must be one of {['X', *adata.obsm]}, not {use_rep!r}")
    rows = adata.X if use_rep in (None, "X") else adata.obsm[use_rep]
    if rows is None:
        raise ValueError(f"this AnnData has no X; give use_rep, one of {list(adata.obsm)}")
    rows = rows.to_memory() if hasattr(rows, "to_memory") else rows
    rows = rows.tocsr() if is_sparse(rows) else np.asarray(rows)
    rows = rows if chosen.all() else rows[chosen]
    if use_rep is not None or min(rows.shape) <= _COMPONENTS:
        return rows
    from sklearn.decomposition import PCA

    return PCA(_COMPONENTS, random_state=0).fit_transform(rows)
