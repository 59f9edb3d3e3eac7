"""The clusterers that are scored: ours, through the public interface, and two peers."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from dynaclust import FieldClustering
from quality.score import LabelledSet, Method


def field(data: LabelledSet, k: int | None) -> np.ndarray:
    return FieldClustering(k, metric=data.metric).fit_predict(data.rows)


def _euclidean(data: LabelledSet) -> np.ndarray:
    return normalize(data.rows) if data.metric == "cosine" else data.rows


def hdbscan(data: LabelledSet, _: int | None) -> np.ndarray:
    from fast_hdbscan import HDBSCAN

    return HDBSCAN(min_cluster_size=15).fit_predict(_euclidean(data))


def k_means(data: LabelledSet, k: int | None) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=0).fit_predict(_euclidean(data))


METHODS = {
    "default": Method(field),
    "told-k": Method(field, told_k=True),
    "hdbscan": Method(hdbscan),
    "k-means": Method(k_means, told_k=True),
}
