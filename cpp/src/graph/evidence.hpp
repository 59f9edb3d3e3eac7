// Whether a region is a cluster, or only a piece of a cloud.
//
// Let excitation retreat from a region's border towards its heart, and add up the links that cross
// its front. In one smooth cloud that sum only falls. A cluster's front is wider halfway in, its
// girth, than at the border, its leak.
#pragma once

#include <vector>

#include "dynaclust/graph/dynamics.hpp"

namespace dynaclust::graph {

struct Profile {
  double volume = 0;  // The weight of all links onto its neurons.
  double leak = 0;
  double girth = 0;     // Left at 0 where the leak is so large that no girth could matter.
  double thinness = 0;  // The mean over its neurons.
  // The log of its summit's density over that of the densest neuron on its border. NaN, which
  // passes no comparison, if it has no border or the data has many dimensions.
  double prominence = 0;
};

std::vector<Profile> profile_regions(const Synapses& synapses, const Regions& regions,
                                     const Landscape& land, const Runner& runner);

// Girth over leak in standard deviations, were both Poisson counts of neurons.
float significance(const Profile& region);

// Positive if the region stands out from everything around it, in a graph of this whole volume.
double evidence_of_region(const Profile& region, double whole);

// Positive if two halves of a region, profiled with no links but its own, are two clusters.
double evidence_of_split(const Profile& first, const Profile& second, double whole);

}  // namespace dynaclust::graph
