"""Compile a pulse-coupled network to C++ with Brian2, in the folder that holds network.npz.

This runs in an environment of its own, because Brian2 2.9 cannot import NumPy 2.4.
"""

import sys
from pathlib import Path

import brian2 as brian
import numpy as np

folder = Path(sys.argv[1])
network = np.load(folder / "network.npz")
jumps, unit = network["jumps"], brian.ms

brian.set_device("cpp_standalone", directory=None, build_on_run=False)
brian.defaultclock.dt = float(network["step"]) * unit
neurons = brian.NeuronGroup(
    len(jumps),
    "dv/dt = (2 - v) / (10 * ms) : 1 (unless refractory)",
    threshold="v >= 1",
    reset="v = 0",
    refractory=6.77 * unit,
    method="exact",
)
neurons.v = network["potentials"]
synapses = brian.Synapses(neurons, neurons, "jump : 1 (constant)", on_pre="v_post += jump")
synapses.connect()
synapses.jump = jumps.ravel()
spikes = brian.SpikeMonitor(neurons)
brian.run(float(network["duration"]) * unit)
brian.device.build(directory=str(folder / "project"), run=True, with_output=False)
np.savez(folder / "spikes.npz", times=spikes.t / unit, neurons=spikes.i[:])
