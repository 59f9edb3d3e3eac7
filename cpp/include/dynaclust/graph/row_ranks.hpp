// Ranks rows in dictionary order. Equal rows share a rank and no rank is skipped, so the ranks
// depend neither on the rows' order nor on the columns' offsets and units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// `values` holds the rows one after another, with no NaN.
template <typename Value>
std::vector<std::int32_t> rank_rows(Span<const Value> values, std::size_t columns,
                                    const Runner& runner);

// The same for compressed sparse rows, with ascending columns and no stored zeros.
std::vector<std::int32_t> rank_sparse_rows(Span<const std::int64_t> offsets,
                                           Span<const std::int64_t> columns,
                                           Span<const double> values, const Runner& runner);

}  // namespace dynaclust
