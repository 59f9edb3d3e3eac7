#include "grid/rung.hpp"

#include <cmath>

#include "dynaclust/field/convolution.hpp"
#include "dynaclust/predict/atlas.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {

using namespace heuristics;

namespace {

constexpr double kPi = 3.141592653589793;
// Linear binning widens a blur by this variance, and so does reading between the cells.
constexpr double kBinningVariance = 1.0 / 6;

double power(double base, int exponent) { return exponent ? base * power(base, exponent - 1) : 1; }

Point position_on(const Lattice& grid, const Point& point) {
  Point position;
  for (int axis = 0; axis < kMostColumns; ++axis)
    position[axis] = grid.clamped(axis, grid.position(axis, point[axis]));
  return position;
}

}  // namespace

GridShape shape_of(const Lattice& grid) {
  std::vector<std::size_t> extents;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (grid.scale[axis] > 0) extents.push_back(grid.extent[axis]);
  }
  return GridShape(extents.empty() ? std::vector<std::size_t>{1} : extents);
}

Rung::Rung(Counts binned, const Runner& runner) : Counts(std::move(binned)), shape(shape_of(grid)) {
  const int dimensions = shape.dimensions();
  kernel_width = std::sqrt(4 * kPi * (kBandwidthCells * kBandwidthCells + kBinningVariance));
  kernel_cells = power(kernel_width, dimensions);
  const auto own_level = [&](double sigma) {
    return kernel_cells /
           power(std::sqrt(2 * kPi * (sigma * sigma + 2 * kBinningVariance)), dimensions);
  };
  own = own_level(kBandwidthCells);
  level = blur(counts, shape, {kBandwidthCells, kernel_cells, 4}, runner);
  wide_level = blur(counts, shape, {2 * kBandwidthCells, kernel_cells, 3}, runner);

  occupied.resize(counts.size() + 1);
  std::size_t found = 0;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    occupied[found] = static_cast<std::int32_t>(cell);
    found += counts[cell] > 0;
  }
  occupied.resize(found);

  LevelHistogram histogram;
  double mass = 0, kernels = 0, gain = 0, chance = 0;
  for (const std::int32_t cell : occupied) {
    const float count = counts[cell], per_wide = 1 / wide_level[cell];
    histogram.add(level[cell], count);
    mass += count;
    kernels += count / level[cell];
    gain += count * (level[cell] * per_wide - 1);
    chance += (squares.empty() ? count : squares[cell]) * per_wide;
  }
  chance *= own - own_level(2 * kBandwidthCells);
  area = kernels;
  mass_with_few_neighbours =
      squares.empty() ? histogram.weight_in(
                            0, LevelHistogram::bin_of(static_cast<float>(own + kFewNeighbours)) + 1)
                      : mass;
  sparse = histogram.level_at(0.1 * mass);
  median = histogram.level_at(0.5 * mass);
  dense = histogram.level_at(0.9 * mass);
  sharpening = (gain - chance) / mass;
  clumping = (gain - chance) / chance;
}

double Rung::kernel_volume() const {
  double volume = kernel_cells;
  for (const double scale : grid.scale) volume /= scale > 0 ? scale : 1;
  return volume;
}

std::vector<float> Rung::level_on(const Lattice& other) const {
  std::vector<float> levels;
  levels.reserve(other.size());
  other.for_each_node([&](const Point& point) {
    levels.push_back(interpolate(grid, level.data(), position_on(grid, point).data()));
  });
  return levels;
}

double Rung::level_without(const Site& site) const {
  static const std::vector<double> taps = Gaussian{kBandwidthCells}.axis_weights();
  const Point position = position_on(grid, site.point);
  // Where a weight counts observations, only one of them is left out.
  double own_level = kernel_cells * (squares.empty() ? std::min(site.weight, 1.0) : site.weight);
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (grid.scale[axis] == 0) continue;
    const double share = position[axis] - static_cast<std::int32_t>(position[axis]);
    own_level *= taps[0] - 2 * share * (1 - share) * (taps[0] - taps[1]);
  }
  return std::max(interpolate(grid, level.data(), position.data()) - own_level, 0.0);
}

}  // namespace dynaclust
