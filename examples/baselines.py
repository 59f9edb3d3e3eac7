"""The methods that the field paper compares itself with, and HDBSCAN.

Each takes the points and their true groups, and is given every advantage: the number of clusters,
or the best of a range of settings as judged by those groups.
"""

import numpy as np
from scipy import ndimage
from scipy.cluster import hierarchy
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score


def score(truth, labels) -> float:
    """The adjusted Rand index on the points that belong to a group."""
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def _best(truth, labellings):
    return max(labellings, key=lambda labels: score(truth, labels))


def k_means(points, truth):
    return KMeans(truth.max() + 1, n_init=10, random_state=0).fit_predict(points)


def brain_state_in_a_box(points, truth, neurons=400, alpha=0.5, gamma=0.9, limit=2):
    """x <- clip(gamma x + alpha A x); points that reach the same corner form a cluster.

    The numbers are the paper's. It gives no coding and no learning rule, so each coordinate is a
    thermometer code here, and A is the codes' Hebbian covariance, scaled to a norm of 1.
    """
    levels = np.linspace(points.min(axis=0), points.max(axis=0), neurons // points.shape[1])
    states = np.where(points[:, None] > levels, 1.0, -1.0).reshape(len(points), -1)
    states -= states.mean(axis=0)
    weights = states.T @ states
    weights /= np.linalg.norm(weights, 2)
    for _ in range(200):
        states = np.clip(gamma * states + alpha * states @ weights, -limit, limit)
    return np.unique(states @ weights > 0, axis=0, return_inverse=True)[1].ravel()


def gaussian_density(points, truth, cell=0.01):
    """The connected places where a sum of Gaussians exceeds half the height of a single one."""
    cells = tuple(np.rint((points - points.min(axis=0)) / cell).astype(int).T)
    counts = np.zeros(np.max(cells, axis=1) + 1)
    np.add.at(counts, cells, 1)

    def clusters(sigma):
        density = ndimage.gaussian_filter(counts, sigma, mode="constant") * 2 * np.pi * sigma**2
        return ndimage.label(density > 0.5)[0][cells]

    return _best(truth, map(clusters, [1, 2, 3, 4, 6, 8]))


def nearest_neighbour(points, truth):
    """Single linkage, cut at a distance."""
    tree = hierarchy.linkage(points, "single")
    cuts = (hierarchy.fcluster(tree, gap, "distance") for gap in np.geomspace(0.01, 0.5, 30))
    return _best(truth, cuts)


def hdbscan(points, truth):
    sizes = [5, 15, 50]
    return _best(truth, (HDBSCAN(size, copy=True).fit_predict(points) for size in sizes))


BASELINES = {
    "k-means": k_means,
    "brain state in a box": brain_state_in_a_box,
    "Gaussian density": gaussian_density,
    "nearest neighbour": nearest_neighbour,
    "HDBSCAN": hdbscan,
}
