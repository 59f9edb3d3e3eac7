// Loops over rows are compiled once for each number of columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "base/simd/dispatch.hpp"
#include "base/simd/row_kernels.hpp"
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

// Calls visit(batch, first) for the rows in [begin, end), in the form that the kernels take.
template <typename Coordinate, typename Visit>
void for_each_row_batch(const Coordinate* values, int columns, std::size_t begin, std::size_t end,
                        const Visit& visit) {
  const auto& kernels = simd::kernels<simd::RowKernels>();
  simd::RowBatch batch;
  for (std::size_t first = begin; first < end; first += simd::kBatchRows) {
    const std::size_t size = std::min(simd::kBatchRows, end - first);
    if constexpr (std::is_same_v<Coordinate, float>) {
      kernels.read_singles(values + first * columns, columns, size, batch);
    } else {
      kernels.read_doubles(values + first * columns, columns, size, batch);
    }
    visit(batch, first);
  }
}

}  // namespace dynaclust
