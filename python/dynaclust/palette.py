"""The colours of clusters, which are the same in every picture."""

import colorsys

import numpy as np

from dynaclust.arrays import Floats, Integers

NOISE_GREY = (0.74, 0.74, 0.74)
# Okabe and Ito's colours, then some of Paul Tol's: both sets were made for colour-blind readers.
_FIRST = bytes.fromhex("0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99")
_GOLDEN = (5**0.5 - 1) / 2
_SHADES = ((0.62, 0.75), (0.33, 0.7), (0.48, 0.6))  # Lightness and saturation.
_DISTINCT = 256


def cluster_colours(count: int) -> Floats:
    """Red, green and blue for clusters 0, 1, ...; none of them is grey."""
    first = np.frombuffer(_FIRST, dtype=np.uint8).reshape(-1, 3) / 255
    rest = [
        colorsys.hls_to_rgb(index * _GOLDEN % 1, *_SHADES[index % len(_SHADES)])
        for index in range(_DISTINCT - len(first))
    ]
    return np.resize(np.concatenate([first, rest]), (count, 3))


def label_colours(labels: Integers) -> Floats:
    table = np.concatenate([cluster_colours(_DISTINCT), [NOISE_GREY]])
    return table[np.where(labels < 0, _DISTINCT, labels % _DISTINCT)]
