"""`dynaclust example`: a ring, a wave and four blobs, on a noisy background."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.base.atomic import replacing

_SHARES = (0.24, 0.1, 0.22, 0.16, 0.12, 0.06, 0.1)


def example_points(rows: int) -> Floats:
    random = np.random.default_rng(0)
    turn = random.uniform(0, 2 * np.pi, rows)
    jitter = random.normal(size=(rows, 2))
    shapes = [
        (25, 55) + 17 * np.column_stack([np.cos(turn), np.sin(turn)]) + 1.2 * jitter,
        (25, 55) + 2.8 * jitter,
        np.column_stack([10 + 12.5 * turn, 15 + 7 * np.sin(1.5 * turn)]) + 1.1 * jitter,
        (80, 62) + jitter @ [[5.0, 2.5], [-1.0, 2.5]],
        (62, 40) + 3 * jitter,
        (87, 38) + 1.6 * jitter,
        random.uniform(0, (100, 80), (rows, 2)),
    ]
    return np.array(shapes)[random.choice(len(shapes), rows, p=_SHARES), np.arange(rows)]


def run(chosen: Namespace) -> None:
    lines = (f"{x:.3f},{y:.3f}\n" for x, y in example_points(chosen.rows).tolist())
    text = "x,y\n" + "".join(lines)
    if chosen.output in (None, "-"):
        print(text, end="", file=sys.stdout, flush=True)
        return
    if Path(chosen.output).suffix.lower() not in (".csv", ""):
        raise ValueError("the example is CSV, so its name must end in .csv")
    with replacing(chosen.output) as draft:
        draft.write_bytes(text.encode())
