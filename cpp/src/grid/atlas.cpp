#include "dynaclust/grid/atlas.hpp"

#include <cmath>

#include "grid/columns.hpp"

namespace dynaclust {
namespace {

struct Spot {
  const Patch* patch;
  std::int32_t basin;
  float level;
};

template <int kColumns, typename Coordinate>
Spot locate(const Atlas& atlas, const Coordinate* row, std::size_t first_patch = 0) {
  const Patch* patch = &atlas.patches[first_patch];
  if (!is_finite<kColumns>(row)) return {patch, kNone, 0};
  for (;;) {
    double position[kColumns], outside = 0;
    std::size_t cell = 0;
    for (int axis = 0; axis < kColumns; ++axis) {
      const Lattice &grid = patch->grid, &rounding = patch->rounding;
      double exact = grid.position(axis, row[axis]);
      const double beyond = exact - grid.clamped(axis, exact);
      outside += beyond * beyond;
      if (rounding.extent[axis] > 1) {
        exact = grid.position(axis, rounding.value(axis, rounding.nearest(axis, row[axis])));
      }
      position[axis] = grid.clamped(axis, exact);
      cell = cell * grid.extent[axis] + static_cast<std::int32_t>(position[axis] + 0.5);
    }
    const std::int32_t target = atlas.targets[patch->first_cell + cell];
    if (target < kNone) {
      patch = &atlas.patches[patch_target(target)];
      continue;
    }
    float level = interpolate<kColumns>(patch->grid, &atlas.levels[patch->first_cell], position);
    // Rounding moves a training row by half a cell at most, so only new rows fade.
    if (outside > kColumns) {
      level *= static_cast<float>(std::exp(-outside / (2 * patch->bandwidth * patch->bandwidth)));
    }
    return {patch, target != kNone && level > atlas.floors[target] ? target : kNone, level};
  }
}

// Calls visit(columns, index, row) for every row.
template <typename Coordinate, typename Visit>
void for_each_row(const Rows<Coordinate>& rows, const Runner& runner, const Visit& visit) {
  with_columns(rows.columns, [&](auto columns) {
    runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        visit(columns, row, rows.values.data() + row * columns);
      }
    });
  });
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

std::int32_t Atlas::basin_at(const Point& point, std::size_t patch) const {
  return locate<kMostColumns>(*this, point.data(), patch).basin;
}

template <typename Coordinate>
void Atlas::place(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> row_levels,
                  const Runner& runner) const {
  for_each_row(rows, runner, [&](auto columns, std::size_t index, const Coordinate* row) {
    const Spot spot = locate<columns>(*this, row);
    basins[index] = spot.basin;
    row_levels[index] = spot.level;
  });
}

template <typename Coordinate>
void Atlas::surroundings(const Rows<Coordinate>& rows, Span<std::int32_t> basins, Span<float> pulls,
                         const Runner& runner) const {
  for_each_row(rows, runner, [&](auto columns, std::size_t index, const Coordinate* row) {
    const Patch& patch = *locate<columns>(*this, row).patch;
    for (int corner = 0; corner < 1 << columns; ++corner) {
      Point shifted{};
      for (int axis = 0; axis < columns; ++axis) {
        const double scale = patch.grid.scale[axis],
                     reach = scale > 0 ? patch.bandwidth / scale : 0;
        shifted[axis] = row[axis] + (corner >> axis & 1 ? reach : -reach);
      }
      const Spot spot = locate<columns>(*this, shifted.data());
      basins[(index << columns) + corner] = spot.basin;
      pulls[(index << columns) + corner] = spot.level;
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
