#include "dynaclust/rows/cell_counts.hpp"

#include <cmath>

#include "rows/columns.hpp"

namespace dynaclust {

double CellCounts::centre(int axis, double value) const {
  const double position = (value - corner_[axis]) / sides_[axis];
  if (!(std::abs(position) < 0x1p51)) return value;  // It has no digits to round away.
  const auto whole = static_cast<std::int64_t>(position);
  return corner_[axis] + (whole - (position < whole) + 0.5) * sides_[axis];
}

template <typename Coordinate>
std::size_t CellCounts::add(const Rows<Coordinate>& rows, std::size_t most_cells,
                            const Runner& runner) {
  std::size_t row = 0;
  with_columns(rows.columns, [&](auto columns) {
    rows.check_weights();
    while (row < rows.size() && table_.size() <= most_cells) {
      Site sites[simd::kBatchRows]{};
      std::size_t count = 0;
      for (const auto end = std::min(row + simd::kBatchRows, rows.size()); row < end; ++row) {
        const Coordinate* const values = &rows.values[row * columns];
        Site& site = sites[count];
        for (int axis = 0; axis < columns; ++axis) site.point[axis] = centre(axis, values[axis]);
        site.weight = rows.weights.empty() ? 1 : rows.weights[row];
        count += is_finite<columns>(values) && site.weight > 0;
      }
      table_.add(sites, count);
      runner.poll();
    }
  });
  return row;
}

template <typename Coordinate>
std::size_t CellCounts::estimate_cells(const Rows<Coordinate>& rows) const {
  constexpr int kHalvings = 5;
  SiteTable sample;
  with_columns(rows.columns, [&](auto columns) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Point point{};
      for (int axis = 0; axis < columns; ++axis)
        point[axis] = centre(axis, rows.values[row * columns + axis]);
      const std::uint64_t hash = hash_of(point);
      if (hash >> (64 - kHalvings) == 0) sample.add({point, 1}, hash);
    }
  });
  return sample.size() << kHalvings;
}

template std::size_t CellCounts::estimate_cells(const Rows<float>&) const;
template std::size_t CellCounts::estimate_cells(const Rows<double>&) const;
template std::size_t CellCounts::add(const Rows<float>&, std::size_t, const Runner&);
template std::size_t CellCounts::add(const Rows<double>&, std::size_t, const Runner&);

}  // namespace dynaclust
