"""The colours of clusters, which are the same in every picture."""

from functools import cache

import numpy as np

from dynaclust.base.arrays import Floats, Integers

NOISE_GREY = (0.74, 0.74, 0.74)
# Okabe and Ito's colours, then some of Paul Tol's: both sets were made for colour-blind readers.
_FIRST = bytes.fromhex("0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99")
# Luma and two colour differences, in which distance is roughly how unlike two colours look.
_LUMA_CHROMA = np.array([[0.3, 0.59, 0.11], [-0.17, -0.33, 0.5], [0.65, -0.55, -0.1]]).T
_DISTINCT = 256


@cache
def _distinct_colours() -> Floats:
    """After the first ten, each is the colour least like all that came before."""
    colours = list(np.frombuffer(_FIRST, dtype=np.uint8).reshape(-1, 3) / 255)
    cube = 0.05 + 0.1 * np.indices((10, 10, 10)).reshape(3, -1).T
    luma, vividness = (cube @ _LUMA_CHROMA)[:, 0], np.ptp(cube, axis=1)
    cube = cube[(luma > 0.22) & (luma < 0.68) & (vividness > 0.25) & (vividness < 0.65)]
    apart = np.full(len(cube), np.inf)
    for index in range(_DISTINCT - 1):
        apart = np.minimum(apart, np.square((cube - colours[index]) @ _LUMA_CHROMA).sum(axis=1))
        if index + 1 == len(colours):
            colours.append(cube[apart.argmax()])
    return np.array(colours)


def cluster_colours(count: int) -> Floats:
    """Red, green and blue for clusters 0, 1, ...; none of them is grey."""
    return np.resize(_distinct_colours(), (count, 3))


def hex_colours(labels: Integers) -> list[str]:
    levels = np.rint(255 * label_colours(labels.astype(np.intp))).astype(np.uint8)
    return [f"#{colour.tobytes().hex()}" for colour in levels]


def label_colours(labels: Integers) -> Floats:
    table = np.concatenate([_distinct_colours(), [NOISE_GREY]])
    return table[np.where(labels < 0, _DISTINCT, labels % _DISTINCT)]
