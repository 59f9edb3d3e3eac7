// Evenly spaced positions, to which the rows of a large table are rounded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace dynaclust {

constexpr int kMostColumns = 3;

// Columns that the data lacks are zero.
using Point = std::array<double, kMostColumns>;
using Extents = std::array<std::int32_t, kMostColumns>;

// Node i of an axis lies at origin + i / scale. An axis of scale 0 has one node and is ignored.
struct Lattice {
  Point origin{};
  Point scale{};
  Extents extent{1, 1, 1};

  bool operator==(const Lattice& other) const {
    return origin == other.origin && scale == other.scale && extent == other.extent;
  }
  std::size_t size() const { return std::size_t(extent[0]) * extent[1] * extent[2]; }
  double position(int axis, double value) const { return (value - origin[axis]) * scale[axis]; }
  double value(int axis, std::int32_t node) const {
    return scale[axis] > 0 ? origin[axis] + node / scale[axis] : origin[axis];
  }

  // The nearest position between the first node and the last. NaN gives 0.
  double clamped(int axis, double position) const {
    const double last = extent[axis] - 1, above_first = position > 0 ? position : 0;
    return above_first < last ? above_first : last;
  }

  std::int32_t nearest(int axis, double value) const {
    return static_cast<std::int32_t>(clamped(axis, position(axis, value)) + 0.5);
  }

  template <int kColumns = kMostColumns, typename Coordinate>
  std::size_t nearest(const Coordinate* row) const {
    std::size_t node = 0;
    for (int axis = 0; axis < kColumns; ++axis) {
      node = node * extent[axis] + nearest(axis, row[axis]);
    }
    return node;
  }

  // Calls visit(point) for each node, in order.
  template <typename Visit>
  void for_each_node(const Visit& visit) const {
    std::vector<double> values[kMostColumns];
    for (int axis = 0; axis < kMostColumns; ++axis) {
      for (std::int32_t node = 0; node < extent[axis]; ++node)
        values[axis].push_back(value(axis, node));
    }
    for (const double x : values[0]) {
      for (const double y : values[1]) {
        for (const double z : values[2]) visit(Point{x, y, z});
      }
    }
  }

  Point point(std::size_t node) const {
    Point found;
    for (int axis = kMostColumns - 1; axis >= 0; node /= extent[axis--]) {
      found[axis] = value(axis, static_cast<std::int32_t>(node % extent[axis]));
    }
    return found;
  }
};

}  // namespace dynaclust
