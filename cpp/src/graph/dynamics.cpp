#include "dynaclust/graph/dynamics.hpp"

#include <cmath>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "dynaclust/tree/merge_tree.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {

Landscape Landscape::at(const Indices& members) const {
  Landscape part;
  part.dimension = dimension;
  for (const std::int32_t member : members) {
    part.reach.push_back(reach[member]);
    part.log_density.push_back(log_density[member]);
    part.thinness.push_back(thinness[member]);
  }
  return part;
}

Landscape survey(const Sites& sites, const Synapses& synapses, const Runner& runner) {
  const std::size_t size = synapses.size(), width = sites.lists.width;
  constexpr float kLeast = 1e-30f, kUnlinked = 1e30f;
  Landscape land{std::vector(size, kUnlinked), std::vector(size, 0.f), std::vector(size, 0.f)};
  std::vector<double> crowding(size, 1);
  for_each_neuron(size, runner, [&](std::size_t site) {
    const float* distances = sites.distances.data() + site * width;
    const auto near = sites.lists.nearest(site, kDensityNeighbours);
    if (near.empty()) return;
    double mass = sites.masses[site];
    for (const std::int32_t other : near) mass += sites.masses[other];
    crowding[site] = mass / static_cast<double>(near.size() + 1);
    land.reach[site] = std::accumulate(distances, distances + near.size(), kLeast) / near.size();
    // Levina and Bickel's estimate, with near-duplicates held to a thousandth of the last distance.
    const std::size_t last =
        sites.lists.nearest(site, std::ceil(kDimensionShare * width)).size() - 1;
    double shrinkage = 1;
    for (std::size_t rank = 0; rank < last; ++rank) {
      shrinkage *= std::max(1e-3f, (distances[rank] + kLeast) / (distances[last] + kLeast));
    }
    land.thinness[site] = last ? static_cast<float>(-std::log(shrinkage) / last) : 1;
  });
  land.dimension = 1 / std::clamp(quantile(land.thinness, 0.5), 0.01f, 1.f);

  const double usual_crowding = quantile(crowding, 0.5);
  for (std::size_t site = 0; site < size; ++site) {
    land.reach[site] *= std::pow(crowding[site] / usual_crowding, -1 / land.dimension);
  }
  const float usual_reach = quantile(land.reach, 0.5);
  for (std::size_t site = 0; site < size; ++site) {
    land.log_density[site] = land.dimension * std::log(double{usual_reach} / land.reach[site]);
  }
  for (int step = 0; step < kSmoothingSteps; ++step) {
    const std::vector<float> before = land.log_density;
    for_each_neuron(size, runner, [&](std::size_t site) {
      if (synapses.of(site).empty()) return;
      land.log_density[site] = synapses.gather(site, before) / synapses.totals[site];
    });
  }
  return land;
}

std::vector<float> ignition_times(const Synapses& synapses, const std::vector<float>& input,
                                  float excitation, const Runner& runner) {
  const std::size_t size = synapses.size();
  std::vector<float> u(size, -1), lateral(size, 0), times(size, kSteps * kTimeStep);
  Indices silent = counting(size), fired;
  for (int step = 0; step < kSteps && !silent.empty(); ++step) {
    const float inhibition = kInhibitionShare * (1 - static_cast<float>(silent.size()) / size);
    std::size_t still = 0;
    fired.clear();
    for (const std::int32_t neuron : silent) {
      const float drive = lateral[neuron] / synapses.totals[neuron] - inhibition;
      const float change = input[neuron] + excitation * drive - u[neuron];
      const float before = std::exchange(u[neuron], u[neuron] + kTimeStep * change);
      if (u[neuron] <= 0) {
        silent[still++] = neuron;
        continue;
      }
      times[neuron] = step * kTimeStep - before / change;
      fired.push_back(neuron);
    }
    silent.resize(still);
    for_each_polling(fired.size(), runner, [&](std::size_t at) {
      for (const auto& [target, weight] : synapses.of(fired[at])) lateral[target] += weight;
    });
  }
  return times;
}

