"""Print the named groups of requirements, for pip to install without building the project."""

import sys
import tomllib
from pathlib import Path

SETTINGS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
GROUPS = {
    "build": SETTINGS["build-system"]["requires"],
    "run": SETTINGS["project"]["dependencies"],
    **SETTINGS["project"]["optional-dependencies"],
}


def show(groups):
    for group in groups:
        for line in GROUPS[group]:
            if line.startswith("dynaclust["):
                show(line.removeprefix("dynaclust[").removesuffix("]").split(","))
            else:
                print(line)


show(sys.argv[1:])
