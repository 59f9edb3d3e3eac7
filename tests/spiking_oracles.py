"""The spiking paper's equations, slowly and literally."""

import numpy as np

DEAD_TIME = 6.77


def pulses(distances, a, b, gain, normalise=False, balance=1.0):
    """Equation 2. Entry (i, j) is the jump in i's potential when j fires."""
    weights = (a - distances) / b
    np.fill_diagonal(weights, 0)
    positive, negative = np.maximum(weights, 0), np.maximum(-weights, 0)
    if normalise:
        for part in (positive, negative):
            means = part.mean(axis=1, keepdims=True)
            part /= np.where(means > 0, means, 1)
    return gain * (positive - balance * negative) / len(distances)


def event_spikes(jumps, inhibition, potentials, one_spike, count):
    """The first `count` spikes, as (time, neuron), with every potential updated at every event."""
    size, v, time, spikes = len(jumps), np.array(potentials, dtype=float), 0.0, []
    wakes, fired = np.zeros(size), np.zeros(size, dtype=bool)
    while len(spikes) < count:
        awake = wakes <= time
        ready = awake & ~(fired & one_spike)
        top = v[ready].max(initial=-np.inf)
        if top >= 1 - 1e-12:
            volley = np.flatnonzero(ready & (v == top))
            wakes[volley], v[volley], fired[volley] = time + DEAD_TIME, 0, True
            for neuron in volley:
                v += (wakes <= time) * (jumps[:, neuron] - inhibition / size)
                spikes.append((time, neuron))
            fired &= not fired.all()
            continue
        following = min(time + 10 * np.log(2 - top), wakes[~awake].min(initial=np.inf))
        v[awake] = 2 - (2 - v[awake]) * np.exp(-(following - time) / 10)
        time = following
    return spikes[:count]


def stepped_spikes(jumps, inhibition, potentials, step, until):
    """The two-variable neuron, driven by equation 3."""
    v, m = np.array(potentials, dtype=float), np.ones(len(jumps))
    was_active, spikes = np.zeros(len(jumps), dtype=bool), []
    for count in range(int(until / step)):
        active = m <= v
        spikes += [(count * step, neuron) for neuron in np.flatnonzero(active & ~was_active)]
        f = m * active
        current = 0.29 + jumps @ f - inhibition * f.mean()
        v, m = v + step * (-0.45 * v - 0.09 + 0.35 * m * v + m * current), m + step * ((m > v) - m)
        was_active = active
    return spikes


def correlation(solutions):
    """Equation 4."""
    size = len(solutions[0])
    return np.array(
        [
            [np.mean([i == j or s[i] == s[j] >= 0 for s in solutions]) for j in range(size)]
            for i in range(size)
        ]
    )


def inner_products(distances):
    """Equations 7 and 8."""
    e = -0.5 * distances**2
    return e - e.mean(axis=1)[:, None] - e.mean(axis=0)[None, :] + e.mean()
