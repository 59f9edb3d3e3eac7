"""Image segmentation, with a neuron for each pixel."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dynaclust import _core
from dynaclust.base.arrays import Floats, Integers, components, number_by_size
from dynaclust.base.checks import ABOVE_ZERO, check_number
from dynaclust.base.runtime import Job, running
from dynaclust.base.sampling import Seed, seed_from, thinned
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import Auto, chosen
from dynaclust.methods.spiking.runs import run_trials

# Each pixel with the one to its right, and with the one below it.
_SIDES: tuple[tuple[Any, Any], ...] = ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:]))


def segment_image(
    image: Any,
    *,
    smoothing: float | Auto = "auto",
    min_size: float | Auto = "auto",
    sensitivity: float = 1.0,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Integers:
    """A label for each pixel. Segments are connected, and numbered by falling size.

    Parameters
    ----------
    image : array, height by width, or height by width by channels
        Of any numeric type and range.
    smoothing : float or "auto"
        The standard deviation of the blur, in pixels. "auto" is from 1 to 2, by the noise,
        and 1 where objects crowd.
    min_size : float or "auto"
        The pixels that must fire together to found a segment. "auto" is 12 smoothing².
    sensitivity : float
        Above 1, fainter edges part segments; below 1, only stronger ones do.
    """
    check_number("smoothing", smoothing, Real, 0, "auto")
    check_number("min_size", min_size, Real, 0, "auto")
    check_number("sensitivity", sensitivity, Real, ABOVE_ZERO)
    seed = seed_from(random_state)
    with running(n_jobs, verbose) as job:
        job.stage("slopes")
        channels = _unit_channels(image)
        sigma = chosen(smoothing, heuristics.SMOOTHING[0])
        slopes = _slopes(channels, sigma, job)
        between = _slope_between_crowded(slopes)
        if between is None and smoothing == "auto":
            sigma = _smoothing_for(channels)
            slopes = _slopes(channels, sigma, job)
        usual = between or max(float(np.median(_some(slopes))), heuristics.LEAST_SLOPE)
        usual /= sensitivity

        job.stage("spiking")
        network = _pixel_network(slopes / np.float32(heuristics.SLOPE_SCALE * usual))
        dynamics = _core.spiking.Dynamics(
            heuristics.PIXEL_INHIBITION, True, heuristics.PIXEL_CYCLES, record=False
        )
        least = chosen(min_size, heuristics.LEAST_PIXELS * max(sigma, 1) ** 2)
        volleys = run_trials([(network, dynamics, seed)], job, least, heuristics.GATHERED * least)[
            0
        ].groups

        job.stage("edges")
        regions = number_by_size(volleys).reshape(slopes.shape)
        ringing = heuristics.RINGING / sensitivity
        return _join_across_flats(regions, channels, slopes, usual, ringing, between is not None)


def _some(plane: Floats) -> Floats:
    """Enough whole rows for a median. At equal steps they could all fall on a pattern's edges."""
    return plane[thinned(len(plane), 1 + 2**16 // plane.shape[1])]


def _slope_between_crowded(slopes: Floats) -> float | None:
    """The median slope of the flat pixels, if objects crowd so that edges would sway that of all.

    In noise, twice as many pixels reach under twice as steep a slope. A tile's flat pixels end
    where that first fails.
    """
    height, width = np.minimum(slopes.shape, heuristics.TILE)
    tiles = sliding_window_view(slopes, (height, width))[::height, ::width]
    tiles = np.sort(_some(tiles.reshape(-1, height * width))).clip(heuristics.LEAST_SLOPE)
    ends = tiles[:, ::2] > 2 * tiles[:, : (tiles.shape[1] + 1) // 2]
    ends[:, : heuristics.TILE], ends[:, -1] = False, True
    flat = tiles[np.arange(len(tiles)), ends.argmax(axis=1)]
    edges = np.mean(tiles > heuristics.PLAIN_EDGE * flat[:, None])
    return float(np.median(flat)) if edges > heuristics.CROWDED_SHARE else None


def _unit_channels(image: Any) -> list[Floats]:
    """The channels, scaled alike so that nearly all values span a range of 1."""
    pixels = np.asarray(image)
    if pixels.ndim not in (2, 3) or pixels.size == 0:
        raise ValueError(
            f"an image is height by width, then any channels, not of shape {pixels.shape}"
        )
    if pixels.dtype.kind not in "buif":
        raise ValueError(f"an image holds real numbers, not {pixels.dtype}")
    if (size := pixels.shape[0] * pixels.shape[1]) > heuristics.MOST_PIXELS:
        raise ValueError(f"{size:,} pixels are above the limit of {heuristics.MOST_PIXELS:,}")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        row, column = np.argwhere(~np.isfinite(pixels))[0, :2]
        raise ValueError(f"the pixel in row {row}, column {column} is NaN or infinite")
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    # Quantiles, so that a hot pixel does not flatten everything else.
    bounds = np.array([np.quantile(_some(plane).astype(float), [0.001, 0.999]) for plane in planes])
    span = np.ptp(bounds, axis=1).max() or np.ptp(planes.astype(float), axis=(1, 2)).max() or 1
    return [
        np.clip((plane - low) / span, -1, 2).astype(np.float32, order="C")
        for plane, low in zip(planes, bounds[:, 0], strict=True)
    ]


def _smoothing_for(channels: list[Floats]) -> float:
    if channels[0].shape[1] == 1:
        channels = [channel.T for channel in channels]
    step = max(np.median(np.abs(np.diff(_some(channel), append=0))) for channel in channels)
    return float(np.interp(step, [0, heuristics.NOISY_STEP], heuristics.SMOOTHING))


def _slopes(channels: list[Floats], sigma: float, job: Job) -> Floats:
    """The length of the blurred image's gradient, over all channels."""
    if sigma > 0:
        kernel = _core.field.Kernel([_core.field.Gaussian(min(sigma, max(channels[0].shape)))])
        # The blur takes everything outside as zero, which must not darken the border.
        inside = _core.field.convolve(np.ones_like(channels[0]), kernel, job.runner)
        channels = [_core.field.convolve(plane, kernel, job.runner) / inside for plane in channels]
    squares = np.zeros_like(channels[0])
    for channel in channels:
        for axis in np.flatnonzero(np.array(channel.shape) > 1):
            squares += np.gradient(channel, axis=int(axis)) ** 2
    return np.sqrt(squares)


def _pixel_network(slopes: Floats) -> _core.spiking.Network:
    """Four links for each pixel, which weaken with the slope; those off the image lead back."""
    own = np.arange(slopes.size, dtype=np.int32).reshape(slopes.shape)
    targets = np.repeat(own[..., None], 4, axis=2)
    pulses = np.zeros(targets.shape, dtype=np.float32)
    for side, (first, second) in enumerate(_SIDES):
        # A bell with a long tail, so that even the steepest links can be ranked.
        width = 1 + (slopes[first] + slopes[second]) ** 2 / 8
        pulse = 1 / (width * width * np.sqrt(width))
        for slot, here, there in ((2 * side, first, second), (2 * side + 1, second, first)):
            targets[..., slot][here], pulses[..., slot][here] = own[there], pulse
    starts = np.arange(0, targets.size + 1, 4)
    return _core.spiking.sparse_network(starts, targets, pulses, np.ones(slopes.size))


def _join_across_flats(
    regions: Integers,
    channels: list[Floats],
    slopes: Floats,
    usual: float,
    ringing: float,
    crowded: bool,
) -> Integers:
    """Texture breaks an object into several volleys. Join those that no edge parts."""
    crossings = []
    for first, second in _SIDES:
        apart = regions[first] != regions[second]
        steepness = (slopes[first][apart] + slopes[second][apart]) / 2
        crossings.append((regions[first][apart], regions[second][apart], steepness))
    ones, others, steepness = map(np.concatenate, zip(*crossings, strict=True))
    # Harmonic and geometric means: a boundary or region that only touches an edge is still flat.
    flatness = 1 / np.maximum(steepness, usual)
    sizes = np.bincount(regions.ravel())
    sums = np.bincount(regions.ravel(), np.log(np.maximum(slopes.ravel(), usual)))
    # A region's shade is that of its flat pixels, not of the edges around it.
    names, calm = regions.ravel().astype(np.intp), np.maximum(slopes.ravel(), usual) ** -2
    calm_sums = np.bincount(names, calm)
    shade_sums = [np.bincount(names, calm * channel.ravel()) for channel in channels]
    count = len(sizes)
    segments = np.arange(count)
    while True:
        ends = segments[ones], segments[others]
        pairs, pair_of = np.unique(
            np.minimum(*ends) * count + np.maximum(*ends), return_inverse=True
        )
        one, other = np.divmod(pairs, count)
        inside = np.exp(np.bincount(segments, sums) / np.maximum(np.bincount(segments, sizes), 1))
        lengths = np.bincount(pair_of)
        heights = lengths / np.bincount(pair_of, flatness)
        ridges = heights / np.minimum(inside[one], inside[other])
        ridges = ridges - heuristics.RIDGE_NOISE / np.sqrt(lengths)
        weights = np.maximum(np.bincount(segments, calm_sums), np.finfo(float).tiny)
        shades = np.column_stack([np.bincount(segments, s) / weights for s in shade_sums])
        contrasts = np.abs(shades[one] - shades[other]).max(axis=1)
        alike = np.maximum(contrasts, heights) < ringing
        ridges[alike] = np.minimum(ridges[alike], contrasts[alike] / ringing)
        # A crowded object is mostly edge, so its step in shade is held against its flat pixels.
        calm = np.sqrt(np.bincount(segments, sizes) / weights)
        step = np.minimum(contrasts / 3, heights)
        plain = step > heuristics.PLAIN_STEP * np.maximum(calm[one], calm[other])
        ridges[(one == other) | (crowded & plain & ~alike)] = np.inf
        # Each segment joins across its faintest boundary only, so that none is a bridge.
        faintest = np.full(count, np.inf)
        np.minimum.at(faintest, np.r_[one, other], np.r_[ridges, ridges])
        flat = (ridges < heuristics.RIDGE) & (
            (ridges == faintest[one]) | (ridges == faintest[other])
        )
        if not flat.any():
            return np.asarray(number_by_size(segments, sizes.astype(float))[regions])
        segments = components(one[flat], other[flat], count)[segments].astype(np.int64)
