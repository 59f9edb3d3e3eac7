// The predictor of version 0.1, which its model files hold: grids nested one in another.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/errors.hpp"
#include "dynaclust/predict/lattice.hpp"
#include "dynaclust/runner.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

struct Patch {
  Lattice grid;
  Lattice rounding;  // The fit saw each row at its nearest node of this, unless it has only one.
  double bandwidth = 0;  // In cells.
  std::size_t first_cell = 0;
};

// A cell's target is a basin, kNone for noise, or a later patch, which this turns to and fro.
constexpr std::int32_t patch_target(std::int32_t patch) { return kNone - 1 - patch; }

struct Atlas {
  std::vector<Patch> patches;  // A row starts in the first.
  std::vector<std::int32_t> targets;
  std::vector<float> levels;  // The effective count in each cell.
  std::vector<float> floors;  // For each basin, the level at or below which a row is noise.

  // Throws if `place` could read outside the arrays or go round in circles.
  void validate() const;

  // Writes each row's basin and level. A row that is noise or not finite gets kNone.
  template <typename Coordinate>
  void place(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> row_levels,
             const Runner& runner) const;

  // For each row, 2^columns basins one bandwidth away along the diagonals, and the level in each.
  template <typename Coordinate>
  void surroundings(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> pulls,
                    const Runner& runner) const;
};

// Linear interpolation between the cells of `grid`, at a position in cells that lies within it.
template <int kColumns = kMostColumns>
inline float interpolate(const Lattice& grid, const float* cells, const double* position) {
  std::size_t stride = 1, step[kColumns];
  float share[kColumns];
  for (int axis = kColumns - 1; axis >= 0; stride *= grid.extent[axis--]) {
    const auto below = static_cast<std::int32_t>(position[axis]);
    cells += below * stride;
    share[axis] = static_cast<float>(position[axis] - below);
    step[axis] = below + 1 < grid.extent[axis] ? stride : 0;
  }
  float corners[1 << kColumns];
#pragma GCC unroll 8
  for (int corner = 0; corner < 1 << kColumns; ++corner) {
    std::size_t offset = 0;
    for (int axis = 0; axis < kColumns; ++axis) offset += (corner >> axis & 1) * step[axis];
    corners[corner] = cells[offset];
  }
#pragma GCC unroll 3
  for (int axis = kColumns - 1; axis >= 0; --axis) {
    for (int corner = 0; corner < 1 << axis; ++corner) {
      corners[corner] += share[axis] * (corners[corner + (1 << axis)] - corners[corner]);
    }
  }
  return corners[0];
}

}  // namespace dynaclust
