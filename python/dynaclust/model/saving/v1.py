"""Format version 1, of release 0.1.0, as records of version 2. What it means must never change.

Its files hold no search plan. The release made one on loading, from the numbers pinned here.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from dynaclust.base.runtime import Job
from dynaclust.data.neighbours.planning import plan_search
from dynaclust.data.neighbours.plans import Tuning
from dynaclust.data.neighbours.points import SparseRows
from dynaclust.model.saving.schema import Reading, described, finite, record
from dynaclust.model.saving.v2 import KINDS
from dynaclust.model.saving.values import Record

Fields = dict[str, Any]

_VOTERS = 10
_TUNING = Tuning(
    tree_columns=4,
    tree_work=3e7,
    exact_work=4e10,
    task_work=1e9,
    pair_overhead=100,
    spare=4,
    exhaustive_resolution=5e-3,
    cell_resolution=1e-3,
    cells_per_root=2.5,
    probes=10,
    crowding=0.02,
    training_rounds=4,
    training_rows=24,
    sketch_axes=128,
    sketch_rows=4000,
    sketch_columns=20_000,
    candidates=32,
)


def _now(kind: str, **new_names: str) -> Callable[[Fields], Record]:
    return lambda old: Record(kind, {new_names.get(name, name): old[name] for name in old})


def _graph(old: Fields) -> Record:
    as_sites = _now("nearest-site", reach="core_distance", horizon="noise_radius")
    return as_sites(old | {"voters": _VOTERS})


def _neurons(old: Fields) -> Record:
    radii = old["reaches"]
    own = np.arange(len(radii), dtype=np.int32)
    sites = {"index": old["index"], "basin": own, "noise_radius": radii, "unit": 1.0, "voters": 1}
    return Record("neurons", {"predictor": Record("nearest-site", sites), "of_row": old["of_row"]})


def _points(old: Fields) -> Record:
    stored, power = old["stored"], old["metric"].fields["p"] or np.inf
    check = record("sparse-rows", otherwise=finite(None, None))
    points = Reading(KINDS, mapped=old["columns"]).whole(check, stored, "the sites")
    points = points.table() if isinstance(points, SparseRows) else points
    plan = plan_search(points, power, old["seed"], Job(), _TUNING)
    return _now("points", stored="sites")(old | {"plan": described(plan, KINDS)})


_TABLE: dict[str, Callable[[Fields], Record]] = {
    "field-model": _now("field", medium="predictor", hierarchy="tree", cluster_of_basin="clusters"),
    "spiking-model": _now("spiking"),
    "second-order-model": _now("second-order"),
    "scaling": _now("scaling"),
    "metric": _now("metric"),
    "flat": _now("flat"),
    "grid-medium": _now("nested-grids"),
    "frozen-field": _now("raster"),
    "lattice": _now("lattice"),
    "flat-medium": _now("flattened"),
    "graph": _graph,
    "neurons": _neurons,
    "distance-index": _now("distances"),
    "point-index": _points,
    "sparse-rows": _now("sparse-rows"),
    "hierarchy": _now("tree"),
    "basins": _now("basins"),
    "placement": _now("placement"),
    "streamed-rows": _now("no-rows"),
    "stepped-hierarchy": _now("stepped-tree"),
    "clusterings": _now("clusterings"),
    "spikes": _now("spikes"),
}


def upgraded(value: Any) -> Any:
    """A state or a scaling. The parameters, with their field and kernels, have not changed."""
    if not isinstance(value, Record):
        return value
    return _TABLE[value.kind]({name: upgraded(part) for name, part in value.fields.items()})
