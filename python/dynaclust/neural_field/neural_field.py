"""Amari's neural field with data as its input: equations 3.1 to 3.4."""

import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from math import prod
from numbers import Real
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from dynaclust._core import field as core
from dynaclust.base.arrays import Floats
from dynaclust.base.checks import check_above, check_number, given
from dynaclust.base.runtime import Job, running
from dynaclust.model.lattice import Lattice
from dynaclust.neural_field import heuristics
from dynaclust.neural_field.evolution import Evolution
from dynaclust.neural_field.kernels import Bell, Kernel
from dynaclust.neural_field.rows import weighty_rows, without_strays
from dynaclust.neural_field.state import FieldState, as_points

if TYPE_CHECKING:
    from dynaclust.neural_field.bubbles import BubbleRadii, Bubbles, Regime

MOST_STEPS = 10**7
MOST_VALUES = 2**29  # In all the states of one call: 2 GB.


@dataclass(frozen=True)
class NeuralField:
    """τ du/dt = -u + gain ∫ w(z - z') θ(u(z')) dz' + s(z) - h, in one to three dimensions.

    Parameters
    ----------
    kernel : DifferenceOfGaussians, GaussianMinusConstant or RectangularHat
        The interaction w, in the data's units.
    tau : float
        The time constant.
    h : float
        The resting level.
    gain : float, optional
        The factor on the lateral term. The paper has none, but at 1 its examples do not work. By
        default the kernel's excitatory term gets an integral of 40.
    input_sigma : float
        The σ of the Gaussian that each row adds to the input s; at least the default cell.
    amplitude : float
        That Gaussian's height. Equation 3.1 has 1 / N, with which nothing rises above h.
    initial_state : "input", float or callable
        u at time 0: s - h, a constant, or a function of an array of coordinates (last axis).
    steepness : float, optional
        Fire by the sigmoid 1 / (1 + exp(-steepness u)) in place of the Heaviside step.
    cell : float, optional
        The side of a grid cell. By default `input_sigma`, as far as the kernel and memory allow.
    time_step : float, optional
        Of Euler's method, at most tau. By default tau / 50.
    margin : float, optional
        How far the grid extends beyond the data. By default, far enough for the stable bubble.
    """

    kernel: Kernel
    tau: float = 0.1
    h: float = 0.05
    _: KW_ONLY
    gain: float | None = None
    input_sigma: float = 0.01
    amplitude: float = 1.0
    initial_state: Literal["input"] | float | Callable[[Floats], ArrayLike] = "input"
    steepness: float | None = None
    cell: float | None = None
    time_step: float | None = None
    margin: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, Kernel):
            raise TypeError(
                "kernel must be a DifferenceOfGaussians, GaussianMinusConstant or RectangularHat, "
                f"not {self.kernel!r}"
            )
        check_number("h", self.h, Real)
        check_above(0, tau=self.tau, input_sigma=self.input_sigma)
        check_above(0, **given(cell=self.cell, time_step=self.time_step, steepness=self.steepness))
        check_above(0, True, amplitude=self.amplitude, **given(gain=self.gain, margin=self.margin))
        start = self.initial_state
        if not (
            callable(start) or (start == "input" if isinstance(start, str) else np.isscalar(start))
        ):
            raise ValueError(
                f"initial_state must be 'input', a number or a function, not {start!r}"
            )
        if self.step > self.tau:
            raise ValueError(
                f"time_step={self.step:g} is unstable: it must be at most tau={self.tau:g}"
            )

    @property
    def step(self) -> float:
        """The time step in use."""
        return self.time_step or self.tau / heuristics.STEPS_PER_TAU

    def gain_in(self, dimensions: int) -> float:
        """The gain in use."""
        if dimensions not in (1, 2, 3):
            raise ValueError(f"dimensions must be 1, 2 or 3, not {dimensions!r}")
        default = heuristics.EXCITATION / self.kernel.terms()[0].mass(dimensions)
        return default if self.gain is None else self.gain

    def evolve(
        self,
        X: ArrayLike,
        times: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> list[FieldState]:
        """The state at each of the increasing times. Strays and rows with NaN are left out."""
        moments = self.checked_times(times)
        with running(n_jobs, verbose) as job:
            run = self.start(*self.shaping_rows(X, sample_weight), job)
            if len(moments) * prod(run.lattice.shape) > MOST_VALUES:
                raise ValueError(
                    f"{len(moments)} states of shape {run.lattice.shape} would take more than "
                    "2 GB: ask for fewer times or set a larger cell"
                )
            return list(run.states(moments))

    def steady_state(
        self,
        X: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        tolerance: float = 1e-4,
        max_time: float | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> FieldState:
        """The state once u moves, over a time tau, by less than `tolerance` times the largest |u|.

        A few cells that flicker on a region's edge do not count as movement. If no such state
        comes by `max_time`, by default 100 tau, this warns and returns the last one.
        """
        check_above(0, tolerance=tolerance, **given(max_time=max_time))
        (end,) = self.checked_times(max_time or heuristics.SETTLING_TAUS * self.tau)
        with running(n_jobs, verbose) as job:
            run = self.start(*self.shaping_rows(X, sample_weight), job)
            state, settled = run.settle(tolerance, end)
        if not settled:
            from sklearn.exceptions import ConvergenceWarning

            advice = "raise max_time or, if it oscillates, shorten time_step"
            message = f"the field is still changing at time {state.time:g}: {advice}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return state

    def G(self, radius: ArrayLike, dimensions: int = 2) -> Floats:
        """Equation 2.8, gain included."""
        return self.bubbles(dimensions).G(radius)

    def G_max(self, dimensions: int = 2) -> float:
        return self.bubbles(dimensions).G_max

    def G_inf(self, dimensions: int = 2) -> float:
        return self.bubbles(dimensions).G_inf

    def bubble_radii(self, dimensions: int = 2) -> "BubbleRadii":
        """The stable and the unstable solution of equation 2.9, G(R) = h."""
        return self.bubbles(dimensions).radii()

    def regime(self, dimensions: int = 2) -> "Regime":
        """By theorem 2: "monostable" (only rest), "bistable" (rest or a bubble) or "unbounded"."""
        return self.bubbles(dimensions).regime()

    def bubbles(self, dimensions: int = 2) -> "Bubbles":
        """All of the theory, with theorem 1's `solutions()`. It assumes Heaviside firing."""
        from dynaclust.neural_field.bubbles import Bubbles

        return Bubbles(self.kernel, self.gain_in(dimensions), self.h, dimensions)

    def checked_times(self, times: ArrayLike) -> Floats:
        moments = np.atleast_1d(np.asarray(times, dtype=float))
        in_order = moments.ndim == 1 and len(moments) and np.all(np.diff(moments) > 0)
        if not (in_order and moments[0] >= 0):
            raise ValueError("times must be one or more increasing numbers, from 0 on")
        if moments[-1] > MOST_STEPS * self.step:
            raise ValueError(
                f"time {moments[-1]:g} is more than {MOST_STEPS:,} steps of {self.step:g} away"
            )
        return moments

    def shaping_rows(self, X: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Floats, Floats]:
        """The rows that drive the field, with their weights."""
        points, weights = weighty_rows(as_points(X), sample_weight)
        reach = max(self.kernel.excitatory_range, self.input_sigma)
        return without_strays(points, weights, reach)

    def start(self, points: Floats, weights: Floats, job: Job) -> Evolution:
        lattice = self._lattice_around(points)
        # Tiny or huge weights are scaled by a power of two to fit the fixed-point counts.
        unit = 2.0 ** np.ceil(np.log2(np.clip(1, weights.sum() / 2**38, weights.mean())))
        origin = lattice.origin.tolist()
        counts = core.bin_points(
            points, weights / unit, lattice.shape, origin, lattice.cell, job.runner
        )
        density = unit / lattice.cell ** points.shape[1]
        # A default cell that had to grow takes the input with it, or the peaks would fall below h.
        sigma = self.input_sigma if self.cell else max(self.input_sigma, lattice.cell)
        blob = Bell(self.amplitude, sigma).on_grid(lattice.cell, points.shape[1], density)
        s = core.convolve(counts, core.Kernel([blob]), job.runner)
        kernel = self.kernel.on_grid(lattice.cell, s.ndim, self.gain_in(s.ndim))
        dynamics = core.Dynamics(kernel, self.h, self.tau, self.step, self.steepness or 0)
        return Evolution(dynamics, self.step, self.tau, lattice, s, self._at_first(s, lattice), job)

    def _at_first(self, s: Floats, lattice: Lattice) -> Floats:
        start = self.initial_state
        if isinstance(start, str):
            return s - np.float32(self.h)
        u = np.asarray(start(lattice.centres()) if callable(start) else start, np.float32)
        if u.shape not in [(), s.shape] or not np.isfinite(u).all():
            raise ValueError(f"initial_state must be finite, in the shape {s.shape}")
        return np.broadcast_to(u, s.shape)

    @np.errstate(over="ignore", invalid="ignore")  # An infinite extent is refused with the rest.
    def _lattice_around(self, points: Floats) -> Lattice:
        low, high = points.min(axis=0), points.max(axis=0)
        reach, dimensions = self.kernel.excitatory_range, points.shape[1]
        margin: float | Floats | None = self.margin
        if margin is None:
            bubble = self.bubble_radii(dimensions).stable or 0
            halo = heuristics.MARGIN_RANGES * max(reach, self.input_sigma)
            margin = halo + np.maximum(0, bubble - (high - low) / 2)
        low, high = low - margin, high + margin
        roomy = np.prod((high - low) ** (1 / dimensions)) / heuristics.CELLS ** (1 / dimensions)
        finest = min(self.input_sigma, reach / heuristics.FINE_CELLS_PER_RANGE)
        coarsest = reach / heuristics.LEAST_CELLS_PER_RANGE
        return Lattice.covering(low, high, self.cell or float(np.clip(roomy, finest, coarsest)))
