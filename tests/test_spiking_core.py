"""The simulator against literal versions of its equations."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import spiking_oracles as oracles
from dynaclust import _core
from dynaclust.model.spiking import Spikes

core, RUNNER = _core.spiking, _core.Runner()


def clumps(size, seed, count=3, spread=0.3):
    points = np.random.default_rng(seed).normal(size=(size, 2)) * spread
    angles = 2 * np.pi * np.arange(size) / count
    points += np.column_stack([np.cos(angles), np.sin(angles)])
    return cdist(points, points).astype(np.float32)


def dense(distances, gain, normalise=False, balance=1.0):
    masses = np.ones(len(distances))
    return core.dense_network(distances, masses, 1.0, 0.5, gain, normalise, balance, RUNNER)


def sparse(jumps):
    links = csr_array(jumps.T)
    return core.sparse_network(links.indptr, links.indices, links.data, np.ones(len(jumps)))


def simulate(network, potentials, inhibition, one_spike=True, cycles=4, **options):
    dynamics = core.Dynamics(inhibition, one_spike, cycles, **options)
    groups, _, period, _, raster = core.simulate(network, dynamics, potentials, RUNNER)
    return groups, period, Spikes(*raster)


def assert_same_spikes(spikes, expected, tolerance):
    times, neurons = np.transpose(expected)
    np.testing.assert_array_equal(spikes.neurons, neurons)
    np.testing.assert_allclose(spikes.times, times, atol=tolerance)


@pytest.mark.parametrize("one_spike", [True, False])
@pytest.mark.parametrize("normalise", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_dense_spikes_are_those_of_the_literal_network(seed, normalise, one_spike):
    size, gain = 37 + 9 * seed, [0.5, 1.0, 3.0, 8.0][seed]
    distances, potentials = clumps(size, seed), np.random.default_rng(seed).random(size)
    network = dense(distances, gain, normalise, 0.7)
    spikes = simulate(network, potentials, 0.3 * gain, one_spike, cycles=3)[2]
    jumps = oracles.pulses(distances.astype(float), 1.0, 0.5, gain, normalise, 0.7)
    expected = oracles.event_spikes(jumps, 0.3 * gain, potentials, one_spike, len(spikes))
    assert len(spikes) >= 2 * size
    assert_same_spikes(spikes, expected, 1e-3)


@pytest.mark.parametrize("one_spike", [True, False])
@pytest.mark.parametrize("size", [1, 2, 16, 17, 90, 300])
def test_sparse_spikes_are_those_of_the_literal_network(size, one_spike):
    random = np.random.default_rng(size)
    jumps = (random.random((size, size)) * (random.random((size, size)) < 4 / size)).astype("f4")
    potentials = random.random(size)
    spikes = simulate(sparse(jumps), potentials, 2.0, one_spike)[2]
    expected = oracles.event_spikes(jumps.astype(float), 2.0, potentials, one_spike, len(spikes))
    assert_same_spikes(spikes, expected, 1e-6)


def test_stepped_spikes_are_those_of_the_literal_equations():
    distances, potentials = clumps(30, 0), np.random.default_rng(0).random(30)
    spikes = simulate(dense(distances, 1.0), potentials, 0.5, False, continuous=True, step=0.02)[2]
    jumps = oracles.pulses(distances.astype(float), 1.0, 0.5, 1.0)
    expected = oracles.stepped_spikes(jumps, 0.5, potentials, 0.02, spikes.times[-1] + 0.03)
    assert len(spikes) >= 60
    assert_same_spikes(spikes, expected, 1e-9)


@pytest.mark.parametrize("pulse", [0.0, 0.2])
def test_the_event_driven_neuron_is_the_limit_of_the_continuous_one(pulse):
    """The same period alone, and nearly the same advance from another neuron's spike."""
    network = sparse(np.array([[0, 0], [pulse, 0]]))
    exact, stepped = (
        simulate(network, [0.9, 0.0], 0, False, cycles=2, continuous=continuous, step=0.001)[2]
        for continuous in (False, True)
    )
    periods = [np.diff(spikes.times[spikes.neurons == 0])[0] for spikes in (exact, stepped)]
    np.testing.assert_allclose(periods, 13.70, atol=0.02)
    advances = [
        10 * np.log(2) - spikes.times[spikes.neurons == 1][0] for spikes in (exact, stepped)
    ]
    assert advances[0] == pytest.approx(advances[1], rel=0.15, abs=0.01)
    assert (advances[0] > 1) == (pulse > 0)


@pytest.mark.parametrize("continuous", [False, True])
def test_both_neurons_segment_the_same_clusters(continuous):
    network, potentials = dense(clumps(90, 1, spread=0.1), 2.0), np.random.default_rng(1).random(90)
    groups, period, spikes = simulate(network, potentials, 1.0, False, 100, continuous=continuous)
    assert period > 0
    assert adjusted_rand_score(np.arange(90) % 3, spikes.peaks(groups >= 0, 0.8)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_avalanches_do_not_depend_on_the_order_of_the_neurons(seed):
    random = np.random.default_rng(seed)
    distances, order = clumps(80, seed, spread=0.6), random.permutation(80)
    potentials = random.integers(0, 6, 80) / 6  # With ties.
    jumps = (distances < 0.5) / 4
    for build, matrix in ((lambda d: dense(d, 20.0, True), distances), (sparse, jumps)):
        groups = simulate(build(matrix), potentials, 6.0)[0]
        shuffled = simulate(build(matrix[np.ix_(order, order)]), potentials[order], 6.0)[0]
        np.testing.assert_array_equal(shuffled, groups[order])


def test_rounding_under_strong_inhibition_merges_no_clusters():
    truth = np.arange(400) % 200
    network = dense(2.0 * (truth[:, None] != truth), 5000.0)
    groups = simulate(network, np.random.default_rng(0).random(400), 0)[0]
    assert adjusted_rand_score(truth, groups) == 1


def test_a_run_stops_at_its_period_or_at_its_bound():
    network, potentials = dense(clumps(60, 0, spread=0.1), 30.0), np.linspace(0, 1, 60)
    _, period, spikes = simulate(network, potentials, 0, cycles=50)
    assert (period, len(spikes)) == (1, 120)
    assert simulate(network, potentials, 0, cycles=1)[1] == 0


def test_ensembles_are_the_same_for_any_threads_and_instruction_set():
    network = dense(clumps(203, 0, spread=0.8), 3.0, True)
    trials = [(network, core.Dynamics(1.0, True, 5), seed) for seed in range(6)]
    results = []
    for isa in _core.supported_isas():
        _core.use_isa(isa)
        for threads in (1, 2):
            runs = core.run_ensemble(trials, (0, 0), _core.Runner(threads))
            results.append([run[-1][0].tobytes() + run[0].tobytes() for run in runs])
    assert len(set(results[0])) == 6
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    ("starts", "targets", "pulses", "message"),
    [
        ([0, 1, 2], [1, 2], [1, 1], "does not exist"),
        ([0, 3, 2], [1, 0], [1, 1], "compressed rows"),
        ([0, 1, 2], [1, 0], [1, -1], "not negative"),
        ([0, 1, 2], [1, 0], [1, np.nan], "finite"),
    ],
)
def test_a_malformed_network_is_refused(starts, targets, pulses, message):
    with pytest.raises(ValueError, match=message):
        core.sparse_network(starts, targets, pulses, np.ones(2))
