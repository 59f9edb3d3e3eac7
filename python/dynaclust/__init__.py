"""Clustering by neural dynamics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Loaded at once, because threadpoolctl can limit only an OpenMP that is already there.
from dynaclust import _core as _core

if TYPE_CHECKING:
    from dynaclust import plot as plot
    from dynaclust.consensus.clusters import second_order as second_order
    from dynaclust.consensus.solutions import correlation_matrix as correlation_matrix
    from dynaclust.consensus.solutions import distinct_solutions as distinct_solutions
    from dynaclust.estimators.field import FieldClustering as FieldClustering
    from dynaclust.estimators.second_order import SecondOrderClustering as SecondOrderClustering
    from dynaclust.estimators.spiking import SpikingClustering as SpikingClustering
    from dynaclust.field.kernels import DifferenceOfGaussians as DifferenceOfGaussians
    from dynaclust.field.kernels import GaussianMinusConstant as GaussianMinusConstant
    from dynaclust.field.kernels import RectangularHat as RectangularHat
    from dynaclust.field.neural_field import NeuralField as NeuralField
    from dynaclust.field.state import FieldState as FieldState
    from dynaclust.geometry import classical_scaling as classical_scaling
    from dynaclust.geometry import separation as separation
    from dynaclust.hierarchy import Hierarchy as Hierarchy
    from dynaclust.io.distances import read_distances as read_distances
    from dynaclust.io.images import read_image as read_image
    from dynaclust.io.table import read_table as read_table
    from dynaclust.runtime import build_info as build_info
    from dynaclust.saving.estimators import load as load
    from dynaclust.saving.estimators import save as save
    from dynaclust.spiking.image import segment_image as segment_image

# Names load on first use: scikit-learn alone takes longer to import than most fits take to run.
_HOMES = {
    "FieldClustering": "estimators.field",
    "DifferenceOfGaussians": "field.kernels",
    "GaussianMinusConstant": "field.kernels",
    "RectangularHat": "field.kernels",
    "NeuralField": "field.neural_field",
    "FieldState": "field.state",
    "Hierarchy": "hierarchy",
    "build_info": "runtime",
    "SpikingClustering": "estimators.spiking",
    "SecondOrderClustering": "estimators.second_order",
    "second_order": "consensus.clusters",
    "correlation_matrix": "consensus.solutions",
    "distinct_solutions": "consensus.solutions",
    "classical_scaling": "geometry",
    "separation": "geometry",
    "read_distances": "io.distances",
    "read_image": "io.images",
    "read_table": "io.table",
    "segment_image": "spiking.image",
    "load": "saving.estimators",
    "save": "saving.estimators",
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
