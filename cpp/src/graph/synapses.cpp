#include "dynaclust/graph/synapses.hpp"

#include <cmath>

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
      std::fill_n(&closeness[site * width + first], last + 1 - first, share);
    }
  });
  return closeness;
}

}  // namespace

float Sites::mean_distance(std::size_t site, std::size_t count) const {
  const std::size_t listed = lists.nearest(site, count).size();
  const float* first = distances.data() + site * lists.width;
  return listed ? std::accumulate(first, first + listed, 1e-30f) / listed : 1e30f;
}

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

Synapses wire(const Sites& sites, const Runner& runner) {
  const std::size_t size = sites.lists.sites, width = sites.lists.width;
  NeighbourGraph graph = link_neighbours(sites.lists, width, runner);
  const std::vector<float> closeness = closeness_by_rank(sites, runner);
  std::vector<float> scale(size), gain(size);
  for_each_neuron(size, runner, [&](std::size_t site) {
    scale[site] = sites.mean_distance(site, kNearNeighbours);
    gain[site] = static_cast<float>(std::sqrt(std::sqrt(sites.masses[site])));
  });

  Synapses synapses{
      std::move(graph.offsets), {}, std::vector<float>(size), std::vector<float>(size * width)};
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
      if (lists_it) synapses.overlaps[own] = back ? graph.overlaps[at] : -graph.overlaps[at];
      const float distance = sites.distances[lists_it ? own : theirs];
      const float stretch = (distance / scale[site]) * (distance / scale[other]);
      const float out = lists_it ? closeness[own] : 0, in = back ? closeness[theirs] : 0;
      const float rank = (1 - kMutualShare) * (out + in) + 2 * kMutualShare * std::sqrt(out * in);
      const float weight = std::sqrt(graph.overlaps[at]) * rank / (1 + stretch);
      synapses.links[at] = {other, std::max(kFaintest, weight)};
      synapses.totals[site] += synapses.links[at].weight;
    }
  });

  // In many dimensions a few sites are in nearly every list, and must not draw all the rest.
  for (std::size_t site = 0; site < size; ++site) {
    gain[site] /= std::sqrt(synapses.totals[site] + 1);
  }
  const auto scale_links = [&](const auto& factor) {
    for_each_neuron(size, runner, [&](std::size_t site) {
      float total = kFaintest;
      for (auto at = synapses.offsets[site]; at < synapses.offsets[site + 1]; ++at) {
        Synapses::Link& link = synapses.links[at];
        total += link.weight = std::max(kFaintest, link.weight * factor(site, link.target));
      }
      synapses.totals[site] = total;
    });
  };
  scale_links([&](std::size_t site, std::int32_t other) { return gain[site] * gain[other]; });
  const auto unit = static_cast<float>(
      size / std::accumulate(synapses.totals.begin(), synapses.totals.end(), 0.0));
  scale_links([&](std::size_t, std::int32_t) { return unit; });
  return synapses;
}

Synapses strong_links(const Synapses& all, const Runner& runner) {
  std::vector<float> usual(all.size());
  for (std::size_t at = 0; at < all.size(); ++at)
    usual[at] = all.totals[at] / (all.of(at).size() + 1);
  const auto is_strong = [&](std::size_t site, Synapses::Link link) {
    return link.weight >= std::min(usual[site], usual[link.target]);
  };
  Synapses strong{
      std::vector<std::size_t>(all.size() + 1), {}, std::vector(all.size(), kFaintest), {}};
  for_each_neuron(all.size(), runner, [&](std::size_t site) {
    for (const auto& link : all.of(site)) strong.offsets[site + 1] += is_strong(site, link);
  });
  std::partial_sum(strong.offsets.begin(), strong.offsets.end(), strong.offsets.begin());
  strong.links.resize(strong.offsets.back());
  for_each_neuron(all.size(), runner, [&](std::size_t site) {
    const Synapses::Link* link = all.of(site).begin();
    for (auto at = strong.offsets[site]; at < strong.offsets[site + 1]; ++link) {
      strong.links[at] = *link;
      at += is_strong(site, *link);
    }
    for (const auto& kept : strong.of(site)) strong.totals[site] += kept.weight;
  });
  return strong;
}

}  // namespace dynaclust::graph
