#include "dynaclust/rows/survey.hpp"

#include <mutex>

#include "predict/place_memo.hpp"

namespace dynaclust {
namespace {

// Calls visit(row, group) for each row in [begin, end) that the routes lead to a group.
template <int kColumns, typename Coordinate, typename Visit>
void for_each_routed_row(const Atlas& routes, const Rows<Coordinate>& rows, std::size_t begin,
                         std::size_t end, const Visit& visit) {
  using Batch = Descent<kColumns, Coordinate>;
  PlaceMemo* const memo = routes.memo.for_rows(routes, end - begin);
  for (std::size_t first = begin; first < end; first += Batch::kMostRows) {
    const std::size_t size = std::min(Batch::kMostRows, end - first);
    const Coordinate* const values = &rows.values[first * kColumns];
    std::int32_t groups[Batch::kMostRows];
    if (memo) {
      float levels[Batch::kMostRows];
      memo->place<kColumns>(routes, values, 0, size, groups, levels);
    } else {
      const Batch batch(routes, values, size);
      for (std::size_t row = 0; row < size; ++row) groups[row] = batch.basin(row, 0);
    }
    // A list of the rows spares a branch that cannot be predicted.
    std::uint32_t wanted[Batch::kMostRows];
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < size; ++row) {
      wanted[count] = row;
      count += groups[row] != kNone;
    }
    for (std::size_t index = 0; index < count; ++index)
      visit(first + wanted[index], groups[wanted[index]]);
  }
}

}  // namespace

Survey::Survey(Atlas routes, std::vector<Lattice> lattices)
    : routes_(std::move(routes)), lattices_(std::move(lattices)) {
  const std::size_t groups = routes_.patches.empty() ? 1 : routes_.floors.size();
  require(lattices_.empty() || lattices_.size() == groups, "each group needs a lattice");
  if (lattices_.empty()) censuses_.resize(groups);
  std::size_t nodes = 0;
  for (const Lattice& lattice : lattices_) {
    first_node_.push_back(nodes);
    nodes += lattice.size();
  }
  require(nodes < std::numeric_limits<std::int32_t>::max(), "the lattices are too large");
  if (!lattices_.empty())
    counts_.resize(nodes + 1);  // The spare node takes the rows that count nowhere.
}

template <int kColumns, typename Coordinate>
void Survey::take_census(const Rows<Coordinate>& rows, const Runner& runner) {
  // The first worker adds to the survey's own censuses.
  std::vector<std::vector<Census>> spares(runner.threads());
  for (std::size_t worker = 1; worker < spares.size(); ++worker) {
    for (const Census& census : censuses_) spares[worker].push_back(census.blank());
  }
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    auto& own = Runner::worker() == 0 ? censuses_ : spares[Runner::worker()];
    if (routes_.patches.empty()) {
      return for_each_row_batch(
          rows.values.data(), kColumns, begin, end, [&](const auto& batch, std::size_t first) {
            own[0].add(batch, rows.weights.empty() ? nullptr : &rows.weights[first]);
          });
    }
    for_each_routed_row<kColumns>(routes_, rows, begin, end, [&](std::size_t row, int group) {
      Site site{{}, rows.weights.empty() ? 1 : rows.weights[row]};
      std::copy_n(&rows.values[row * kColumns], kColumns, site.point.begin());
      own[group].add(site);
    });
  });
  runner.parallel_for(censuses_.size(), [&](std::size_t group) {
    for (const auto& spare : spares) {
      if (!spare.empty()) censuses_[group].merge(spare[group]);
    }
  });
}

template <int kColumns, typename Coordinate>
void Survey::find_nodes(const Rows<Coordinate>& rows, std::size_t begin, std::size_t end,
                        std::int32_t* nodes) const {
  const auto nowhere = static_cast<std::int32_t>(counts_.size() - 1);
  if (routes_.patches.empty()) {
    const Lattice& all = lattices_[0];
    return for_each_row_batch(rows.values.data(), kColumns, begin, end,
                              [&](const auto& batch, std::size_t first) {
                                simd::kernels<simd::RowKernels>().nearest_nodes(
                                    batch, all.origin.data(), all.scale.data(), all.extent.data(),
                                    Box::kFar, nowhere, nodes + (first - begin));
                              });
  }
  std::fill(nodes, nodes + (end - begin), nowhere);
  for_each_routed_row<kColumns>(routes_, rows, begin, end, [&](std::size_t row, int group) {
    const std::size_t node = lattices_[group].nearest<kColumns>(&rows.values[row * kColumns]);
    nodes[row - begin] = static_cast<std::int32_t>(first_node_[group] + node);
  });
}

template <int kColumns, typename Coordinate>
void Survey::count(const Rows<Coordinate>& rows, const Runner& runner) {
  // Threads share sets of counts unless there are enough rows to repay adding the sets together.
  const std::size_t sets =
      std::min<std::size_t>(runner.threads(), 1 + rows.size() / (2 * counts_.size()));
  std::vector<std::vector<double>> spares(sets);
  std::vector<std::mutex> locks(sets);
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    std::int32_t nodes[kRowsPerTask];
    find_nodes<kColumns>(rows, begin, end, nodes);
    const std::size_t set = Runner::worker() % sets;
    const std::lock_guard lock(locks[set]);
    if (set > 0) spares[set].resize(counts_.size());
    double* const counts = set > 0 ? spares[set].data() : counts_.data();
    if (rows.weights.empty()) {
      for (std::size_t row = begin; row < end; ++row) counts[nodes[row - begin]] += 1;
    } else {
      for (std::size_t row = begin; row < end; ++row)
        counts[nodes[row - begin]] += rows.weights[row];
    }
  });
  for (const auto& spare : spares) {
    for (std::size_t node = 0; node < spare.size(); ++node) counts_[node] += spare[node];
  }
}

template <typename Coordinate>
void Survey::add(const Rows<Coordinate>& rows, const Runner& runner) {
  with_columns(rows.columns, [&](auto columns) {
    rows.check_weights();
    lattices_.empty() ? take_census<columns>(rows, runner) : count<columns>(rows, runner);
  });
}

template void Survey::add(const Rows<float>&, const Runner&);
template void Survey::add(const Rows<double>&, const Runner&);

// Counts go as pairs of a node and its weight, since one chunk of rows reaches few of the nodes.
std::vector<double> Survey::findings() const {
  std::vector<double> numbers;
  for (const Census& census : censuses_) census.write(numbers);
  numbers.reserve(numbers.size() +
                  2 * (counts_.size() - std::count(counts_.begin(), counts_.end(), 0.0)));
  for (std::size_t node = 0; node < counts_.size(); ++node) {
    if (counts_[node] == 0) continue;
    numbers.push_back(static_cast<double>(node));
    numbers.push_back(counts_[node]);
  }
  return numbers;
}

void Survey::absorb(Span<const double> findings) {
  for (Census& census : censuses_) census.merge(Census::read(findings));
  const auto nodes = static_cast<double>(counts_.size());
  for (std::size_t index = 0; index + 1 < findings.size(); index += 2) {
    const double node = findings[index];
    if (!(node >= 0 && node < nodes)) require(false, "these findings are of another survey");
    counts_[static_cast<std::int32_t>(node)] += findings[index + 1];
  }
}

double Survey::rows_not_finite() const {
  return censuses_.empty() ? 0 : censuses_[0].rows_not_finite();
}

}  // namespace dynaclust
