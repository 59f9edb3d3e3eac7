"""Format version 2: every kind of record, its fields, and the class that is made from it.

The names in this table are the format. A class may be renamed or reshaped; if its attributes then
differ from the fields, its line says how. A new kind, or an `optional` field that older releases
can do without, needs no new version. "columns" is the file's `n_features`.
"""

from math import prod, ulp

import numpy as np

from dynaclust.base.runtime import Job
from dynaclust.data.metrics import METRICS, Metric
from dynaclust.data.neighbours import plans
from dynaclust.data.neighbours.points import PointIndex, SparseRows
from dynaclust.data.neighbours.precomputed import DistanceIndex
from dynaclust.data.scaling import Scaling
from dynaclust.model.clusterings import Clusterings
from dynaclust.model.field import FieldModel
from dynaclust.model.flat import Flat, Flattened
from dynaclust.model.hierarchy import Basins, Hierarchy, Placement
from dynaclust.model.lattice import Lattice
from dynaclust.model.nearest_site import NearestSite
from dynaclust.model.nested_grids import NestedGrids
from dynaclust.model.raster import Raster
from dynaclust.model.saving.schema import (
    Kind,
    Sizes,
    choice,
    finite,
    floats,
    indices,
    integers,
    labels,
    length,
    number,
    optional,
    record,
    tuple_of,
    whole_number,
)
from dynaclust.model.second_order import SecondOrderModel
from dynaclust.model.site_map import MOST_COLUMNS, SiteMap
from dynaclust.model.spiking import Neurons, Spikes, SpikingModel
from dynaclust.model.stepped_hierarchy import SteppedHierarchy
from dynaclust.model.streamed_rows import StreamedRows

# Each estimator, and the kind of its fitted state.
ESTIMATORS = {
    "FieldClustering": "field",
    "SpikingClustering": "spiking",
    "SecondOrderClustering": "second-order",
}
_GRIDS = ("site-map", "nested-grids")  # The predictors that can follow a flat.
_PREDICTORS = (*_GRIDS, "raster", "flattened", "nearest-site")

_FLAG = choice(False, True)
_POSITIVE = number(ulp(0), np.finfo(float).max)
_BATCH = {"batch": whole_number(1)}
_TREE = {
    "basins": record("basins"),
    "joins": indices("joins", 2, into="basins"),
    "join_times": floats("joins"),
    "end_time": number(),
    "ranking": indices("ranked", into="basins"),
    "resolutions": optional(floats("ranked")),
    "rows": record("placement", "no-rows"),
    "noise": _FLAG,
}
_LABELLED = {"neurons": record("neurons"), "clusters": labels("basins", into="basins")}


def _grids_hold(grids: NestedGrids, sizes: Sizes) -> bool:
    columns = sizes.get("flat axes", sizes["columns"])
    if not 1 <= columns <= MOST_COLUMNS or np.any(grids.grids[:, 2, columns:] != 1):
        return False
    grids.place(np.zeros((1, columns)), Job(1))  # The core checks the rest.
    return True


def _sites_hold(sites: SiteMap, sizes: Sizes) -> bool:
    columns = sizes.get("flat axes", sizes["columns"])
    if not 1 <= columns <= MOST_COLUMNS:
        return False
    sites.place(np.zeros((1, columns)), Job(1))  # The core checks the rest.
    return True


def _metric_holds(metric: Metric, sizes: Sizes) -> bool:
    if metric.whitening is not None:
        return metric.centre is not None
    columns = sizes["columns"]
    return (columns, sizes["mapped"]) == ((2, 3) if metric.name == "haversine" else (columns,) * 2)


def _points_hold(index: PointIndex, sizes: Sizes) -> bool:
    is_sparse = isinstance(index.stored, SparseRows)
    return (
        index.sites == sizes["sites"] > 0
        and is_sparse == isinstance(index.plan, plans.AllPairs | plans.Sketch)
        and (is_sparse or sizes.get("searched", sizes["mapped"]) == sizes["mapped"])
    )


