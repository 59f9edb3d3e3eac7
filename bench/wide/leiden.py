"""The default beside scanpy's neighbours with Leiden, on each of the `domains` sets.

Run it as `PYTHONPATH=bench python -m wide.leiden`, after
`pip install scanpy igraph "pynndescent<0.6"`. Each time is the second of two calls, so that
nothing is compiled in it.
"""

import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import scanpy

from quality import public
from quality.methods import field
from quality.score import LabelledSet, agreement


def leiden(data: LabelledSet, _: None) -> np.ndarray:
    cells = scanpy.AnnData(data.rows)
    scanpy.pp.neighbors(cells, use_rep="X", metric=data.metric)
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs["leiden"].cat.codes.to_numpy(int)


def measured(method: Callable[..., np.ndarray], data: LabelledSet) -> tuple[float, float]:
    method(data, None)
    started = time.perf_counter()
    labels = method(data, None)
    seconds = time.perf_counter() - started
    return agreement(data.references[0], labels), seconds


def main() -> None:
    scanpy.settings.n_jobs = -1
    found = defaultdict(list)
    print("Our score and seconds, and then Leiden's")
    for data in public.domains():
        row = [*measured(field, data), *measured(leiden, data)]
        print(f"{data.name:30} {len(data.rows):6}", np.round(row, 3), flush=True)
        found[data.source].append(row)
        found["all"].append(row)
    for kind, rows in found.items():
        ours, our_time, theirs, their_time = np.transpose(rows)
        leads = their_time / our_time
        print(
            f"{kind:8} scores {ours.mean():.3f} and {theirs.mean():.3f};",
            f"lead {np.exp(np.log(leads).mean()):.1f}x, and at worst {leads.min():.1f}x",
        )


if __name__ == "__main__":
    main()
