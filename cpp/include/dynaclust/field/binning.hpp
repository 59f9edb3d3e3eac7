// Points onto a grid: the data distribution of equation 3.1, without its 1 / N.
#pragma once

#include <array>
#include <cstdint>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// Where a grid lies. The centre of cell i along an axis is at origin[axis] + i * cell[axis].
struct GridFrame {
  GridShape shape;
  std::array<double, 3> origin;
  std::array<double, 3> cell;
};

// What a weight of 1 adds to the counts in all. A cell holds a weight of up to 5e11.
constexpr std::int64_t kUnitCount = std::int64_t{1} << 24;

// Shares each point's weight linearly among the cells around it, and adds that to `counts`. The
// sums are integers, so neither the order of the points nor their division into calls matters,
// and a whole weight equals that many copies. Points that are NaN or outside the outermost cells'
// centres are skipped. `points` holds one row after another; no weights means 1 for each.
template <typename Coordinate>
void add_points(Span<const Coordinate> points, Span<const double> weights, const GridFrame& frame,
                Span<std::int64_t> counts, const Runner& runner);

}  // namespace dynaclust
