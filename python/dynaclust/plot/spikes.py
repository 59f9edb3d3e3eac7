"""The spike raster."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dynaclust.base.arrays import NOISE, Integers, number_by_size
from dynaclust.base.palette import label_colours
from dynaclust.base.sampling import thinned
from dynaclust.model.spiking import Spikes, SpikingModel
from dynaclust.plot.style import INK, axes_or_new, fitted_state, label_axes

_MOST_NEURONS = 1500


def raster(model: object, *, cycles: float | None = 8, ax: Axes | None = None) -> Axes:
    """A tick for each spike, with the neurons in order of cluster, above the total activity.

    It shows the last `cycles` of the run, or all of it for None. The total activity is drawn on
    `ax.child_axes[0]`. Given only `spikes_`, each neuron's last volley stands for its cluster.
    """
    spikes, clusters, cycles_run = _run_of(model)
    end = float(spikes.times.max(initial=0)) or 1.0
    start = 0 if cycles is None else max(0, end * (1 - cycles / max(cycles_run, 1)))
    span = (start - 0.01 * (end - start), end + 0.01 * (end - start))

    order = np.argsort(np.where(clusters < 0, len(clusters), clusters), kind="stable")
    place = np.argsort(order)
    drawn = np.zeros(len(order), dtype=bool)
    drawn[thinned(len(order), _MOST_NEURONS)] = True
    shown = drawn[spikes.neurons] & (spikes.times >= start)
    neurons = spikes.neurons[shown]

    ax = axes_or_new(ax, (6, 4.4))
    height = float(np.clip(200 / drawn.sum(), 1.2, 12))
    colours = label_colours(clusters[neurons])
    style: dict[str, Any] = {"marker": "|", "linewidths": 1.4, "rasterized": len(neurons) > 5000}
    ax.scatter(spikes.times[shown], place[neurons], height**2, colours, **style)
    ax.set(xlim=span, ylim=(1.01 * len(order), -0.01 * len(order) - 1))
    label_axes(ax, "", "Neuron, in order of cluster")
    ax.tick_params(labelbottom=False)

    below = ax.inset_axes((0, -0.33, 1, 0.28), sharex=ax)
    counts, edges = np.histogram(spikes.times, 400, span)
    below.stairs(counts, edges, fill=True, color=INK, linewidth=0.4, edgecolor=INK)
    label_axes(below, "Time", "Spikes")
    return ax


def _run_of(model: object) -> tuple[Spikes, Integers, int]:
    """The spikes, each neuron's cluster and the number of cycles."""
    if not isinstance(model, Spikes):
        state = fitted_state(model, SpikingModel, "SpikingClustering")
        return state.spikes, state.clusters, state.cycles
    counts = np.bincount(model.neurons, minlength=1)
    last_volley = np.full(len(counts), NOISE)
    np.maximum.at(last_volley, model.neurons, model.volleys)
    return model, number_by_size(last_volley), int(counts.max())
