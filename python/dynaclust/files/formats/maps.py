"""GeoJSON and GeoParquet. A feature that is not a point is clustered at its centroid."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.files.arrays import Sliced
from dynaclust.files.formats.library import Refusal, library
from dynaclust.files.names import fold
from dynaclust.files.parquet import Parquet
from dynaclust.files.source import Additions, Options, Source

_DEGREES = re.compile(r"CRS:?84|\b4[0-9]{3}$")  # EPSG numbers its geographic systems from 4000.


def _axes(in_degrees: bool, taken: Sequence[str]) -> list[str]:
    axes = ["longitude", "latitude"] if in_degrees else ["x", "y"]
    clash = not set(axes).isdisjoint(map(fold, taken))
    return [f"centroid_{axis}" for axis in axes] if clash else axes


def _centroids(shapes: Any) -> Floats:
    import shapely

    # The bounds of a point are the point, and those of a missing or empty one are NaN.
    if (shapely.get_type_id(shapes) > 0).any():
        shapes = shapely.centroid(shapes)
    places: Floats = shapely.bounds(shapes)[:, :2]
    return places


class GeoJson(Sliced):
    writes = (".geojson", ".json")

    def __init__(self, path: Path, _: Options) -> None:
        with library("GeoJSON", "geo"):
            self._document = json.loads(path.read_bytes())
            if self._document.get("type") != "FeatureCollection":
                raise Refusal("of JSON files, only a GeoJSON FeatureCollection is read")
            features = self._document["features"]
            self._places = np.array([_place(each.get("geometry")) for each in features], np.float64)
            self._properties = [feature.get("properties") or {} for feature in features]
            self._keys = list({key: None for each in self._properties for key in each})
            if "id" not in self._keys and any("id" in feature for feature in features):
                self._keys.insert(0, "id")
                pairs = zip(self._properties, features, strict=True)
                self._properties = [each | {"id": feature.get("id")} for each, feature in pairs]
            system = (self._document.get("crs") or {}).get("properties", {}).get("name", "CRS84")
            in_degrees = bool(_DEGREES.search(system)) and not (abs(self._places) > 360).any()
        super().__init__([*self._keys, *_axes(in_degrees, self._keys)], len(features))
        self.preferred = self.names[-2:]
        self._made = dict(enumerate(map(pl.Series, self._places.T), len(self._keys)))

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        for at in set(positions) - self._made.keys():
            self._made[at] = _typed([each.get(self._keys[at]) for each in self._properties])
        return [self._made[at][rows] for at in positions]

    def write_back(self, path: Path, additions: Additions) -> None:
        features = self._document["features"]
        features = [features[at] for at in np.arange(len(features))[additions.rows].tolist()]
        renamed = additions.renamed(self._keys)
        for feature in features:
            own = feature.get("properties") or {}
            feature["properties"] = {renamed.get(k, k): own[k] for k in own} if renamed else own
        for name, values in additions.columns.items():
            for feature, value in zip(features, values.tolist(), strict=True):
                feature["properties"][name] = value if value == value else None
        text = json.dumps(
            self._document | {"features": features}, ensure_ascii=False, separators=(",", ":")
        )
        path.write_text(text, "utf-8", errors="backslashreplace")


def _place(geometry: dict[str, Any] | None) -> Any:
    if geometry is None:
        return np.nan, np.nan
    if geometry["type"] == "Point":
        return geometry["coordinates"][:2] or (np.nan, np.nan)
    from shapely.geometry import shape

    return shape(geometry).centroid.bounds[:2]


def _typed(values: list[Any]) -> pl.Series:
    """A property whose values are not all numbers, or all truths, is text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool} or (kinds == {int} and all(abs(v or 0) < 2**63 for v in values)):
        return pl.Series(values)
    if float in kinds and kinds <= {int, float}:
        return pl.Series(values, dtype=pl.Float64)
    if kinds != {str}:
        values = [
            v if v is None or type(v) is str else json.dumps(v, ensure_ascii=False) for v in values
        ]
    return pl.Series(values, dtype=pl.String)


class GeoParquet(Sliced):
    """A Parquet table, with the place of its primary geometry as two more columns."""

    def __init__(self, table: Parquet) -> None:
        self._table, self.metadata = table, table.metadata
        with library("GeoParquet", "geo"):
            geo = json.loads(table.metadata["geo"])
            self._at = table.header.index(geo["primary_column"])
            column = geo["columns"][geo["primary_column"]]
            self._encoding = column["encoding"]
            system = column.get("crs", "GEOGCRS")  # Absent, it is WGS 84; null, it is unknown.
            in_degrees = bool(re.search("(?i)geog", str(system))) and not re.search(
                "ProjectedCRS|PROJCR?S", str(system)
            )
            if table.parts > 1:  # These describe the first part alone.
                for each in geo["columns"].values():
                    each.pop("bbox", None)
                    each["geometry_types"] = []
                self.metadata = {**table.metadata, "geo": json.dumps(geo)}
        super().__init__(table.header, table.rows, _axes(in_degrees, table.header))
        self.list_lengths, self.preferred = table.list_lengths, self.names[-2:]

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        width = len(self.header)
        stored = sorted({at if at < width else self._at for at in positions})
        found = dict(zip(stored, self._table.columns(stored, rows), strict=True))
        if max(positions) >= width:
            found.update(enumerate(map(pl.Series, self._places(found[self._at]).T), width))
        return [found[at] for at in positions]

    def _places(self, shapes: pl.Series) -> Floats:
        shapes = shapes.ext.storage() if hasattr(shapes.dtype, "ext_name") else shapes
        if self._encoding not in ("WKB", "point"):
            raise Refusal(f"GeoParquet's {self._encoding} encoding is not read; save it as WKB")
        with library("GeoParquet", "geo"):
            if self._encoding == "point":
                return shapes.struct.unnest()["x", "y"].to_numpy()
            import shapely

            return _centroids(shapely.from_wkb(shapes.to_numpy()))


def parquet(path: Path, options: Options) -> Source:
    table = Parquet(path, options)
    return GeoParquet(table) if "geo" in table.metadata else table
