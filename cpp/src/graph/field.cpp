#include "dynaclust/graph/field.hpp"

#include <cmath>
#include <iterator>
#include <memory>

#include "blocks.hpp"
#include "dynaclust/errors.hpp"
#include "dynaclust/tree/selection.hpp"
#include "evidence.hpp"
#include "heuristics.hpp"
#include "outliers.hpp"
#include "tree.hpp"

namespace dynaclust::graph {
namespace {

void check(const Sites& sites) {
  const std::size_t size = sites.lists.sites;
  require(size > 0 && sites.masses.size() == size && sites.chart.size() % size == 0 &&
              sites.distances.size() == sites.lists.indices.size(),
          "each of at least one site needs a mass and a place, and each neighbour a distance");
  const auto all = [](const auto& values, double least) {
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return value >= least && value <= 1e30; });
  };
  require(all(sites.masses, 1e-30) && all(sites.distances, 0) && all(sites.chart, -1e30),
          "masses must be positive, distances not negative, and nothing beyond 1e30");
}

Scene ignite(const Sites& sites, const Settings& settings, const Runner& runner) {
  Scene scene{sites, settings, runner, wire(sites, Weights::kSharp, settings.bandwidth, runner),
              {},    {},       {}};
  scene.land = survey(sites, scene.synapses, runner);
  // The input rises with density, but so gently that the thinnest cluster ignites too.
  std::vector<float> input;
  for (const float log_density : scene.land.log_density) {
    input.push_back(kLeastInput + 1 / (1 + std::exp(-log_density / scene.land.dimension)));
  }
  scene.times = ignition_times(scene.synapses, input, settings.lateral ? kExcitation : 0, runner);
  scene.basins = find_basins(sites.lists, scene.synapses, scene.times, runner);
  return scene;
}

// One run of the field, on each site's nearest few neighbours.
class Rung {
 public:
  Rung(const Sites& all, std::size_t width, const Settings& settings, const Runner& runner)
      : sites_(narrowed(all, width)),
        scene(ignite(sites_, settings, runner)),
        division(divide(scene, grow_clusters(scene))) {}

 private:
  Sites narrowed(const Sites& all, std::size_t width) {
    if (width == all.lists.width) return all;
    for (std::size_t entry = 0; entry < all.distances.size(); entry += all.lists.width) {
      std::copy_n(&all.lists.indices[entry], width, std::back_inserter(indices_));
      std::copy_n(&all.distances[entry], width, std::back_inserter(distances_));
    }
    return {{indices_, all.lists.sites, width}, distances_, all.masses, all.chart};
  }

  Indices indices_;
  std::vector<float> distances_;
  const Sites sites_;

 public:
  Scene scene;
  Division division;
};

// The rung whose clusters agree most with those of the others.
std::unique_ptr<Rung> most_typical_rung(const Sites& sites, const Settings& settings,
                                        const Runner& runner) {
  std::vector<std::unique_ptr<Rung>> rungs(settings.rungs);
  runner.parallel_for(rungs.size(), [&](std::size_t rung) {
    const double width = std::ceil(sites.lists.width * std::pow(kRungStep, rung));
    rungs[rung] = std::make_unique<Rung>(sites, static_cast<std::size_t>(width), settings, runner);
  });
  const std::vector<float> masses(sites.masses.begin(), sites.masses.end());
  std::vector<double> support(rungs.size());
  for (std::size_t first = 0; first < rungs.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      const double shared = agreement(rungs[first]->division.clusters.of,
                                      rungs[second]->division.clusters.of, masses);
      support[first] += shared;
      support[second] += shared;
    }
  }
  return std::move(rungs[std::max_element(support.begin(), support.end()) - support.begin()]);
}

// Sharp weights find necks, but hold a border wherever it first settled. Broad ones let it slide.
void settle_borders(const Scene& scene, Division& division) {
  Regions pieces = division.pieces;
  const Synapses broad = wire(scene.sites, Weights::kBroad, scene.settings.bandwidth, scene.runner);
  compete(broad, pieces, kSplitSweeps, scene.runner);
  if (pieces.count < division.pieces.count) return;
  for (const Indices& piece : pieces.members()) {
    if (!scene.is_large_enough(piece) && scene.settings.least_mass > 0) return;
  }
  Indices cluster_of(pieces.count);
  for (std::size_t site = 0; site < pieces.of.size(); ++site)
    cluster_of[division.pieces.of[site]] = division.clusters.of[site];
  for (std::size_t site = 0; site < pieces.of.size(); ++site)
    division.clusters.of[site] = cluster_of[pieces.of[site]];
  division.pieces = std::move(pieces);
}

}  // namespace

Field evolve(const Sites& sites, const Settings& settings, const Runner& runner) {
  check(sites);
  require(settings.rungs > 0, "the ladder needs a rung");
  const std::unique_ptr<Rung> rung = most_typical_rung(sites, settings, runner);
  Scene& scene = rung->scene;
  Division& division = rung->division;
  if (settings.lateral && settings.rungs > 1) settle_borders(scene, division);
  Field field;
  field.horizon = horizons(scene, division.clusters);
  set_spikes_apart(scene, division, field.horizon);
  field.reach = scene.land.reach;
  build_tree(scene, division, field);

  const auto profiles = profile_regions(scene.synapses, division.clusters, scene.land, runner);
  field.significance.resize(field.births.size());
  for (std::size_t site = 0; site < field.basins.size(); ++site) {
    field.significance[field.basins[site]] = significance(profiles[division.clusters.of[site]]);
  }
  return field;
}

}  // namespace dynaclust::graph
