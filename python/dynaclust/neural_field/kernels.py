"""The interaction kernels w(z) of equations 2.2 to 2.4, each a sum of a few simple terms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dynaclust._core import field as core
from dynaclust.base.arrays import Floats
from dynaclust.base.checks import check_above

UNIT_BALL = {1: 2, 2: pi, 3: 4 * pi / 3}


class Bell(NamedTuple):
    """A multiple of equation 2.5, exp(-z² / σ²)."""

    height: float
    sigma: float

    def at(self, distance: Floats) -> Floats:
        weights: Floats = self.height * np.exp(-np.square(distance / self.sigma))
        return weights

    def mass(self, dimensions: int) -> float:
        return self.height * (self.sigma * sqrt(pi)) ** dimensions

    def on_grid(self, cell: float, dimensions: int, gain: float) -> core.Gaussian:
        return core.Gaussian(self.sigma / sqrt(2) / cell, gain * self.mass(dimensions))


class Plateau(NamedTuple):
    """A constant within a radius, which may be infinite."""

    height: float
    radius: float

    def at(self, distance: Floats) -> Floats:
        return np.where(distance <= self.radius, self.height, 0.0)

    def mass(self, dimensions: int) -> float:
        return self.height * UNIT_BALL[dimensions] * self.radius**dimensions


class Kernel(ABC):
    @abstractmethod
    def terms(self) -> list[Bell | Plateau]:
        """The excitatory term first."""

    @property
    def excitatory_range(self) -> float:
        return self.terms()[0][1]

    def __call__(self, distance: ArrayLike) -> Floats:
        """w at the given distances."""
        distances = np.abs(np.asarray(distance, dtype=float))
        weights: Floats = np.sum([term.at(distances) for term in self.terms()], axis=0)
        return weights

    def on_grid(self, cell: float, dimensions: int, gain: float) -> core.Kernel:
        """The weights of equation 2.6, whose sum stands for gain times the integral in 3.4."""
        bells = [term for term in self.terms() if isinstance(term, Bell)]
        plateaus = [term for term in self.terms() if isinstance(term, Plateau)]
        scale = gain * cell**dimensions
        return core.Kernel(
            [bell.on_grid(cell, dimensions, gain) for bell in bells],
            [core.Ball(r / cell, scale * height) for height, r in plateaus if r < np.inf],
            sum(scale * height for height, r in plateaus if r == np.inf),
        )


@dataclass(frozen=True)
class GaussianMinusConstant(Kernel):
    """Equation 2.2: w(z) = g(z, σ) - H. Every excited place inhibits every other."""

    sigma: float
    H: float

    def __post_init__(self) -> None:
        check_above(0, sigma=self.sigma)
        check_above(0, True, H=self.H)

    def terms(self) -> list[Bell | Plateau]:
        return [Bell(1, self.sigma), *([Plateau(-self.H, np.inf)] if self.H else [])]


@dataclass(frozen=True)
class DifferenceOfGaussians(Kernel):
    """Equation 2.3: w(z) = A g(z, σ) - B g(z, γσ)."""

    A: float
    B: float
    sigma: float
    gamma: float

    def __post_init__(self) -> None:
        check_above(0, A=self.A, sigma=self.sigma)
        check_above(0, True, B=self.B)
        check_above(1, gamma=self.gamma)

    def terms(self) -> list[Bell | Plateau]:
        return [Bell(self.A, self.sigma), Bell(-self.B, self.gamma * self.sigma)]


@dataclass(frozen=True)
class RectangularHat(Kernel):
    """Equation 2.4: w(z) is a up to the distance r, then -a up to R, then 0."""

    a: float
    r: float
    R: float

    def __post_init__(self) -> None:
        check_above(0, a=self.a, r=self.r)
        check_above(self.r, R=self.R)

    def terms(self) -> list[Bell | Plateau]:
        return [Plateau(2 * self.a, self.r), Plateau(-self.a, self.R)]
