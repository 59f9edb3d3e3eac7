"""The paper's network: every neuron coupled to every other, by equations 2 and 3."""

from dataclasses import dataclass, replace

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.options import NetworkOptions, chosen
from dynaclust.methods.spiking.runs import Plan, Run, Trial, dynamics_of, run_trials


@dataclass(frozen=True)
class Setting:
    a: float
    b: float
    gamma: float
    gain: float
    balance: float


class DenseNetwork:
    def __init__(
        self, population: Population, some: Integers, options: NetworkOptions, job: Job
    ) -> None:
        self.options, self.job, self.masses = options, job, population.masses[some]
        self.distances, unit = population.distances(some, job)
        self.mean, self.deviation = _moments(self.distances, self.masses)
        usual = _usual_setting(options)
        a = self.mean + usual.a_in_deviations * self.deviation
        self.setting = Setting(
            a=chosen(options.a, a * unit) / unit,
            b=chosen(options.b, self.deviation * unit) / unit,
            gamma=chosen(options.gamma, usual.gamma),
            gain=chosen(options.gain, usual.gain),
            balance=chosen(
                options.balance, heuristics.NORMALISED_BALANCE if options.normalise else 1
            ),
        )

    def _settings(self, plan: Plan) -> list[Setting]:
        usual = self.setting
        if plan.count is not None and self.options.a == "auto":
            ranges = self._ranges(plan.count, plan.solutions or heuristics.RANGES)
            return [replace(usual, a=a) for a in ranges]
        if plan.solutions is None:
            return [usual]
        return [
            replace(
                usual,
                a=usual.a + a * heuristics.A_SPREAD * self.deviation,
                b=usual.b * heuristics.B_SPREAD**b,
                gamma=usual.gamma * heuristics.GAMMA_SPREAD**gamma,
                # Normalising would cancel b, so it acts on the gain instead.
                gain=usual.gain / heuristics.B_SPREAD**b if self.options.normalise else usual.gain,
            )
            for a, b, gamma in np.random.default_rng(plan.seed).uniform(-1, 1, (plan.solutions, 3))
        ]

    def _ranges(self, count: int, how_many: int) -> Floats:
        """Values of a around the distance within which a row finds one cluster's share of rows."""
        step = 1 + len(self.distances) // heuristics.LANDMARKS
        shares = np.minimum(np.geomspace(*heuristics.EXCITED_SHARES, how_many) / count, 1)
        return np.quantile(self.distances[::step, ::step], shares)

    def runs(self, plan: Plan) -> list[Run]:
        self.job.stage("spiking")
        trials: list[Trial] = [
            (
                _core.spiking.dense_network(
                    self.distances,
                    self.masses,
                    setting.a,
                    setting.b,
                    setting.gain,
                    bool(self.options.normalise),
                    setting.balance,
                    self.job.runner,
                ),
                dynamics_of(
                    self.options, setting.gain * setting.gamma, heuristics.DENSE_CYCLES, plan.record
                ),
                plan.seed_of(number),
            )
            for number, setting in enumerate(self._settings(plan))
        ]
        return [
            run
            if run.sharp
            else replace(run, groups=run.spikes.peaks(run.groups >= 0, heuristics.PEAK_WIDTH))
            for run in run_trials(trials, self.job)
        ]


def _usual_setting(options: NetworkOptions) -> heuristics.DenseSetting:
    if options.neuron == "continuous":
        return heuristics.CONTINUOUS
    if not options.one_spike:
        return heuristics.FREE_RUNNING
    return heuristics.NORMALISED if options.normalise else heuristics.PLAIN


def _moments(distances: Floats, masses: Floats) -> tuple[float, float]:
    """The mean and standard deviation over all pairs of rows."""
    shares, mean, square = masses / masses.sum(), 0.0, 0.0
    for rows in row_blocks(*distances.shape):
        block = distances[rows].astype(np.float64)
        mean += np.einsum("i,i", shares[rows], np.einsum("ij,j", block, shares))
        square += np.einsum("i,i", shares[rows], np.einsum("ij,ij,j->i", block, block, shares))
    return mean, float(np.sqrt(max(square - mean**2, 0))) or 1.0
