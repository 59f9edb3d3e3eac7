// Where regions lie, and merging them by that when links have no more to say.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust::graph {

struct Centre {
  std::vector<double> at;
  double mass = 0;
  double spread = 0;  // The mean squared distance from it.

  void add(Span<const float> point, double weight);
  void absorb(const Centre& other);
};

double squared_distance(const Centre& first, const Centre& second);

// Merges all the centres, the nearest pair first. A join's time is the distance between its sides.
// By Ward's rule, that is scaled by the root of their harmonic mean mass over the mean of all.
std::vector<Join> merge_centres(std::vector<Centre> centres, bool ward, const Runner& runner);

}  // namespace dynaclust::graph
