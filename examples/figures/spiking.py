"""The spiking paper's Figures 1 to 3, its Table 1, and the image segmentation of its summary."""

import warnings

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import minmax_scale

import dynaclust as dc

SEEDS = 30
IRIS_SETTINGS = [
    {"normalise": False},
    {"normalise": False, "one_spike": False},
    {"normalise": False, "one_spike": False, "neuron": "continuous", "time_step": 0.05},
    {"network": "dense"},
    {"n_clusters": 3},
    {},
]

# Opher, Horn and Quenet's 16 most frequent solutions for 13 subfamilies of bees.
TABLE_1 = """
    1112223313321 1211133323211 1213332212211 1112223333321
    1112223313331 1112223331321 1211132233331 1211123332321
    1213322222331 1213332112221 1112223333311 1213322222231
    1211123332311 1213332212131 1211132233321 1211122332331
"""
PAPERS_CLUSTERS = "ABAAACBBBBBCA"


def panels(columns, width=4.0, height=3.8):
    return plt.subplots(1, columns, figsize=(width * columns, height), layout="constrained")


def accuracy(truth, labels):
    """Each species gets one cluster, and rows in any further cluster count as wrong."""
    table = contingency_matrix(truth, labels)
    return table[linear_sum_assignment(-table)].sum() / len(truth)


def iris():
    points, species = load_iris(return_X_y=True)
    points = minmax_scale(points)
    print("| Arguments | Median accuracy | Range | Clusters | Runs that repeat |")
    for settings in IRIS_SETTINGS:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            models = [
                dc.SpikingClustering(**settings, random_state=seed).fit(points)
                for seed in range(SEEDS)
            ]
        low, middle, high = np.quantile([accuracy(species, m.labels_) for m in models], [0, 0.5, 1])
        clusters = np.median([model.n_clusters_ for model in models])
        repeating = sum(model.period_ > 0 for model in models)
        print(
            f"| {settings} | {middle:.3f} | {low:.2f} to {high:.2f} | {clusters:g} | {repeating} |"
        )
    figure, axes = panels(2, 6, 4.5)
    figure.get_layout_engine().set(h_pad=0.15)
    for panel, settings in zip(axes, [{"normalise": False}, {"network": "dense"}], strict=True):
        model = dc.SpikingClustering(**settings).fit(points)
        dc.plot.raster(model, cycles=2, ax=panel)
        name = "Normalised" if model.normalise else "Plain"
        panel.set_title(f"{name} weights: {accuracy(species, model.labels_):.0%} right")
    return figure


def table_1():
    solutions = np.array([[int(digit) for digit in row] for row in TABLE_1.split()])
    correlation, labels = dc.correlation_matrix(solutions), dc.second_order(solutions)
    values, vectors = np.linalg.eigh(correlation)
    print(
        "leading eigenvalues of C:",
        values[:-4:-1].round(2),
        "the rest:",
        values[:-3].sum().round(2),
    )
    for name, found in [
        ("the paper", np.unique(list(PAPERS_CLUSTERS), return_inverse=True)[1]),
        ("second_order", labels),
        ("told 3", dc.second_order(solutions, 3)),
    ]:
        groups = [(np.flatnonzero(found == k) + 1).tolist() for k in range(found.max() + 1)]
        print(
            f"{name}: {groups}; criterion holds on d: {dc.separation(1 - correlation, found).holds}"
        )

    figure, (matrix, plane) = panels(2, 4.8, 4.2)
    order = np.argsort(labels, kind="stable")
    figure.colorbar(
        matrix.imshow(correlation[np.ix_(order, order)], cmap="Greys", vmin=0), label="C"
    )
    matrix.set(xticks=range(13), xticklabels=order + 1, yticks=range(13), yticklabels=order + 1)
    matrix.set_title("Table 1's correlation matrix")
    places = (vectors * np.sqrt(np.abs(values)))[:, [-2, -3]]
    plane.scatter(*places.T, c=labels, cmap="tab10", vmax=10, s=330, alpha=0.4, linewidths=0)
    spots = np.unique(places.round(6), axis=0, return_inverse=True)[1].ravel()
    for spot in np.unique(spots):
        items = np.flatnonzero(spots == spot)
        name = ",".join(str(item + 1) for item in items) + PAPERS_CLUSTERS[items[0]]
        plane.text(*places[items[0]], name, ha="center", va="center", size=8)
    plane.margins(0.2)
    plane.set(xlabel="Second eigenvector", ylabel="Third eigenvector")
    plane.set_title("Our clusters in colour, the paper's by letter")
    return figure


def scaling_and_projection():
    """The bee distances are not published, so three overlapping clouds in 22 columns stand in."""
    points, truth = make_blobs(150, centers=3.2 * np.eye(3, 22), random_state=0)
    model = dc.SecondOrderClustering(network="dense", n_solutions=200).fit(points)
    scaled = dc.classical_scaling(pdist(points))
    print(f"{len(model.solution_counts_)} distinct solutions in 200; {model.n_clusters_} clusters")
    print(f"adjusted Rand index {adjusted_rand_score(truth, model.labels_):.2f}")
    for name, places in [("classical scaling", scaled), ("projection of C", model.projection_)]:
        apart = dc.separation(pdist(places), truth)
        ratio = apart.between[np.triu_indices(3, 1)].mean() / apart.within.mean()
        print(f"{name}: the clouds are {ratio:.1f} times as far apart as they are wide")
    figure, axes = panels(3)
    names = ["First principal coordinate", "Second principal coordinate"]
    dc.plot.clusters(scaled, model.labels_, names=names, boundaries=False, ax=axes[0])
    dc.plot.projection(model, ax=axes[1])
    dc.plot.correlation(model, ax=axes[2])
    for panel, title in zip(axes, ["Classical scaling of D", "Projection of C", "C"], strict=True):
        panel.set_title(title)
    return figure


def image():
    rows, columns = np.indices((256, 256)) / 256
    truth = np.zeros((256, 256), dtype=int)
    truth[np.hypot(rows - 0.3, columns - 0.27) < 0.17] = 1
    truth[(abs(columns - 0.72) < 0.16) & (abs(rows - 0.3) < 0.2)] = 2
    truth[(rows < 0.92) & (rows - 0.58 > 1.2 * abs(columns - 0.5))] = 3
    figure, axes = panels(3, 3.6)
    for panel, noise in zip(axes, [0.1, 0.2, 0.3], strict=True):
        pixels = np.random.default_rng(0).normal(np.array([0.2, 0.5, 0.8, 1.0])[truth], noise)
        labels = dc.segment_image(pixels)
        score = adjusted_rand_score(truth.ravel(), labels.ravel())
        print(f"noise {noise}: {labels.max() + 1} segments, adjusted Rand index {score:.3f}")
        dc.plot.segments(pixels, labels, ax=panel).set_title(f"Noise {noise}")
    return figure


FIGURES = {
    "spiking-1-iris": iris,
    "spiking-table-1": table_1,
    "spiking-2-3-projections": scaling_and_projection,
    "spiking-image": image,
}
