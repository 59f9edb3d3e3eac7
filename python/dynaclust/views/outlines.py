"""The outlines of clusters as GeoJSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.data.scaling import Scaling, inverse_of
from dynaclust.files.names import coordinate
from dynaclust.methods.outlines import EVERYWHERE, Polygon, trace

_PROPERTIES = ("size", "confidence")


def feature_collection(
    places: Floats,
    labels: Integers,
    summary: Mapping[str, Any],
    scaling: Scaling,
    on_sphere: bool,
) -> dict[str, Any]:
    """A feature for each cluster. The places are in the table's own units, before `scaling`."""
    inverses = [inverse_of(name) for name in scaling.transforms or ("none", "none")]
    places = (
        np.degrees(scaling.apply(places.astype(np.float64)))
        if on_sphere
        else scaling.as_shown(places.astype(np.float64))[0]
    )
    if on_sphere or is_latitude_first(scaling.columns):
        places, inverses = places[:, ::-1], inverses[::-1]
    bounds = EVERYWHERE
    if on_sphere:
        # The seam stays where the rows have it.
        west = 0 if (places[labels >= 0, 0] > 180.001).any() else -180
        bounds = np.array([[west, -90.0], [west + 360, 90]])
        beyond = np.abs(places[:, 0] - west - 180) > 180.001
        with np.errstate(invalid="ignore"):
            places[beyond, 0] = (places[beyond, 0] - west) % 360 + west
        places = places.clip(*bounds)
    known = {name: summary[name].tolist() for name in _PROPERTIES if name in summary}
    features = [
        {
            "type": "Feature",
            "properties": {"cluster": cluster} | {name: known[name][cluster] for name in known},
            "geometry": _geometry(polygons),
        }
        for cluster, polygons in enumerate(
            trace(places, labels, len(summary["size"]), bounds, inverses)
        )
    ]
    return {"type": "FeatureCollection", "features": features}


def is_latitude_first(names: Sequence[str]) -> bool:
    return [(coordinate(name) or ("", ""))[1] for name in names] == ["lat", "lon"]


def _geometry(polygons: list[Polygon]) -> dict[str, Any] | None:
    parts = [[ring.tolist() for ring in polygon] for polygon in polygons]
    if len(parts) == 1:
        return {"type": "Polygon", "coordinates": parts[0]}
    return {"type": "MultiPolygon", "coordinates": parts} if parts else None
