"""Loads matplotlib, whatever MPLBACKEND says.

Jupyter hands its own backend down to the commands that it runs. If their environment lacks it,
importing matplotlib fails, although a figure that goes to a file needs no backend.
"""

import os
import sys
from contextlib import suppress

if "matplotlib" not in sys.modules and (wanted := os.environ.pop("MPLBACKEND", None)) is not None:
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = wanted
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = wanted
