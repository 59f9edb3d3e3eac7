#include "grid/wide_field.hpp"

#include <cmath>
#include <map>

#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

// For each basin, the largest region that holds it and is connected above `level`, or kNone.
Nodes regions_above(const MergeTree& tree, double level) {
  Nodes region(tree.root() + 1, kNone);
  for (std::int32_t node = tree.root(); node >= 0; --node) {
    if (node < tree.root()) region[node] = region[tree[node].parent];
    if (region[node] == kNone && tree.birth_level(node) > level) region[node] = node;
  }
  region.resize(tree.basin_count());
  return region;
}

double tiles_for(const Box& box, double mass) {
  return std::max(4.0, mass / kTileMass[varying_columns(box) - 1]);
}

double stray_mass(double mass) { return std::clamp(kStrayShare * mass, kLoneMass, kStrayMass); }

}  // namespace

std::optional<Division> groups_far_apart(const Rung& rung, double mass, double least_mass,
                                         const Inheritance& inheritance, double lateral_gain,
                                         const Runner& runner) {
  const Extents& extent = rung.grid.extent;
  if (!rung.shows_points() || *std::max_element(extent.begin(), extent.end()) < kFarApartCells) {
    return std::nullopt;
  }
  Landscape landscape(rung, lateral_gain, runner);
  const MergeTree& tree = landscape.tree;
  const Nodes region_of = regions_above(tree, std::min(kLoneMass, mass / 4) * rung.own);
  std::vector<bool> is_stray;
  Nodes groups;
  double loose = mass;
  for (std::int32_t basin = 0; basin < tree.basin_count(); ++basin) {
    const std::int32_t region = region_of[basin];
    is_stray.push_back(region == kNone ||
                       tree[region].mass < std::max(stray_mass(mass), least_mass));
    if (is_stray.back() || tree[region].peak != basin) continue;
    // Anything less than a point apart from the rest goes with its nearest group, to be seen there.
    const double peak = tree.peak_of(region).level;
    if (tree.death_level(region) > 0 && tree[region].mass < kFewestPerRoot * std::sqrt(mass))
      continue;
    if (2 * peak < rung.own * std::max(tree[region].mass, 1.5 * stray_mass(mass)) ||
        (kFarApartDepth * peak < tree.death_level(region) &&
         tree[region].mass < kStrayShare * mass)) {
      continue;
    }
    groups.push_back(region);
    loose -= tree[region].mass;
  }
  const bool any_stray = std::find(is_stray.begin(), is_stray.end(), true) != is_stray.end();
  if (groups.size() + any_stray < 2 || groups.empty() ||
      loose > std::max(kStrayShare * mass, kLoneMass + 1)) {
    return std::nullopt;
  }
  Inheritance of_each;
  of_each.seeks_background = inheritance.seeks_background;
  of_each.significance = inheritance.significance;
  Division division(landscape, groups, {}, of_each);
  for (Part& part : division.parts) part.inheritance.saddle = 0;
  division.is_noise = std::move(is_stray);
  return division;
}

std::optional<Box> small_core(const Rung& rung, const Sites& sites) {
  if (rung.median < kCoreLevel) return std::nullopt;
  Box core;
  for (const Site& site : sites.all) {
    if (4 * rung.level[rung.grid.nearest(site.point.data())] > rung.median)
      core.include(site.point);
  }
  double share = 1;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (rung.grid.scale[axis] > 0)
      share *= (1 + core.side(axis) * rung.grid.scale[axis]) / rung.grid.extent[axis];
  }
  const bool is_small = share < std::pow(kCoreSide, rung.shape.dimensions());
  return is_small && varying_columns(core) == rung.shape.dimensions() ? std::optional(core)
                                                                      : std::nullopt;
}

bool narrow_to_cluster(double level, const Background& background, Division& cluster) {
  const auto is_near = [&](std::size_t cell) {
    return cluster.level[cell] > level && !cluster.is_noise[cluster.basins[cell]];
  };
  std::size_t near = 0;
  for (std::size_t cell = 0; cell < cluster.basins.size(); ++cell) near += is_near(cell);
  const int dimensions = shape_of(cluster.grid).dimensions();
  if (near == 0 || near > std::pow(kCoreSide, dimensions) * cluster.basins.size()) return false;

  // One more basin takes all the other cells.
  Part& part = cluster.parts[0];
  const auto elsewhere = static_cast<std::int32_t>(cluster.peaks.size());
  for (std::size_t cell = 0; cell < cluster.basins.size(); ++cell) {
    if (!is_near(cell)) cluster.basins[cell] = elsewhere;
  }
  cluster.peaks.push_back({kEndTime, 0});
  cluster.peak_cells.push_back(0);
  cluster.part_of.push_back(0);
  cluster.is_noise.push_back(true);
  cluster.joins.push_back({part.seed, elsewhere, kEndTime, 0});
  cluster.is_final = false;
  part.inheritance.background = {background.density};
  part.inheritance.afresh = true;
  part.inheritance.work_share = 1;
  return true;
}

std::vector<bool> find_strays(const Landscape& landscape, double mass) {
  std::vector<bool> is_stray;
  for (const std::int32_t region : regions_above(landscape.tree, 0)) {
    is_stray.push_back(landscape.tree[region].mass < std::min(stray_mass(mass), mass / 4));
  }
  return is_stray;
}

bool has_parts_for_tiles(const Box& box, double mass, std::size_t parts) {
  return parts >= kFewestPartsInTile * tiles_for(box, mass);
}

void gather_into_tiles(const Box& box, double mass, Division& division) {
  const double tiles = std::min(tiles_for(box, mass), division.parts.size() / kFewestPartsInTile);
  double side = box.longest_side() / 1.999;
  const auto count_along = [&](int axis) {
    return std::ceil(std::max(box.side(axis) / side, 1.0));
  };
  while (count_along(0) * count_along(1) * count_along(2) < tiles) side *= 0.95;

  std::map<Extents, std::int32_t> tile_at;
  std::vector<std::int32_t> tile_of;
  std::vector<Part> gathered;
  for (const Part& part : division.parts) {
    const Point peak = division.peak_of(part.seed);
    Extents at{};
    for (int axis = 0; axis < kMostColumns; ++axis) {
      if (box.side(axis) == 0) continue;
      const double along = std::min((peak[axis] - box.low[axis]) / box.side(axis), 0.999);
      at[axis] = static_cast<std::int32_t>(along * count_along(axis));
    }
    const auto [tile, is_new] = tile_at.emplace(at, gathered.size());
    if (is_new) {
      gathered.push_back({part.seed, {}});
      gathered.back().inheritance.in_vast_field = tiles > kTilesInVastField;
    }
    tile_of.push_back(tile->second);
  }
  division.merge_parts(tile_of, std::move(gathered));
}

}  // namespace dynaclust
