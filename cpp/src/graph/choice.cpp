#include <cmath>
#include <queue>

#include "blocks.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"
#include "stages.hpp"

namespace dynaclust::graph {
namespace {

constexpr float kNever = -1e3f;

// Boundaries that stand or fall together, named by the topmost.
struct Block {
  double affinity, pairs;
  std::int32_t top;

  bool operator<(const Block& other) const {
    return std::pair(affinity, top) > std::pair(other.affinity, other.top);
  }
};

float strength_of(double affinity, double stands) {
  return lg((1 - affinity) * stands + 1e-9) - lg(affinity * (1 - stands) + 1e-9);
}

}  // namespace

bool Scene::is_enough(double count, double mass) const {
  if (settings.least_mass > 0) return mass >= settings.least_mass;
  return (land.few_kinds ? mass * settings.rows_per_mass : count) > kNearNeighbours;
}

std::vector<float> log_odds(const Network& network, const std::vector<float>& numbers,
                            std::size_t width, const Runner& runner) {
  std::vector<float> odds(numbers.size() / width);
  runner.parallel_blocks(odds.size(), kBlock, [&](std::size_t begin, std::size_t end) {
    network.run(
        begin, end, width,
        [&](std::size_t row, float* inputs) { std::copy_n(&numbers[row * width], width, inputs); },
        [&](std::size_t row, const float* outputs) { odds[row] = outputs[0]; });
  });
  return odds;
}

Regions joined_below(std::size_t basins, const std::vector<Join>& joins, float strength) {
  UnionFind sets(basins);
  for (const Join& join : joins) {
    if (join.time < strength) sets.join(join.first, join.second);
  }
  Regions regions{counting(basins), static_cast<std::int32_t>(basins)};
  for (std::int32_t& region : regions.of) region = sets.find(region);
  regions.renumber();
  return regions;
}

// A boundary can stand only if those above it do. The cut that gets most pairs of rows right, at
// every threshold at once, comes from pooling each boundary with any lower ones of less affinity:
// isotonic regression on the tree.
Choice choose(const Scene& scene, const Proposals& proposals,
              const std::vector<Boundary>& boundaries, const std::vector<float>& affinities,
              double stands) {
  const auto count = static_cast<std::int32_t>(boundaries.size()), basins = proposals.basins.count;
  std::vector<std::priority_queue<Block>> below(proposals.nodes());
  std::vector<double> pooled(count);
  std::vector<bool> is_fringe(count), is_possible(count);
  Indices top = counting(count);
  for (std::int32_t at = 0; at < count; ++at) {
    const auto& [nodes, ends, sites, masses, significance, is_void] = boundaries[at];
    is_possible[at] = scene.is_enough(sites[0], masses[0]) && scene.is_enough(sites[1], masses[1]);
    Block block{is_void ? 0 : affinities[at], masses[0] * masses[1], at};
    auto small = std::move(below[nodes[0]]);
    auto& all = below[basins + at] = std::move(below[nodes[1]]);
    // A fringe has no part in the pool, and joins whichever cluster it is most linked to.
    is_fringe[at] =
        !is_possible[at] || (block.affinity >= stands && masses[0] < kFringeShare * masses[1] &&
                             (small.empty() || small.top().affinity >= stands));
    if (!is_fringe[at]) {
      for (; !small.empty(); small.pop()) all.push(small.top());
      for (; !all.empty() && all.top().affinity < block.affinity; all.pop()) {
        block.pairs += all.top().pairs;
        block.affinity += (all.top().affinity - block.affinity) * all.top().pairs / block.pairs;
        top[all.top().top] = at;
      }
      all.push(block);
    }
    pooled[at] = block.affinity;
  }

  Choice choice{std::vector<Join>(count)};
  std::vector<Join>& joins = choice.joins;
  std::vector<float> ceiling(proposals.nodes(), HUGE_VALF);
  const double half =
      std::accumulate(scene.sites.masses.begin(), scene.sites.masses.end(), 0.0) / 2;
  for (std::int32_t at = count; at-- > 0;) {
    const auto& [nodes, ends, sites, masses, significance, is_void] = boundaries[at];
    float strength = strength_of(pooled[at] = pooled[top[at]], stands);
    if (is_possible[at]) choice.gain += masses[0] * masses[1] * std::max(0.0, stands - pooled[at]);
    if (strength < 0) {
      strength += kBitsPerDoubling * std::min(0.f, lg(masses[0] / half));
      if (sites[0] < std::max(kCrumbSites, kCrumbShare * sites[1])) strength += kNever / 2;
    }
    strength = std::min(is_possible[at] ? strength : kNever, ceiling[basins + at]);
    ceiling[nodes[0]] = strength;
    ceiling[nodes[1]] = is_fringe[at] ? ceiling[basins + at] : strength;
    joins[at] = {ends[0], ends[1], strength, significance};
  }
  std::stable_sort(joins.begin(), joins.end(), [](auto& a, auto& b) { return a.time < b.time; });
  const Regions clusters = joined_below(basins, joins, 0);
  std::vector<double> shares(clusters.count);
  for (std::size_t site = 0; site < proposals.basins.of.size(); ++site) {
    shares[clusters.of[proposals.basins.of[site]]] += scene.sites.masses[site] / (2 * half);
  }
  for (const double share : shares) choice.together += square(share);
  return choice;
}

}  // namespace dynaclust::graph
