// Steepest descent on a grid.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dynaclust::simd {

struct GridKernels {
  // For cells in [begin, end): the neighbour to which `values` falls most steeply, the cell itself
  // if there is none, or -1 if its value is infinite. Of equal slopes the first wins. It may read
  // and write up to 15 cells past `end`.
  void (*steepest_descent)(const float* values, const std::int32_t* offsets,
                           const float* inverse_lengths, std::size_t neighbours, std::int32_t begin,
                           std::int32_t end, std::int32_t* lowest);
};

}  // namespace dynaclust::simd
