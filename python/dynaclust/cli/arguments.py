"""The commands and their options."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from glob import glob
from itertools import chain
from typing import Any

import dynaclust

_EXAMPLES = """examples:
  dynaclust example | dynaclust cluster - -o labelled.csv --plot clusters.png
  dynaclust cluster cells.xlsx --columns CD4,CD8 -o labelled.xlsx --save cells.model
  dynaclust predict cells.model more_cells.csv -o more_labelled.csv
  dynaclust cluster *.fcs --pool -o labelled/ --summary populations.csv
  dynaclust cluster unifrac.tsv --distances --method second-order
  dynaclust segment coins.tif -o segments.png"""
_TABLE = (
    "a text table, workbook, .npy, Parquet file or folder, FCS, h5ad, HDF5, FITS, VOTable, ECSV, "
    "LAS, LAZ, PLY or GeoJSON file (gzipped too); - reads standard input"
)
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMALS = {"point": ".", "comma": ","}


class _Version(argparse.Action):
    """Looks the version up only when asked, as that takes longer than all of --help."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("dynaclust", dynaclust.__version__)
        parser.exit()


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="dynaclust",
        description="Find clusters by neural dynamics, with nothing to tune.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    subparsers = {}
    for name, add_options, summary in [
        ("cluster", _cluster, "write a table's rows with a cluster column; -1 is noise"),
        ("predict", _predict, "label a table's rows with a saved model"),
        ("segment", _segment, "label each pixel of an image"),
        ("example", _example, "write a small table to try things on"),
    ]:
        description = f"{summary[0].upper()}{summary[1:]}."
        subparsers[name] = commands.add_parser(name, help=summary, description=description)
        add_options(subparsers[name])
    chosen = parser.parse_args(arguments)
    if chosen.command == "cluster" and os.name == "nt":  # Its shells leave * to the program.
        found = (sorted(glob(name.replace("[", "[[]"))) or [name] for name in chosen.files)  # noqa: PTH207
        chosen.files = list(chain.from_iterable(found))
    if chosen.command == "cluster" and (clash := _clash(chosen)):
        subparsers["cluster"].error(clash)
    return chosen


def _clash(chosen: argparse.Namespace) -> str | None:
    chosen.distances |= chosen.metric == "precomputed"
    if chosen.distances and (chosen.columns or chosen.scale in ("standard", "minmax")):
        return "--columns and --scale do not apply to a matrix of distances"
    if chosen.distances and (chosen.transform or chosen.where or chosen.pool):
        return "--transform, --where and --pool do not apply to a matrix of distances"
    if chosen.distances and (chosen.outlines or chosen.report):
        return "--outlines and --report do not apply to a matrix of distances"
    if chosen.metric == "haversine" and chosen.transform not in (None, "none"):
        return "--transform does not apply to latitude and longitude"
    if chosen.method != "field" and (chosen.resolution or chosen.scores):
        return "--resolution and --scores need --method field"
    if chosen.resolution and chosen.clusters:
        return "give --resolution or --clusters, not both"
    if "-" in chosen.files and len(chosen.files) > 1:
        return "standard input cannot be one of several files"
    if chosen.distances and chosen.metric not in (None, "precomputed"):
        return "--metric does not apply to a matrix of distances"
    if chosen.method != "field" and (chosen.bandwidth or chosen.min_cluster_size):
        return "--bandwidth and --min-cluster-size need --method field"
    if chosen.p is not None and chosen.metric != "minkowski":
        return "--p needs --metric minkowski"
    chosen.metric_is_default = chosen.metric is None
    chosen.metric = "precomputed" if chosen.distances else chosen.metric or "euclidean"
    return None


