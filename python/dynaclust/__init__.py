"""Clustering by neural dynamics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dynaclust.estimators.field import FieldClustering as FieldClustering
    from dynaclust.field.kernels import DifferenceOfGaussians as DifferenceOfGaussians
    from dynaclust.field.kernels import GaussianMinusConstant as GaussianMinusConstant
    from dynaclust.field.kernels import RectangularHat as RectangularHat
    from dynaclust.field.neural_field import NeuralField as NeuralField
    from dynaclust.field.state import FieldState as FieldState
    from dynaclust.hierarchy import Hierarchy as Hierarchy
    from dynaclust.runtime import build_info as build_info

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
