#include "dynaclust/graph/field.hpp"

#include <iterator>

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

// One judge has seen only generated scenes, and is sure of what is plain. The other knows how
// people divide real data. Their log odds add.
struct Networks {
  explicit Networks(Span<const float> weights)
      : plain(weights), worldly(weights), noise(weights), confidence(weights) {}

  Network plain, worldly, noise, confidence;
};

struct Candidate {
  Proposals proposals;
  Description description;
  std::vector<float> affinities;
  Choice choice;
};

std::vector<Candidate> judged_trees(const Scene& scene, const Regions& basins, bool settled,
                                    const Networks& networks) {
  const int only = scene.settings.only_tree, trees = std::size(kDensityPowers);
  std::vector<Candidate> candidates(only < 0 ? trees : 1);
  scene.runner.parallel_for(candidates.size(), [&](std::size_t at) {
    auto& [proposals, description, affinities, choice] = candidates[at];
    proposals = propose(scene, basins, kDensityPowers[only < 0 ? at : only % trees], settled);
    description = describe(scene, proposals);
    const std::size_t width = Description::kNumbers;
    const auto plain = log_odds(networks.plain, description.numbers, width, scene.runner);
    for (const float odds : log_odds(networks.worldly, description.numbers, width, scene.runner)) {
      const float first = plain[affinities.size()];
      affinities.push_back(probability(2 * first - std::clamp(first, -kSure, kSure) + odds));
    }
    choice = choose(scene, proposals, description.boundaries, affinities, 0.5);
  });
  return candidates;
}

std::size_t count_noise(const Field& field) {
  return std::count(field.horizon.begin(), field.horizon.end(), 0);
}

Field field_of(const Scene& scene, Candidate tree, bool settled, const Networks& networks) {
  auto& [proposals, description, affinities, even] = tree;
  const double together = std::min(0.5, even.together);
  const double stands = together + kUsualAgreement * (0.5 - together);
  const auto joins = choose(scene, proposals, description.boundaries, affinities, stands).joins;

  Field field;
  field.basins = proposals.basins.of;
  field.reach = scene.land.reach;
  field.significance = field.confidence = std::vector<float>(proposals.basins.count);
  find_noise(scene, joins, networks.noise, field);
  if (!settled && field.horizon.size() - count_noise(field) < scene.settings.clusters) {
    std::replace(field.horizon.begin(), field.horizon.end(), 0.f, 1e-30f);
  }
  build_tree(scene, joins, networks.confidence, field);
  if (scene.settings.keep_lessons) {
    for (const auto& sides : proposals.merges) {
      field.lessons.merges.insert(field.lessons.merges.end(), sides.begin(), sides.end());
    }
    field.lessons.boundaries = std::move(description.numbers);
  }
  return field;
}

// Basins that are not `settled` keep their borders.
Field best_field(const Scene& scene, const Regions& basins, bool settled,
                 const Networks& networks) {
  std::vector<Candidate> trees = judged_trees(scene, basins, settled, networks);
  const auto best = std::max_element(
      trees.begin(), trees.end(), [](auto& a, auto& b) { return a.choice.gain < b.choice.gain; });
  Field field = field_of(scene, std::move(*best), settled, networks);
  // A gain that came from dividing a background is none, and the last tree keeps dense cores whole.
  if (best + 1 == trees.end() || 2 * count_noise(field) <= field.horizon.size()) return field;
  return field_of(scene, std::move(trees.back()), settled, networks);
}

}  // namespace

Field evolve(const Sites& all, const Settings& settings, const Runner& runner) {
  check(all);
  const Span<const float> built_in{kTrained, std::size(kTrained)};
  const Networks networks(settings.weights.empty() ? built_in : settings.weights);

  const Landscape land = survey(all, settings, runner);
  const Linked linked(all, land);
  const Synapses synapses = wire(linked.sites, runner);
  const Scene scene{linked.sites,
                    settings,
                    runner,
                    land,
                    synapses,
                    strong_links(synapses, runner),
                    diffused(land.log_reach, synapses, 2, runner)};

  Regions basins =
      settings.regions.empty() ? ignite(scene) : linked_parts(synapses, settings.regions);
  compete(scene.rivalry(), {Indices(basins.of.size()), 1}, basins, runner);
  basins.renumber();
  Field field = best_field(scene, basins, true, networks);
  if (field.ranking.size() >= settings.clusters || settings.least_mass > 0) return field;
  const Regions sites{counting(synapses.size()), static_cast<std::int32_t>(synapses.size())};
  return best_field(scene, sites, false, networks);
}

}  // namespace dynaclust::graph
