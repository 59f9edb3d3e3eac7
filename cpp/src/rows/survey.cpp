#include "dynaclust/rows/survey.hpp"

#include <mutex>

#include "rows/columns.hpp"

namespace dynaclust {
namespace {

enum Kind { kWholeCensus, kLimitedCensus, kCounts };

}  // namespace

Survey::Survey(Frame frame, CellTree tree) : frame_(std::move(frame)), tree_(std::move(tree)) {
  std::int32_t slots = 1;
  for (std::int32_t node = 0; node < tree_->size(); ++node) {
    slots = std::max(slots, tree_->slot(node) + 1);
  }
  counts_.resize(std::size_t{CellTree::kCells} * slots);
}

template <int kColumns, typename Coordinate>
void Survey::take_census(const Rows<Coordinate>& rows, const Runner& runner) {
  // The first worker adds to the survey's own census.
  std::vector<Census> spares(runner.threads() - 1, census_.blank());
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    Census& own = Runner::worker() == 0 ? census_ : spares[Runner::worker() - 1];
    if (!limits_) {
      return for_each_row_batch(
          rows.values.data(), kColumns, begin, end, [&](const auto& batch, std::size_t first) {
            own.add(batch, rows.weights.empty() ? nullptr : &rows.weights[first]);
          });
    }
    for (std::size_t row = begin; row < end; ++row) {
      Site site{{}, rows.weight(row)};
      std::copy_n(&rows.values[row * kColumns], kColumns, site.point.begin());
      if (limits_->holds(site.point)) own.add(site);
    }
  });
  for (const Census& spare : spares) census_.merge(spare);
}

template <typename Coordinate>
void Survey::count(const Rows<Coordinate>& rows, const Runner& runner) {
  std::vector<std::vector<double>> spares(runner.threads());
  std::mutex keeping;
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    std::vector<double>& counts = Runner::worker() == 0 ? counts_ : spares[Runner::worker()];
    counts.resize(counts_.size());
    std::vector<Site> kept;
    CellTree::Batch batch;
    for (std::size_t first = begin; first < end; first += batch.size) {
      tree_->locate(frame_, rows, first, end, batch);
      for (std::size_t row = 0; row < batch.size; ++row) {
        const double weight = batch.finite[row] ? rows.weight(first + row) : 0;
        const std::int32_t slot = batch.slots[row];
        if (slot == kKeepRows && weight > 0) kept.push_back({batch.points[row], weight});
        // Rows that count nowhere are spread over the first slot's cells, with no weight.
        counts[std::size_t{CellTree::kCells} * std::max(slot, 0) + std::max(batch.cells[row], 0)] +=
            slot >= 0 ? weight : 0;
      }
    }
    const std::lock_guard lock(keeping);
    keep(kept);
  });
  for (const auto& spare : spares) {
    for (std::size_t cell = 0; cell < spare.size(); ++cell) counts_[cell] += spare[cell];
  }
}

void Survey::keep(const std::vector<Site>& sites) {
  kept_.insert(kept_.end(), sites.begin(), sites.end());
  if (kept_.size() < fold_at_) return;
  SiteTable distinct;
  distinct.add(kept_.data(), kept_.size());
  kept_ = distinct.sites();
  fold_at_ = std::max(fold_at_, 8 * kept_.size());
}

template <typename Coordinate>
void Survey::add(const Rows<Coordinate>& rows, const Runner& runner) {
  with_columns(rows.columns, [&](auto columns) {
    rows.check_weights();
    tree_ ? count(rows, runner) : take_census<columns>(rows, runner);
  });
}

template void Survey::add(const Rows<float>&, const Runner&);
template void Survey::add(const Rows<double>&, const Runner&);

std::vector<double> Survey::plan() const {
  std::vector<double> numbers{double(tree_ ? kCounts : limits_ ? kLimitedCensus : kWholeCensus)};
  if (limits_) limits_->write(numbers);
  if (tree_) {
    frame_.write(numbers);
    tree_->write(numbers);
  }
  return numbers;
}

Survey Survey::planned(Span<const double> plan) {
  const int kind = take_whole(plan, kWholeCensus, kCounts);
  if (kind == kWholeCensus) return Survey();
  if (kind == kLimitedCensus) return Survey(Box::read(plan));
  const Frame frame = Frame::read(plan);
  return Survey(frame, CellTree::read(plan, frame.dimensions));
}

std::vector<double> Survey::findings() const {
  std::vector<double> numbers = counts_;
  if (!tree_) census_.write(numbers);
  for (const auto& [point, weight] : kept_) {
    numbers.insert(numbers.end(), {point[0], point[1], point[2], weight});
  }
  return numbers;
}

void Survey::absorb(Span<const double> findings) {
  for (double& count : counts_) count += take_number(findings);
  if (!tree_) census_.merge(Census::read(findings));
  std::vector<Site> sites(findings.size() / 4);
  for (Site& site : sites) {
    site = {{take_number(findings), take_number(findings), take_number(findings)},
            take_number(findings)};
  }
  keep(sites);
}

}  // namespace dynaclust
