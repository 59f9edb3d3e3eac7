// The excited regions of a state, and the peaks that the other cells belong to.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/field/grid.hpp"
#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// Numbers the regions in which state > 0 from 0, in the order of their first cells, and returns
// how many there are. Other cells get -1. Cells are connected through their faces.
std::int32_t label_regions(Span<const float> state, const GridShape& shape,
                           Span<std::int32_t> labels, const Runner& runner);

// The cell that steepest ascent reaches from each start, with diagonal moves. Level ground is
// crossed towards lower indices, so that a flat top is one peak.
std::vector<std::int32_t> peaks_above(Span<const float> state, const GridShape& shape,
                                      Span<const std::int32_t> starts, const Runner& runner);

}  // namespace dynaclust
