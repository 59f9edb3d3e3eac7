#include "dynaclust/graph/row_ranks.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "dynaclust/errors.hpp"

namespace dynaclust {
namespace {

// `lead(row)` is a number that agrees with `less` wherever it differs: it saves most look-ups.
template <typename Lead, typename Less>
std::vector<std::int32_t> rank(std::size_t rows, const Lead& lead, const Less& less,
                               const Runner& runner) {
  require(rows <= std::numeric_limits<std::int32_t>::max(), "too many rows: ", rows);
  using Entry = std::pair<double, std::int32_t>;
  std::vector<Entry> order(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    order[row] = {lead(row), static_cast<std::int32_t>(row)};
  }
  std::size_t comparisons = 0;
  const auto before = [&](const Entry& first, const Entry& second) {
    if (++comparisons % 16384 == 0) runner.poll();
    return first.first != second.first ? first.first < second.first
                                       : less(first.second, second.second);
  };
  std::sort(order.begin(), order.end(), before);
  std::vector<std::int32_t> ranks(rows);
  for (std::size_t at = 1; at < rows; ++at) {
    ranks[order[at].second] = ranks[order[at - 1].second] + before(order[at - 1], order[at]);
  }
  return ranks;
}

}  // namespace

template <typename Value>
std::vector<std::int32_t> rank_rows(Span<const Value> values, std::size_t columns,
                                    const Runner& runner) {
  require(columns > 0 && values.size() % columns == 0, "the rows need the same, non-zero length");
  const auto start = [&](std::size_t row) { return values.data() + row * columns; };
  return rank(
      values.size() / columns, [&](std::size_t row) { return *start(row); },
      [&](std::size_t first, std::size_t second) {
        return std::lexicographical_compare(start(first), start(first + 1), start(second),
                                            start(second + 1));
      },
      runner);
}

template std::vector<std::int32_t> rank_rows(Span<const float>, std::size_t, const Runner&);
template std::vector<std::int32_t> rank_rows(Span<const double>, std::size_t, const Runner&);

std::vector<std::int32_t> rank_sparse_rows(Span<const std::int64_t> offsets,
                                           Span<const std::int64_t> columns,
                                           Span<const double> values, const Runner& runner) {
  require(!offsets.empty() && offsets[0] == 0 && std::is_sorted(offsets.begin(), offsets.end()) &&
              static_cast<std::size_t>(offsets[offsets.size() - 1]) == values.size() &&
              columns.size() == values.size(),
          "the sparse rows' offsets do not fit their values");
  // The order is that of the dense rows, so a sparse table gives the same sites as a dense one.
  const auto less = [&](std::size_t first, std::size_t second) {
    constexpr auto kPastEnd = std::numeric_limits<std::int64_t>::max();
    for (auto left = offsets[first], right = offsets[second];; ++left, ++right) {
      const auto left_column = left < offsets[first + 1] ? columns[left] : kPastEnd;
      const auto right_column = right < offsets[second + 1] ? columns[right] : kPastEnd;
      if (left_column < right_column) return values[left] < 0;
      if (right_column < left_column) return values[right] > 0;
      if (left_column == kPastEnd) return false;
      if (values[left] != values[right]) return values[left] < values[right];
    }
  };
  return rank(offsets.size() - 1, [](std::size_t) { return 0.0; }, less, runner);
}

}  // namespace dynaclust
