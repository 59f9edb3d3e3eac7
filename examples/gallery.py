"""Draw the papers' figures from seeded data, and print what each one measures."""

import argparse
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="draw the figures whose names match")
    parser.add_argument(
        "--out", type=Path, default=Path("build/gallery"), help="the folder for them"
    )
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    # Each module under figures/ lists its own in FIGURES, as functions that return a figure.
    for path in sorted((Path(__file__).parent / "figures").glob("*.py")):
        for name, draw in import_module(f"figures.{path.stem}").FIGURES.items():
            if re.search(args.pattern, name):
                print(f"\n{args.out / name}.png", flush=True)
                figure = draw()
                figure.savefig(args.out / f"{name}.png", dpi=100)
                plt.close(figure)


if __name__ == "__main__":
    main()
