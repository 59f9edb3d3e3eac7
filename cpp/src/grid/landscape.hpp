// The field run on one rung: when each cell ignites, its basin, and how the basins merge.
#pragma once

#include <vector>

#include "dynaclust/hierarchy/merge_tree.hpp"
#include "grid/rung.hpp"

namespace dynaclust {

// What decides whether a node of the tree is a cluster, at the moment that it merges.
struct Relief {
  float body = 0;      // The level at which half of it holds together.
  float saddle = 0;    // The level at which it merges.
  float valley = 0;    // The length of the valley along which it does, in kernels.
  float thinness = 1;  // Its level over its wide level: 2 for a curve in a plane, 1 for a patch.
  float lump = 1;      // The weight of one of its observations.
};

struct Landscape {
  const Rung* rung = nullptr;
  std::vector<float> times;
  std::vector<std::int32_t> basins;  // kNone where no data is within the blur's reach.
  std::vector<std::int32_t> peak_cells;
  MergeTree tree;
  std::vector<Relief> reliefs;  // For each node.

  // `lateral_gain` scales the lateral interaction.
  Landscape(const Rung& source, double lateral_gain, const Runner& runner);

  // Gives each empty cell to the nearest basin, and returns a spanning tree in which regions that
  // never met are joined last, the closest first.
  std::vector<Join> fill_gaps();
};

}  // namespace dynaclust
