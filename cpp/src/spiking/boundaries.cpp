#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <queue>
#include <tuple>

#include "assembly_shape.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/spiking/boundaries.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust::spiking {
namespace {

constexpr double kLowest = -std::numeric_limits<double>::infinity();
// About one link's weight, so that an assembly of one neuron has a girth.
constexpr double kLeastGirth = 0.3;

struct Boundary {
  double weight = 0, links = 0;
  double saddle = kLowest;  // The highest log density at which one can cross.

  void add(const Boundary& more) {
    weight += more.weight;
    links += more.links;
    saddle = std::max(saddle, more.saddle);
  }
};

struct Region {
  double volume = 0, links = 0, girth = 0, peak = kLowest;
  int joins = 0;  // Tells a queued pair that it is out of date.
  std::map<std::int32_t, Boundary> boundaries;
};

class Regions {
 public:
  Regions(std::vector<Region> regions, const BoundaryTest& test)
      : regions_(std::move(regions)), test_(test), sets_(regions_.size()), left_(regions_.size()) {}

  // Across unsupported boundaries the most tightly linked pair for its size joins first, so that
  // regions grow evenly and reach their full girth. Across the others, the least supported does.
  void join(bool only_unsupported, std::size_t least, const Runner& runner) {
    // Tightness, the two regions, and their joins when it was worked out.
    std::priority_queue<std::tuple<double, std::int32_t, std::int32_t, int>> queue;
    const auto offer = [&](std::int32_t one) {
      for (const auto& [other, boundary] : regions_[one].boundaries) {
        const Region &first = regions_[one], &second = regions_[other];
        const double support = this->support(first, second, boundary);
        if (only_unsupported && support >= 0) continue;
        const double tightness = boundary.weight / (first.volume * second.volume);
        queue.emplace(only_unsupported ? tightness : -support, one, other,
                      first.joins + second.joins);
      }
    };
    for (std::size_t one = 0; one < regions_.size(); ++one) offer(static_cast<std::int32_t>(one));
    while (!queue.empty() && left_ > least) {
      const auto [tightness, one, other, joins] = queue.top();
      queue.pop();
      if (joins != regions_[one].joins + regions_[other].joins) continue;
      runner.poll();
      offer(unite(one, other));
    }
  }

  std::int32_t name(std::int32_t assembly) { return sets_.find(assembly); }

 private:
  double support(const Region& one, const Region& other, const Boundary& boundary) const {
    const double girth = std::min(one.girth, other.girth) + kLeastGirth;
    const double mean_link = (one.volume + other.volume) / (one.links + other.links);
    const double neck = std::log(girth / boundary.weight) +
                        test_.contrast * std::log(mean_link * boundary.links / boundary.weight);
    const double valley = std::min(one.peak, other.peak) - boundary.saddle;
    const double thinness = std::max(0.0, mean_link - test_.flat_weight);
    const double chance_neck = test_.neck_margin + test_.neck_noise / std::sqrt(girth) +
                               test_.neck_per_thinness * thinness;
    const double chance_valley = test_.valley_margin + test_.valley_per_thinness * thinness;
    return std::max(neck - chance_neck, valley - chance_valley);
  }

  std::int32_t unite(std::int32_t one, std::int32_t other) {
    const std::int32_t root = sets_.join(one, other), gone = one + other - root;
    Region &kept = regions_[root], &lost = regions_[gone];
    kept.volume += lost.volume;
    kept.links += lost.links;
    kept.peak = std::max(kept.peak, lost.peak);
    kept.girth = std::max({kept.girth, lost.girth, kept.boundaries[gone].weight});
    kept.boundaries.erase(gone);
    lost.boundaries.erase(root);
    for (const auto& [beyond, boundary] : lost.boundaries) {
      kept.boundaries[beyond].add(boundary);
      regions_[beyond].boundaries.erase(gone);
      regions_[beyond].boundaries[root] = kept.boundaries[beyond];
    }
    lost.boundaries.clear();
    ++kept.joins, ++lost.joins, --left_;
    return root;
  }

  std::vector<Region> regions_;
  BoundaryTest test_;
  UnionFind sets_;
  std::size_t left_;
};

}  // namespace

std::vector<std::int32_t> join_assemblies(const SparseNetwork& graph,
                                          Span<const double> log_densities,
                                          Span<const std::int32_t> assemblies,
                                          const BoundaryTest& test, std::size_t clusters,
                                          const Runner& runner) {
  const std::size_t n = graph.size();
  require(log_densities.size() == n && assemblies.size() == n,
          "there must be a density and an assembly for each neuron");
  require(std::all_of(assemblies.begin(), assemblies.end(),
                      [&](std::int32_t name) { return static_cast<std::size_t>(name) < n; }),
          "assemblies must be named by numbers below the number of neurons");
  std::vector<std::int32_t> names(assemblies.begin(), assemblies.end());
  const std::size_t count = polish(graph, names, test.polishing_sweeps, runner);
  const std::vector<double> waists = girths(graph, names, count, test.diffusion_steps, runner);

  std::vector<Region> parts(count);
  for (std::size_t i = 0; i < n; ++i) {
    if (i % (1 << 12) == 0) runner.poll();
    Region& region = parts[names[i]];
    region.girth = waists[names[i]];
    region.peak = std::max(region.peak, log_densities[i]);
    graph.for_each_link(i, [&](std::int32_t j, float weight) {
      region.volume += weight;
      ++region.links;
      if (names[j] == names[i]) return;
      region.boundaries[names[j]].add({weight, 1, std::min(log_densities[i], log_densities[j])});
    });
  }
  Regions regions(std::move(parts), test);
  regions.join(true, clusters, runner);
  if (clusters > 0) regions.join(false, clusters, runner);
  for (std::int32_t& name : names) name = regions.name(name);
  return names;
}

std::vector<std::vector<std::int32_t>> join_in_each(
    const SparseNetwork& graph, Span<const double> log_densities,
    const std::vector<Span<const std::int32_t>>& solutions, const BoundaryTest& test,
    std::size_t clusters, const Runner& runner) {
  std::vector<std::vector<std::int32_t>> joined(solutions.size());
  runner.parallel_for(solutions.size(), [&](std::size_t k) {
    joined[k] = join_assemblies(graph, log_densities, solutions[k], test, clusters, runner);
  });
  return joined;
}

}  // namespace dynaclust::spiking