Regions find_basins(const NeighbourLists& lists, const Synapses& synapses,
                    const std::vector<float>& times, const Runner& runner) {
  Indices uphill(synapses.size());
  for_each_neuron(uphill.size(), runner, [&](std::size_t index) {
    const auto neuron = static_cast<std::int32_t>(index);
    const auto earlier = [&](std::int32_t other) {
      return std::pair(times[other], other) < std::pair(times[neuron], neuron);
    };
    uphill[neuron] = neuron;
    const auto nearest = lists.nearest(neuron, kPeakNeighbours);
    if (std::none_of(nearest.begin(), nearest.end(), earlier)) return;
    float strongest = 0;
    for (const auto& [target, weight] : synapses.of(neuron)) {
      if (weight <= strongest || !earlier(target)) continue;
      strongest = weight;
      uphill[neuron] = target;
    }
  });
  const auto count = static_cast<std::int32_t>(climb(uphill).size());
  return {std::move(uphill), count};
}

std::vector<float> own_input(const Synapses& synapses, const Regions& regions,
                             const Runner& runner) {
  std::vector<float> own(synapses.size());
  for_each_neuron(own.size(), runner, [&](std::size_t neuron) {
    float sum = 0;
    for (const auto& [target, weight] : synapses.of(neuron)) {
      sum += weight * (regions.of[target] == regions.of[neuron]);
    }
    own[neuron] = sum;
  });
  return own;
}

void compete(const Synapses& synapses, Regions& regions, int sweeps, const Runner& runner) {
  const std::size_t size = synapses.size();
  std::vector<float> own = own_input(synapses, regions, runner), gain(regions.count);
  std::vector<double> held(regions.count), volume(regions.count);
  for (std::size_t neuron = 0; neuron < size; ++neuron) {
    held[regions.of[neuron]] += own[neuron];
    volume[regions.of[neuron]] += synapses.totals[neuron];
  }
  std::vector<Tally> tallies(runner.threads(), Tally(regions.count));
  Indices winner(size);

  const auto choose = [&](std::size_t neuron) {
    winner[neuron] = regions.of[neuron];
    float strongest = own[neuron] * gain[winner[neuron]];
    Tally& tally = tallies[Runner::worker()];
    for (const auto& [target, weight] : synapses.of(neuron)) tally.add(regions.of[target], weight);
    tally.drain([&](std::int32_t region, float sum) {
      if (sum * gain[region] <= strongest) return;
      strongest = sum * gain[region];
      winner[neuron] = region;
    });
  };
  const auto move = [&](std::size_t neuron) {
    const std::int32_t from = regions.of[neuron], to = winner[neuron];
    float gained = 0;
    for (const auto& [target, weight] : synapses.of(neuron)) {
      const float toward = weight * (regions.of[target] == to);
      own[target] += toward - weight * (regions.of[target] == from);
      gained += toward;
    }
    held[from] -= 2 * std::exchange(own[neuron], gained);
    held[to] += 2 * gained;
    volume[from] -= synapses.totals[neuron];
    volume[to] += synapses.totals[neuron];
    regions.of[neuron] = to;
  };

  // Neurons choose in a few interleaved turns: all at once, pairs would swap places for ever.
  std::size_t idle = 0;
  for (std::size_t turn = 0; turn < sweeps * kTurns && idle < kTurns; ++turn) {
    for (std::int32_t region = 0; region < regions.count; ++region) {
      const double cohesion =
          std::clamp(held[region] / (volume[region] + 1e-9), kLeastCohesion, 1.0);
      gain[region] = static_cast<float>(std::pow(cohesion, -kSelfInhibition));
    }
    const float greatest_gain = *std::max_element(gain.begin(), gain.end());
    const std::size_t first = turn % kTurns, count = (size + kTurns - 1 - first) / kTurns;
    for_each_neuron(count, runner, [&](std::size_t at) {
      const std::size_t neuron = first + at * kTurns;
      winner[neuron] = regions.of[neuron];
      const float foreign = synapses.totals[neuron] - own[neuron];
      if (foreign * greatest_gain > own[neuron] * gain[winner[neuron]]) choose(neuron);
    });
    ++idle;
    for_each_polling(count, runner, [&](std::size_t at) {
      const std::size_t neuron = first + at * kTurns;
      if (winner[neuron] == regions.of[neuron]) return;
      move(neuron);
      idle = 0;
    });
  }
  regions.renumber();
}

}  // namespace dynaclust::graph
