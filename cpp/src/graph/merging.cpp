#include "merging.hpp"

#include <cmath>

#include "blocks.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

std::vector<Merge> merge_few(const Synapses& regions) {
  const auto count = static_cast<std::int32_t>(regions.size());
  std::vector<float> weights(count * count), volume = regions.totals;
  for (std::int32_t region = 0; region < count; ++region) {
    for (const auto& link : regions.of(region)) weights[region * count + link.target] = link.weight;
  }
  std::vector<Merge> merges;
  for (;;) {
    Merge best{};
    double strongest = 0;
    for (std::int32_t first = 0; first < count; ++first) {
      for (std::int32_t second = first + 1; second < count; ++second) {
        const float weight = weights[first * count + second];
        const double coupling = double{weight} / volume[first] / volume[second];
        if (coupling <= strongest) continue;
        strongest = coupling;
        best = {first, second, weight};
      }
    }
    if (strongest == 0) return merges;
    merges.push_back(best);
    volume[best.first] += volume[best.second];
    for (std::int32_t other = 0; other < count; ++other) {
      weights[best.first * count + other] += std::exchange(weights[best.second * count + other], 0);
      weights[other * count + best.first] += std::exchange(weights[other * count + best.second], 0);
    }
    weights[best.first * count + best.first] = 0;
  }
}

}  // namespace

std::vector<Merge> merge_small(const Synapses& regions, const std::vector<bool>& kept,
                               double limit) {
  std::vector<float> volume = regions.totals;
  std::vector<bool> stays = kept;
  Indices host = counting(regions.size());
  Tally tally(regions.size());
  std::vector<Merge> merges;
  for (const std::int32_t region : rising_order(regions.totals)) {
    if (stays[region] || volume[region] >= limit) continue;
    for (const auto& link : regions.of(region)) tally.add(host[link.target], link.weight);
    Merge best{region, region, 0};
    float strongest = 0;
    tally.drain([&](std::int32_t other, float weight) {
      const float coupling = weight / std::sqrt(volume[other]);
      if (coupling <= strongest) return;
      strongest = coupling;
      best = {other, region, weight};
    });
    if (strongest == 0) continue;
    merges.push_back(best);
    host[region] = best.first;
    volume[best.first] += volume[region];
    stays[best.first] = true;
  }
  return merges;
}

Regions merged(std::int32_t count, Span<const Merge> merges) {
  UnionFind sets(count);
  for (const Merge& merge : merges) sets.join(merge.first, merge.second);
  Regions regions{Indices(count), count};
  for (std::int32_t region = 0; region < count; ++region) regions.of[region] = sets.find(region);
  regions.renumber();
  return regions;
}

std::vector<Merge> merge_all(Synapses regions, const Runner& runner) {
  Indices name = counting(regions.size());
  std::vector<Merge> merges;
  const auto record = [&](const std::vector<Merge>& round) {
    for (const Merge& merge : round)
      merges.push_back({name[merge.first], name[merge.second], merge.weight});
  };
  while (regions.size() > kFewRegions) {
    std::vector<float> linked;
    for (std::size_t region = 0; region < regions.size(); ++region) {
      if (!regions.of(region).empty()) linked.push_back(regions.totals[region]);
    }
    if (linked.empty()) return merges;
    const auto round =
        merge_small(regions, std::vector<bool>(regions.size()), kGrowth * quantile(linked, 0.5));
    record(round);
    const Regions next = merged(static_cast<std::int32_t>(regions.size()), round);
    Indices next_name(next.count);
    for (std::size_t region = 0; region < name.size(); ++region)
      next_name[next.of[region]] = name[region];
    name = std::move(next_name);
    regions = between(regions, next, runner);
  }
  record(merge_few(regions));
  return merges;
}

}  // namespace dynaclust::graph
