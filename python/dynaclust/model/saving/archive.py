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
from dynaclust.model.saving import v1, v2
from dynaclust.model.saving.schema import (
    Check,
    Reading,
    UnknownKindError,
    described,
    optional,
    record,
)
from dynaclust.model.saving.values import ARRAY_KINDS, Arrays, decode, encode

FORMAT = "dynaclust model"
VERSION = 2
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
    parameters: dict[str, Any]  # Plain values and records, whatever their names.
    state: Model
    n_features: int
    scaling: Scaling | None  # With the columns' names, if they had any.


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
        "scaling": encode(described(model.scaling, v2.KINDS), "scaling", arrays),
        "state": encode(described(model.state, v2.KINDS), "state", arrays),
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
        except UnknownKindError as error:
            message = f"the model holds a {str(error)!r}, which is newer than this dynaclust"
            raise ValueError(f"{path}: {message}; upgrade dynaclust") from None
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
    estimator, width = index["estimator"], index["n_features"]
    if type(width) is not int or width < 1 or index["version"] not in range(1, VERSION + 1):
        raise ValueError("its version or its number of columns is wrong")

    def part(name: str, check: Check) -> Any:
        stored = decode(index[name], array)
        stored = v1.upgraded(stored) if index["version"] == 1 else stored
        return Reading(v2.KINDS, columns=width).whole(check, stored, name)

    return SavedModel(
        estimator,
        decode({"map": index["parameters"]}, array),
        part("state", record(v2.ESTIMATORS[estimator])),
        width,
        part("scaling", optional(record("scaling"))),
    )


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
