"""Clustering by neural dynamics."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Loaded at once, because threadpoolctl can limit only an OpenMP that is already there.
from dynaclust import _core as _core
from dynaclust.base import forks as _forks  # noqa: F401  It must see every later fork.

# On a processor without AVX2, polars gives this warning, with the remedy, and then crashes.
warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning, "polars")

if TYPE_CHECKING:
    from dynaclust import plot as plot
    from dynaclust.base.runtime import build_info as build_info
    from dynaclust.estimators.annotate import annotate as annotate
    from dynaclust.estimators.explore import explore as explore
    from dynaclust.estimators.field import FieldClustering as FieldClustering
    from dynaclust.estimators.saving import load as load
    from dynaclust.estimators.saving import save as save
    from dynaclust.estimators.second_order import SecondOrderClustering as SecondOrderClustering
    from dynaclust.estimators.spiking import SpikingClustering as SpikingClustering
    from dynaclust.files.images import read_image as read_image
    from dynaclust.methods.geometry import classical_scaling as classical_scaling
    from dynaclust.methods.geometry import separation as separation
    from dynaclust.methods.markers import markers as markers
    from dynaclust.methods.second_order.solutions import correlation_matrix as correlation_matrix
    from dynaclust.methods.second_order.solutions import distinct_solutions as distinct_solutions
    from dynaclust.methods.spiking.consensus import second_order as second_order
    from dynaclust.methods.spiking.image import segment_image as segment_image
    from dynaclust.model.hierarchy import Hierarchy as Hierarchy
    from dynaclust.neural_field.kernels import DifferenceOfGaussians as DifferenceOfGaussians
    from dynaclust.neural_field.kernels import GaussianMinusConstant as GaussianMinusConstant
    from dynaclust.neural_field.kernels import RectangularHat as RectangularHat
    from dynaclust.neural_field.neural_field import NeuralField as NeuralField
    from dynaclust.neural_field.state import FieldState as FieldState
    from dynaclust.readers import read_distances as read_distances
    from dynaclust.readers import read_table as read_table

# Names load on first use: scikit-learn alone takes longer to import than most fits take to run.
_HOMES = {
    "FieldClustering": "estimators.field",
    "DifferenceOfGaussians": "neural_field.kernels",
    "GaussianMinusConstant": "neural_field.kernels",
    "RectangularHat": "neural_field.kernels",
    "NeuralField": "neural_field.neural_field",
    "FieldState": "neural_field.state",
    "Hierarchy": "model.hierarchy",
    "build_info": "base.runtime",
    "SpikingClustering": "estimators.spiking",
    "SecondOrderClustering": "estimators.second_order",
    "second_order": "methods.spiking.consensus",
    "correlation_matrix": "methods.second_order.solutions",
    "distinct_solutions": "methods.second_order.solutions",
    "classical_scaling": "methods.geometry",
    "separation": "methods.geometry",
    "read_distances": "readers",
    "read_image": "files.images",
    "read_table": "readers",
    "segment_image": "methods.spiking.image",
    "markers": "methods.markers",
    "annotate": "estimators.annotate",
    "explore": "estimators.explore",
    "load": "estimators.saving",
    "save": "estimators.saving",
    "plot": "plot",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES[name]}")
    return home if _HOMES[name] == name else getattr(home, name)


def __dir__() -> list[str]:
    return __all__
