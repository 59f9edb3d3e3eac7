#include "clusters.hpp"

#include <cmath>

#include "blocks.hpp"
#include "evidence.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {

bool Scene::is_large_enough(const Indices& members) const {
  if (settings.least_mass == 0) {
    return members.size() >= std::max(kFewestSites, kFewestPerRoot * std::sqrt(whole()));
  }
  double mass = 0;
  for (const std::int32_t site : members) mass += sites.masses[site];
  return mass >= settings.least_mass;
}

Regions grow_clusters(const Scene& scene) {
  Regions regions = scene.basins;
  for (double limit = kFirstLimit;;) {
    if (scene.settings.lateral) compete(scene.synapses, regions, kSweeps, scene.runner);
    const Synapses coarse = between(scene.synapses, regions, scene.runner);
    if (coarse.links.empty()) return regions;
    const auto profiles = profile_regions(scene.synapses, regions, scene.land, scene.runner);
    const auto members = regions.members();
    std::vector<bool> kept(regions.count);
    double smallest = HUGE_VAL;
    for (std::int32_t region = 0; region < regions.count; ++region) {
      kept[region] =
          coarse.of(region).empty() || (scene.is_large_enough(members[region]) &&
                                        evidence_of_region(profiles[region], scene.whole()) > 0);
      if (!kept[region]) smallest = std::min(smallest, profiles[region].volume);
    }
    if (smallest == HUGE_VAL) return regions;
    limit = kGrowth * std::max(limit, smallest);
    const Regions next = merged(regions.count, merge_small(coarse, kept, limit));
    for (std::int32_t& region : regions.of) region = next.of[region];
    regions.count = next.count;
  }
}

}  // namespace dynaclust::graph
