"""Trains the grid's networks, and writes their weights into the core's source.

    python bench/judge                    then build again
    python bench/judge --cross-validate   also scores each public source on networks without it

The public sets are used if they are there; see quality/public.py.
"""

import argparse
import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
sys.path[0] = str(Path(__file__).resolve().parents[1])

from judge import training, validation  # noqa: E402

WEIGHTS = Path(__file__).resolve().parents[2] / "cpp" / "src" / "grid" / "weights.txt"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="times the usual number of scenes")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--cross-validate", action="store_true")
    arguments = parser.parse_args()

    started = time.perf_counter()
    networks, seen = training.train_all(arguments.seed, arguments.effort)
    arguments.output.write_text(training.as_source(networks))
    print(f"wrote {arguments.output} after {time.perf_counter() - started:.0f} s", flush=True)
    validation.report(networks)
    if arguments.cross_validate:
        validation.cross_validate(networks, seen, arguments.seed)


if __name__ == "__main__":
    main()
