#include "dynaclust/predict/shares.hpp"

#include <limits>

#include "dynaclust/errors.hpp"

namespace dynaclust {

void share_out(Span<const std::int32_t> labels, Span<const double> totals,
               Span<const std::int32_t> around, Span<const float> pulls, Span<double> table,
               const Runner& runner) {
  if (table.empty()) return;
  const std::size_t rows = labels.size(), width = around.size() / rows,
                    clusters = table.size() / rows;
  require(totals.size() == rows && pulls.size() == around.size(),
          "the rows' arrays differ in size");
  for (const auto& all : {labels, around}) {
    require(*std::max_element(all.begin(), all.end()) < std::int64_t(clusters),
            "a label has no column");
  }
  runner.parallel_blocks(rows, (1 << 18) / clusters + 1, [&](std::size_t begin, std::size_t end) {
    std::fill(&table[begin * clusters], table.data() + end * clusters, 0.0);
    for (std::size_t row = begin; row < end; ++row) {
      if (labels[row] < 0) continue;
      double* const shares = &table[row * clusters];
      const auto each_pull = [&](const auto& visit) {
        for (std::size_t at = row * width; at < (row + 1) * width; ++at) {
          if (around[at] >= 0) visit(shares[around[at]], double{pulls[at]});
        }
      };
      double sum = 0, most = 0;
      each_pull(
          [&](double& share, double pull) { sum += pull, most = std::max(most, share += pull); });
      // On a boundary the label can differ from the strongest pull, and the label decides.
      const double own = most * (1 + 1e-6) + std::numeric_limits<float>::min();
      const double scale = totals[row] / (sum - shares[labels[row]] + own) * (1 - 1e-12);
      each_pull([](double& share, double) { share = 0; });
      each_pull([&](double& share, double pull) { share += pull * scale; });
      shares[labels[row]] = own * scale;
    }
  });
}

}  // namespace dynaclust
