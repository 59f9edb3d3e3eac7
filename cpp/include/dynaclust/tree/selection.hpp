// Choosing clusters from a merge tree. A choice is a list of disjoint nodes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

using Nodes = std::vector<std::int32_t>;

// Whether a node would be a cluster in its own right at the moment that it merges. A merge is a
// split when both sides hold such a node; any other merge is just a region growing.
using StandsOut = std::function<bool(std::int32_t node)>;

// The clusters below every split; the whole tree if there is none.
Nodes select_every_split(const MergeTree& tree, const StandsOut& stands_out);

// The nodes' peaks, from which grow_from_seeds labels every basin.
std::vector<std::int32_t> seeds_of(const MergeTree& tree, const Nodes& nodes);

// The seeds, then every other basin of positive mass, each part by falling `aged` of the largest
// region that the basin speaks for. The first k of these are the seeds of the cut into k.
std::vector<std::int32_t> rank_basins(const MergeTree& tree, Span<const std::int32_t> seeds,
                                      Span<const double> basin_mass);

struct RankedTree {
  std::vector<Join> joins;
  std::vector<std::int32_t> ranking;
};

// For basins whose sites all ignite with their peak: the spanning tree among the candidates, and
// the ranking that starts with `seeds`.
RankedTree span_basins(Span<const float> births, Span<const double> mass,
                       Span<const std::int32_t> seeds, std::vector<Join> candidates,
                       float end_time);

// The adjusted Rand index of two labellings of weighted sites; each kNone is a group of its own.
double agreement(Span<const std::int32_t> first, Span<const std::int32_t> second,
                 Span<const float> weights);

}  // namespace dynaclust
