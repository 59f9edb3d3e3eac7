"""The field paper's Figures 1 to 24, with its parameters and, unless stated, our defaults."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import paper_data as data
from baselines import BASELINES, score
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import dynaclust as dc


def paper_field(A, B, sigma, gamma, h):
    return dc.NeuralField(dc.DifferenceOfGaussians(A, B, sigma, gamma), tau=0.1, h=h)


BUBBLE = paper_field(1.2, 0.01, 0.12, 50, h=0.05)
GAUSSIANS = paper_field(1, 0.2, 0.35, 2, h=0.16)
ARCS = paper_field(1.2, 0.01, 0.17, 20, h=0.08)
CURVES = paper_field(1.2, 0.01, 0.2, 50, h=0.001)

# By the paper's figure: the name, the data, the field and the times that it shows.
EXAMPLES = {
    5: ("three Gaussians", data.three_gaussians(), GAUSSIANS, [0.035, 0.1]),
    6: ("three Gaussians, noise", data.three_gaussians(100), GAUSSIANS, [0.04, 0.1]),
    7: ("double C", data.double_c(), ARCS, [0.03, 0.2]),
    8: ("double C, noise", data.double_c(150), ARCS, [0.04, 0.2]),
    9: ("double sine, noise", data.double_sine(200), CURVES, [0.03]),
    10: ("double ring, noise", data.double_ring(200), CURVES, [0.05]),
    22: ("band", data.band(), BUBBLE, [0.2]),
}


def panels(rows, columns, size=3.2):
    figure, axes = plt.subplots(
        rows, columns, figsize=(size * columns, size * rows), layout="constrained", squeeze=False
    )
    for panel in axes.flat:
        panel.set_aspect("equal")
        panel.tick_params(labelsize=7)
    return figure, axes


def outline(panel, points, states, title):
    """As in the paper: the first state's boundaries are thick, and the second's thin."""
    panel.plot(*points.T, ".", color="0.45", markersize=1.5 if len(points) > 100 else 4)
    for state, (colour, width) in zip(states, [("C3", 1.8), ("C0", 0.9)], strict=False):
        for curve in state.boundaries():
            panel.plot(*curve.T, color=colour, linewidth=width)
    panel.set_title(title, fontsize=9)


def described(truth, labels):
    text = f"{len(set(labels) - {-1})} clusters, ARI {score(truth, labels):.2f}"
    return text + (f", {np.mean(labels[truth < 0] < 0):.0%} out" if truth.min() < 0 else "")


def sensitivity():
    """Bisects for the σ at which the steady state first joins two of the Gaussians."""
    points, centres = data.gaussians(3, 0.4, 0.055, 100)[0], 0.4 * data.TRIANGLE

    def settled(sigma):
        field = paper_field(1.2, 0.2, sigma, 1.1, h=0.01)
        field = replace(field, gain=5.4, cell=0.005, time_step=0.05, margin=0.2)
        return field.steady_state(points, max_time=100)

    sigmas = [0.025, 0.037]
    states = [settled(sigma) for sigma in sigmas]
    while sigmas[1] - sigmas[0] > 1e-7:
        middle = settled(np.mean(sigmas))
        side = int(len(set(middle.labels(centres))) < 3)
        sigmas[side], states[side] = np.mean(sigmas), middle
    for sigma, state in zip(sigmas, states, strict=True):
        apart = len(set(state.labels(centres)))
        print(
            f"1: sigma {sigma:.9f}: Gaussians in {apart} regions, area {state.volumes().sum():.3f}"
        )
    figure, axes = panels(1, 1, 5)
    outline(axes[0, 0], points, states, "1: σ = {:.8f} (thick) and {:.8f} (thin)".format(*sigmas))
    return figure


def bubbles():
    figure, axes = panels(1, 3)
    predicted = BUBBLE.bubble_radii().stable
    print(f"R1 = {predicted:.3f}; G_max at gain 1 = {replace(BUBBLE, gain=1).G_max():.4f}")
    for count, panel in enumerate(axes.flat, start=1):
        points = data.gaussians(count, 2.2, 0.2**0.5, 1000)[0]
        state = replace(BUBBLE, input_sigma=0.02).steady_state(points, max_time=30)
        radii = ", ".join(f"{radius:.2f}" for radius in np.sqrt(state.volumes() / np.pi))
        print(f"{count + 1}: radii {radii}")
        outline(panel, points, [state], f"{count + 1}: radius {radii}")
    axes[0, 0].add_patch(plt.Circle((0, 0), predicted, fill=False, linestyle=":", zorder=3))
    return figure


def evolutions():
    figure, axes = panels(2, 4)
    name, noisy, field, times = EXAMPLES[6]
    faint = (f"{name}, amplitude 0.15", noisy, replace(field, amplitude=0.15), times)
    shown = sorted([*EXAMPLES.items(), (6, faint)], key=lambda item: item[0])
    for panel, (number, (name, (points, truth), field, times)) in zip(
        axes.flat, shown, strict=True
    ):
        states = field.evolve(points, times)
        for state in states:
            print(f"{number}: {name}, t = {state.time}: {described(truth, state.labels(points))}")
        for lifetime in ("T", "clustering"):
            model = dc.FieldClustering(field=field, lifetime=lifetime).fit(points)
            chosen = f"t = {model.hierarchy_.chosen_time:.3f}"
            print(f"    by {lifetime}-lifetime, {chosen}: {described(truth, model.labels_)}")
        outline(panel, points, states, f"{number}: {name}\nt = {' and '.join(map(str, times))}")
    return figure


def baselines():
    """Figures 11 to 21, and the comparison that the text makes for Figure 22."""
    figure, axes = panels(5, 1 + len(BASELINES), 2.3)
    for row, number in zip(axes, [7, 8, 9, 10, 22], strict=True):
        name, (points, truth), field, times = EXAMPLES[number]
        results = {"neural field": field.evolve(points, times[0])[0].labels(points)}
        results |= {method: run(points, truth) for method, run in BASELINES.items()}
        for panel, (method, labels) in zip(row, results.items(), strict=True):
            print(f"{name}, {method}: {described(truth, labels)}")
            dc.plot.clusters(points, labels, boundaries=False, numbers=False, ax=panel)
            panel.set(xticks=[], yticks=[], xlabel="", ylabel="")
            panel.set_title(f"{method}\n{described(truth, labels)}", fontsize=8)
    return figure


def dendrograms():
    field = replace(paper_field(1, 0.1, 0.35, 2, h=0.16), gain=20, input_sigma=0.04)
    figure, axes = plt.subplots(2, 3, figsize=(11, 6), layout="constrained")
    clean, truth = data.gaussians(3, 1.8, 0.14, 10)
    corners = np.array([[-1, -1], [2.8, -1], [-1, 2.6], [2.8, 2.6]])
    heights = []
    for number, row, points in zip(
        [23, 24], axes, [clean, np.vstack([clean, corners])], strict=True
    ):
        model = dc.FieldClustering(field=field).fit(points)
        linkage = model.hierarchy_.to_linkage()
        print(f"{number}: {model.n_clusters_} clusters, ARI {score(truth, model.labels_[:30]):.2f}")
        heights.append(squareform(hierarchy.cophenet(linkage))[: len(clean), : len(clean)])
        outline(row[0], points, field.evolve(points, model.hierarchy_.chosen_time), f"{number}")
        row[0].set_aspect("equal")
        dc.plot.dendrogram(model, leaves=len(points), ax=row[1])
        dc.plot.lifetimes(model, longest=1, ax=row[2])
    change = abs(heights[0] - heights[1]).max()
    print(f"noise moves a merge by at most {change:.3f}; the last is at {heights[0].max():.3f}")
    return figure


FIGURES = {
    "field-01-sensitivity": sensitivity,
    "field-02-04-bubbles": bubbles,
    "field-05-10-22-evolution": evolutions,
    "field-11-21-baselines": baselines,
    "field-23-24-dendrograms": dendrograms,
}
