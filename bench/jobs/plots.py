"""Each plot, from a fitted model to the pixels of a PNG."""

import io
from functools import partial

import numpy as np

import dynaclust as dc
from harness import Job
from jobs.files import blobs

TIMES = np.linspace(0.01, 0.1, 10)


def rendered(draw, inputs):
    from matplotlib.figure import Figure

    def call():
        figure = Figure(layout="constrained")
        draw(*inputs, ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="png", dpi=200)

    return call


def our_plot(name, inputs):
    return rendered(getattr(dc.plot, name), inputs)


def scatter(points, labels, ax):
    ax.scatter(*points.T, 1, labels, cmap="tab20", linewidths=0)


def wide(rows):
    points, truth = blobs(rows)
    return points @ np.random.default_rng(0).normal(size=(2, 50)).astype(np.float32), truth


def fit(estimator, rows):
    return (getattr(dc, estimator)().fit(blobs(rows)[0]),)


def field():
    return dc.NeuralField(dc.DifferenceOfGaussians(1, 0.2, 2, 2), h=0.16, input_sigma=0.3)


def state(rows):
    return field().evolve(blobs(rows)[0], 0.05), blobs(rows)[0]


def animation(inputs):
    from matplotlib import use

    use("agg")
    return lambda: dc.plot.animate(field(), inputs[0], TIMES).to_jshtml()


def image(pixels):
    side = int(np.sqrt(pixels))
    labels = np.add.outer(np.arange(side) // 40 * side, np.arange(side) // 40).astype(np.int32)
    return (labels % 7).astype(np.uint8), labels


def jobs():
    for title, name, make, usual in [
        ("clusters", "clusters", blobs, 1_000_000),
        ("clusters of 50 columns", "clusters", wide, 100_000),
        ("dendrogram", "dendrogram", partial(fit, "FieldClustering"), 1_000_000),
        ("lifetimes", "lifetimes", partial(fit, "FieldClustering"), 1_000_000),
        ("field", "field", state, 10_000),
        ("raster", "raster", partial(fit, "SpikingClustering"), 2000),
        ("correlation", "correlation", partial(fit, "SecondOrderClustering"), 2000),
        ("projection", "projection", partial(fit, "SecondOrderClustering"), 2000),
        ("segments", "segments", image, 4_000_000),
    ]:
        contenders = {"dynaclust": partial(our_plot, name)}
        if make is blobs:
            contenders["matplotlib scatter"] = partial(rendered, scatter)
        unit = "pixels" if make is image else "rows"
        for size in (100, usual, 10 * usual):
            label = f"plot {title}, {size:,} {unit}"
            yield Job(label, partial(make, size), contenders, slow=size > usual)
    for rows in (100, 10_000, 100_000):
        label = f"plot animation of 10 frames, {rows:,} rows"
        yield Job(label, partial(blobs, rows), {"dynaclust": animation}, slow=rows > 10_000)
    yield Job("plot bubbles", lambda: (field(),), {"dynaclust": partial(our_plot, "bubbles")})


JOBS = list(jobs())
