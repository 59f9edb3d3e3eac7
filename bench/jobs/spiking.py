"""The spiking simulator beside Brian2, images beside Felzenszwalb, and the estimators."""

import subprocess
import tempfile
import venv
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness import Job, SelfTimed

BENCH = Path(__file__).parents[1]
BRIAN_ENVIRONMENT = BENCH.parent / "build" / "brian2"
# The paper's plain, free-running network, which Brian2 can express as it stands.
GAIN, GAMMA = 1.0, 0.8
# A usual step, and the coarsest of 0.1, 0.03, 0.01, ... that gives exactly the same groups.
BRIAN_STEPS = 0.01, 0.0003


def agreement(truth, labels):
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(np.ravel(truth), np.ravel(labels))


class Network(NamedTuple):
    distances: np.ndarray
    a: float
    b: float
    potentials: np.ndarray


def three_groups(size=2000):
    from scipy.spatial.distance import cdist

    random, angles = np.random.default_rng(7), 2 * np.pi / 3 * np.arange(size)
    points = 6 * np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(size=(size, 2))
    points = np.unique(points, axis=0)  # In the order that the estimators give their neurons.
    distances = cdist(points, points).astype(np.float32)
    return Network(distances, distances.mean(), distances.std(), random.random(size))


def our_network(given):
    from dynaclust._core import Runner
    from dynaclust._core import spiking as core

    masses, dynamics = np.ones(len(given.distances)), core.Dynamics(GAIN * GAMMA, False, 100)
    network = core.dense_network(
        given.distances, masses, given.a, given.b, GAIN, False, 1, Runner()
    )
    return lambda: core.simulate(network, dynamics, given.potentials, Runner(1))[-1][:2]


def brian_python():
    python = BRIAN_ENVIRONMENT / "bin" / "python"
    if not python.exists():
        venv.create(BRIAN_ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", "brian2", "numpy<2.3"], check=True)
    return python


def brian_network(given, step):
    """For as long as the exact run takes to repeat. Only Brian2's simulation loop is timed."""
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    np.savez(
        folder / "network.npz",
        jumps=GAIN * ((given.a - given.distances) / given.b - GAMMA) / len(given.distances),
        potentials=given.potentials,
        step=step,
        duration=our_network(given)()[0][-1] + 1,
    )
    subprocess.run([brian_python(), BENCH / "peers" / "brian_network.py", folder], check=True)
    spikes = dict(np.load(folder / "spikes.npz"))

    def run():
        project = Path(scratch.name) / "project"
        subprocess.run(["./main"], cwd=project, check=True, stdout=subprocess.DEVNULL)
        seconds = float((project / "results" / "last_run_info.txt").read_text().split()[0])
        return SelfTimed((spikes["times"], spikes["neurons"]), seconds)

    return run


def same_groups(given, raster):
    """Against the groups of the exact run, both read from the peaks of the total activity."""
    from dynaclust.model.spiking import Spikes

    everyone = np.ones(len(given.distances), dtype=bool)
    exact = our_network(given)()
    end = exact[0][-1]
    rasters = ((times[times <= end], cells[times <= end]) for times, cells in (exact, raster))
    return agreement(
        *(Spikes(times, cells, cells).peaks(everyone, 0.8) for times, cells in rasters)
    )


def shapes(side, colours):
    """Twelve discs and squares on a ground, under noise of 0.1."""
    random, (rows, columns) = np.random.default_rng(3), np.indices((side, side)) / side
    truth = np.zeros((side, side), dtype=int)
    for k in range(12):
        offsets = [rows - (k // 4 + 0.5) / 3, columns - (k % 4 + 0.5) / 4]
        truth[np.linalg.norm(offsets, [2, np.inf][k % 2], axis=0) < random.uniform(0.06, 0.1)] = (
            k + 1
        )
    shades = np.vstack([np.full(colours, 0.2), random.uniform(0.45, 1, (12, colours))])
    return (shades[truth] + random.normal(0, 0.1, (side, side, colours))).squeeze(), truth


def our_segments(data):
    from dynaclust import segment_image

    return partial(segment_image, data[0])


def felzenszwalb(data, **settings):
    from skimage.segmentation import felzenszwalb

    return partial(felzenszwalb, data[0], **settings)


def nine_gaussians(size):
    random = np.random.default_rng(11)
    truth = random.integers(0, 9, size)
    return 10 * np.column_stack(np.divmod(truth, 3)) + random.normal(size=(size, 2)), truth


def our_fit(name, data):
    import dynaclust

    return partial(getattr(dynaclust, name)().fit_predict, data[0])


def score(data, labels):
    return agreement(data[1], labels)


JOBS = [
    Job(
        "spiking network of 2,000",
        three_groups,
        {
            "dynaclust": our_network,
            **{
                f"Brian2 in C++, step {step}": partial(brian_network, step=step)
                for step in BRIAN_STEPS
            },
        },
        same_groups,
    ),
    *(
        Job(
            f"segment image {side} x {side} x {colours}",
            partial(shapes, side, colours),
            {
                "dynaclust": our_segments,
                "Felzenszwalb, default": felzenszwalb,
                "Felzenszwalb, tuned": partial(felzenszwalb, scale=300, sigma=1, min_size=500),
            },
            score,
            needs=("scikit-image",),
        )
        for side, colours in ((256, 1), (1024, 3))
    ),
    *(
        Job(
            f"spiking estimators {size:,} x 2",
            partial(nine_gaussians, size),
            {
                f"dynaclust {name}": partial(our_fit, name)
                for name in ("SpikingClustering", "SecondOrderClustering")
            },
            score,
        )
        for size in (1000, 1_000_000)
    ),
]