KINDS = {
    # Fitted states.
    "field": Kind(
        FieldModel,
        {
            "predictor": record(*_PREDICTORS),
            "tree": record("tree", "stepped-tree"),
            "clusters": labels("basins", into="basins"),
        },
        {"predictor": "medium", "tree": "hierarchy", "clusters": "cluster_of_basin"},
        holds=lambda model, _: model.hierarchy.max_clusters or not model.n_clusters,
    ),
    "spiking": Kind(
        SpikingModel,
        _LABELLED
        | {"spikes": record("spikes"), "cycles": whole_number(), "period": whole_number()},
    ),
    "second-order": Kind(
        SecondOrderModel,
        _LABELLED
        | {"solutions": labels(None, "basins", into="basins"), "weights": finite("basins")},
        holds=lambda model, _: len(model.solutions) and np.all(model.weights > 0),
    ),
    # Maps of the input.
    "scaling": Kind(
        Scaling,
        {
            "columns": tuple_of(str, "columns"),
            "offset": optional(finite("columns")),
            "unit": optional(finite("columns")),
            "transforms": optional(tuple_of(str, "columns")),
            "as_read": optional(tuple_of(str, "columns")),
        },
    ),
    "metric": Kind(
        Metric,
        {
            "name": choice(*METRICS),
            "p": optional(number(1)),
            "centre": optional(finite("columns")),
            "whitening": optional(finite("columns", "mapped")),
        },
        holds=_metric_holds,
    ),
    "flat": Kind(
        Flat,
        {
            "metric": record("metric"),
            "origin": floats("mapped"),
            "axes": floats("mapped", "flat axes"),
            "thickness": number(),
        },
    ),
    # Predictors.
    "site-map": Kind(
        SiteMap,
        {
            "frame": finite(None),
            "points": finite("sites", None),
            "depths": integers("sites"),
            "basins": labels("sites", into="basins"),
            "rivals": labels("sites", into="basins"),
            "levels": finite("sites"),
            "rival_shares": finite("sites"),
            "reaches": finite("sites"),
            "noise": _FLAG,
        },
        holds=_sites_hold,
    ),
    "nested-grids": Kind(
        NestedGrids,
        {
            "grids": floats("grids", 3, 3),
            "roundings": floats("grids", 3, 3),
            "bandwidths": floats("grids"),
            "targets": integers("cells"),
            "levels": floats("cells"),
            "floors": floats("basins"),
        },
        holds=_grids_hold,
    ),
    "raster": Kind(
        Raster,
        {
            "lattice": record("lattice"),
            "basins": labels("cells", into="basins"),
            "levels": floats("cells"),
            "endless": _FLAG,
        },
    ),
    "lattice": Kind(
        Lattice,
        {"origin": floats("columns"), "cell": _POSITIVE, "shape": tuple_of(int, "columns")},
        holds=lambda lattice, sizes: (
            min(lattice.shape) > 0 and prod(lattice.shape) == sizes["cells"]
        ),
    ),
    "flattened": Kind(Flattened, {"flat": record("flat"), "grid": record(*_GRIDS), "noise": _FLAG}),
    "nearest-site": Kind(
        NearestSite,
        {
            "index": record("points", "distances"),
            "basin": labels("sites", into="basins"),
            "noise_radius": floats("sites"),
            "unit": _POSITIVE,
            "core_distance": optional(floats("sites")),
            "voters": whole_number(1, 1000),
        },
    ),
    # Sites, and the plans for searching them.
    "distances": Kind(
        DistanceIndex,
        {"site_of_row": labels("columns", into="sites")},
        holds=lambda index, sizes: index.sites == sizes["sites"],
    ),
    "points": Kind(
        PointIndex,
        {
            "metric": record("metric"),
            "sites": record("sparse-rows", otherwise=finite("sites", "mapped")),
            "columns": length("columns"),
            "plan": record("k-d-tree", "all-pairs", "exhaustive", "cells", "sketch"),
        },
        {"sites": "stored"},
        holds=_points_hold,
    ),
    "sparse-rows": Kind(
        SparseRows,
        {
            "offsets": integers(None, least=0),
            "columns": indices("stored values", into="mapped"),
            "values": finite("stored values"),
            "width": length("mapped"),
        },
    ),
    "k-d-tree": Kind(plans.Tree, _BATCH | {"unit": _POSITIVE}),
    "all-pairs": Kind(plans.AllPairs, _BATCH),
    "single": Kind(
        plans.Single, {"centre": finite("searched"), "unit": _POSITIVE, "resolution": number(0)}
    ),
    "exhaustive": Kind(
        plans.Exhaustive, _BATCH | {"single": record("single"), "spare": whole_number()}
    ),
    "cells": Kind(
        plans.Cells,
        {
            **_BATCH,
            "single": record("single"),
            "centroids": finite("centroids", None),
            "of_site": indices("sites", into="centroids"),
            "probes": whole_number(1),
        },
        holds=lambda cells, sizes: cells.centroids.shape[1] == sizes["searched"] + 1,
    ),
    "sketch": Kind(
        plans.Sketch,
        {
            **_BATCH,
            "columns": indices("sketched", into="mapped"),
            "axes": finite("sketched", "searched"),
            "candidates": whole_number(1),
            "cells": record("cells"),
        },
    ),
    # The tree, and the results for each training row.
    "tree": Kind(Hierarchy, _TREE),
    "basins": Kind(
        Basins,
        {
            "birth": floats("basins"),
            "peak": floats("basins"),
            "significance": floats("basins"),
            "mass": finite("basins"),
            "centre": floats("basins", None),
            "scatter": floats("basins"),
            "volume": floats("basins"),
            "confidence": optional(floats("basins")),
            "inlier": optional(floats("basins")),
        },
        holds=lambda basins, sizes: (
            basins.centre.shape[1] in (0, sizes["columns"]) and not np.isnan(basins.birth).any()
        ),
    ),
    "placement": Kind(Placement, {"basin": labels("rows", into="basins"), "level": floats("rows")}),
    "no-rows": Kind(StreamedRows, {}),
    "neurons": Kind(
        Neurons,
        {"predictor": record("nearest-site"), "of_row": labels("rows", into="basins")},
        holds=lambda _, sizes: sizes["sites"] == sizes["basins"],
    ),
    # What only one method leaves.
    "stepped-tree": Kind(
        SteppedHierarchy,
        {
            **_TREE,
            "clusterings": record("clusterings"),
            "chosen": whole_number(),
            "least_mass": number(),
            "contacts": indices(None, 2, into="basins"),
        },
        holds=lambda tree, sizes: tree.chosen < sizes["times"],
    ),
    "clusterings": Kind(
        Clusterings,
        {
            "times": finite("times"),
            "region_counts": integers("times", least=0),
            "clusters": indices("times", "basins", into="cells"),
        },
    ),
    "spikes": Kind(
        Spikes,
        {
            "times": floats("spikes"),
            "neurons": indices("spikes", into="basins"),
            "volleys": integers("spikes"),
        },
    ),
}
