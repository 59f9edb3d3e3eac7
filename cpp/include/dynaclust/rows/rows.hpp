// Rows of one to three columns.
#pragma once

#include <array>
#include <cstddef>

#include "dynaclust/errors.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

constexpr int kMostColumns = 3;

// Columns that the data lacks are zero.
using Point = std::array<double, kMostColumns>;

// One row after another. No weights means 1 for each.
template <typename Coordinate>
struct Rows {
  Span<const Coordinate> values;
  int columns;
  Span<const double> weights = {};

  std::size_t size() const { return values.size() / columns; }
  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  void check_weights() const {
    require(weights.empty() || weights.size() == size(), "there are ", weights.size(),
            " weights for ", size(), " rows");
  }
};

inline double squared_distance(const Point& a, const Point& b) {
  const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return x * x + y * y + z * z;
}

}  // namespace dynaclust
