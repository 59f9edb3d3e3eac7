// The data as the field sees it. Copies, rounding and weights are settled here, once.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "dynaclust/rows/survey.hpp"

namespace dynaclust {

// A distinct row, a share of a much repeated rounded one, or a cell in which the rows lie evenly.
struct WeighedSite {
  static constexpr std::int16_t kExact = std::numeric_limits<std::int16_t>::max();

  Point point;
  double weight;                // The user's.
  float mass = 0;               // What the field is shown, in observations.
  float rows = 0;               // The same before any cap.
  float variance = 0;           // Of the mass, from one sample to the next.
  std::int16_t depth = kExact;  // Of the cell that it stands for.
  std::int16_t parting = 0;     // The least depth at which the site before it is in another cell.
};

struct Sites {
  Frame frame;
  Cube root;
  Box bulk;         // As placed.
  double unit = 1;  // The user's weight of one observation.
  std::optional<int> asked_depth;
  // In the order of the cells, so that each cell at each depth is a run of them.
  std::vector<WeighedSite> all;

  static bool near_bulk(const Point& point) { return Box{{-1, -1, -1}, {2, 2, 2}}.holds(point); }
};

// `read_rows` adds every row to the survey that it is given. If `cell_side` is positive for the
// number of axes, it becomes the side of the cells at `asked_depth`, and no site stands for more.
Sites read_sites(const std::function<void(Survey&)>& read_rows,
                 const std::function<double(int dimensions)>& cell_side, const Runner& runner);

// Puts sites in the order of the cells, folds equal ones, and finds where each parts from the last.
void sort_into_cells(std::vector<WeighedSite>& sites, const Cube& root, int dimensions);

}  // namespace dynaclust
