// Merging regions by where they lie, for when links have no more to say.
#pragma once

#include <vector>

#include "merging.hpp"

namespace dynaclust::graph {

template <typename Point>
double squared_distance(const Point& first, const Point& second) {
  double sum = 0;
  for (std::size_t axis = 0; axis < first.size(); ++axis) {
    const double gap = double{first[axis]} - second[axis];
    sum += gap * gap;
  }
  return sum;
}

struct Centre {
  std::vector<double> at;
  double mass = 0;

  void absorb(const Centre& other);
};

// Merges all the centres, the cheapest pair first, by the squared distance between them times
// their reduced mass to this power: 1 is Ward's method. A merge's weight is its cost.
std::vector<Merge> merge_centres(std::vector<Centre> centres, double power, const Runner& runner);

}  // namespace dynaclust::graph
