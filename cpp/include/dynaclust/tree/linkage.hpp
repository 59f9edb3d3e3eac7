// The merge tree as a dendrogram of rows, in SciPy's layout.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

// Four numbers for each of the rows - 1 merges: two nodes, the time and the size. A basin's rows
// join at its birth, and rows of no basin at `end_time`.
std::vector<double> linkage(Span<const std::int32_t> basin_of_row, Span<const float> births,
                            Span<const Join> joins, float end_time);

}  // namespace dynaclust
