// The neck test. Let excitation retreat from a boundary towards the heart of the region on one
// side, and add up the links that cross its front. In one smooth cloud that sum only falls. A
// cluster's front is wider halfway in, its girth, than at the boundary, its neck.
#pragma once

#include <cmath>
#include <vector>

#include "stages.hpp"

namespace dynaclust::graph {

// The sites in an order that keeps every proposal together.
class Layout {
 public:
  struct Range {
    std::int32_t begin = 0, size = 0;

    bool holds(std::int32_t place) const {
      return static_cast<std::uint32_t>(place - begin) < static_cast<std::uint32_t>(size);
    }
  };

  explicit Layout(const Proposals& proposals);

  // The first node to hold both of two basins of one tree.
  std::int32_t meeting(std::int32_t first, std::int32_t second) const;

  std::vector<Range> ranges;  // Of each node.
  Indices sites;              // At each place.

 private:
  Indices rank_;  // Of each basin.
  // Row r has the last node to be made among those that part 2^r + 1 basins in a row.
  std::vector<Indices> partings_;
};

struct Neck {
  double volume = 0, neck = 0, girth = 0;

  // As Poisson counts, in two deviations.
  double narrowing() const { return std::sqrt(girth) - std::sqrt(neck); }
};

// For each side of each merge. One that dwarfs the other is left at zero: it would tell little,
// and cost too much in a lopsided tree.
std::vector<std::array<Neck, 2>> measure_necks(const Scene& scene, const Proposals& proposals,
                                               const Layout& layout);

// Writes the last of each boundary's numbers.
void describe_places(const Scene& scene, const Proposals& proposals, const Layout& layout,
                     Description& description);

}  // namespace dynaclust::graph
