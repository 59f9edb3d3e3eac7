#include "dynaclust/graph/field.hpp"

#include <iterator>

#include "base/arithmetic.hpp"
#include "blocks.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/graph/dynamics.hpp"
#include "dynaclust/union_find.hpp"
#include "heuristics.hpp"
#include "stages.hpp"

namespace dynaclust::graph {
namespace {

constexpr float kTrained[]{
#include "graph/weights.txt"
};

void check(const Sites& sites) {
  const std::size_t size = sites.lists.sites;
  require(size > 0 && sites.masses.size() == size && sites.chart.size() % size == 0 &&
              sites.distances.size() == sites.lists.indices.size(),
          "each of at least one site needs a mass and a place, and each neighbour a distance");
  check_lists(sites.lists);
  const auto all = [](const auto& values, double least) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return value >= least && value <= 1e30; });
  };
  require(all(sites.masses, 1e-30) && all(sites.distances, 0) && all(sites.chart, -1e30),
          "masses must be positive, distances not negative, and nothing beyond 1e30");
}

Regions ignite(const Scene& scene) {
  // The input rises with density, but so gently that the thinnest cluster ignites too.
  const float usual = quantile(scene.smooth_log_reach, 0.5);
  std::vector<float> input;
  for (const float log_reach : scene.smooth_log_reach) {
    input.push_back(kLeastInput + probability(usual - log_reach));
  }
  const auto times = ignition_times(scene.synapses, input, kExcitation, scene.runner);
  return find_basins(scene.sites.lists, scene.synapses, times, scene.runner);
}

// The linked parts of the regions that were given.
Regions linked_parts(const Synapses& synapses, Span<const std::int32_t> given) {
  require(given.size() == synapses.size(), "each site needs a region");
  UnionFind parts(given.size());
  Regions regions{counting(given.size()), static_cast<std::int32_t>(given.size())};
  for (const std::int32_t site : regions.of) {
    for (const auto& link : synapses.of(site)) {
      if (given[link.target] == given[site]) parts.join(site, link.target);
    }
  }
  for (std::int32_t& region : regions.of) region = parts.find(region);
  regions.renumber();
  return regions;
}

struct Candidate {
  Proposals proposals;
  Description description;
  Choice choice;
};

Candidate best_candidate(const Scene& scene, const Regions& basins, const Network& judge) {
  const int only = scene.settings.only_tree, trees = std::size(kDensityPowers);
  std::vector<Candidate> candidates(only < 0 ? trees : 1);
  scene.runner.parallel_for(candidates.size(), [&](std::size_t at) {
    auto& [proposals, description, choice] = candidates[at];
    proposals = propose(scene, basins, kDensityPowers[only < 0 ? at : only % trees]);
    description = describe(scene, proposals);
    choice = choose(scene, proposals, description, judge);
  });
  return std::move(*std::max_element(candidates.begin(), candidates.end(), [](auto& a, auto& b) {
    return a.choice.gain < b.choice.gain;
  }));
}

}  // namespace

Field evolve(const Sites& all, const Settings& settings, const Runner& runner) {
  check(all);
  Span<const float> weights = settings.weights;
  if (weights.empty()) weights = {kTrained, std::size(kTrained)};
  const Network judge(weights), noise(weights), confidence(weights);

  const Landscape land = survey(all, settings, runner);
  const Linked linked(all, land);
  const Synapses synapses = wire(linked.sites, runner);
  const Scene scene{linked.sites, settings, runner,
                    land,         synapses, diffused(land.log_reach, synapses, 2, runner)};

  Regions basins =
      settings.regions.empty() ? ignite(scene) : linked_parts(synapses, settings.regions);
  compete(synapses, {Indices(basins.of.size()), 1}, basins, runner);
  basins.renumber();
  auto [proposals, description, choice] = best_candidate(scene, basins, judge);

  Field field;
  field.basins = proposals.basins.of;
  field.reach = land.reach;
  field.significance = field.confidence = std::vector<float>(proposals.basins.count);
  find_noise(scene, choice.joins, noise, field);
  build_tree(scene, choice.joins, confidence, field);
  if (settings.keep_lessons) {
    for (const auto& sides : proposals.merges) {
      field.lessons.merges.insert(field.lessons.merges.end(), sides.begin(), sides.end());
    }
    field.lessons.boundaries = std::move(description.numbers);
  }
  return field;
}

}  // namespace dynaclust::graph
