"""A segmented image."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dynaclust.base.palette import label_colours
from dynaclust.plot.style import axes_or_new

_MOST_SIDE = 1000
_TINT = 0.35


def segments(image: Any, labels: Any, *, ax: Axes | None = None) -> Axes:
    """The image with each segment tinted and outlined, except the largest: the background."""
    pixels, labels = np.asarray(image), np.asarray(labels)
    if labels.ndim != 2 or pixels.shape[:2] != labels.shape:
        raise ValueError(f"labels of shape {labels.shape} do not fit an image of {pixels.shape}")
    height, width = labels.shape
    # Bringing every image to about one size gives its outlines one thickness.
    scale = _MOST_SIDE / max(height, width)
    scale = int(scale) if scale >= 1 else scale
    picks = np.ix_(*((np.arange(max(1, int(n * scale))) / scale).astype(int) for n in labels.shape))
    pixels, labels = np.atleast_3d(pixels[picks]).astype(np.float32), labels[picks]
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., :1]
    low, high = np.nanquantile(pixels[::4, ::4], [0.001, 0.999])
    shades = np.nan_to_num((pixels - low) / (high - low or 1)).clip(0, 1)

    colours = label_colours(labels)
    weight = np.where(labels > 0, _TINT, 0)
    edge = np.zeros(labels.shape, dtype=bool)
    for shift in (1, 2):
        for view, along in ((edge, labels), (edge.T, labels.T)):
            differs = along[shift:] != along[:-shift]
            view[shift:] |= differs
            view[:-shift] |= differs
    weight[edge & (labels > 0)] = 1
    ax = axes_or_new(ax, (5.2, float(np.clip(5.2 * height / width, 1, 8))))
    blended = shades + weight[..., None] * (colours - shades)
    ax.imshow(blended.clip(0, 1), extent=(-0.5, width - 0.5, height - 0.5, -0.5))
    ax.set_axis_off()
    return ax
