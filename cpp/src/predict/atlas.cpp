#include "dynaclust/predict/atlas.hpp"

#include "predict/descent.hpp"

namespace dynaclust {
namespace {

// Calls visit(columns, descent, first, size) for batches of rows that have found their grids.
template <typename Coordinate, typename Visit>
void for_each_batch(const Atlas& atlas, const Rows<Coordinate>& rows, const Runner& runner,
                    const Visit& visit) {
  with_columns(rows.columns, [&](auto columns) {
    using Batch = Descent<columns, Coordinate>;
    runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t first = begin; first < end; first += Batch::kMostRows) {
        const std::size_t size = std::min(Batch::kMostRows, end - first);
        visit(columns, Batch(atlas, &rows.values[first * columns], size), first, size);
      }
    });
  });
}

template <typename Batch>
void write_places(const Batch& batch, std::size_t size, std::int32_t* basins, float* levels) {
  for (std::size_t row = 0; row < size; ++row) levels[row] = batch.level(row);
  for (std::size_t row = 0; row < size; ++row) basins[row] = batch.basin(row, levels[row]);
}

}  // namespace

void Atlas::validate() const {
  require(!patches.empty() && targets.size() == levels.size(), "the grids are incomplete");
  const auto patch_count = static_cast<std::int32_t>(patches.size());
  for (std::int32_t index = 0; index < patch_count; ++index) {
    const Patch& patch = patches[index];
    double cells = 1;
    for (const std::int32_t extent : patch.grid.extent) cells *= std::max(extent, 0);
    require(cells > 0 && cells + patch.first_cell <= targets.size(), "grid ", index,
            " has the wrong size");
    for (std::size_t cell = 0; cell < patch.grid.size(); ++cell) {
      const std::int32_t target = targets[patch.first_cell + cell];
      const bool valid = target < kNone
                             ? patch_target(target) > index && patch_target(target) < patch_count
                             : target < static_cast<std::int32_t>(floors.size());
      if (!valid) require(false, "a cell of grid ", index, " leads nowhere");
    }
  }
}

template <typename Coordinate>
void Atlas::place(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> row_levels,
                  const Runner& runner) const {
  for_each_batch(*this, rows, runner, [&](auto, const auto& batch, auto first, auto size) {
    write_places(batch, size, &basins[first], &row_levels[first]);
  });
}

template <typename Coordinate>
void Atlas::surroundings(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> pulls,
                         const Runner& runner) const {
  for_each_batch(*this, rows, runner, [&](auto columns, const auto& batch, auto first, auto size) {
    constexpr int kCorners = 1 << columns;
    for (std::size_t row = first; row < first + size; ++row) {
      const Patch& patch = batch.patch(row - first);
      double corners[kCorners * columns];
      for (int axis = 0; axis < columns; ++axis) {
        const double scale = patch.grid.scale[axis],
                     reach = scale > 0 ? patch.bandwidth / scale : 0;
        for (int corner = 0; corner < kCorners; ++corner) {
          corners[corner * columns + axis] =
              rows.values[row * columns + axis] + (corner >> axis & 1 ? reach : -reach);
        }
      }
      write_places(Descent<columns, double>(*this, corners, kCorners), kCorners,
                   &basins[row * kCorners], &pulls[row * kCorners]);
    }
  });
}

template void Atlas::place(const Rows<float>&, Span<std::int32_t>, Span<float>,
                           const Runner&) const;
template void Atlas::place(const Rows<double>&, Span<std::int32_t>, Span<float>,
                           const Runner&) const;
template void Atlas::surroundings(const Rows<float>&, Span<std::int32_t>, Span<float>,
                                  const Runner&) const;
template void Atlas::surroundings(const Rows<double>&, Span<std::int32_t>, Span<float>,
                                  const Runner&) const;

}  // namespace dynaclust
