// The order in which the basins of a merge tree become clusters.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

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
