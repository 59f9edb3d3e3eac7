"""Scores of networks that are not built in yet."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from dynaclust.base.runtime import Job
from dynaclust.methods.grid.fit import Trial, fit_grid
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from judge.examples import MATCH, Networks, source_hash
from judge.network import Examples
from judge.training import Stage
from quality import public, suites
from quality.score import LabelledSet, agreement, count_clusters

SUITES = ("shapes", "measured", "microscopy", "cytometry")
RESOLUTIONS = (0.25, 0.5, 1, 2, 4)
# Sources whose sets share their subjects are left out together.
FOLDS = (
    ("fcps", "wut", "ddpcr", "gis", "penguins", "smlm", "flowpeaks"),
    ("graves", "sipu", "flow", "markers", "iris", "nieves"),
    ("other", "umap", "tsne", "cells", "images", "olive", "lidar"),
)


def fitted(
    networks: Networks, data: LabelledSet, k: int | None = None, **trial: bool
) -> FieldModel:
    options, weights = FieldOptions(n_clusters=k), networks.flat()
    return fit_grid(data.rows, None, options, Job(), Trial(weights=weights, **trial))


def matches(data: LabelledSet, labels: np.ndarray) -> np.ndarray:
    """For each cluster, whether it matches one of any reference."""
    best = np.zeros(labels.max() + 1)
    for reference in data.references:
        table = np.zeros((labels.max() + 2, reference.max() + 3))
        np.add.at(table, (labels + 1, reference + 2), 1)
        table[:, 0] = 0
        union = table.sum(axis=0) + table.sum(axis=1, keepdims=True) - table
        best = np.maximum(best, (table / np.maximum(union, 1))[1:, 2:].max(axis=1))
    return best >= MATCH


def calibration_error(claims: np.ndarray, held: np.ndarray) -> float:
    """How far the share that match is from the claim, in five bins, as a mean over clusters."""
    bins = np.minimum(5 * claims, 4).astype(int)
    return float(np.abs(np.bincount(bins, claims - held)).sum() / len(claims))


class Card:
    """The figures of some sets."""

    def __init__(self) -> None:
        self.scores: list[list[float]] = []
        self.claims: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, networks: Networks, data: LabelledSet) -> None:
        def best(labellings: Iterable[np.ndarray]) -> float:
            return max(agreement(r, labels) for labels in labellings for r in data.references)

        model, fit = fitted(networks, data), partial(fitted, networks, data)
        told = [agreement(r, fit(count_clusters(r)).labels()) for r in data.references]
        dialled = [model.hierarchy.cut(resolution=resolution) for resolution in RESOLUTIONS]
        uninhibited = fit(inhibition=False).labels()
        self.scores.append([best([model.labels()]), best([uninhibited]), max(told), best(dialled)])
        self.claims.append((model.summary_columns()["confidence"], matches(data, model.labels())))

    def line(self, name: str) -> str:
        error = calibration_error(*map(np.concatenate, zip(*self.claims, strict=True)))
        figures = [f"{figure:.3f}" for figure in (*np.mean(self.scores, axis=0), error)]
        return f"| {name} ({len(self.scores)}) | {' | '.join(figures)} |"


def _print(cards: dict[str, Card]) -> None:
    print("| Sets | Default | No inhibition | Told k | Best of five resolutions | Calibration |")
    print("|---|--:|--:|--:|--:|--:|")
    print(*(card.line(name) for name, card in cards.items() if card.scores), sep="\n", flush=True)


def report(networks: Networks) -> None:
    sources = {suite: getattr(public, suite) for suite in SUITES} | {"families": suites.families}
    cards = {name: Card() for name in sources}
    for name, sets in sources.items():
        for data in sets():
            cards[name].add(networks, data)
    _print(cards)


def cross_validate(networks: Networks, seen: dict[Stage, Examples], seed: int) -> None:
    """The screen saw no public set. The others learn again, without each fold's examples."""
    cards = {suite: Card() for suite in SUITES}
    for fold in FOLDS:
        hashes = [source_hash(source) for source in fold]
        for stage, examples in seen.items():
            if stage.sees_public_sets:
                taught = stage.taught(examples.only(~np.isin(examples.sources, hashes)), seed)
                networks = networks._replace(**{stage.network: taught})
        for suite, card in cards.items():
            for data in getattr(public, suite)():
                if data.source in fold:
                    card.add(networks, data)
    print("Cross-validated by source:")
    _print(cards)
