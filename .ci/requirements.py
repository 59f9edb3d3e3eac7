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

for group in sys.argv[1:]:
    print(*GROUPS[group], sep="\n")
