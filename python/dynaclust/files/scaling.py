"""Putting a table's columns on one scale, and remembering how."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.data.rows.spool import Spool
from dynaclust.data.scaling import Scaling
from dynaclust.files import names as meaning

# Beyond this ratio of spreads, the narrow column has next to no say in a distance.
_UNLIKE_SPREADS = 8
# Columns without names may well be coordinates, so they must differ more plainly.
_UNLIKE_UNNAMED = 20
# No field of view or stack of slices is this much longer than it is wide.
_UNLIKE_AXES = 300
# Among more columns than this, a few are nearly constant by chance.
_FEW_COLUMNS = 8
_SPREAD_CELLS = 1 << 19
# Values this many times sparser than is usual in their column lie between groups.
_VALLEY = 4
# A column that its groups widen this many times more than another is scaled by their spread.
_PLAINLY_WIDENED = 3


@np.errstate(over="ignore", invalid="ignore")  # A column that overflows is left as it is.
def choose_scaling(
    kind: str, plain: Scaling, numbers: Spool, metric: str = "euclidean"
) -> tuple[Scaling, str]:
    """A scaling of the kind auto, none, standard or minmax, and a sentence that describes it.

    `plain` has the columns' names and transforms.
    """
    names = plain.columns
    if kind == "standard":
        return _scaling(plain, *_moments(numbers, plain)), "Standardised each column."
    if kind == "minmax":
        low, high = _bounds(map(plain.apply, numbers))
        return _scaling(plain, low, high - low), "Scaled each column to run from 0 to 1."
    if kind == "auto" and metric == "haversine":
        degree = np.full(len(names), 180 / np.pi)
        return _scaling(plain, 0 * degree, degree), "Took latitude and longitude in degrees."
    if kind == "none" or metric in ("cosine", "mahalanobis") or len(names) == 1:
        return plain, "Left the values unscaled."
    if meaning.are_components(names):
        return plain, "Left the values unscaled: they are components of one space."

    sample = plain.apply(numbers.sample(_SPREAD_CELLS)[0])
    centre, spread, local = np.array([_spreads(column) for column in sample.T]).T
    units = {meaning.unit(name) for name in names} - {None}
    axes = all(map(meaning.is_axis, names))
    # Groups widen the column that parts them, so the columns must differ within groups too.
    ratio = min(_widest_to_narrowest(spread), _widest_to_narrowest(local))
    tolerated = _UNLIKE_UNNAMED if meaning.are_generated(names) else _UNLIKE_SPREADS
    if len(units) > 1:
        why = "their names give different units"
    elif ratio > (_UNLIKE_AXES if axes or all(map(meaning.unit, names)) else tolerated):
        why = f"their spreads differ {ratio:,.0f}-fold"
    else:
        why = "they are coordinates" if axes else "the columns have like spreads"
        return plain, f"Left the values unscaled: {why}."
    note = f"Standardised the columns, because {why}; --scale none keeps them as they are."
    alike = local * np.fmin.reduce(spread / local)
    return _scaling(plain, centre, np.where(spread > _PLAINLY_WIDENED * alike, alike, spread)), note


def _widest_to_narrowest(spreads: Floats) -> float:
    varying = spreads[spreads > 0] if (spreads > 0).any() else np.ones(1)
    narrowest = varying.min() if len(varying) <= _FEW_COLUMNS else np.median(varying)
    return float(varying.max() / narrowest)


def _scaling(plain: Scaling, offset: Floats, unit: Floats) -> Scaling:
    usable = np.isfinite(offset) & np.isfinite(unit) & (unit > 0)
    return replace(plain, offset=np.where(usable, offset, 0.0), unit=np.where(usable, unit, 1.0))


def _finite(chunks: Iterable[Floats]) -> Iterable[Floats]:
    """Each chunk as one row for each column, with NaN for infinity."""
    for chunk in chunks:
        columns = np.array(chunk.T, dtype=np.float64, order="C")
        columns[np.isinf(columns)] = np.nan
        yield columns


def _bounds(chunks: Iterable[Floats]) -> tuple[Floats, Floats]:
    ends = [(np.fmin.reduce(c, axis=1), np.fmax.reduce(c, axis=1)) for c in _finite(chunks)]
    lows, highs = zip(*ends, strict=True)
    return np.fmin.reduce(lows), np.fmax.reduce(highs)


def _moments(numbers: Spool, plain: Scaling) -> tuple[Floats, Floats]:
    def chunks() -> Iterable[Floats]:
        return _finite(map(plain.apply, numbers))

    count, total = sum(np.array([(c == c).sum(axis=1), np.nansum(c, 1)]) for c in chunks())  # type: ignore[misc]
    mean = total / np.maximum(count, 1)
    squares = sum(np.nansum((c - mean[:, None]) ** 2, axis=1) for c in chunks())
    return mean, np.sqrt(squares / np.maximum(count, 1))


def _spreads(column: Floats) -> tuple[float, float, float]:
    """The mean and deviation without strays such as -9999, and the deviation within groups."""
    # Sorted, the sums do not depend on the order of the rows.
    values = np.sort(column[np.isfinite(column)]).astype(np.float64)
    if not len(values) or values[0] == values[-1]:
        return float(values[:1].sum()), 0.0, 0.0
    low, high = values[len(values) // 20], values[-1 - len(values) // 20]
    if high > low:
        reach = 3 * (high - low)
        values = values[(values >= low - reach) & (values <= high + reach)]
    # Stretches of equal count are long where values are sparse. The rounding step is no valley.
    count = max(6, len(values) // 256)
    lengths, steps = np.diff(values[::count]), np.diff(values)
    usual = np.median(lengths[lengths > 0]) if lengths.any() else np.inf
    sparse = lengths > max(_VALLEY * usual, 1.5 * steps[steps > 0].min(initial=np.inf))
    edges = np.flatnonzero(np.diff(np.r_[True, sparse, True])).reshape(-1, 2) * count
    groups = [
        np.full((end - start) // count, values[start : end + 1].std()) for start, end in edges
    ]
    local = float(np.median(np.concatenate(groups))) if groups else 0.0
    return values.mean(), values.std(), local or values.std()
