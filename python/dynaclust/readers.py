"""The public readers. In a forked child, where polars would hang, they run in a new interpreter."""

import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import polars as pl

from dynaclust.base import forks
from dynaclust.files import distances, table

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _fork_safe(read: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    @wraps(read)
    def safe(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        if not forks.polars_may_hang:
            return read(*arguments, **keywords)
        return cast(Result, _ask(safe, arguments, keywords))

    safe.__module__ = __name__  # Where pickle finds it.
    return safe


read_table = _fork_safe(table.read_table)
read_distances = _fork_safe(distances.read_distances)


def _ask(*call: Any) -> Any:
    """Through a file, because standard input may be the table."""
    with tempfile.TemporaryDirectory() as folder:
        (letter := Path(folder, "call")).write_bytes(pickle.dumps(call))
        command = [sys.executable, "-P", "-m", __name__, str(letter)]
        paths = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        subprocess.run(command, env=os.environ | paths, close_fds=False, check=True)
        with letter.open("rb") as file:
            result, messages = pickle.load(file)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    if isinstance(result, Exception):
        raise result
    if isinstance(result, dict):
        return pl.DataFrame([pl.Series(name, values) for name, values in result.items()])
    return result


def _answer(letter: Path) -> None:
    read, arguments, keywords = pickle.loads(letter.read_bytes())
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = read(*arguments, **keywords)
        except Exception as error:
            result = error
    if isinstance(result, pl.DataFrame):  # Unpickling one would need the threads.
        result = {column.name: column.to_numpy() for column in result}
    with letter.open("wb") as file:
        pickle.dump((result, [warning.message for warning in caught]), file)


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
