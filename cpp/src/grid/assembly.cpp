#include "grid/assembly.hpp"

namespace dynaclust {
namespace {

// Levels are densities as a share of the highest, kept within single precision.
float level_of(float density, float highest) {
  return static_cast<float>(two_to(std::max(density - highest, -120.0f)));
}

SiteMap::Table tabulate(const Proposed& proposed, const Tree& tree, const Memberships& memberships,
                        float highest) {
  SiteMap::Table table;
  const auto make_room = [&](auto&... columns) { (columns.reserve(memberships.size()), ...); };
  make_room(table.points, table.depths, table.basins, table.rivals, table.levels,
            table.rival_shares, table.reaches);
  for (std::size_t index = 0; index < memberships.size(); ++index) {
    const WeighedSite& site = proposed.sites.all[index];
    const Membership& member = memberships[index];
    float scale = member.own_scale;
    if (!member.is_noise) {
      // In a handful of rows, a site's own neighbours are in another cluster.
      const Leaf& leaf = tree.leaves[member.cluster];
      const bool is_handful = tree.masses[leaf.cluster] < 4 * constants::kOwnNeighbours;
      scale = is_handful ? float(leaf.scale) : std::min(scale, float(leaf.scale));
    }
    table.points.push_back(site.point);
    table.depths.push_back(site.depth == WeighedSite::kExact ? SiteMap::kNoCell : site.depth);
    table.basins.push_back(member.is_noise ? kNone : member.cluster);
    table.rivals.push_back(member.is_noise ? kNone : member.rival);
    table.levels.push_back(level_of(member.density, highest));
    table.rival_shares.push_back(member.rival_share);
    table.reaches.push_back(
        static_cast<float>(std::clamp(proposed.space.radius(scale), 1e-30, 1e30)));
  }
  return table;
}

std::vector<GridBasin> measure_basins(const Proposed& proposed, const Tree& tree,
                                      const Memberships& memberships, float highest) {
  const Frame& frame = proposed.sites.frame;
  std::vector<float> peaks(tree.leaves.size(), -std::numeric_limits<float>::infinity());
  std::vector<float> cluster_peaks = peaks;
  std::vector<GridBasin> basins(tree.leaves.size());
  const auto for_each_member = [&](const auto& visit) {
    for (std::size_t site = 0; site < memberships.size(); ++site) {
      const Membership& member = memberships[site];
      if (!member.is_noise) visit(proposed.sites.all[site], member, basins[member.cluster]);
    }
  };
  for_each_member([&](const WeighedSite& site, const Membership& member, GridBasin& basin) {
    for (float* peak :
         {&peaks[member.cluster], &cluster_peaks[tree.leaves[member.cluster].cluster]}) {
      *peak = std::max(*peak, member.density);
    }
    if (site.weight == 0) return;
    // Welford's update, which large offsets do not spoil.
    const Point point = frame.restore(site.point), before = basin.centre;
    const double share = site.weight / (basin.mass + site.weight);
    for (int axis = 0; axis < kMostColumns; ++axis)
      basin.centre[axis] += share * (point[axis] - before[axis]);
    if (basin.mass > 0) basin.scatter += share * basin.mass * squared_distance(point, before);
    basin.mass += site.weight;
  });
  double unit_volume = proposed.space.kernel_volume();
  for (int axis = 0; axis < frame.dimensions; ++axis) unit_volume /= frame.scale;
  // A cluster covers the places where it is at least a tenth as dense as at its peak.
  for_each_member([&](const WeighedSite& site, const Membership& member, GridBasin& basin) {
    if (proposed.sites.all.size() > 1 &&
        member.density > cluster_peaks[tree.leaves[member.cluster].cluster] - lg(10)) {
      basin.volume += site.mass * two_to(-member.density) * unit_volume;
    }
  });
  for (std::size_t leaf = 0; leaf < basins.size(); ++leaf) {
    basins[leaf].peak = {highest - peaks[leaf], level_of(peaks[leaf], highest)};
    basins[leaf].significance = tree.leaves[leaf].significance;
    basins[leaf].confidence = tree.leaves[leaf].confidence;
  }
  return basins;
}

}  // namespace

GridModel assemble(const Proposed& proposed, const Tree& tree, const Memberships& memberships,
                   bool noise) {
  float highest = memberships[0].density, lowest = highest;
  for (const Membership& member : memberships) {
    highest = std::max(highest, member.density);
    if (!member.is_noise) lowest = std::min(lowest, member.density);
  }
  GridModel model{std::make_shared<SiteMap>(proposed.sites.frame,
                                            tabulate(proposed, tree, memberships, highest), noise),
                  measure_basins(proposed, tree, memberships, highest),
                  tree.joins,
                  tree.ranking,
                  tree.resolutions,
                  tree.clusters,
                  highest - lowest};
  for (Join& join : model.joins) {
    join.time += highest;
    model.end_time = std::max(model.end_time, join.time);
    for (const std::int32_t side : {join.first, join.second}) {
      model.basins[side].peak.time = std::min(model.basins[side].peak.time, join.time);
    }
  }
  model.end_time += 1;
  return model;
}

}  // namespace dynaclust
