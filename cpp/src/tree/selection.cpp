#include "dynaclust/tree/selection.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "dynaclust/errors.hpp"

namespace dynaclust {

std::vector<std::int32_t> rank_basins(const MergeTree& tree, Span<const std::int32_t> seeds,
                                      Span<const double> basin_mass) {
  std::vector<bool> is_seed(tree.basin_count());
  for (const std::int32_t seed : seeds) is_seed[seed] = true;
  // At each merge the basin that speaks for the lesser side stops, and keeps that side's age.
  std::vector<double> aged(tree.basin_count());
  std::vector<std::int32_t> speaker(tree.root() + 1);
  const auto standing = [&](std::int32_t node) {
    return std::tuple(bool{is_seed[speaker[node]]}, basin_mass[speaker[node]] > 0, tree[node].aged);
  };
  for (std::int32_t node = 0; node <= tree.root(); ++node) {
    const std::int32_t left = tree[node].left, right = tree[node].right;
    speaker[node] = left == kNone ? node : speaker[standing(right) > standing(left) ? right : left];
    aged[speaker[node]] = tree[node].aged;
  }

  std::vector<std::int32_t> ranking;
  for (std::int32_t basin = 0; basin < tree.basin_count(); ++basin) {
    if (is_seed[basin] || basin_mass[basin] > 0) ranking.push_back(basin);
  }
  const auto key = [&](std::int32_t basin) {
    return std::tuple(!is_seed[basin], -aged[basin], -basin_mass[basin], basin);
  };
  std::sort(ranking.begin(), ranking.end(), [&](auto a, auto b) { return key(a) < key(b); });
  return ranking;
}

RankedTree span_basins(Span<const float> births, Span<const double> mass,
                       Span<const std::int32_t> seeds, std::vector<Join> candidates,
                       float end_time) {
  require(!births.empty() && mass.size() == births.size(), "each basin needs a birth and a mass");
  const auto is_basin = [&](std::int32_t basin) { return std::size_t(basin) < births.size(); };
  const auto is_of_basins = [&](const Join& join) {
    return is_basin(join.first) && is_basin(join.second);
  };
  require(std::all_of(seeds.begin(), seeds.end(), is_basin) &&
              std::all_of(candidates.begin(), candidates.end(), is_of_basins),
          "a seed or pair is not of basins");
  std::vector<std::int32_t> basins(births.size());
  std::iota(basins.begin(), basins.end(), 0);
  const std::vector<float> weights(mass.begin(), mass.end());
  std::vector<Peak> peaks;
  for (const std::int32_t basin : basins) peaks.push_back({births[basin], weights[basin]});
  MergeTree tree(std::move(peaks), std::move(candidates), end_time);
  tree.weigh(basins, births, weights);
  return {tree.joins(), rank_basins(tree, seeds, mass)};
}

double agreement(Span<const std::int32_t> first, Span<const std::int32_t> second,
                 Span<const float> weights) {
  std::vector<double> rows, columns;
  std::unordered_map<std::int64_t, double> cells;
  const auto add = [](std::vector<double>& sums, std::int32_t label, double weight) {
    if (label == kNone) return;
    if (static_cast<std::size_t>(label) >= sums.size()) sums.resize(label + 1);
    sums[label] += weight;
  };
  double total = 0;
  for (std::size_t site = 0; site < weights.size(); ++site) {
    total += weights[site];
    add(rows, first[site], weights[site]);
    add(columns, second[site], weights[site]);
    if (first[site] == kNone || second[site] == kNone) continue;
    cells[std::int64_t{first[site]} << 32 | second[site]] += weights[site];
  }
  double both = 0, in_rows = 0, in_columns = 0;
  for (const auto& cell : cells) both += cell.second * cell.second;
  for (const double sum : rows) in_rows += sum * sum;
  for (const double sum : columns) in_columns += sum * sum;
  const double expected = in_rows * in_columns / (total * total);
  const double room = (in_rows + in_columns) / 2 - expected;
  return room > 0 ? (both - expected) / room : 1;
}

}  // namespace dynaclust
