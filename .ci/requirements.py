"""Print requirements from pyproject.toml, for pip to install without building the project."""

import argparse
import tomllib
from pathlib import Path

SETTINGS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
GROUPS = {
    "build": SETTINGS["build-system"]["requires"],
    "run": SETTINGS["project"]["dependencies"],
    **SETTINGS["project"]["optional-dependencies"],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="+", choices=GROUPS)
parser.add_argument("--lowest", action="store_true", help="pin each to its lowest version")
chosen = parser.parse_args()
for group in chosen.groups:
    for requirement in GROUPS[group]:
        print(requirement.replace(">=", "==") if chosen.lowest else requirement)
