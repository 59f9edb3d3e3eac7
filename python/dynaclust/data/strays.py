"""Values and rows so far from the rest, like -9999, that they would decide a scale on their own."""

import numpy as np

from dynaclust.base.arrays import Flags, Floats


@np.errstate(over="ignore", invalid="ignore")
def within_fences(
    values: Floats, low: float, high: float, widths: float, least: float = 0
) -> Flags:
    """The values within so many widths of a bulk, which counts as at least `least` wide."""
    reach = widths * max(high - low, least)
    return (values >= low - reach) & (values <= high + reach)


def near_middle(centred: Floats, times: float, share: float = 0.5) -> Flags:
    """The rows within so many times the distance from the middle that holds `share` of them."""
    sizes = np.abs(centred).max(axis=1)
    near: Flags = sizes <= times * np.quantile(sizes, share)
    return near
