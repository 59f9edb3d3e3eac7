// What the field makes of one group of sites: either parts, each to be looked at on grids of its
// own, or clusters that divide no further.
#pragma once

#include <vector>

#include "dynaclust/grid/fit.hpp"
#include "grid/sites.hpp"

namespace dynaclust {

// What a group is told by the group that it was part of.
struct Inheritance {
  double background = 0;   // Weight in a unit of volume; 0 if none is known.
  double work_share = 1;   // Its share of all the data.
  float significance = 0;  // Of the split that made it.
  int depth = 0;
  bool inner = false;
};

struct Division {
  Lattice grid;
  double bandwidth = 0;  // Of `level`, in cells.
  std::vector<float> level;
  std::vector<std::int32_t> basins;  // For each cell.

  std::vector<Peak> peaks;  // For each basin, as is what follows.
  std::vector<std::int32_t> peak_cells;
  std::vector<std::int32_t> parts;
  std::vector<bool> is_noise;
  std::vector<Join> joins;

  std::vector<std::int32_t> seeds;  // For each part, as is what follows.
  std::vector<float> significance;
  std::vector<float> floors;  // The level at or below which a cluster's rows are noise.

  bool is_final = false;  // The parts are clusters.
  bool unresolved = false;
  bool zoom = false;
  double background = 0;
  double claim_to_split = -Box::kFar;  // Should more clusters be wanted than the data supports.
};

// With `must_split` it makes the most plausible split, significant or not.
Division divide(const Sites& sites, const Inheritance& inheritance, const GridOptions& options,
                bool must_split, const Runner& runner);

}  // namespace dynaclust
