#include "centres.hpp"

#include <cmath>

#include "blocks.hpp"

namespace dynaclust::graph {

void Centre::absorb(const Centre& other) {
  mass += other.mass;
  at.resize(other.at.size());
  const double share = other.mass / mass;
  for (std::size_t axis = 0; axis < at.size(); ++axis)
    at[axis] += share * (other.at[axis] - at[axis]);
}

std::vector<Merge> merge_centres(std::vector<Centre> centres, double power, const Runner& runner) {
  Indices alive = counting(centres.size());
  std::vector<std::pair<double, std::int32_t>> nearest(centres.size());
  const auto look_around = [&](std::int32_t from) {
    runner.poll();
    const Centre& own = centres[from];
    nearest[from] = {HUGE_VAL, from};
    for (const std::int32_t other : alive) {
      if (other == from) continue;
      const double squared = squared_distance(own.at, centres[other].at);
      const double cost = squared * std::pow(1 / own.mass + 1 / centres[other].mass, -power);
      if (cost < nearest[from].first || nearest[from].second == from) nearest[from] = {cost, other};
    }
  };
  runner.parallel_blocks(centres.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t from = begin; from < end; ++from) look_around(static_cast<std::int32_t>(from));
  });

  // A pair's cost is known to whichever changed last, so stale entries can wait until they lead.
  std::vector<Merge> merges;
  std::vector<std::size_t> changed(centres.size()), looked(centres.size());
  while (alive.size() > 1) {
    const std::int32_t first = *std::min_element(alive.begin(), alive.end(), [&](auto a, auto b) {
      return nearest[a].first < nearest[b].first;
    });
    const auto [cost, second] = nearest[first];
    if (changed[second] <= looked[first]) {
      merges.push_back({first, second, static_cast<float>(std::min(cost, 1e30))});
      centres[first].absorb(centres[second]);
      alive.erase(std::find(alive.begin(), alive.end(), second));
      changed[first] = changed[second] = merges.size();
    }
    look_around(first);
    looked[first] = merges.size();
  }
  return merges;
}

}  // namespace dynaclust::graph
