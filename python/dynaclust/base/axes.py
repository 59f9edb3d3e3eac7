"""Principal axes."""

from typing import Any

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import one_blas_thread


def leading_axes(rows: Any, count: int, *, rounds: int, seed: int = 0) -> Floats:
    """Columns along which the rows, dense or sparse and not centred here, reach farthest."""
    from sklearn.utils.extmath import randomized_svd

    with one_blas_thread():
        axes: Floats = randomized_svd(rows, count, n_iter=rounds, random_state=seed)[2].T
    return axes
