// Merging regions by the excitation between them. Each takes a graph of regions, from `between`.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"

namespace dynaclust::graph {

// Each side is named by any one of its neurons.
struct Merge {
  std::int32_t first;
  std::int32_t second;
  float weight;  // Of the links between the sides.
};

// Smallest first, each region of less volume than `limit` that is not `kept`, and has not just
// grown, joins the region that excites it most for its size.
std::vector<Merge> merge_small(const Synapses& regions, const std::vector<bool>& kept,
                               double limit);

// The regions that those merges leave.
Regions merged(std::int32_t count, Span<const Merge> merges);

// Every merge in turn until no links are left: in rounds while there are many regions, then
// always the pair with the most weight for its volumes.
std::vector<Merge> merge_all(Synapses regions, const Runner& runner);

}  // namespace dynaclust::graph
