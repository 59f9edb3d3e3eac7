#include "evidence.hpp"

#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

// How far each neuron is from the border: a count of links, smoothed by diffusion.
std::vector<float> depths(const Synapses& inside, const std::vector<float>& totals,
                          const Runner& runner) {
  std::vector<float> depth(inside.size()), before(inside.size());
  Indices queue;
  for (std::size_t neuron = 0; neuron < depth.size(); ++neuron) {
    if (inside.totals[neuron] > 0.9999f * totals[neuron]) continue;
    depth[neuron] = 1;
    queue.push_back(static_cast<std::int32_t>(neuron));
  }
  if (queue.empty()) depth[queue.emplace_back(0)] = 1;
  for (std::size_t next = 0; next < queue.size() && queue.size() < depth.size(); ++next) {
    if (next % kBlock == 0) runner.poll();
    for (const auto& link : inside.of(queue[next])) {
      if (depth[link.target] > 0) continue;
      depth[link.target] = depth[queue[next]] + 1;
      queue.push_back(link.target);
    }
  }
  for (int step = 0; step < kDepthSteps; ++step) {
    before.swap(depth);
    for_each_polling(depth.size(), runner, [&](std::size_t neuron) {
      depth[neuron] = inside.gather(neuron, before) / totals[neuron];
    });
  }
  return depth;
}

// The mean weight across the front while it encloses about half of the region.
double girth(const Synapses& inside, const std::vector<float>& totals, double volume,
             const Runner& runner) {
  const Indices order = rising_order(depths(inside, totals, runner));
  std::vector<float> enclosed(inside.size());
  double front = 0, share = 0, sum = 0;
  for_each_polling(order.size(), runner, [&](std::size_t at) {
    if (share >= kGirthTo) return;
    const std::int32_t neuron = order[order.size() - 1 - at];
    front += totals[neuron] - 2 * inside.gather(neuron, enclosed);
    enclosed[neuron] = 1;
    const double from = std::max(share, kGirthFrom);
    share += totals[neuron] / volume;
    sum += front * std::max(0.0, std::min(share, kGirthTo) - from);
  });
  return sum / (kGirthTo - kGirthFrom);
}

double prominence(std::vector<float> log_densities, double saddle) {
  const auto summit = static_cast<std::ptrdiff_t>(std::ceil(kSummitShare * log_densities.size()));
  std::partial_sort(log_densities.begin(), log_densities.begin() + summit, log_densities.end(),
                    std::greater());
  return std::accumulate(log_densities.begin(), log_densities.begin() + summit, 0.0) / summit -
         saddle;
}

}  // namespace

std::vector<Profile> profile_regions(const Synapses& synapses, const Regions& regions,
                                     const Landscape& land, const Runner& runner) {
  const std::vector<float> own = own_input(synapses, regions, runner);
  const std::vector<Indices> members = regions.members();
  Indices place(synapses.size());
  for (const Indices& region : members) note_places(region, place);
  std::vector<Profile> profiles(regions.count);
  const auto measure = [&](const Indices& region, Profile& profile) {
    std::vector<float> totals, log_densities;
    float saddle = -1e9f;
    for (const std::int32_t neuron : region) {
      const float total = totals.emplace_back(synapses.totals[neuron]);
      log_densities.push_back(land.log_density[neuron]);
      profile.volume += total;
      profile.leak += std::max(0.f, total - own[neuron]);
      profile.thinness += land.thinness[neuron] / region.size();
      if (total - own[neuron] > kBorderShare * total)
        saddle = std::max(saddle, log_densities.back());
    }
    profile.prominence = saddle > -1e9f && land.dimension < kFewDimensions
                             ? prominence(std::move(log_densities), saddle)
                             : NAN;
    if (profile.leak > kLeakiest * profile.volume) return;
    profile.girth = girth(among(synapses, region, place, runner), totals, profile.volume, runner);
  };
  const std::size_t block = 1 + kBlock * members.size() / synapses.size();
  runner.parallel_blocks(members.size(), block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t region = begin; region < end; ++region)
      measure(members[region], profiles[region]);
  });
  return profiles;
}

float significance(const Profile& region) {
  return static_cast<float>(
      2 * std::max(0.0, std::sqrt(std::max(region.girth, 0.0)) - std::sqrt(region.leak)));
}

double evidence_of_region(const Profile& region, double whole) {
  const double share = std::clamp(2 * region.volume / whole, kLeastShare, 1.0);
  const double length = std::max(1.0, region.volume / std::max(region.girth, 1.0) / kCompactLength);
  const double chance =
      std::pow(share, kSharePower) / std::sqrt(length) / (1 + kDimensionCost * region.thinness);
  const double neck = std::sqrt(region.leak) + kChance;
  const double by_neck = std::log(chance * std::max(region.girth, 1e-9) / (neck * neck));
  if (region.prominence > kProminence) return std::max(by_neck, region.prominence - kProminence);
  return region.prominence < kLevel ? by_neck - kProminence : by_neck;
}

double evidence_of_split(const Profile& first, const Profile& second, double whole) {
  // A smooth cloud's front is concave in the volume enclosed, so at the border it is at least the
  // interpolation between the two girths, in which the smaller side counts for more.
  const double share = second.volume / (first.volume + second.volume);
  const Profile both{std::min(first.volume, second.volume), first.leak,
                     share * first.girth + (1 - share) * second.girth,
                     share * first.thinness + (1 - share) * second.thinness,
                     std::fmin(first.prominence, second.prominence)};
  return evidence_of_region(both, whole);
}

}  // namespace dynaclust::graph
