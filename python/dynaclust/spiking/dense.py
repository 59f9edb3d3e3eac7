"""The paper's network: every neuron coupled to every other, by equations 2 and 3."""

from dataclasses import dataclass, replace

import numpy as np

from dynaclust import _core
from dynaclust.arrays import Floats, Integers
from dynaclust.distance_matrix import row_blocks
from dynaclust.runtime import Job
from dynaclust.spiking import heuristics
from dynaclust.spiking.neurons import Population
from dynaclust.spiking.options import NetworkOptions, chosen
from dynaclust.spiking.runs import Run, Trial, dynamics_of, run_trials, trial_seed
from dynaclust.spiking.ward import exactly, mean_distances, numbered


@dataclass(frozen=True)
class Setting:
    a: float
    b: float
    gamma: float
    gain: float
    balance: float


class DenseNetwork:
    def __init__(self, population: Population, options: NetworkOptions, job: Job) -> None:
        self.options, self.job, self.masses = options, job, population.masses
        self.distances, unit = population.distances(np.arange(len(population)), job)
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

    def cluster(self, count: int | None, seed: int) -> Run:
        """One run; or, for `count` clusters, the best of several with ever shorter excitation."""
        if count is None:
            return self._run([self.setting], seed, record=True)[0]
        settings = [self.setting]
        if self.options.a == "auto":
            settings = [replace(self.setting, a=a) for a in self._ranges(count)]
        runs = self._run(settings, seed, record=True)
        found = np.array([len(np.unique(run.groups)) for run in runs])
        enough = found[found >= count]
        nearest = np.flatnonzero(found == (enough.min() if len(enough) else found.max()))
        runs = [replace(runs[at], groups=self._exactly(count, runs[at])) for at in nearest]
        return min(runs, key=lambda run: self._spread_within(run.groups))

    def solutions(self, count: int | None, how_many: int, seed: int) -> list[Integers]:
        """Runs with a, b and γ drawn from around the usual setting."""
        centre = self.setting
        if count is not None:
            centre = replace(centre, a=float(np.median(self._ranges(count))))
        settings = [
            replace(
                centre,
                a=centre.a + a * heuristics.A_SPREAD * self.deviation,
                b=centre.b * heuristics.B_SPREAD**b,
                gamma=centre.gamma * heuristics.GAMMA_SPREAD**gamma,
                # Normalising would cancel b, so it acts on the gain instead.
                gain=centre.gain / heuristics.B_SPREAD**b
                if self.options.normalise
                else centre.gain,
            )
            for a, b, gamma in np.random.default_rng(seed).uniform(-1, 1, (how_many, 3))
        ]
        return [run.groups for run in self._run(settings, seed, record=False)]

    def _ranges(self, count: int) -> Floats:
        """Values of a around the distance within which a row finds one cluster's share of rows."""
        step = 1 + len(self.distances) // heuristics.LANDMARKS
        shares = np.minimum(np.geomspace(*heuristics.EXCITED_SHARES) / count, 1)
        return np.quantile(self.distances[::step, ::step], shares)

    def _run(self, settings: list[Setting], seed: int, record: bool) -> list[Run]:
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
                    self.options, setting.gain * setting.gamma, heuristics.DENSE_CYCLES, record
                ),
                trial_seed(seed, number),
            )
            for number, setting in enumerate(settings)
        ]
        return run_trials(trials, self.job)

    def _exactly(self, count: int, run: Run) -> Integers:
        return exactly(count, run.groups, self.distances, self.masses)

    def _spread_within(self, groups: Integers) -> float:
        groups = numbered(groups)
        within = np.diag(mean_distances(self.distances, groups, self.masses))
        return float(within @ np.bincount(groups, self.masses))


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
