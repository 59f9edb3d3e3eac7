#include "dynaclust/graph/dynamics.hpp"

#include <tuple>

#include "base/polling.hpp"
#include "blocks.hpp"
#include "dynaclust/tree/merge_tree.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {

std::vector<float> ignition_times(const Synapses& synapses, const std::vector<float>& input,
                                  float excitation, const Runner& runner) {
  const std::size_t size = synapses.size();
  std::vector<float> u(size, -1), lateral(size, 0), times(size, kSteps * kTimeStep);
  Indices silent = counting(size), fired;
  for (int step = 0; step < kSteps && !silent.empty(); ++step) {
    const float inhibition = kInhibition * (1 - static_cast<float>(silent.size()) / size);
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

void compete(const Synapses& synapses, const Regions& bounds, Regions& regions,
             const Runner& runner) {
  const std::vector<Indices> members = bounds.members();
  std::vector<double> held(regions.count), volume(regions.count), gain(regions.count);
  std::vector<char> restless(synapses.size());
  std::vector<Tally> tallies(runner.threads(), Tally(regions.count));
  const auto inhibit = [&](std::int32_t region) {
    gain[region] = two_to(-kSelfInhibition * lg(std::max(volume[region], 1e-9)));
  };

  const auto for_each_rival = [&](std::int32_t neuron, const auto& visit) {
    const std::int32_t bound = bounds.of[neuron];
    for (const auto& [target, weight] : synapses.of(neuron)) {
      if (bounds.of[target] == bound) visit(target, weight);
    }
  };
  const auto weigh = [&](std::int32_t neuron) {
    const std::int32_t own = regions.of[neuron];
    float input = 0;
    bool on_border = false;
    for_each_rival(neuron, [&](std::int32_t target, float weight) {
      input += weight * (regions.of[target] == own);
      on_border |= regions.of[target] != own;
    });
    held[own] += input;
    volume[own] += synapses.totals[neuron];
    restless[neuron] = on_border;
    inhibit(own);
  };
  const auto move = [&](std::int32_t neuron) {
    const std::int32_t from = regions.of[neuron];
    const double total = synapses.totals[neuron];
    // The rise of held / volume^p with this neuron, to first order about the region with it.
    const auto worth = [&](std::int32_t region, double input) {
      const double guest = region != from, with = volume[region] + guest * total;
      const double cohesion = (held[region] + guest * 2 * input) / with;
      return (2 * input - kSelfInhibition * cohesion * total) * gain[region] *
             (1 - kSelfInhibition * guest * total / with);
    };
    Tally& tally = tallies[Runner::worker()];
    for_each_rival(neuron,
                   [&](auto target, float weight) { tally.add(regions.of[target], weight); });
    const float lost = tally[from];
    float gained = 0;
    std::int32_t to = from;
    double best = worth(from, lost);
    tally.drain([&](std::int32_t region, float input) {
      if (const double offer = worth(region, input); offer > best) {
        std::tie(best, to, gained) = std::tuple(offer, region, input);
      }
    });
    if (to == from) return;
    held[from] -= 2 * lost;
    held[to] += 2 * gained;
    volume[from] -= total;
    volume[to] += total;
    inhibit(from);
    inhibit(to);
    regions.of[neuron] = to;
    for_each_rival(neuron,
                   [&](auto target, float) { restless[target] |= regions.of[target] != to; });
  };

  for_each_group(members.size(), synapses.size(), runner, [&](std::size_t bound) {
    const Indices& neurons = members[bound];
    const auto is_rival = [&](auto neuron) { return regions.of[neuron] != regions.of[neurons[0]]; };
    if (std::none_of(neurons.begin(), neurons.end(), is_rival)) return;
    for_each_polling(neurons.size(), runner, [&](std::size_t at) { weigh(neurons[at]); });
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for_each_polling(neurons.size(), runner, [&](std::size_t at) {
        if (std::exchange(restless[neurons[at]], false)) move(neurons[at]);
      });
    }
  });
}

}  // namespace dynaclust::graph
