// The symmetric graph of nearest neighbours, with the overlap of each linked pair.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// A row of `width` other sites for each site, nearest first. A short row ends in -1s.
struct NeighbourLists {
  Span<const std::int32_t> indices;
  std::size_t sites = 0;
  std::size_t width = 0;

  // The first `count` neighbours of a site, or as many as it has.
  Span<const std::int32_t> nearest(std::size_t site, std::size_t count) const {
    const std::int32_t* row = indices.data() + site * width;
    count = std::min(count, width);
    while (count > 0 && row[count - 1] < 0) --count;
    return {row, count};
  }
};

// Throws unless every entry is another site.
void check_lists(const NeighbourLists& lists);

// Site i has the links [offsets[i], offsets[i + 1]), and each link is stored at both its ends.
// A site's own neighbours come first, nearest first; then the sites that only list it, ascending.
struct NeighbourGraph {
  std::vector<std::size_t> offsets;
  std::vector<std::int32_t> targets;
  // The Jaccard index of the two neighbourhoods, each with its own site in it: in (0, 1].
  std::vector<float> overlaps;

  std::size_t sites() const { return offsets.size() - 1; }
};

// Links two sites if either is among the other's `count` nearest.
NeighbourGraph link_neighbours(const NeighbourLists& lists, std::size_t count,
                               const Runner& runner);

}  // namespace dynaclust
