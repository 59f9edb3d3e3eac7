"""A field with no input: G(R) of equation 2.8, the radii of 2.9, and theorems 1 and 2."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar
from scipy.special import erf, i0e

from dynaclust.base.arrays import Floats
from dynaclust.neural_field.kernels import Bell, Kernel, Plateau

Regime = Literal["monostable", "bistable", "unbounded", "patterned"]
Solution = Literal["phi", "bubble", "infinity"]


class BubbleRadii(NamedTuple):
    """The paper's R1 and R2; None where there is no such bubble."""

    stable: float | None
    unstable: float | None


@dataclass(frozen=True)
class Bubbles:
    """The stationary solutions under Heaviside firing, in unbounded space."""

    kernel: Kernel
    gain: float
    h: float
    dimensions: int

    def G(self, radius: ArrayLike) -> Floats:
        """The lateral input at the edge of an excited ball."""
        radii = np.asarray(radius, dtype=float)
        if not np.all(np.isfinite(radii) & (radii >= 0)):
            raise ValueError("a radius must be finite and at least 0")
        total = np.zeros(radii.shape)
        for term in self.kernel.terms():
            if isinstance(term, Bell):
                total[radii > 0] += _bell_at_edge(term, radii[radii > 0], self.dimensions)
            else:
                total[radii > 0] += _plateau_at_edge(term, radii[radii > 0], self.dimensions)
        return self.gain * total

    @property
    def G_inf(self) -> float:
        """The edge of a huge ball is flat, so it gets half of the kernel's mass."""
        mass = sum(term.mass(self.dimensions) for term in self.kernel.terms())
        return self.gain * mass / 2 if self.gain else 0.0

    @property
    def G_max(self) -> float:
        return max(0.0, float(self.G(self._samples).max()), self.G_inf)

    def radii(self) -> BubbleRadii:
        """A bubble grows where G > h, so it is stable where G falls through h."""
        if self.h <= 0:
            return BubbleRadii(None, None)
        samples = np.append(0, self._samples)
        changes = np.diff((self.G(samples) > self.h).astype(int))

        def root(direction: int) -> float | None:
            for index in np.flatnonzero(changes == direction)[:1]:
                low, high = samples[index : index + 2]
                return float(brentq(lambda r: self.G(r) - self.h, low, high, xtol=1e-14 * high))
            return None

        return BubbleRadii(stable=root(-1), unstable=root(1))

    def solutions(self) -> set[Solution]:
        """Theorem 1."""
        exists: dict[Solution, bool] = {
            "phi": self.h > 0,
            "infinity": self.G_inf > self.h,
            "bubble": any(self.radii()),
        }
        return {solution for solution, found in exists.items() if found}

    def regime(self) -> Regime:
        """Theorem 2, and "patterned" for what it leaves out: G_inf <= h <= 0."""
        if self.G_inf > self.h:
            return "unbounded"
        if self.h <= 0:
            return "patterned"
        return "bistable" if self.G_max > self.h else "monostable"

    @cached_property
    def _samples(self) -> Floats:
        """Radii between which G is monotone: a wide geometric range, and G's highest point."""
        radii = self.kernel.excitatory_range * np.geomspace(1e-6, 1e9, 1501)
        best = np.clip(self.G(radii).argmax(), 1, len(radii) - 2)
        bounds = radii[best - 1], radii[best + 1]
        top = minimize_scalar(lambda r: -self.G(r), bounds=bounds, options={"xatol": 0}).x
        return np.sort(np.append(radii, top))


def _bell_at_edge(bell: Bell, radius: Floats, dimensions: int) -> Floats:
    width = 2 * radius / bell.sigma
    if dimensions == 1:
        share = erf(width)
    elif dimensions == 2:
        share = 1 - i0e(width**2 / 2)
    else:
        share = erf(width) + 2 * np.expm1(-(width**2)) / (width * np.sqrt(np.pi))
        # Near zero the two terms cancel, and the first term of their series is more exact.
        share = np.where(width < 1e-3, width**3 / (3 * np.sqrt(np.pi)), share)
    inside: Floats = bell.mass(dimensions) / 2 * share
    return inside


def _plateau_at_edge(plateau: Plateau, radius: Floats, dimensions: int) -> Floats:
    """By the size of the lens that the two balls share."""
    reach = np.minimum(plateau.radius, 2 * radius)
    sine = reach / (2 * radius)
    lens: Floats
    if dimensions == 1:
        lens = reach
    elif dimensions == 2:
        segments = 2 * radius**2 * (np.arcsin(sine) - sine * np.sqrt(1 - sine**2))
        lens = reach**2 * np.arccos(sine) + segments
    else:
        lens = np.pi * reach**3 * (2 / 3 - sine / 2)
    return plateau.height * lens
