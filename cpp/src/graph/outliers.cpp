#include "outliers.hpp"

#include <cmath>

#include "blocks.hpp"
#include "evidence.hpp"
#include "heuristics.hpp"

namespace dynaclust::graph {

namespace {

// A stretch of background can have necks too. It has no summit, and most of it is as thin as what
// a cluster that it touches calls noise.
void drop_background(const Scene& scene, const Regions& clusters,
                     const std::vector<Indices>& members, std::vector<float>& horizon) {
  const auto profiles = profile_regions(scene.synapses, clusters, scene.land, scene.runner);
  const Synapses touching = between(scene.synapses, clusters, scene.runner);
  const std::vector<float> before = horizon;
  for (std::int32_t cluster = 0; cluster < clusters.count; ++cluster) {
    if (profiles[cluster].prominence > kProminence ||
        profiles[cluster].leak < kFaintLeak * profiles[cluster].girth)
      continue;
    std::vector<float> reach;
    for (const std::int32_t site : members[cluster]) reach.push_back(scene.land.reach[site]);
    const float usual = quantile(std::move(reach), 0.5);
    const auto links = touching.of(cluster);
    const auto denser = std::count_if(links.begin(), links.end(), [&](const Synapses::Link& link) {
      const float theirs = before[members[link.target][0]];
      return theirs > 0 && usual > theirs;
    });
    if (denser < (profiles[cluster].thinness * kFewDimensions > 1 ? 1 : kSurrounded)) continue;
    for (const std::int32_t site : members[cluster]) horizon[site] = 0;
  }
}

}  // namespace

void set_spikes_apart(Scene& scene, Division& division, std::vector<float>& horizon) {
  const Sites& sites = scene.sites;
  const double heavy =
      std::max(scene.settings.least_mass,
               kSpikeMass * quantile(std::vector(sites.masses.begin(), sites.masses.end()), 0.5));
  const float usual_reach = quantile(scene.land.reach, 0.5);
  const auto pieces = division.pieces.members();
  Indices left;  // In each piece, which must not be emptied.
  for (const Indices& piece : pieces) left.push_back(static_cast<std::int32_t>(piece.size()));
  for (std::size_t site = 0; site < sites.masses.size(); ++site) {
    if (sites.masses[site] < heavy) continue;
    if (!sites.lists.nearest(site, 1).empty() &&
        sites.distances[site * sites.lists.width] < kSpikeGap * usual_reach)
      continue;
    scene.land.reach[site] = horizon[site] = usual_reach;
    if (--left[division.pieces.of[site]] == 0) continue;
    division.clusters.of[site] = division.clusters.count++;
    division.pieces.of[site] = division.pieces.count++;
  }
}

std::vector<float> horizons(const Scene& scene, const Regions& clusters) {
  const std::vector<float> own = own_input(scene.synapses, clusters, scene.runner);
  const std::vector<Indices> members = clusters.members();
  const auto reach_of = [&](const Indices& sites, double share) {
    std::vector<float> reach;
    for (const std::int32_t site : sites) reach.push_back(scene.land.reach[site]);
    return quantile(std::move(reach), share);
  };
  std::vector<float> horizon(own.size());
  for (const Indices& cluster : members) {
    Indices border, within;
    std::copy_if(cluster.begin(), cluster.end(), std::back_inserter(border), [&](auto site) {
      return own[site] < (1 - kBorderShare) * scene.synapses.totals[site];
    });
    // Where clusters meet far out, they meet in a background, and all as thin as that is noise.
    const float core = reach_of(cluster, kCoreShare);
    double limit = kFarthestMember * core;
    if (const float meeting = border.empty() ? 0 : reach_of(border, 0.5);
        meeting > kFarOut * core) {
      limit = std::min(meeting / kOverBackground, limit);
    }
    std::copy_if(cluster.begin(), cluster.end(), std::back_inserter(within),
                 [&](auto site) { return scene.land.reach[site] <= limit; });
    const bool is_everything = members.size() == 1 && scene.settings.least_mass == 0;
    if (!is_everything && !scene.is_large_enough(within)) continue;
    for (const std::int32_t site : cluster) horizon[site] = static_cast<float>(limit);
  }
  drop_background(scene, clusters, members, horizon);
  return horizon;
}

}  // namespace dynaclust::graph
