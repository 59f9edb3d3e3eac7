// The map from rows to the space of the cells, in which the bulk of the data fills the unit cube.
// Model files hold frames, so nothing in `place` may change.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "dynaclust/rows/census.hpp"

namespace dynaclust {

// A value that was rounded or clipped, and the interval that it stands for, all as placed.
struct Tie {
  double value, low, high;
};

struct Frame {
  static constexpr double kFarthest = 0x1p49;  // Strays are brought in to here.
  // No round number is a cell's edge, so that a change of units moves no row across one.
  static constexpr double kMargin = 0.0618033988749895;

  int dimensions = 1;
  std::array<int, kMostColumns> column{};  // Of each axis. Constant columns get no axis.
  Point origin{};                          // Of each column.
  double scale = 1;
  std::array<std::vector<Tie>, kMostColumns> ties;  // In rising order.

  // For a finite row. Tied values are dealt over their intervals by the row's hash, so that the
  // later stages see continuous data and equal rows still share a place.
  template <typename Coordinate>
  Point place(const Coordinate* row) const {
    const Point point = placed(row);
    return has_ties() ? untied(point) : point;
  }
  template <typename Coordinate>
  Point placed(const Coordinate* row) const {
    Point point{};
    for (int at = 0; at < dimensions; ++at) point[at] = placed(at, row[column[at]]);
    return point;
  }
  double placed(int number, double value) const { return axis(number).placed(value); }

  struct Axis {
    int column;
    double origin, scale;
    double placed(double value) const {
      return std::min(std::max((value - origin) * scale + kMargin, -kFarthest), kFarthest);
    }
  };
  Axis axis(int number) const { return {column[number], origin[column[number]], scale}; }
  bool has_ties() const { return ties[0].size() + ties[1].size() + ties[2].size() > 0; }

  Point untied(const Point& point) const;
  // The tie whose interval holds a placed coordinate, if any.
  const Tie* tie_around(int axis, double position) const;
  // Another place that the same row might have had.
  Point dealt_again(const Point& point, std::uint64_t deal) const;
  // The inverse of `place`.
  Point restore(const Point& point) const;

  void write(std::vector<double>& numbers) const;
  // Moves `numbers` past what it takes. Throws if they are no frame.
  static Frame read(Span<const double>& numbers);
};

}  // namespace dynaclust
