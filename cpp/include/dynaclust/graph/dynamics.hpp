// The neural field on a graph: its input, its ignition, and the competition between its regions.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"

namespace dynaclust::graph {

// What the distances say about each site.
struct Landscape {
  std::vector<float> reach;  // The mean distance to its nearest neighbours, for a unit of mass.
  std::vector<float> log_density;  // Smoothed over its links.
  std::vector<float> thinness;     // One over the number of dimensions that its neighbours fill.
  float dimension = 0;             // Of the data as a whole.

  Landscape at(const Indices& members) const;
};

Landscape survey(const Sites& sites, const Synapses& synapses, const Runner& runner);

// Equation 2.6 from u = -1, with Heaviside firing and the kernel of equation 2.2: excitation along
// the links, less a constant inhibition. Returns when each neuron first fires, in units of tau.
std::vector<float> ignition_times(const Synapses& synapses, const std::vector<float>& input,
                                  float excitation, const Runner& runner);

// A neuron that fires before its nearest neighbours founds a basin. Any other joins the basin of
// the earlier neuron that excites it most.
Regions find_basins(const NeighbourLists& lists, const Synapses& synapses,
                    const std::vector<float>& times, const Runner& runner);

// Each region is a layer of the field, and a neuron fires in the layer that excites it most, after
// each layer's inhibition of itself. Borders move to where links are few; regions may vanish.
void compete(const Synapses& synapses, Regions& regions, int sweeps, const Runner& runner);

// The weight onto each neuron from its own region.
std::vector<float> own_input(const Synapses& synapses, const Regions& regions,
                             const Runner& runner);

}  // namespace dynaclust::graph
