#include "dynaclust/field/grid.hpp"

#include <algorithm>

#include "dynaclust/errors.hpp"

namespace dynaclust {

GridShape::GridShape(const std::vector<std::size_t>& extents)
    : dimensions_(static_cast<int>(extents.size())) {
  require(dimensions_ >= 1 && dimensions_ <= 3, "a grid has 1, 2 or 3 dimensions, not ",
          dimensions_);
  double cells = 1;
  for (const std::size_t extent : extents) cells *= static_cast<double>(extent);
  require(cells >= 1 && cells <= kMaxCells, "a grid has from 1 to ", kMaxCells, " cells, not ",
          cells);
  std::copy(extents.begin(), extents.end(), padded_.end() - dimensions_);
}

void GridShape::require_cells(std::size_t size, const char* name) const {
  require(size == cells(), name, " has ", size, " values, but the grid has ", cells(), " cells");
}

}  // namespace dynaclust
