"""Point clouds: LAS and LAZ through laspy, and PLY through trimesh."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from dynaclust.files.arrays import Arrays, Sliced, as_series
from dynaclust.files.formats.library import Refusal, library
from dynaclust.files.source import Additions, Options, Source

_AXES = ("x", "y", "z")


class Las(Sliced):
    """x, y and z are in the map's units, and not the whole numbers that are stored."""

    writes = (".las", ".laz")

    def __init__(self, path: Path, _: Options) -> None:
        with library("LAS or LAZ", "las"):
            import laspy

            with laspy.open(path) as reader:
                header = reader.header
                size = header.offset_to_point_data + header.point_count * header.point_format.size
                if not header.are_points_compressed and path.stat().st_size < size:
                    raise ValueError(f"it is too short for its {header.point_count:,} points")
                if header.are_points_compressed:
                    import lazrs  # noqa: F401
                self._cloud = reader.read()
        others = list(self._cloud.point_format.dimension_names)[len(_AXES) :]
        super().__init__([*_AXES, *others], len(self._cloud.points))
        self.preferred = list(_AXES)

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        points = self._cloud.points[rows]
        return [as_series(np.asarray(points[self.header[at]])) for at in positions]

    def write_back(self, path: Path, additions: Additions) -> None:
        import laspy

        with library("LAS or LAZ", "las", writing=True):
            cloud = self._cloud if additions.kept is None else self._cloud[additions.kept]
            # COPC's index says where each part of the old file lay.
            for records in (cloud.header.vlrs, cloud.header.evlrs or []):
                records[:] = [record for record in records if record.user_id != "copc"]
            renamed = additions.renamed(list(cloud.point_format.extra_dimension_names))
            columns = {new: np.array(cloud[old]) for old, new in renamed.items()}
            columns |= additions.columns
            if renamed:
                cloud.remove_extra_dims(list(renamed))
            cloud.add_extra_dims([laspy.ExtraBytesParams(n, v.dtype) for n, v in columns.items()])
            for name, values in columns.items():
                cloud[name] = values
            cloud.write(path)


def ply(path: Path, _: Options) -> Source:
    with library("PLY", "ply"), path.open("rb") as file:
        from trimesh.exchange.ply import load_ply

        loaded = load_ply(file, fix_texture=False, skip_materials=True)
        vertices = loaded["metadata"]["_ply_raw"].get("vertex")
        if not (vertices and vertices["length"]):
            raise Refusal("this PLY file has no vertices")
        names = list(vertices["properties"])
        columns = [vertices["data"][name] for name in names]
        columns = [column[:, 0] if column.shape[1:] == (1,) else column for column in columns]
        if any(len(each) != vertices["length"] or each.dtype.kind == "O" for each in columns):
            raise ValueError(f"it lacks some of its {vertices['length']:,} vertices")
    source = Arrays(names, lambda: columns)
    source.preferred = [axis for axis in _AXES if axis in names]
    return source
