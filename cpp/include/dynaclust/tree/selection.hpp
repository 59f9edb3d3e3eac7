// The order in which the basins of a merge tree become clusters.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

struct RankedTree {
  std::vector<Join> joins;
  std::vector<std::int32_t> ranking;
};

// The spanning tree among the candidates, in which regions that never touch meet at `end_time`; and
// a ranking of the seeds, then the other basins that have mass. Within each part, a basin ranks by
// the age of the largest region that it speaks for: the sum of mass times time since birth.
RankedTree span_basins(Span<const float> births, Span<const double> mass,
                       Span<const std::int32_t> seeds, std::vector<Join> candidates,
                       float end_time);

}  // namespace dynaclust
