// From basins to clusters: regions merge until they stand out, then split where they should.
#pragma once

#include <vector>

#include "dynaclust/graph/dynamics.hpp"
#include "dynaclust/graph/field.hpp"
#include "merging.hpp"

namespace dynaclust::graph {

// The ignited field, which every later stage reads.
struct Scene {
  const Sites& sites;
  const Settings& settings;
  const Runner& runner;
  Synapses synapses;
  Landscape land;
  std::vector<float> times;
  Regions basins;

  double whole() const { return static_cast<double>(synapses.size()); }
  bool is_large_enough(const Indices& members) const;
};

// Regions compete, and those that do not stand out merge, the smallest first, until all do.
Regions grow_clusters(const Scene& scene);

struct Division {
  Regions clusters;
  // The clusters cut further, where the evidence fell just short, and the merges that undo this.
  Regions pieces;
  std::vector<Merge> near_misses;
};

// A cluster among many neighbours leaks too much to stand out from them all, so each region is
// also cut in two, again and again, and the halves are judged against each other alone.
Division divide(const Scene& scene, Regions regions);

}  // namespace dynaclust::graph
