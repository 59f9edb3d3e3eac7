"""Principal axes."""

import numpy as np

from dynaclust.base.arrays import Floats, Table
from dynaclust.base.runtime import one_blas_thread


def leading_axes(rows: Table, count: int, *, rounds: int, seed: int = 0) -> Floats:
    """Columns along which the rows, dense or sparse and not centred here, reach farthest."""
    from sklearn.utils.extmath import randomized_svd

    with one_blas_thread():
        axes: Floats = randomized_svd(rows, count, n_iter=rounds, random_state=seed)[2].T
    return axes


def oriented(axes: Floats) -> Floats:
    """A solver may give either sign to a column. This makes each one's largest entry positive."""
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    turned: Floats = axes * np.sign(largest)
    return turned
