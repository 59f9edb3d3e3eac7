"""The model file itself. Free of scikit-learn, so the command line can predict without it."""

import json
import math
import os
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from dynaclust.base.atomic import replacing
from dynaclust.data.scaling import Scaling
from dynaclust.model.fitted import Model
from dynaclust.model.saving.consistency import check_state
from dynaclust.model.saving.kinds import ESTIMATORS, kind_of
from dynaclust.model.saving.values import ARRAY_KINDS, Arrays, decode, encode

FORMAT = "dynaclust model"
VERSION = 1
MOST_BYTES = 16 << 30  # Unpacked; 1e7 rows of a 384-column embedding.
MOST_JSON_BYTES = 64 << 20
_INDEX = "model.json"
# What reading raises for bytes that are not as they were written, and checking for wrong values.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


class _Refusal(ValueError):
    """The file is whole, but it is not for us."""


@dataclass(frozen=True)
class SavedModel:
    estimator: str
    parameters: dict[str, Any]
    state: Model
    n_features: int
    scaling: Scaling | None  # With the columns' names, if they had any.

    def __post_init__(self) -> None:
        if kind_of(self.state) != ESTIMATORS.get(self.estimator, ""):
            raise ValueError(f"the fitted state is not that of a {self.estimator}")
        if not isinstance(self.n_features, int) or self.n_features < 1:
            raise ValueError("the number of columns is wrong")
        if self.scaling is not None and len(self.scaling.columns) != self.n_features:
            raise ValueError("each column needs a name")


def write_model(model: SavedModel, path: str | os.PathLike[str]) -> None:
    arrays: Arrays = {}
    parameters = {}
    for name, value in model.parameters.items():
        try:
            parameters[name] = encode(value, f"parameters.{name}", arrays)
        except TypeError as error:
            message = f"{error}: the loaded model predicts the same, but set {name} to fit it again"
            warnings.warn(message, stacklevel=3)
    index = {
        "format": FORMAT,
        "version": VERSION,
        "estimator": model.estimator,
        "parameters": parameters,
        "n_features": model.n_features,
        "scaling": encode(model.scaling, "scaling", arrays),
        "state": encode(model.state, "state", arrays),
    }
    text = json.dumps(index, indent=1).encode()
    _check_sizes(len(text), len(text) + sum(array.nbytes + 128 for array in arrays.values()))
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        # A ZipInfo has a fixed date, so equal models make equal files.
        archive.writestr(zipfile.ZipInfo(_INDEX), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array, (1, 0), allow_pickle=False)


def read_model(path: str | os.PathLike[str]) -> SavedModel:
    with Path(path).open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise _Refusal("this is not a dynaclust model")
            return _read(zipfile.ZipFile(file))
        except _Refusal as error:
            raise ValueError(f"{path}: {error}") from None
        except _DAMAGE as error:
            raise ValueError(f"{path}: the model is damaged or cut short ({error})") from None


def _check_sizes(index_bytes: int, all_bytes: int) -> None:
    for size, most, what in [
        (index_bytes, MOST_JSON_BYTES, "JSON"),
        (all_bytes, MOST_BYTES, "unpacked model"),
    ]:
        if size > most:
            raise _Refusal(f"{size:,} bytes of {what} is above the limit of {most:,}")


def _read(archive: zipfile.ZipFile) -> SavedModel:
    if _INDEX not in archive.namelist():
        raise _Refusal("this is not a dynaclust model")
    _check_sizes(archive.getinfo(_INDEX).file_size, sum(m.file_size for m in archive.infolist()))
    with archive.open(_INDEX) as member:
        index = json.loads(member.read(MOST_JSON_BYTES))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _Refusal("this is not a dynaclust model")
    if index["version"] > VERSION:
        raise _Refusal(
            f"the model has format version {index['version']}, which is newer than this "
            f"dynaclust's version {VERSION}; upgrade dynaclust"
        )
    array = cache(partial(_read_array, archive))
    model = SavedModel(
        index["estimator"],
        decode({"map": index["parameters"]}, array),
        decode(index["state"], array),
        index["n_features"],
        decode(index["scaling"], array),
    )
    check_state(model.state, model.n_features)
    return model


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    info = archive.getinfo(f"{name}.npy")
    with archive.open(info) as member:
        npy.read_magic(member)
        shape, _, dtype = npy.read_array_header_1_0(member)
        # Checked first, since NumPy allocates whatever the header asks for.
        expected = member.tell() + math.prod(shape) * dtype.itemsize
        if dtype.kind not in ARRAY_KINDS or expected != info.file_size:
            raise ValueError(f"the array {name} is not what its header says")
        member.seek(0)
        array = npy.read_array(member, allow_pickle=False)
    return np.asarray(array, dtype.newbyteorder("="))
