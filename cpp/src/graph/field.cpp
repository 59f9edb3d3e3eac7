#include "dynaclust/graph/field.hpp"

#include <cmath>

#include "blocks.hpp"
#include "dynaclust/errors.hpp"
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
  Scene scene{sites, settings, runner, wire(sites, settings.bandwidth, runner), {}, {}, {}};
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

}  // namespace

Field evolve(const Sites& sites, const Settings& settings, const Runner& runner) {
  check(sites);
  Scene scene = ignite(sites, settings, runner);
  Division division = divide(scene, grow_clusters(scene));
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
