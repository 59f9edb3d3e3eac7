"""What the commands share: checking their outputs first, and saying what they do."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from dynaclust.base.atomic import check_writable
from dynaclust.files.source import Options

_OUTPUTS = ("output", "plot", "save", "summary", "outlines", "report")
_SUFFIXES = {
    "plot": (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".tif", ".tiff"),
    "outlines": (".geojson", ".json"),
    "report": (".html", ".htm"),
}


def check_outputs(runs: Sequence[Namespace], inputs: Sequence[str]) -> None:
    """Refuse now what would fail after the work, or would destroy an input or another output."""
    taken = {Path(name).resolve(): f"the input {name}" for name in inputs if name != "-"}
    named = [(option, vars(run).get(option)) for option in _OUTPUTS for run in runs]
    # The runs may share a summary, but each has its own rows.
    for option, name in [*named[: len(runs)], *dict.fromkeys(named[len(runs) :])]:
        if name is None or (name == "-" and option == "output"):
            continue
        path = Path(name)
        check_writable(path)
        if option != "output" and path.is_dir():
            raise ValueError(f"--{option} needs a file, but {name} is a folder")
        if option in _SUFFIXES and path.suffix.lower() not in _SUFFIXES[option]:
            raise ValueError(f"--{option} needs a name that ends in {', '.join(_SUFFIXES[option])}")
        # A file in a folder of Parquet files is part of that input.
        places = [path.resolve(), *(path.resolve().parents if path.suffix == ".parquet" else ())]
        if clash := next(filter(None, map(taken.get, places)), None):
            raise ValueError(f"--{option} would overwrite {clash}; choose another name")
        taken[path.resolve()] = f"the file of --{option}"


def layout_options(chosen: Namespace, wanted: Sequence[str]) -> Options:
    layout = (chosen.separator, chosen.decimal, chosen.header_row, chosen.encoding, chosen.sheet)
    return Options(*layout, wanted, chosen.where)


def say(chosen: Namespace, *sentences: str) -> None:
    if sentences and not chosen.quiet:
        from tqdm import tqdm

        tqdm.write("\n".join(sentences), sys.stderr)  # Above any progress bar.
