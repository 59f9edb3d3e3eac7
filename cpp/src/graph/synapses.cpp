#include "dynaclust/graph/synapses.hpp"

#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

// Every weight is positive, so that a total can be divided by and a Tally sees every link.
constexpr float kFaintest = 1e-12f;

// For each entry of the lists: 1 for the nearest, falling with rank. Ties share their mean rank.
std::vector<float> closeness_by_rank(const Sites& sites, const Runner& runner) {
  const std::size_t width = sites.lists.width;
  std::vector<float> closeness(sites.distances.size());
  for_each_neuron(sites.lists.sites, runner, [&](std::size_t site) {
    const float* distances = sites.distances.data() + site * width;
    const std::size_t count = sites.lists.nearest(site, width).size();
    for (std::size_t first = 0, last = 0; first < count; first = ++last) {
      while (last + 1 < count && distances[last + 1] <= distances[first] * 1.000001f) ++last;
      const float share = 1 - static_cast<float>(first + last) / static_cast<float>(2 * width);
      std::fill_n(&closeness[site * width + first], last + 1 - first, share * share);
    }
  });
  return closeness;
}

}  // namespace

void Regions::renumber() {
  Indices number(count, 0);
  for (const std::int32_t region : of) number[region] = 1;
  count = 0;
  for (std::int32_t& entry : number) count += std::exchange(entry, count);
  for (std::int32_t& region : of) region = number[region];
}

std::vector<Indices> Regions::members() const {
  std::vector<Indices> all(count);
  for (std::size_t neuron = 0; neuron < of.size(); ++neuron) {
    all[of[neuron]].push_back(static_cast<std::int32_t>(neuron));
  }
  return all;
}

Synapses wire(const Sites& sites, Weights weights, float bandwidth, const Runner& runner) {
  const std::size_t size = sites.lists.sites, width = sites.lists.width;
  NeighbourGraph graph = link_neighbours(sites.lists, width, runner);
  const std::vector<float> closeness = closeness_by_rank(sites, runner);
  std::vector<float> scale(size), pull(size);
  for_each_neuron(size, runner, [&](std::size_t site) {
    const std::size_t count = sites.lists.nearest(site, std::ceil(kScaleShare * width)).size();
    const float* distances = sites.distances.data() + site * width;
    scale[site] = std::accumulate(distances, distances + count, kFaintest) / (count + kFaintest);
    if (bandwidth > 0) scale[site] = 2 * bandwidth;
    pull[site] = static_cast<float>(std::pow(sites.masses[site], kMassPower));
  });

  Synapses synapses{std::move(graph.offsets), {}, std::vector<float>(size)};
  synapses.links.resize(graph.targets.size());
  for_each_neuron(size, runner, [&](std::size_t site) {
    const std::size_t listed = sites.lists.nearest(site, width).size();
    const std::size_t begin = synapses.offsets[site], end = synapses.offsets[site + 1];
    for (std::size_t at = begin; at < end; ++at) {
      __builtin_prefetch(&sites.lists.indices[graph.targets[at] * width]);
      __builtin_prefetch(&closeness[graph.targets[at] * width]);
    }
    for (std::size_t at = begin; at < end; ++at) {
      const std::int32_t other = graph.targets[at];
      std::int32_t back = 0;  // The site's rank in the other's list, from 1.
      for (std::int32_t rank = 0; rank < static_cast<std::int32_t>(width); ++rank) {
        back |= sites.lists.indices[other * width + rank] == static_cast<std::int32_t>(site)
                    ? rank + 1
                    : 0;
      }
      const std::size_t own = site * width + at - begin, theirs = other * width + back - 1;
      const bool lists_it = at - begin < listed;
      const float distance = sites.distances[lists_it ? own : theirs];
      const float stretch = (distance / scale[site]) * (distance / scale[other]);
      const float near = (lists_it ? closeness[own] : 0) + (back ? closeness[theirs] : 0);
      const float shape =
          weights == Weights::kSharp ? graph.overlaps[at] * near : lists_it + (back > 0);
      const float weight = shape * (pull[site] * pull[other]) / (1 + stretch);
      synapses.links[at] = {other, std::max(kFaintest, weight)};
      synapses.totals[site] += synapses.links[at].weight;
    }
    synapses.totals[site] += kFaintest;
  });

  const auto unit = static_cast<float>(
      size / std::accumulate(synapses.totals.begin(), synapses.totals.end(), 0.0));
  for_each_neuron(size, runner, [&](std::size_t site) {
    synapses.totals[site] *= unit;
    for (auto at = synapses.offsets[site]; at < synapses.offsets[site + 1]; ++at) {
      synapses.links[at].weight *= unit;
    }
  });
  return synapses;
}

Synapses among(const Synapses& synapses, const Indices& members, const Indices& place,
               const Runner& runner) {
  std::size_t most = 1, kept = 0;
  for (const std::int32_t member : members) most += synapses.of(member).size();
  Synapses inside;
  inside.links.resize(most);
  for_each_polling(members.size(), runner, [&](std::size_t at) {
    if (at + 2 < members.size()) __builtin_prefetch(synapses.of(members[at + 2]).data());
    float total = kFaintest;
    for (const auto& [target, weight] : synapses.of(members[at])) {
      const auto position = std::min<std::size_t>(place[target], members.size() - 1);
      const bool is_member = members[position] == target;
      inside.links[kept] = {static_cast<std::int32_t>(position), weight};
      kept += is_member;
      total += weight * is_member;
    }
    inside.offsets.push_back(kept);
    inside.totals.push_back(total);
  });
  inside.links.resize(kept);
  return inside;
}

Synapses between(const Synapses& synapses, const Regions& regions, const Runner& runner) {
  const std::vector<Indices> members = regions.members();
  std::vector<std::vector<Synapses::Link>> links(regions.count);
  std::vector<Tally> tallies(runner.threads(), Tally(regions.count));
  Synapses coarse;
  coarse.totals.resize(regions.count);
  const std::size_t block = 1 + kBlock * members.size() / synapses.size();
  runner.parallel_blocks(members.size(), block, [&](std::size_t begin, std::size_t end) {
    Tally& tally = tallies[Runner::worker()];
    for (auto region = static_cast<std::int32_t>(begin); region < static_cast<std::int32_t>(end);
         ++region) {
      double total = 0;
      for_each_polling(members[region].size(), runner, [&](std::size_t at) {
        total += synapses.totals[members[region][at]];
        for (const auto& [target, weight] : synapses.of(members[region][at])) {
          if (regions.of[target] != region) tally.add(regions.of[target], weight);
        }
      });
      coarse.totals[region] = static_cast<float>(total);
      tally.drain([&](std::int32_t other, float sum) { links[region].push_back({other, sum}); });
    }
  });
  for_each_polling(links.size(), runner, [&](std::size_t region) {
    coarse.links.insert(coarse.links.end(), links[region].begin(), links[region].end());
    coarse.offsets.push_back(coarse.links.size());
  });
  return coarse;
}

}  // namespace dynaclust::graph
