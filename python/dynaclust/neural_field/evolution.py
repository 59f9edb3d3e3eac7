"""Running a field forward in time, through the core's Euler integrator."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from dynaclust._core import field as core
from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.model.lattice import Lattice
from dynaclust.neural_field import heuristics
from dynaclust.neural_field.state import FieldState


@dataclass(frozen=True)
class Evolution:
    """A field with its input on a grid. Each run starts again from time 0."""

    dynamics: core.Dynamics
    step: float
    tau: float
    lattice: Lattice
    input: Floats
    initial_state: Floats
    job: Job

    def states(self, times: Floats) -> Iterator[FieldState]:
        """Times between steps are interpolated, so no state depends on which others are wanted."""
        integrator, taken = self._integrator(), 0
        self.job.stage("evolving", len(times))
        for time in times:
            position = round(time / self.step, 6)
            for wanted in floor(position), ceil(position):
                while taken < wanted:
                    if taken + 1 > position:
                        before = integrator.state()
                    integrator.step(self.job.runner)
                    taken += 1
            u = integrator.state()
            if taken > position:
                u += np.float32(taken - position) * (before - u)
            self.job.advance()
            yield self._state(time, u)

    def settle(self, tolerance: float, end: float) -> tuple[FieldState, bool]:
        """The steady state, or else the state at `end`; and which it is."""
        integrator = self._integrator()
        self.job.stage("settling")
        steps = ceil(round(end / self.step, 6))
        window = max(heuristics.STEPS_PER_TAU, ceil(self.tau / self.step))
        u = integrator.state()
        for taken in range(window, steps + 1, window):
            jump = max(integrator.step(self.job.runner) for _ in range(window))
            before, u = u, integrator.state()
            drift, size = np.abs(u - before).max(), np.abs(u).max()
            flickers = drift <= heuristics.FLICKER_STEPS * jump <= heuristics.FLICKER_SIZE * size
            if flickers or drift <= tolerance * size:
                return self._state(taken * self.step, u), True
        for _ in range(steps % window):
            integrator.step(self.job.runner)
        return self._state(steps * self.step, integrator.state()), False

    def _integrator(self) -> core.Integrator:
        return core.Integrator(self.dynamics, self.input, self.initial_state)

    def _state(self, time: float, u: Floats) -> FieldState:
        if not np.isfinite(u).all():
            raise ValueError("the field overflowed: lower the gain, the amplitude or the weights")
        return FieldState(float(time), u, self.lattice)
