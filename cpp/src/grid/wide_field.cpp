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

double stray_mass(double mass) { return std::clamp(kStrayShare * mass, kLoneMass, kStrayMass); }

}  // namespace

std::optional<Division> groups_far_apart(const Rung& rung, double mass, double least_mass,
                                         const Inheritance& inheritance, double lateral_gain,
                                         const Runner& runner) {
  const double sharpening_of_point = (1 << rung.shape.dimensions()) - 1;
  const Extents& extent = rung.grid.extent;
  if (2 * rung.sharpening < sharpening_of_point ||
      *std::max_element(extent.begin(), extent.end()) < kFarApartCells) {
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
    groups.push_back(region);
    if (2 * tree.peak_of(region).level > rung.own * tree[region].mass) loose -= tree[region].mass;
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

std::vector<bool> find_strays(const Landscape& landscape, double mass) {
  std::vector<bool> is_stray;
  for (const std::int32_t region : regions_above(landscape.tree, 0)) {
    is_stray.push_back(landscape.tree[region].mass < std::min(stray_mass(mass), mass / 4));
  }
  return is_stray;
}

void gather_into_tiles(const Box& box, double mass, Division& division) {
  const double tiles = std::max(4.0, mass / kTileMass[varying_columns(box) - 1]);
  if (division.parts.size() < kFewestPartsInTile * tiles) return;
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
    if (is_new) gathered.push_back({part.seed, {}});
    tile_of.push_back(tile->second);
  }
  if (gathered.size() < 2) return;
  for (std::int32_t& part : division.part_of) part = tile_of[part];
  division.parts = std::move(gathered);
}

}  // namespace dynaclust
