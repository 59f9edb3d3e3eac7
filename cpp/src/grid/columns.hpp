// Loops over rows are compiled once for each number of columns.
#pragma once

#include <cstddef>
#include <type_traits>

#include "dynaclust/errors.hpp"

namespace dynaclust {

constexpr std::size_t kRowsPerTask = 16384;

// Calls work(std::integral_constant<int, columns>).
template <typename Work>
void with_columns(int columns, const Work& work) {
  require(columns >= 1 && columns <= 3, "a grid takes one to three columns, not ", columns);
  if (columns == 1) work(std::integral_constant<int, 1>{});
  if (columns == 2) work(std::integral_constant<int, 2>{});
  if (columns == 3) work(std::integral_constant<int, 3>{});
}

template <int kColumns, typename Coordinate>
bool is_finite(const Coordinate* row) {
  Coordinate zero = 0;
  for (int axis = 0; axis < kColumns; ++axis) zero += row[axis] - row[axis];
  return zero == 0;
}

}  // namespace dynaclust
