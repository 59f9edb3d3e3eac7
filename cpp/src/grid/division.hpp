// What the field makes of one group of sites: either parts, each to be looked at on grids of its
// own, or clusters that divide no further.
#pragma once

#include <vector>

#include "grid/evidence.hpp"

namespace dynaclust {

// What a group is told by the group that it was part of.
struct Inheritance {
  Background background = {};
  bool seeks_background = true;  // If none was found in the whole, a part could only imagine one.
  bool isolated = false;
  bool afresh = true;          // The whole's grids were far too coarse for it.
  float significance = 0;      // Of the split that made it.
  double saddle = 0;           // Of that split, as weight in a unit of volume.
  bool has_holes = false;      // Spikes were cut out of it, and the rims are not clusters.
  bool in_vast_field = false;  // It is one of very many tiles.
  double work_share = 1;       // Its share of the data that the same grids served.
  int depth = 0;
};

struct Part {
  std::int32_t seed;  // The basin that it grows from.
  Inheritance inheritance;
  float floor = 0;  // The level at or below which a cluster's rows are noise.
};

struct Division {
  Lattice grid;
  double bandwidth = 0;  // Of `level`, in cells.
  std::vector<float> level;
  std::vector<std::int32_t> basins;  // For each cell.

  std::vector<Peak> peaks;  // For each basin, as are the next three.
  std::vector<std::int32_t> peak_cells;
  std::vector<std::int32_t> part_of;
  std::vector<bool> is_noise;
  std::vector<Join> joins;

  std::vector<Part> parts;
  bool is_final = false;               // The parts are clusters.
  bool is_arbitrary = false;           // The parts are tiles, and their edges say nothing.
  bool unresolved = false;             // There is structure finer than the finest grid.
  double claim_to_split = -Box::kFar;  // Should more clusters be wanted than the data supports.

  Division() = default;
  // Makes a part of each node, and uses up the landscape's cells.
  Division(Landscape& landscape, const Nodes& nodes, const Standard& standard,
           const Inheritance& of_each);

  // Replaces the parts by fewer: part i goes into `merged[into[i]]`.
  void merge_parts(const std::vector<std::int32_t>& into, std::vector<Part> merged);

  std::vector<std::int32_t> seeds() const;
  std::int32_t part_at(const Point& point) const {
    const std::int32_t basin = basins[grid.nearest(point.data())];
    return is_noise[basin] ? kNone : part_of[basin];
  }
  Point peak_of(std::int32_t basin) const { return grid.point(peak_cells[basin]); }
};

}  // namespace dynaclust
