// A fit of many rows saw each at its nearest node of a lattice, so all the rows of a node share one
// place. This remembers it, and the later ones cost a look-up.
#pragma once

#include <atomic>
#include <vector>

#include "predict/descent.hpp"

namespace dynaclust {

class PlaceMemo {
 public:
  // Clearing an entry costs about a tenth of placing a row.
  static bool repays(const Atlas& atlas, std::size_t rows) {
    const auto& extent = atlas.patches[0].rounding.extent;
    const double nodes = double(extent[0]) * extent[1] * extent[2];
    return nodes > 1 && nodes <= kMostNodes && 2.0 * rows > nodes;
  }

  // Groups that were surveyed again have lattices of their own, and are not remembered.
  static bool suits(const Atlas& atlas) {
    std::size_t shared = 0;
    for (const Patch& patch : atlas.patches) shared += patch.rounding == atlas.patches[0].rounding;
    return 2 * shared > atlas.patches.size();
  }

  explicit PlaceMemo(const Atlas& atlas)
      : lattice_(atlas.patches[0].rounding), entries_(lattice_.size() + 1) {
    for (const Patch& patch : atlas.patches) {
      bool shared = patch.rounding == lattice_;
      for (int axis = 0; axis < kMostColumns; ++axis) {
        // Along an axis that is not rounded, only a grid that ignores it gives one place.
        shared &=
            lattice_.extent[axis] > 1 ? lattice_.scale[axis] > 0 : patch.grid.scale[axis] == 0;
      }
      on_lattice_.push_back(shared);
    }
  }

  // As Atlas::place, for the rows in [begin, end). Any number of threads may call it at once.
  template <int kColumns, typename Coordinate>
  void place(const Atlas& atlas, const Coordinate* values, std::size_t begin, std::size_t end,
             std::int32_t* basins, float* levels) {
    const auto nowhere = static_cast<std::int32_t>(entries_.size() - 1);
    for_each_row_batch(values, kColumns, begin, end, [&](const auto& batch, std::size_t first) {
      std::int32_t nodes[simd::kBatchRows];
      simd::kernels<simd::RowKernels>().nearest_nodes(batch, lattice_.origin.data(),
                                                      lattice_.scale.data(), lattice_.extent.data(),
                                                      kMargin, nowhere, nodes);
      if (recall(nodes, batch.size, basins + first, levels + first)) return;
      learn<kColumns>(atlas, values + first * kColumns, nodes, batch.size, basins + first,
                      levels + first);
    });
  }

 private:
  static constexpr double kMostNodes = 1 << 23;
  static constexpr double kMargin = 0.5;  // How far a row can be from its node, in nodes.
  static constexpr std::int32_t kUnknown = kNone - 1;

  // The level's bits, then the basin, arranged so that an entry of zero is unknown.
  using Entry = std::uint64_t;
  static Entry entry(std::int32_t basin, float level) {
    std::uint32_t bits;
    std::memcpy(&bits, &level, sizeof bits);
    return Entry{bits} << 32 | static_cast<std::uint32_t>(basin - kUnknown);
  }

  // Returns whether every place was known.
  bool recall(const std::int32_t* nodes, std::size_t size, std::int32_t* basins,
              float* levels) const {
    const std::atomic<Entry>* const entries = entries_.data();
    Entry found[simd::kBatchRows];
    for (std::size_t row = 0; row < size; ++row) {
      found[row] = entries[nodes[row]].load(std::memory_order_relaxed);
    }
    std::int32_t unknown = 0;
    for (std::size_t row = 0; row < size; ++row) {
      const auto basin = static_cast<std::int32_t>(found[row]);
      const auto level = static_cast<std::uint32_t>(found[row] >> 32);
      basins[row] = basin + kUnknown;
      std::memcpy(levels + row, &level, sizeof level);
      unknown |= basin == 0;
    }
    return !unknown;
  }

  template <int kColumns, typename Coordinate>
  void learn(const Atlas& atlas, const Coordinate* rows, const std::int32_t* nodes,
             std::size_t size, std::int32_t* basins, float* levels) {
    std::uint32_t missed[simd::kBatchRows];
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < size; ++row) {
      missed[count] = row;
      count += basins[row] == kUnknown;
    }
    Coordinate gathered[simd::kBatchRows * kColumns];
    for (std::size_t index = 0; index < count; ++index) {
      std::copy_n(rows + missed[index] * kColumns, kColumns, gathered + index * kColumns);
    }
    const Descent<kColumns, Coordinate> descent(atlas, gathered, count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint32_t row = missed[index];
      levels[row] = descent.level(index);
      basins[row] = descent.basin(index, levels[row]);
      const Patch& patch = descent.patch(index);
      if (std::size_t(nodes[row]) < lattice_.size() && on_lattice_[&patch - atlas.patches.data()] &&
          never_fades<kColumns>(patch.grid, gathered + index * kColumns)) {
        entries_[nodes[row]].store(entry(basins[row], levels[row]), std::memory_order_relaxed);
      }
    }
  }

  // Whether every row of this one's node is too near the grid for its level to fade.
  template <int kColumns, typename Coordinate>
  bool never_fades(const Lattice& grid, const Coordinate* row) const {
    double outside = 0;
    for (int axis = 0; axis < kColumns; ++axis) {
      if (lattice_.extent[axis] == 1) continue;
      const double position = grid.position(axis, row[axis]);
      const double spread = 2.01 * kMargin * grid.scale[axis] / lattice_.scale[axis];
      const double beyond =
          std::max({spread - position, position + spread - (grid.extent[axis] - 1), 0.0});
      outside += beyond * beyond;
    }
    return outside < kColumns;
  }

  Lattice lattice_;
  std::vector<std::atomic<Entry>>
      entries_;                   // The last is for rows off the lattice, and stays unknown.
  std::vector<char> on_lattice_;  // For each patch.
};

}  // namespace dynaclust
