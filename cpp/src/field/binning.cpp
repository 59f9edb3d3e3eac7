#include "dynaclust/field/binning.hpp"

#include <cmath>
#include <vector>

#include "dynaclust/errors.hpp"

namespace dynaclust {
namespace {

constexpr std::size_t kTaskPoints = 32768;

template <int kDimensions, typename Coordinate>
void add_range(const Coordinate* points, const double* weights, std::size_t begin, std::size_t end,
               const GridFrame& frame, std::int64_t* counts) {
  // The shares along the axes multiply to exactly kUnitCount.
  constexpr int kBits = 24 / kDimensions;
  constexpr std::int64_t kWhole = std::int64_t{1} << kBits;
  double origin[kDimensions], scale[kDimensions], limit[kDimensions];
  std::int64_t strides[kDimensions], stride = 1;
  for (int axis = kDimensions - 1; axis >= 0; --axis) {
    const auto extent = static_cast<std::int64_t>(frame.shape.extent(axis));
    origin[axis] = frame.origin[axis];
    scale[axis] = kWhole / frame.cell[axis];
    limit[axis] = static_cast<double>((extent - 1) * kWhole + 1);
    strides[axis] = stride;
    stride *= extent;
  }

  for (std::size_t point = begin; point < end; ++point) {
    double positions[kDimensions];
    bool inside = true;
    for (int axis = 0; axis < kDimensions; ++axis) {
      positions[axis] = (points[point * kDimensions + axis] - origin[axis]) * scale[axis] + 0.5;
      inside &= (positions[axis] >= 0) & (positions[axis] < limit[axis]);
    }
    if (!inside) continue;

    std::int64_t cells[1 << kDimensions] = {0}, shares[1 << kDimensions] = {1};
    for (int axis = 0; axis < kDimensions; ++axis) {
      const auto position = static_cast<std::int64_t>(positions[axis]);
      const std::int64_t upper = position & (kWhole - 1);
      for (int corner = 0; corner < 1 << axis; ++corner) {
        cells[corner] += (position >> kBits) * strides[axis];
        // A point on the last cell's centre has no cell beyond it, and no share for one.
        cells[corner + (1 << axis)] = cells[corner] + (upper ? strides[axis] : 0);
        shares[corner + (1 << axis)] = shares[corner] * upper;
        shares[corner] *= kWhole - upper;
      }
    }
    for (int corner = 0; corner < 1 << kDimensions; ++corner) {
      counts[cells[corner]] +=
          weights ? std::llrint(weights[point] * static_cast<double>(shares[corner]))
                  : shares[corner];
    }
  }
}

}  // namespace

template <typename Coordinate>
void add_points(Span<const Coordinate> points, Span<const double> weights, const GridFrame& frame,
                Span<std::int64_t> counts, const Runner& runner) {
  const int dimensions = frame.shape.dimensions();
  const std::size_t size = points.size() / dimensions;
  frame.shape.require_cells(counts.size(), "the counts");
  require(size * dimensions == points.size(), "each point needs ", dimensions, " coordinates");
  require(weights.empty() || weights.size() == size, "there are ", weights.size(), " weights for ",
          size, " points");
  for (int axis = 0; axis < dimensions; ++axis) {
    require(frame.cell[axis] > 0, "a cell's size must be positive, not ", frame.cell[axis]);
  }
  double total = 0;
  for (const double weight : weights) total += std::abs(weight);
  require(total < 5e11, "the weights must be finite, with a sum below 5e11, not ", total);

  const auto add = dimensions == 1   ? add_range<1, Coordinate>
                   : dimensions == 2 ? add_range<2, Coordinate>
                                     : add_range<3, Coordinate>;
  const double* const point_weights = weights.empty() ? nullptr : weights.data();
  // Each further thread needs a grid of its own, which pays only if the points outnumber its cells.
  const std::size_t parts =
      std::min<std::size_t>(runner.threads(), 1 + size / std::max(counts.size(), 2 * kTaskPoints));
  std::vector<std::vector<std::int64_t>> spare_counts(parts - 1);
  runner.parallel_for(parts, [&](std::size_t part) {
    if (part) spare_counts[part - 1].resize(counts.size());
    std::int64_t* const own = part ? spare_counts[part - 1].data() : counts.data();
    const std::size_t end = size * (part + 1) / parts;
    for (std::size_t begin = size * part / parts; begin < end; begin += kTaskPoints) {
      add(points.data(), point_weights, begin, std::min(end, begin + kTaskPoints), frame, own);
      runner.poll();
    }
  });
  for (const std::vector<std::int64_t>& spare : spare_counts) {
    for (std::size_t cell = 0; cell < counts.size(); ++cell) counts[cell] += spare[cell];
  }
}

template void add_points(Span<const float>, Span<const double>, const GridFrame&,
                         Span<std::int64_t>, const Runner&);
template void add_points(Span<const double>, Span<const double>, const GridFrame&,
                         Span<std::int64_t>, const Runner&);

}  // namespace dynaclust