def _above(least: int, kind: type = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be above {least}, not {text}")
        return kind(text)

    return number


def _cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help=_TABLE)
    _columns(parser, "the coordinates, or else the measurements")
    parser.add_argument(
        "--transform",
        metavar="T",
        type=str.lower,
        help="arcsinh:COFACTOR, log or none, before scaling (default: an arcsinh for FCS markers)",
    )
    parser.add_argument(
        "--pool", action="store_true", help="fit the files together, not one by one"
    )
    _outputs(parser)
    parser.add_argument("--summary", metavar="TABLE", help="write a row for each cluster")
    parser.add_argument("--outlines", metavar="GEOJSON", help="write polygons round the clusters")
    parser.add_argument("--report", metavar="HTML", help="write a page in which to explore them")
    parser.add_argument("--save", metavar="MODEL", help="save the model, for `dynaclust predict`")
    add = parser.add_argument_group("clustering").add_argument
    add(
        "--method",
        choices=["field", "spiking", "second-order"],
        default="field",
        help="a neural field (default), spiking neurons, or the consensus of many spiking runs",
    )
    add("--resolution", type=_above(0, float), metavar="R", help="above 1 is finer, below coarser")
    add("--clusters", "-k", type=_above(0), metavar="K", help="find exactly K clusters")
    add(
        "--metric",
        metavar="M",
        type=str.lower,
        help="euclidean (default), cityblock, chebyshev, minkowski, mahalanobis, cosine, or "
        "haversine for latitude and longitude in degrees",
    )
    add("--p", type=_above(0, float), help="the power of the Minkowski metric")
    add(
        "--distances",
        action="store_true",
        help="FILE is a square, triangular or condensed distance matrix",
    )
    add(
        "--scale",
        choices=["auto", "none", "standard", "minmax"],
        default="auto",
        help="auto (default) standardises columns only if their units are plainly unlike",
    )
    add("--bandwidth", type=_above(0, float), metavar="B", help="blur the scaled data by this much")
    add("--min-cluster-size", type=_above(0), metavar="N", help="allow no cluster of fewer rows")
    add("--no-noise", action="store_true", help="put every complete row in a cluster")
    add("--seed", type=_above(-1), default=0, metavar="N", help="for random choices (default 0)")
    _layout(parser)
    _running(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from --save or dynaclust.save")
    parser.add_argument("file", metavar="FILE", help=_TABLE)
    _columns(parser, "those with the model's names; if given, in the model's order")
    _outputs(parser)
    _layout(parser)
    _running(parser)


def _segment(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("image", metavar="IMAGE", help="PNG, JPEG or TIFF, grey or colour")
    add(
        "-o",
        "--output",
        metavar="OUT",
        required=True,
        help=".png, .tif or .npy, in which each pixel's value is its segment",
    )
    add("--plot", metavar="PNG", help="draw the segments' outlines on the image; or .pdf or .svg")
    add("--page", type=_above(0), metavar="N", help="the page of a TIFF stack, from 1")
    add(
        "--smoothing",
        type=_above(0, float),
        metavar="PIXELS",
        help="the blur (default: by the noise)",
    )
    add("--min-size", type=_above(0), metavar="PIXELS", help="the least that can found a segment")
    add(
        "--sensitivity",
        type=_above(0, float),
        default=1.0,
        metavar="S",
        help="above 1, fainter edges part segments; below 1, only stronger ones do",
    )
    _running(parser)


def _example(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="OUT", help="a CSV file (default: standard output)")
    add("--rows", type=_above(0), default=5000, metavar="N", help="how many (default 5000)")


def _columns(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--columns",
        "-c",
        action="append",
        metavar="A,B",
        help=f"names in any case, positions from 1, or patterns like 'PC*' (default: {default})",
    )
    parser.add_argument(
        "--where", metavar="EXPR", help="keep only the rows that meet this SQL, such as 'mag < 18'"
    )


def _outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".csv or .tsv (with .gz too), .xlsx, .parquet, .npy for the labels alone, the input's "
        "own .h5ad, .fits, .las, .laz or .geojson, or a folder/: of each file's output, or of one "
        "file's Parquet parts (default: CSV on standard output)",
    )
    parser.add_argument(
        "--scores", action="store_true", help="add each row's membership and outlier score"
    )
    parser.add_argument("--plot", metavar="PNG", help="draw the clusters; or .pdf or .svg")


def _layout(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("layout of FILE, if it is not found rightly").add_argument
    add(
        "--separator",
        type=lambda text: _SEPARATORS.get(text, text),
        metavar="CHAR",
        help="a character, or tab, or space for any run of spaces and tabs",
    )
    add(
        "--decimal",
        type=lambda text: _DECIMALS.get(text, text),
        metavar="MARK",
        help="point or comma",
    )
    add("--header-row", type=_above(-1), metavar="N", help="the line of names, or 0 for none")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add(
        "--sheet",
        metavar="NAME",
        help="a workbook's sheet or a file's table, by name or by number from 1",
    )


def _running(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("--jobs", "-j", type=_above(0), metavar="N", help="threads (default: every core)")
    add("--quiet", "-q", action="store_true", help="print only warnings and errors")
