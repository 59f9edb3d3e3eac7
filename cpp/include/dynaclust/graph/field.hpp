// Clustering by the neural field on a neighbour graph, from neighbour lists to a merge tree.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust::graph {

struct Settings {
  double least_mass = 0;  // Of a cluster. With none, a few sites are enough.
  float bandwidth = 0;    // With none, each neuron has a length scale of its own.
  int rungs = 1;          // Runs on ever fewer neighbours, of which the most typical is kept.
  bool finest = false;    // Every site is a basin, so that the tree has every possible cut.
  bool lateral = true;    // Without it nothing excites or competes: for measuring what that earns.
};

struct Field {
  // For each site.
  Indices basins;
  std::vector<float> reach;    // The mean distance to its nearest neighbours.
  std::vector<float> horizon;  // The greatest reach in its cluster that is not noise; 0 if none.
  // For each basin.
  std::vector<float> births;
  std::vector<float> significance;  // Of its cluster.

  std::vector<Join> joins;    // A spanning tree of the basins, in order of time.
  Indices ranking;            // The first k of these basins seed the cut into k clusters.
  std::int32_t clusters = 0;  // The k that the data calls for.
};

Field evolve(const Sites& sites, const Settings& settings, const Runner& runner);

}  // namespace dynaclust::graph
