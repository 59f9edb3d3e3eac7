#include "dynaclust/grid/survey.hpp"

#include <mutex>

#include "grid/columns.hpp"

namespace dynaclust {
namespace {

// The group of each row in [begin, end), or nothing if there are no routes to follow.
template <typename Coordinate>
std::vector<std::int32_t> route(const Atlas& routes, const Rows<Coordinate>& rows,
                                std::size_t begin, std::size_t end, const Runner& runner) {
  if (routes.patches.empty()) return {};
  std::vector<std::int32_t> groups(end - begin);
  std::vector<float> levels(end - begin);
  const Span<const Coordinate> block{&rows.values[begin * rows.columns],
                                     (end - begin) * rows.columns};
  routes.place(Rows<Coordinate>{block, rows.columns}, groups, levels, runner);
  return groups;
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
  counts_.resize(nodes + 1);  // The spare node takes the rows that count nowhere.
}

template <int kColumns, typename Coordinate>
void Survey::take_census(const Rows<Coordinate>& rows, const Runner& runner) {
  const auto read = [values = rows.values.data(), weights = rows.weights](std::size_t index) {
    const Coordinate* row = values + index * kColumns;
    Site site{{}, !is_finite<kColumns>(row) ? 0 : weights.empty() ? 1 : weights[index]};
    for (int axis = 0; axis < kColumns; ++axis) site.point[axis] = row[axis];
    return site;
  };
  // The first worker adds to the survey's own censuses.
  std::vector<std::vector<Census>> spares(runner.threads() - 1);
  for (auto& spare : spares) {
    for (const Census& census : censuses_) spare.push_back(census.blank());
  }
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    auto& own = Runner::worker() == 0 ? censuses_ : spares[Runner::worker() - 1];
    const std::vector<std::int32_t> groups = route(routes_, rows, begin, end, runner);
    if (groups.empty()) return own[0].add(begin, end, read);
    for (std::size_t row = begin; row < end; ++row) {
      if (groups[row - begin] != kNone) own[groups[row - begin]].add(row, row + 1, read);
    }
  });
  runner.parallel_for(censuses_.size(), [&](std::size_t group) {
    for (const auto& spare : spares) censuses_[group].merge(spare[group]);
  });
}

template <int kColumns, typename Coordinate>
void Survey::count(const Rows<Coordinate>& rows, const Runner& runner) {
  // Finding the nodes is the greater part of the work, so the threads can share one set of counts.
  std::mutex counting;
  runner.parallel_blocks(rows.size(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const std::vector<std::int32_t> groups = route(routes_, rows, begin, end, runner);
    std::vector<std::size_t> nodes(end - begin, counts_.size() - 1);
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const Coordinate* row = &rows.values[(begin + index) * kColumns];
      const std::int32_t group = groups.empty() ? 0 : groups[index];
      if (group == kNone || !is_finite<kColumns>(row)) continue;
      nodes[index] = first_node_[group] + lattices_[group].nearest<kColumns>(row);
    }
    const std::lock_guard lock(counting);
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      counts_[nodes[index]] += rows.weights.empty() ? 1 : rows.weights[begin + index];
    }
  });
}

template <typename Coordinate>
void Survey::add(const Rows<Coordinate>& rows, const Runner& runner) {
  with_columns(rows.columns, [&](auto columns) {
    require(rows.weights.empty() || rows.weights.size() == rows.size(), "there are ",
            rows.weights.size(), " weights for ", rows.size(), " rows");
    lattices_.empty() ? take_census<columns>(rows, runner) : count<columns>(rows, runner);
  });
}

template void Survey::add(const Rows<float>&, const Runner&);
template void Survey::add(const Rows<double>&, const Runner&);

std::vector<double> Survey::findings() const {
  std::vector<double> numbers = counts_;
  for (const Census& census : censuses_) census.write(numbers);
  return numbers;
}

void Survey::absorb(Span<const double> findings) {
  require(findings.size() >= counts_.size(), "these findings are of another survey");
  for (std::size_t node = 0; node < counts_.size(); ++node) counts_[node] += findings[node];
  findings = {findings.data() + counts_.size(), findings.size() - counts_.size()};
  for (Census& census : censuses_) census.merge(Census::read(findings));
}

}  // namespace dynaclust
