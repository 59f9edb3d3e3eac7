// The weight in each cell of a lattice that has no bounds. Only cells that hold a row take room.
#pragma once

#include "dynaclust/rows/site_table.hpp"
#include "dynaclust/runner.hpp"

namespace dynaclust {

class CellCounts {
 public:
  // Along an axis whose side is 0, rows are not rounded.
  CellCounts(const Point& corner, const Point& sides) : corner_(corner), sides_(sides) {}

  // Returns how many rows it took: it stops soon after it has more than `most_cells`. Rows that are
  // not finite or have no weight count nowhere.
  template <typename Coordinate>
  std::size_t add(const Rows<Coordinate>& rows, std::size_t most_cells, const Runner& runner);

  // How many cells these rows alone would fill, from the cells whose hash is small.
  template <typename Coordinate>
  std::size_t estimate_cells(const Rows<Coordinate>& rows) const;

  // The cells' centres and weights.
  const std::vector<Site>& cells() const { return table_.sites(); }

 private:
  double centre(int axis, double value) const;

  Point corner_, sides_;
  SiteTable table_;
};

}  // namespace dynaclust
