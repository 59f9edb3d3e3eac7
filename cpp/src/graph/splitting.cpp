#include <cmath>
#include <tuple>

#include "blocks.hpp"
#include "clusters.hpp"
#include "dynaclust/union_find.hpp"
#include "evidence.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

struct Split {
  Indices staying;
  Indices leaving;
  double evidence = -HUGE_VAL;
};

// Ways to cut a graph of basins in two, as a 0 or 1 for each basin: the regions that leak least
// for their size as the basins merge.
std::vector<Indices> likely_cuts(const Synapses& basins, const Runner& runner) {
  const auto count = static_cast<std::int32_t>(basins.size());
  const std::vector<Merge> merges = merge_all(basins, runner);
  std::vector<double> volume(basins.totals.begin(), basins.totals.end()), leak(count);
  const double all = std::accumulate(volume.begin(), volume.end(), 0.0);
  for (std::int32_t basin = 0; basin < count; ++basin) {
    for (const auto& link : basins.of(basin)) leak[basin] += link.weight;
  }
  std::vector<std::tuple<double, std::size_t, std::int32_t>> regions;  // Cost, merges made, basin.
  const auto offer = [&](std::size_t made, std::int32_t root) {
    const double rest = std::max(all - volume[root], 1e-9);
    regions.emplace_back((leak[root] + kChance) / (volume[root] * rest), made, root);
  };
  UnionFind sets(count);
  for (std::size_t made = 0; made < merges.size(); ++made) {
    const std::int32_t first = sets.find(merges[made].first),
                       second = sets.find(merges[made].second);
    offer(made, first);
    if (made + 2 < basins.size()) offer(made, second);  // The last two sides are one cut.
    const std::int32_t root = sets.join(first, second);
    volume[root] = volume[first] + volume[second];
    leak[root] = leak[first] + leak[second] - 2 * merges[made].weight;
  }
  if (merges.size() + 1 < basins.size()) offer(merges.size(), 0);
  std::sort(regions.begin(), regions.end());
  regions.resize(std::min<std::size_t>(regions.size(), kCandidates));

  std::vector<Indices> cuts;
  for (const auto& [cost, made, root] : regions) {
    Indices& cut = cuts.emplace_back(merged(count, {merges.data(), made}).of);
    const std::int32_t chosen = cut[root];
    for (std::int32_t& side : cut) side = side == chosen;
  }
  return cuts;
}

Split best_split(const Scene& scene, const Indices& members, const Indices& place) {
  const Synapses inside = among(scene.synapses, members, place, scene.runner);
  const Landscape land = scene.land.at(members);
  Regions basins{{}, scene.basins.count};
  for (const std::int32_t site : members) basins.of.push_back(scene.basins.of[site]);
  basins.renumber();

  Split best;
  for (const Indices& cut : likely_cuts(between(inside, basins, scene.runner), scene.runner)) {
    Regions halves{basins.of, 2};
    for (std::int32_t& half : halves.of) half = cut[half];
    if (scene.settings.lateral) compete(inside, halves, kSplitSweeps, scene.runner);
    if (halves.count < 2) continue;
    std::vector<Indices> sides = halves.members();
    for (Indices& side : sides) {
      for (std::int32_t& site : side) site = members[site];
    }
    if (!scene.is_large_enough(sides[0]) || !scene.is_large_enough(sides[1])) continue;
    const auto profiles = profile_regions(inside, halves, land, scene.runner);
    const double evidence = evidence_of_split(profiles[0], profiles[1], scene.whole());
    if (evidence > best.evidence) best = {std::move(sides[0]), std::move(sides[1]), evidence};
  }
  return best;
}

}  // namespace

Division divide(const Scene& scene, Regions regions) {
  std::vector<Split> splits(regions.count);
  Indices place(regions.of.size());
  const auto examine = [&](const Indices& which, const std::vector<Indices>& members) {
    for (const Indices& region : members) note_places(region, place);
    scene.runner.parallel_for(which.size(), [&](std::size_t at) {
      splits[which[at]] = best_split(scene, members[at], place);
    });
  };
  examine(counting(regions.count), regions.members());

  Division division;
  while (division.near_misses.size() < kMostNearMisses) {
    const auto best =
        std::max_element(splits.begin(), splits.end(),
                         [](const Split& a, const Split& b) { return a.evidence < b.evidence; });
    if (best->evidence < -kNearMiss) break;
    const auto region = static_cast<std::int32_t>(best - splits.begin()), added = regions.count;
    const Split split = std::move(*best);
    if (split.evidence <= 0 || !division.near_misses.empty()) {
      if (division.near_misses.empty()) division.clusters = regions;
      division.near_misses.insert(division.near_misses.begin(), {region, added, 0});
    }
    for (const std::int32_t site : split.leaving) regions.of[site] = added;
    splits.resize(++regions.count);
    examine({region, added}, {split.staying, split.leaving});
  }
  if (division.near_misses.empty()) division.clusters = regions;
  division.pieces = std::move(regions);
  return division;
}

}  // namespace dynaclust::graph
