// The neural field on a graph: its ignition, and the competition between its regions.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"

namespace dynaclust::graph {

// Equation 2.6 from u = -1, with Heaviside firing and the kernel of equation 2.2: excitation along
// the links, less a constant inhibition. Returns when each neuron first fires, in units of tau.
std::vector<float> ignition_times(const Synapses& synapses, const std::vector<float>& input,
                                  float excitation, const Runner& runner);

// A neuron that fires before its nearest neighbours founds a basin. Any other joins the basin of
// the earlier neuron that excites it most.
Regions find_basins(const NeighbourLists& lists, const Synapses& synapses,
                    const std::vector<float>& times, const Runner& runner);

// Label propagation: a neuron moves to the region whose excitation of itself, over a power of its
// volume, gains most. Borders move to where links are few, and regions may empty. No neuron leaves
// its one of the `bounds`, each of which must hold whole regions.
void compete(const Synapses& synapses, const Regions& bounds, Regions& regions,
             const Runner& runner);

}  // namespace dynaclust::graph
