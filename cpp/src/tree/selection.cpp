#include "dynaclust/tree/selection.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "dynaclust/errors.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust {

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
  const auto count = static_cast<std::int32_t>(births.size());
  std::vector<bool> is_seed(count);
  for (const std::int32_t seed : seeds) is_seed[seed] = true;
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Join& a, const Join& b) { return a.time < b.time; });
  for (std::int32_t basin = 1; basin < count; ++basin)
    candidates.push_back({0, basin, end_time, 0});

  // A region is kept under the basin that speaks for it. At each merge the lesser side's stops.
  struct Region {
    double mass, aged;
    float since;
  };
  std::vector<Region> regions;
  std::vector<std::int32_t> speaker(count);
  for (std::int32_t basin = 0; basin < count; ++basin) {
    regions.push_back({mass[basin], 0, births[basin]}), speaker[basin] = basin;
  }
  const auto standing = [&](std::int32_t basin, float now) {
    Region& region = regions[basin];
    region.aged += region.mass * (now - std::exchange(region.since, now));
    return std::tuple(bool{is_seed[basin]}, mass[basin] > 0, region.aged, -births[basin],
                      mass[basin], -basin);
  };
  RankedTree tree;
  UnionFind joined(count);
  for (const Join& join : candidates) {
    std::int32_t strong = speaker[joined.find(join.first)],
                 weak = speaker[joined.find(join.second)];
    if (strong == weak) continue;
    if (standing(strong, join.time) < standing(weak, join.time)) std::swap(strong, weak);
    regions[strong].mass += regions[weak].mass, regions[strong].aged += regions[weak].aged;
    speaker[joined.join(strong, weak)] = strong;
    tree.joins.push_back(join);
  }
  standing(speaker[joined.find(0)], end_time);

  for (std::int32_t basin = 0; basin < count; ++basin) {
    if (is_seed[basin] || mass[basin] > 0) tree.ranking.push_back(basin);
  }
  const auto key = [&](std::int32_t basin) {
    return std::tuple(!is_seed[basin], -regions[basin].aged, -mass[basin], basin);
  };
  std::sort(tree.ranking.begin(), tree.ranking.end(),
            [&](auto a, auto b) { return key(a) < key(b); });
  return tree;
}

}  // namespace dynaclust
