// How rows go down through the nested grids of an atlas.
#pragma once

#include <cmath>
#include <cstring>

#include "dynaclust/predict/atlas.hpp"
#include "rows/columns.hpp"

namespace dynaclust {

// A batch of rows moves down one grid at a time. Each row's steps wait on one another, but those of
// different rows do not, so each step is a short loop of its own, and no branch depends on where a
// row lies.
template <int kColumns, typename Coordinate>
class Descent {
 public:
  static constexpr std::size_t kMostRows = simd::kBatchRows;

  Descent(const Atlas& atlas, const Coordinate* rows, std::size_t size)
      : patches_(atlas.patches.data()),
        targets_(atlas.targets.data()),
        levels_(atlas.levels.data()),
        floors_(atlas.floors.empty() ? &kNoFloor : atlas.floors.data()),
        rows_(rows) {
    std::uint32_t moving[kMostRows];
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < size; ++row) {
      moving[count] = row;
      count += is_finite<kColumns>(rows + row * kColumns);
      patch_[row] = 0;
      target_[row] = patch_target(0);
    }
    while (count > 0) {
      std::size_t cells[kMostRows];
      for (std::size_t index = 0; index < count; ++index) enter(moving[index]);
      for (std::size_t index = 0; index < count; ++index) cells[index] = find_cell(moving[index]);
      for (std::size_t index = 0; index < count; ++index)
        target_[moving[index]] = targets_[cells[index]];
      std::size_t still = 0;
      for (std::size_t index = 0; index < count; ++index) {
        moving[still] = moving[index];
        still += target_[moving[index]] < kNone;
      }
      count = still;
    }
  }

  const Patch& patch(std::size_t row) const { return patches_[patch_[row]]; }

  // The basin of the row's cell, whatever its floor.
  std::int32_t target(std::size_t row) const { return std::max(target_[row], kNone); }

  float level(std::size_t row) const {
    if (target_[row] < kNone) return 0;  // It is not finite, and never moved.
    const Patch& last = patch(row);
    float level = interpolate<kColumns>(last.grid, levels_ + last.first_cell, position_[row]);
    double outside = 0;
    for (int axis = 0; axis < kColumns; axis += 2) {
      const Pair exact = position(last.grid, axis, pair(rows_ + row * kColumns, axis));
      const Pair beyond = exact - clamped(last.grid, axis, exact), squared = beyond * beyond;
      outside += squared[0];
      if (axis + 1 < kColumns) outside += squared[1];
    }
    // Rounding moves a training row by half a cell at most, so only new rows fade.
    if (outside > kColumns) {
      level *= static_cast<float>(std::exp(-outside / (2 * last.bandwidth * last.bandwidth)));
    }
    return level;
  }

  std::int32_t basin(std::size_t row, float level) const {
    const std::int32_t found = target(row);
    return found | (level > floors_[std::max(found, 0)] ? 0 : kNone);
  }

 private:
  static constexpr float kNoFloor = 0;

  // Two axes at once.
  using Pair = double __attribute__((vector_size(16)));

  template <typename Number>
  static Pair pair(const Number* values, int axis) {
    return Pair{double(values[axis]), axis + 1 < kColumns ? double(values[axis + 1]) : 0};
  }
  static Pair position(const Lattice& lattice, int axis, Pair value) {
    return (value - pair(lattice.origin.data(), axis)) * pair(lattice.scale.data(), axis);
  }
  static Pair clamped(const Lattice& lattice, int axis, Pair position) {
    const Pair last = pair(lattice.extent.data(), axis) - 1;
    const Pair above_first = position > 0 ? position : Pair{};
    return above_first < last ? above_first : last;
  }
  using Whole = std::int32_t __attribute__((vector_size(8)));
  static Whole nearest(Pair position) { return __builtin_convertvector(position + 0.5, Whole); }

  static Pair rounded(const Lattice& lattice, int axis, Pair value) {
    const Pair origin = pair(lattice.origin.data(), axis), scale = pair(lattice.scale.data(), axis);
    const Whole node = nearest(clamped(lattice, axis, position(lattice, axis, value)));
    const Pair on_node = scale > 0 ? origin + __builtin_convertvector(node, Pair) / scale : origin;
    return pair(lattice.extent.data(), axis) > 1 ? on_node : value;
  }

  void enter(std::size_t row) {
    patch_[row] = patch_target(target_[row]);
    const Lattice& rounding = patch(row).rounding;
    for (int axis = 0; axis < kColumns; axis += 2) {
      Pair value = pair(rows_ + row * kColumns, axis);
      if (rounding.size() > 1) value = rounded(rounding, axis, value);
      std::memcpy(&position_[row][axis], &value, sizeof value);
    }
  }

  std::size_t find_cell(std::size_t row) {
    const Patch& here = patch(row);
    std::size_t cell = 0;
    for (int axis = 0; axis < kColumns; axis += 2) {
      const Pair inside =
          clamped(here.grid, axis, position(here.grid, axis, pair(position_[row], axis)));
      std::memcpy(&position_[row][axis], &inside, sizeof inside);
      const Whole node = nearest(inside);
      cell = cell * here.grid.extent[axis] + node[0];
      if (axis + 1 < kColumns) cell = cell * here.grid.extent[axis + 1] + node[1];
    }
    return here.first_cell + cell;
  }

  const Patch* patches_;
  const std::int32_t* targets_;
  const float *levels_, *floors_;
  const Coordinate* rows_;
  std::int32_t patch_[kMostRows], target_[kMostRows];
  double position_[kMostRows][kColumns + kColumns % 2];
};

}  // namespace dynaclust
