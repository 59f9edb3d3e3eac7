"""The field's stages beside SciPy's filters, and the paper's six steps."""

from functools import partial

import numpy as np
from scipy import ndimage

from harness import Job

SIGMAS, WEIGHT, H, RATE = (1.3, 2.6), 0.1, 0.003, 0.125


def hills(shape):
    """A smooth random input, above zero in about a third of the grid and in many pieces."""
    smooth = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=shape), 4)
    return (smooth / smooth.std() - 0.4).astype(np.float32)


def our_step(s):
    from dynaclust._core import Runner
    from dynaclust._core import field as core

    kernel = core.Kernel([core.Gaussian(SIGMAS[0], WEIGHT), core.Gaussian(SIGMAS[1], -WEIGHT)])
    return partial(core.Integrator(core.Dynamics(kernel, H, 1, RATE), s, s).step, Runner())


def scipy_step(s):
    """The same weights, reach and precision. Both convolve the whole grid at every step."""
    u = s.copy()

    def step():
        firing = (u > 0).astype(np.float32)
        near, far = (ndimage.gaussian_filter(firing, sigma, mode="constant") for sigma in SIGMAS)
        u[...] += RATE * (WEIGHT * (near - far) + s - H - u)

    return step


def our_labels(u):
    from dynaclust._core import Runner
    from dynaclust._core import field as core

    return partial(core.label_regions, u, Runner())


def scipy_labels(u):
    return partial(ndimage.label, u > 0)


def three_gaussians(rows):
    random = np.random.default_rng(1)
    truth = random.integers(3, size=rows)
    return np.array([[0, 0], [2.2, 0], [1.1, 1.9]])[truth] + random.normal(0, 0.2, (rows, 2)), truth


def six_steps(data):
    import dynaclust as dc

    field = dc.NeuralField(dc.DifferenceOfGaussians(1.2, 0.01, 0.12, 50), input_sigma=0.02)
    return partial(dc.FieldClustering(field=field).fit_predict, data[0])


def agreement(data, labels):
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(data[1], labels)


JOBS = [
    Job(f"{stage}, {size}", partial(hills, shape), contenders)
    for stage, contenders in {
        "Euler step": {"dynaclust": our_step, "scipy.ndimage.gaussian_filter": scipy_step},
        "Region labelling": {"dynaclust": our_labels, "scipy.ndimage.label": scipy_labels},
    }.items()
    for size, shape in {"1024²": (1024,) * 2, "128³": (128,) * 3}.items()
] + [
    Job(
        f"Six steps, {rows:,} x 2",
        partial(three_gaussians, rows),
        {"dynaclust": six_steps},
        agreement,
    )
    for rows in (100, 10_000, 1_000_000)
]
