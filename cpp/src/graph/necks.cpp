#include "necks.hpp"

#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {
namespace {

Synapses by_place(const Synapses& all, const Indices& sites, const Runner& runner) {
  Indices place(sites.size());
  for (std::size_t at = 0; at < sites.size(); ++at)
    place[sites[at]] = static_cast<std::int32_t>(at);
  Synapses placed;
  placed.links.reserve(all.links.size());
  for_each_polling(sites.size(), runner, [&](std::size_t at) {
    for (const auto& [target, weight] : all.of(sites[at])) {
      placed.links.push_back({place[target], weight});
    }
    placed.offsets.push_back(placed.links.size());
  });
  return placed;
}

// `inside` is scratch space, as fresh memory for each side would cost as much as the sums.
Neck measure(const Synapses& strong, Layout::Range own, Layout::Range other, Synapses& inside,
             const Runner& runner) {
  Neck side;
  inside.offsets.resize(1);
  inside.totals.clear();
  const std::size_t links = strong.offsets[own.begin + own.size] - strong.offsets[own.begin];
  if (inside.links.size() <= links) inside.links.resize(links + 1);
  std::vector<float> depth(own.size), before(own.size);
  Indices queue;
  std::size_t kept = 0;
  for_each_polling(own.size, runner, [&](std::int32_t neuron) {
    float within = 1e-12f, across = 0;
    for (const auto& [target, weight] : strong.of(own.begin + neuron)) {
      inside.links[kept] = {target - own.begin, weight};
      kept += own.holds(target);
      within += weight * own.holds(target);
      across += weight * other.holds(target);
    }
    inside.offsets.push_back(kept);
    side.volume += inside.totals.emplace_back(within + across);
    side.neck += across;
    if (across > 0) depth[queue.emplace_back(neuron)] = 1;
  });

  // A neuron's depth is a count of links from the boundary, smoothed by diffusion.
  if (queue.empty()) depth[queue.emplace_back(0)] = 1;
  for (std::size_t next = 0; next < queue.size() && queue.size() < depth.size(); ++next) {
    if (next % kBlock == kBlock - 1) runner.poll();
    for (const auto& link : inside.of(queue[next])) {
      if (depth[link.target] == 0) depth[queue.emplace_back(link.target)] = depth[queue[next]] + 1;
    }
  }
  for (int step = 0; step < 3; ++step) {
    before.swap(depth);
    for_each_polling(depth.size(), runner, [&](std::size_t neuron) {
      depth[neuron] = inside.gather(neuron, before) / inside.totals[neuron];
    });
  }

  // The girth is the mean front while that encloses the middle third of the volume.
  const Indices order = rising_order(depth);
  std::vector<float> enclosed(own.size);
  double front = 0, thirds = 0;
  for_each_polling(order.size(), runner, [&](std::size_t at) {
    if (thirds >= 2) return;
    const std::int32_t neuron = order[order.size() - 1 - at];
    front += inside.totals[neuron] - 2 * inside.gather(neuron, enclosed);
    enclosed[neuron] = 1;
    const double from = std::max(thirds, 1.0);
    thirds += 3 * inside.totals[neuron] / side.volume;
    side.girth += std::max(0.0, front) * std::max(0.0, std::min(thirds, 2.0) - from);
  });
  return side;
}

}  // namespace

Layout::Layout(const Proposals& proposals)
    : ranges(proposals.nodes()), sites(proposals.basins.of.size()) {
  const std::int32_t basins = proposals.basins.count;
  std::vector<Range> leaves(ranges.size(), {kNone, 1});
  for (const std::int32_t basin : proposals.basins.of) ++ranges[basin].size;
  for (std::size_t node = basins; node < ranges.size(); ++node) {
    const auto [first, second] = proposals.merges[node - basins];
    ranges[node].size = ranges[first].size + ranges[second].size;
    leaves[node].size = leaves[first].size + leaves[second].size;
  }
  partings_.emplace_back(basins, kNone);
  std::int32_t placed = 0, ranked = 0;
  for (auto node = static_cast<std::int32_t>(ranges.size()); node-- > 0;) {
    if (leaves[node].begin == kNone) {
      ranges[node].begin = std::exchange(placed, placed + ranges[node].size);
      leaves[node].begin = std::exchange(ranked, ranked + leaves[node].size);
    }
    if (node < basins) continue;
    const auto [first, second] = proposals.merges[node - basins];
    for (auto* spans : {&ranges, &leaves}) {
      (*spans)[first].begin = (*spans)[node].begin;
      (*spans)[second].begin = (*spans)[node].begin + (*spans)[first].size;
    }
    partings_[0][leaves[second].begin - 1] = node;
  }
  Indices next;
  for (std::int32_t basin = 0; basin < basins; ++basin) {
    rank_.push_back(leaves[basin].begin);
    next.push_back(ranges[basin].begin);
  }
  for (std::size_t site = 0; site < sites.size(); ++site) {
    sites[next[proposals.basins.of[site]]++] = static_cast<std::int32_t>(site);
  }
  for (std::int32_t step = 1; 2 * step < basins; step *= 2) {
    Indices row = partings_.back();
    for (std::int32_t at = 0; at + step < basins; ++at) row[at] = std::max(row[at], row[at + step]);
    partings_.push_back(std::move(row));
  }
}

std::int32_t Layout::meeting(std::int32_t first, std::int32_t second) const {
  const auto [low, high] = std::minmax(rank_[first], rank_[second]);
  const int row = std::ilogb(high - low);
  return std::max(partings_[row][low], partings_[row][high - (1 << row)]);
}

std::vector<std::array<Neck, 2>> measure_necks(const Scene& scene, const Proposals& proposals,
                                               const Layout& layout) {
  const Synapses strong = by_place(scene.strong, layout.sites, scene.runner);
  std::vector<Synapses> scratch(scene.runner.threads());
  std::vector<std::array<Neck, 2>> necks(proposals.merges.size());
  // The largest go first, so that no thread is left with them at the end.
  scene.runner.parallel_for(2 * necks.size(), [&](std::size_t task) {
    const std::size_t merge = necks.size() - 1 - task / 2, side = task % 2;
    const Layout::Range own = layout.ranges[proposals.merges[merge][side]],
                        other = layout.ranges[proposals.merges[merge][1 - side]];
    if (own.size / 3 > other.size) return;
    necks[merge][side] = measure(strong, own, other, scratch[Runner::worker()], scene.runner);
  });
  return necks;
}

}  // namespace dynaclust::graph
