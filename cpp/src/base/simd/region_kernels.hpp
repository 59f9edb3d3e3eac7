// Between a row of cells and its runs of excited cells.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/simd/dispatch.hpp"

namespace dynaclust::simd {

// A run's edges are its first column and the column after its last.
struct RegionKernels {
  // Writes the edges of the runs above zero, at most size + 1, and returns how many there are.
  std::size_t (*find_edges)(std::int32_t* edges, const float* row, std::size_t size);
  // Fills each run with its label, and the rest of the row with -1.
  void (*paint_runs)(std::int32_t* row, std::size_t size, const std::int32_t* edges,
                     const std::int32_t* labels, std::size_t runs);
};

}  // namespace dynaclust::simd
