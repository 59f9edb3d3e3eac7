// Soft memberships: a table with a row for each row and a column for each cluster.
#pragma once

#include <cstdint>

#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust {

// Shares each row's total among the clusters around it, by their pulls, and fills all of `table`.
// The row's own label gets the most, and a label of -1 gets nothing.
void share_out(Span<const std::int32_t> labels, Span<const double> totals,
               Span<const std::int32_t> around, Span<const float> pulls, Span<double> table,
               const Runner& runner);

}  // namespace dynaclust
