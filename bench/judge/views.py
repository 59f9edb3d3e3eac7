"""Scenes from real wide data, seen in a few columns: some markers, or principal components."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from judge.chance import Dice, Scene
from quality.score import LabelledSet

# Two classes are one in a view if this share of either's neighbours are the other's.
CONFUSED = 0.08
# Classes must account for this share of a column's variance, or it may have modes that they lack.
EXPLAINED = 0.6


def view(dice: Dice, data: LabelledSet) -> Scene | None:
    """None if the classes do not show in the columns that were drawn."""
    labels = data.references[0].astype(int)
    classes = np.unique(labels[labels >= 0])
    is_markers = data.source == "markers" and dice.chance(0.7)
    if not is_markers or dice.chance(0.4):
        classes = dice.permutation(classes)[: dice.count(2, 8)]
    kept = dice.permutation(np.flatnonzero(np.isin(labels, classes)))[: dice.count(250, 12_000)]
    if len(kept) < 100:
        return None
    rows, labels = data.rows[kept], np.unique(labels[kept], return_inverse=True)[1]
    rows = rows - rows.mean(axis=0)
    if is_markers:
        odds = explained(rows, labels) ** 4 + 1e-9
        rows = rows[:, dice.choice(len(odds), dice.columns, replace=False, p=odds / odds.sum())]
    else:
        some = rows[:600]
        rows = rows @ np.linalg.eigh(some.T @ some)[1][:, : -dice.columns - 1 : -1]
    labels = as_told_apart(rows, labels)
    shares = explained(rows, labels)
    if (shares.min() if is_markers else shares.max()) < EXPLAINED:
        return None
    return Scene(rows.astype(float), labels)


def explained(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(rows.dtype)
    between = ((members @ rows) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    return between / ((rows**2).sum(axis=0) + 1e-9)


def as_told_apart(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    near = KDTree(rows[:1500]).query(rows[:1500], [2, 3, 4])[1]
    while True:
        some, count = labels[:1500], labels.max() + 1
        confusion = np.zeros((count, count))
        np.add.at(confusion, (some[:, None], some[near]), 1)
        np.fill_diagonal(confusion, 0)
        confusion /= 3 * np.bincount(some, minlength=count)[:, None] + 1e-9
        # Each class goes only with the one that it is most confused with.
        links = (confusion > CONFUSED) & (confusion == confusion.max(axis=1, keepdims=True))
        if not links.any():
            return labels
        labels = connected_components(links, directed=False)[1][labels]
