#include "dynaclust/tree/merge_tree.hpp"

#include <algorithm>

#include "dynaclust/errors.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust {

std::vector<std::int32_t> climb(Span<std::int32_t> uphill) {
  const auto size = static_cast<std::int32_t>(uphill.size());
  // Each round at least doubles the strides, with no branch that cannot be predicted.
  for (std::int32_t changes = 1; changes != 0;) {
    changes = 0;
    for (std::int32_t site = 0; site < size; ++site) {
      const std::int32_t above = uphill[site];
      changes |= above ^ (uphill[site] = uphill[above < 0 ? site : above]);
    }
  }
  std::vector<std::int32_t> peaks(size + 1), basin_of(size + 1, kNone);
  std::int32_t count = 0;
  for (std::int32_t site = 0; site < size; ++site) {
    peaks[count] = site, basin_of[site + 1] = count;
    count += uphill[site] == site;
  }
  for (std::int32_t& entry : uphill) entry = basin_of[entry + 1];
  return {peaks.begin(), peaks.begin() + count};
}

void label_basins(Span<const std::int32_t> basins, Span<const std::int32_t> label_of,
                  Span<std::int32_t> labels) {
  const auto size = static_cast<std::int64_t>(label_of.size());
  const std::int32_t* const table = label_of.empty() ? &kNone : label_of.data();
  std::int32_t* label = labels.data();
  for (const std::int32_t basin : basins) {
    if (basin >= size) throw std::invalid_argument("a row's basin does not exist");
    const std::int32_t noise = -(basin < 0);
    *label++ = table[basin & ~noise] | noise;
  }
}

std::vector<std::int32_t> grow_from_seeds(std::int32_t basin_count, Span<const Join> joins,
                                          Span<const std::int32_t> seeds) {
  const auto is_basin = [&](std::int32_t basin) { return basin >= 0 && basin < basin_count; };
  std::vector<std::int32_t> cluster(basin_count, kNone);
  for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
    require(is_basin(seeds[seed]), "a seed is not a basin");
    cluster[seeds[seed]] = static_cast<std::int32_t>(seed);
  }
  UnionFind regions(basin_count);
  for (const Join& join : joins) {
    require(is_basin(join.first) && is_basin(join.second), "a join is not between two basins");
    const std::int32_t first = cluster[regions.find(join.first)];
    const std::int32_t second = cluster[regions.find(join.second)];
    if (first != kNone && second != kNone) continue;
    cluster[regions.join(join.first, join.second)] = std::max(first, second);
  }
  for (std::int32_t basin = 0; basin < basin_count; ++basin) {
    cluster[basin] = cluster[regions.find(basin)];
  }
  return cluster;
}

}  // namespace dynaclust
