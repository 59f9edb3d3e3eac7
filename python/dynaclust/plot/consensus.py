"""What many solutions agree on."""

import numpy as np
from matplotlib.axes import Axes

from dynaclust.base.arrays import Floats, Integers, number_by_size
from dynaclust.base.palette import label_colours
from dynaclust.base.sampling import thinned
from dynaclust.model.second_order import SecondOrderModel
from dynaclust.plot.points import clusters
from dynaclust.plot.style import axes_or_new, colour_bar, fitted_state, label_axes

_WANTED = "SecondOrderClustering"
_MOST_ROWS = 1000  # About one for each pixel.


def correlation(model: object, *, ax: Axes | None = None) -> Axes:
    """C, in order of cluster and then of falling stability; strips give the clusters' colours.

    Given only a matrix, its clusters are the groups whose mean C is above a half.
    """
    if isinstance(model, np.ndarray):
        matrix, labels, all_rows = model, _blocks(model), len(model)
        stability = matrix.mean(axis=1)
    else:
        state = fitted_state(model, SecondOrderModel, _WANTED)
        rows, matrix, all_rows = state.correlation_rows(), state.correlation(), len(state.labels())
        labels, stability = state.labels()[rows], state.stability()[0][rows]
    order = np.lexsort([-stability, labels, labels < 0])
    order = order[thinned(len(order), _MOST_ROWS)]
    size = len(order)

    ax = axes_or_new(ax, (5.2, 4.4))
    matrix = matrix[np.ix_(order, order)]
    image = ax.imshow(matrix, cmap="Blues", vmin=0, vmax=1, extent=(0, size, size, 0))
    strip, width = label_colours(labels[order]), 0.025 * size
    ax.imshow(strip[None], extent=(0, size, -0.3 * width, -1.3 * width), interpolation="nearest")
    ax.imshow(strip[:, None], extent=(-1.3 * width, -0.3 * width, size, 0), interpolation="nearest")
    ax.set(xlim=(-1.3 * width, size), ylim=(size, -1.3 * width), xticks=[], yticks=[])
    sampled = "" if size == all_rows else " sampled"
    label_axes(ax, f"{size:,}{sampled} rows, in order of cluster", "")
    ax.spines[:].set_visible(False)
    colour_bar(ax, image, "Share of solutions in one cluster, C")
    return ax


def _blocks(matrix: Floats) -> Integers:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if matrix.ndim != 2 or not 1 < matrix.shape[0] == matrix.shape[1]:
        raise ValueError(f"C is a square matrix of two or more rows, not of shape {matrix.shape}")
    tree = linkage(squareform(np.maximum(1 - matrix, 0), checks=False), "average")
    return number_by_size(fcluster(tree, 0.5, "distance"))


def projection(model: object, *, ax: Axes | None = None) -> Axes:
    """The rows on the second and third eigenvectors of C."""
    state = fitted_state(model, SecondOrderModel, _WANTED)
    names = ["Second eigenvector of C", "Third eigenvector of C"]
    return clusters(state.spectrum()[1], state.labels(), names=names, boundaries=False, ax=ax)
