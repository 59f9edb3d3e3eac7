// The field run on one rung: when each cell ignites, its basin, and how the basins merge.
#pragma once

#include <vector>

#include "dynaclust/tree/merge_tree.hpp"
#include "grid/rung.hpp"

namespace dynaclust {

struct BorderSums {
  float level = 0, wide = 0;
};

// Every pair of basins that touch: their earliest join, and the levels summed along the border.
struct Borders {
  std::vector<Join> joins;
  std::vector<BorderSums> sums;
};

// What decides whether a node of the tree is a cluster, at the moment that it merges.
struct Relief {
  float body = 0;      // The level at which half of it holds together.
  float saddle = 0;    // The level at which it merges.
  float valley = 0;    // The length of the valley along which it does, in kernels.
  float thinness = 1;  // Its level over its wide level: 2 for a curve in a plane, 1 for a patch.
  float lump = 1;      // The weight of one of its observations.
  float wide = 0;      // Its mean wide level.

  // Sets `valley` for this border.
  void face(const BorderSums& border, const Rung& rung);
};

struct Landscape {
  const Rung* rung = nullptr;
  std::vector<float> times;
  std::vector<std::int32_t> basins;  // kNone where no data is within the blur's reach.
  std::vector<std::int32_t> peak_cells;
  Borders borders;
  MergeTree tree;
  std::vector<Relief> reliefs;  // For each node.

  // `lateral_gain` scales the lateral interaction.
  Landscape(const Rung& source, double lateral_gain, const Runner& runner);

  // Gives each empty cell to the nearest basin, and returns a spanning tree in which regions that
  // never met are joined last, the closest first.
  std::vector<Join> fill_gaps();
};

}  // namespace dynaclust
