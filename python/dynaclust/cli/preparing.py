"""From tables' own numbers to those that are fitted: the metric, the transform and the scaling."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dynaclust.cli.files import say
from dynaclust.data.scaling import Scaling
from dynaclust.files import names as meaning
from dynaclust.files.scaling import choose_scaling
from dynaclust.files.table import Table, transforming

_SAMPLED_CELLS = 1 << 19
_SEAM_DEGREES = 2  # Rows this near each other across the seam could be one cluster.


def prepare(chosen: Namespace, whole: Table, parts: Mapping[str, Table]) -> tuple[Table, Scaling]:
    """This settles `chosen.metric`, and may put the columns of every table in another order."""
    if not whole.numbers.rows:
        count = sum(len(part.kept) for part in parts.values() if part.kept is not None)
        raise ValueError(f"none of the {count:,} rows meets --where")
    if not chosen.columns and _is_distance_matrix(whole):
        raise ValueError(
            f"{chosen.files[0]} looks like a matrix of distances; say --distances, or name the "
            "--columns to cluster it as a table"
        )
    if chosen.metric_is_default and _wraps_round_the_globe(chosen, whole):
        chosen.metric = "haversine"
        say(chosen, "The longitudes wrap round, so distances are taken on the sphere.")
    if chosen.metric == "haversine" and _has_longitude_first(whole):
        for numbers in {table.numbers for table in (whole, *parts.values())}:
            numbers.kept = numbers.kept[::-1]
        whole = replace(whole, columns=whole.columns[::-1])
    plain, notes = transforming(whole.source, whole.columns, chosen.transform)
    for name, part in parts.items():
        if transforming(part.source, whole.columns, chosen.transform)[1] != notes:
            raise ValueError(f"{name} calls for another transform than the first; say --transform")
    if len(parts) > 1 and whole.columns[0] == "X_pca[0]" and not chosen.columns:
        raise ValueError(
            "each file's X_pca may have axes of its own; if they come from one PCA, say "
            "--columns X_pca"
        )
    # A format's own columns, such as a panel's markers, are alike whatever their spreads.
    is_alike = set(whole.columns) <= set(whole.source.preferred) and chosen.metric != "haversine"
    kind = "none" if is_alike and chosen.scale == "auto" else chosen.scale
    scaling, note = choose_scaling(kind, plain, whole.numbers, chosen.metric)
    for name, part in parts.items():
        say(chosen, *(f"{name}: {line}" if len(parts) > 1 else line for line in part.notes))
    say(chosen, *notes, note)
    return whole, scaling


def _is_distance_matrix(table: Table) -> bool:
    if table.numbers.rows != len(table.columns) or table.numbers.rows < 4:
        return False
    rows = table.numbers.read(0, 20)
    corner = rows[:, : len(rows)]
    return bool(corner.any() and not corner.diagonal().any() and np.allclose(corner, corner.T))


def _wraps_round_the_globe(chosen: Namespace, table: Table) -> bool:
    """Whether these are a latitude and a longitude in degrees, on both sides of the map's seam."""
    if len(table.columns) != 2 or chosen.scale != "auto" or chosen.bandwidth or chosen.transform:
        return False
    names = [meaning.words(name) for name in table.columns]
    order = [0, 1] if meaning.LONGITUDES.isdisjoint(names[0]) else [1, 0]
    up, across = (names[at] for at in order)
    if meaning.LATITUDES.isdisjoint(up) or meaning.LONGITUDES.isdisjoint(across):
        return False
    places = table.numbers.sample(_SAMPLED_CELLS)[0][:, order]
    valid = (np.abs(places) <= [90, 360]).all(axis=1)
    return bool(valid.mean() > 0.5 and 360 - _SEAM_DEGREES < np.ptp(places[valid, 1]) <= 360)


def _has_longitude_first(table: Table) -> bool:
    if len(table.columns) != 2:
        raise ValueError("--metric haversine needs two --columns: latitude and longitude")
    return not meaning.LONGITUDES.isdisjoint(meaning.words(table.columns[0]))
