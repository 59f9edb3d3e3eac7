#include "assembly_shape.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/polling.hpp"
#include "dynaclust/spiking/simulate.hpp"

namespace dynaclust::spiking {
namespace {

// Any share that stays behind stops the values from flipping sign at each step.
constexpr double kStayingShare = 0.3;

}  // namespace

std::size_t polish(const SparseNetwork& graph, std::vector<std::int32_t>& assemblies, int sweeps,
                   const Runner& runner) {
  std::vector<double> votes(graph.size());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for_each_polling(graph.size(), runner, [&](std::size_t i) {
      std::int32_t best = assemblies[i];
      bool inside = true;
      graph.for_each_link(i, [&](std::int32_t j, float) { inside &= assemblies[j] == best; });
      if (inside) return;
      graph.for_each_link(
          i, [&](std::int32_t j, float weight) { votes[assemblies[j]] += weight * graph.mass(j); });
      graph.for_each_link(i, [&](std::int32_t j, float) {
        if (votes[assemblies[j]] > votes[best]) best = assemblies[j];
      });
      graph.for_each_link(i, [&](std::int32_t j, float) { votes[assemblies[j]] = 0; });
      assemblies[i] = best;
    });
  }
  std::vector<std::int32_t> numbers(graph.size(), -1);
  std::int32_t count = 0;
  for (std::int32_t& assembly : assemblies) {
    if (numbers[assembly] < 0) numbers[assembly] = count++;
    assembly = numbers[assembly];
  }
  return count;
}

std::vector<double> girths(const SparseNetwork& graph, const std::vector<std::int32_t>& assemblies,
                           std::size_t count, int steps, const Runner& runner) {
  const std::size_t n = graph.size();
  std::vector<std::size_t> starts(n + 1);
  std::vector<std::pair<std::int32_t, float>> inner;
  std::vector<double> degrees(n), volumes(count);
  std::vector<std::vector<std::int32_t>> members(count);
  for_each_polling(n, runner, [&](std::size_t i) {
    graph.for_each_link(i, [&](std::int32_t j, float weight) {
      if (assemblies[j] != assemblies[i]) return;
      inner.emplace_back(j, weight);
      degrees[i] += weight;
    });
    starts[i + 1] = inner.size();
    volumes[assemblies[i]] += degrees[i];
    members[assemblies[i]].push_back(static_cast<std::int32_t>(i));
  });

  std::vector<double> values = random_potentials(n, 0), next(n);
  for (int step = 0; step < steps; ++step, values.swap(next)) {
    for_each_polling(n, runner, [&](std::size_t i) {
      double sum = 0;
      for (std::size_t link = starts[i]; link < starts[i + 1]; ++link) {
        sum += inner[link].second * values[inner[link].first];
      }
      const double around = degrees[i] > 0 ? sum / degrees[i] : 0;
      next[i] = kStayingShare * values[i] + (1 - kStayingShare) * around;
    });
  }

  std::vector<char> upper(n);
  for (std::size_t assembly = 0; assembly < count; ++assembly) {
    runner.poll();
    std::sort(members[assembly].begin(), members[assembly].end(),
              [&](auto i, auto j) { return std::tie(values[i], i) < std::tie(values[j], j); });
    double below = 0;
    for (const std::int32_t i : members[assembly]) {
      upper[i] = 2 * below + degrees[i] > volumes[assembly];
      below += degrees[i];
    }
  }
  std::vector<double> cuts(count);
  for_each_polling(n, runner, [&](std::size_t i) {
    for (std::size_t link = starts[i]; upper[i] && link < starts[i + 1]; ++link) {
      if (!upper[inner[link].first]) cuts[assemblies[i]] += inner[link].second;
    }
  });
  return cuts;
}

}  // namespace dynaclust::spiking
