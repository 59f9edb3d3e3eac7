#include <queue>
#include <tuple>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "dynaclust/graph/dynamics.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"
#include "stages.hpp"

namespace dynaclust::graph {
namespace {

using Merges = decltype(Proposals::merges);

// Always the pair with the most weight between them, for their volumes.
Merges merge_all(const Scene& scene, const Regions& regions, double density_power) {
  const Synapses& synapses = scene.synapses;
  const Runner& runner = scene.runner;
  std::vector<float> density = diffused(scene.land.log_reach, synapses, 1, runner);
  const float usual = quantile(density, 0.5);
  for (std::size_t site = 0; site < density.size(); ++site) {
    const float log_reach = (density[site] + scene.land.log_reach[site]) / 2;
    density[site] = two_to(density_power * std::clamp(usual - log_reach, -5.f, 5.f));
  }
  const std::vector<Indices> members = regions.members();
  std::vector<std::vector<Synapses::Link>> links(regions.count);
  std::vector<double> volume(regions.count), gain(regions.count);
  std::vector<Tally> tallies(runner.threads(), Tally(regions.count));
  const auto collect = [&](std::int32_t region, Tally& tally) {
    links[region].clear();
    tally.drain([&](std::int32_t other, float weight) {
      if (other != region) links[region].push_back({other, weight});
    });
    gain[region] = two_to(-kVolumePower * lg(volume[region]));
  };
  for_each_group(members.size(), synapses.size(), runner, [&](std::int32_t region) {
    Tally& tally = tallies[Runner::worker()];
    for (const std::int32_t neuron : members[region]) {
      volume[region] += synapses.totals[neuron];
      for (const auto& [target, weight] : synapses.of(neuron)) {
        tally.add(regions.of[target], weight * std::min(density[neuron], density[target]));
      }
    }
    collect(region, tally);
  });

  UnionFind sets(regions.count);
  using Offer = std::tuple<double, std::int32_t, std::int32_t>;
  const auto best_offer = [&](std::int32_t region) {
    for (const auto& link : links[region]) tallies[0].add(sets.find(link.target), link.weight);
    collect(region, tallies[0]);
    Offer best{0, region, region};
    for (const auto& [other, weight] : links[region]) {
      best = std::max(best, Offer{weight * (gain[region] * gain[other]), region, other});
    }
    return best;
  };
  std::priority_queue<Offer> offers;
  for_each_polling(links.size(), runner, [&](std::int32_t at) { offers.push(best_offer(at)); });

  Merges merges;
  Indices node = counting(regions.count);
  for (std::size_t step = 0; !offers.empty(); ++step) {
    if (step % kBlock == 0) runner.poll();
    const Offer stale = offers.top();
    offers.pop();
    if (sets.find(std::get<1>(stale)) != std::get<1>(stale)) continue;
    const auto [coupling, first, second] = best_offer(std::get<1>(stale));
    if (first == second) continue;
    if (coupling < std::get<0>(stale)) {
      offers.emplace(coupling, first, second);
      continue;
    }
    const std::int32_t root = sets.join(first, second), other = first + second - root;
    merges.push_back({node[root], node[other]});
    node[root] = regions.count + static_cast<std::int32_t>(merges.size()) - 1;
    volume[root] += volume[other];
    links[root].insert(links[root].end(), links[other].begin(), links[other].end());
    std::vector<Synapses::Link>().swap(links[other]);
    offers.push(best_offer(root));
  }
  return merges;
}

// The same merges, by the rising size of what they make.
void sort_by_size(Proposals& proposals) {
  const std::int32_t basins = proposals.basins.count;
  Indices size(basins), node = counting(proposals.nodes());
  for (const std::int32_t basin : proposals.basins.of) ++size[basin];
  for (const auto& [first, second] : proposals.merges) size.push_back(size[first] + size[second]);
  const Merges before = std::exchange(proposals.merges, {});
  for (const std::int32_t at : rising_order(Indices(size.begin() + basins, size.end()))) {
    node[basins + at] = static_cast<std::int32_t>(proposals.nodes());
    proposals.merges.push_back({node[before[at][0]], node[before[at][1]]});
  }
}

// The region of each basin after the first `made` merges.
Regions after(const Proposals& proposals, std::size_t made) {
  const std::int32_t basins = proposals.basins.count;
  Regions regions{counting(basins + made), static_cast<std::int32_t>(basins + made)};
  while (made-- > 0) {
    for (const std::int32_t side : proposals.merges[made])
      regions.of[side] = regions.of[basins + made];
  }
  regions.of.resize(basins);
  regions.renumber();
  return regions;
}

// A neuron that has changed region takes the basin there that excites it most.
void follow(const Synapses& synapses, const Indices& region_of_basin, const Regions& regions,
            Indices& basin) {
  Tally tally(region_of_basin.size());
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (std::size_t neuron = 0; neuron < basin.size(); ++neuron) {
      const std::int32_t region = regions.of[neuron];
      if (region_of_basin[basin[neuron]] == region) continue;
      for (const auto& [target, weight] : synapses.of(neuron)) {
        if (region_of_basin[basin[target]] == region) tally.add(basin[target], weight);
      }
      float strongest = 0;
      tally.drain([&](std::int32_t other, float input) {
        if (input > strongest) std::tie(strongest, basin[neuron]) = std::pair(input, other);
      });
    }
  }
}

// From the coarsest regions down, with two or three times as many each time, so that they stay
// nested.
void settle(const Scene& scene, Proposals& proposals) {
  const Synapses& synapses = scene.rivalry();
  Indices& basin = proposals.basins.of;
  const auto of_sites = [&](const Regions& of_basins) {
    Regions regions{basin, of_basins.count};
    for (std::int32_t& region : regions.of) region = of_basins.of[region];
    return regions;
  };
  const std::size_t all = proposals.merges.size();
  Regions coarse = after(proposals, all);
  for (std::size_t made = all; all - made <= all / kBasinsPerRegion && made > 0;) {
    made -= std::min<std::size_t>(made, coarse.count * (1 + scene.is_large()));
    Regions fine = after(proposals, made), regions = of_sites(fine);
    compete(synapses, of_sites(coarse), regions, scene.runner);
    follow(synapses, fine.of, regions, basin);
    coarse = std::move(fine);
  }
}

// Settling empties some basins, and their merges then part nothing.
void drop_empty(Proposals& proposals) {
  const Indices before = proposals.basins.of;
  Indices node(proposals.basins.count, kNone);
  proposals.basins.renumber();
  for (std::size_t site = 0; site < before.size(); ++site)
    node[before[site]] = proposals.basins.of[site];
  for (const auto& sides : std::exchange(proposals.merges, {})) {
    const std::int32_t first = node[sides[0]], second = node[sides[1]];
    const bool both = first != kNone && second != kNone;
    node.push_back(both ? static_cast<std::int32_t>(proposals.nodes()) : std::max(first, second));
    if (both) proposals.merges.push_back({first, second});
  }
}

}  // namespace

Proposals propose(const Scene& scene, Regions basins, double density_power, bool settled) {
  Proposals proposals{std::move(basins), {}};
  proposals.merges = merge_all(scene, proposals.basins, density_power);
  sort_by_size(proposals);
  if (settled) settle(scene, proposals);
  drop_empty(proposals);
  return proposals;
}

}  // namespace dynaclust::graph
