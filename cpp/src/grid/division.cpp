#include "grid/division.hpp"

#include <cmath>
#include <map>
#include <optional>

#include "dynaclust/errors.hpp"
#include "grid/background.hpp"
#include "grid/evidence.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

// For each basin, its region's index among those that stand above `level`, and each one's node.
std::pair<std::vector<std::int32_t>, Nodes> regions_above(const Landscape& landscape,
                                                          double level) {
  const MergeTree& tree = landscape.tree;
  std::vector<std::int32_t> region(tree.root() + 1, kNone);
  Nodes nodes;
  for (std::int32_t node = tree.root(); node >= 0; --node) {
    if (node < tree.root()) region[node] = region[tree[node].parent];
    const bool is_merge = node >= tree.basin_count();
    if (region[node] != kNone ||
        (is_merge ? tree.join_of(node).level : tree.peaks()[node].level) <= level)
      continue;
    region[node] = static_cast<std::int32_t>(nodes.size());
    nodes.push_back(node);
  }
  region.resize(tree.basin_count());
  return {region, nodes};
}

class Divider {
 public:
  Divider(const Sites& sites, const Inheritance& inheritance, const GridOptions& options,
          const Runner& runner)
      : sites_(sites),
        inheritance_(inheritance),
        options_(options),
        runner_(runner),
        mass_(sites.mass()),
        least_mass_(options.least_weight / sites.sampling.unit),
        background_(inheritance.background) {}

  Division run(bool must_split) {
    std::optional<Division> far_apart;
    const auto found_far_apart = [&](const Rung& rung) {
      return may_divide() && (far_apart = groups_far_apart(rung)).has_value();
    };
    ladder_ =
        build_ladder(sites_, inheritance_.work_share, options_.bandwidth, found_far_apart, runner_);
    if (far_apart) return std::move(*far_apart);
    landscapes_.resize(ladder_.rungs.size());

    const bool fixed = options_.bandwidth > 0 && !ladder_.unresolved;
    if (background_ == 0 && (background_ = find_background(ladder_, sites_)) > 0) {
      if (const Choice moated = across_moats(); moated.divides()) {
        background_ = 0;
        if (!fixed) return into_parts(moated);
      }
    }
    if (fixed) return into_clusters(choose(finest(), finest() + 1, true));
    if (background_ > 0) likeliest_ = likeliest_rung(ladder_, sites_, background_);

    const Choice choice = must_split ? forced_split() : significant_split();
    if (choice.divides() && may_divide()) return into_parts(choice);
    return as_one_cluster();
  }

 private:
  struct Choice {
    std::size_t rung = 0;
    Nodes nodes;
    double merit = -Box::kFar;
    bool islands = false;

    bool divides() const { return nodes.size() > 1; }
  };

  std::size_t finest() const { return ladder_.rungs.size() - 1; }
  bool may_divide() const { return inheritance_.depth < kDeepest; }
  double background_level(std::size_t rung) const {
    return background_ * ladder_.rungs[rung].kernel_volume();
  }
  double stray_mass() const { return std::clamp(kStrayShare * mass_, 2.5, kStrayMass); }

  // Runs the field on the rungs in [begin, end) that have not had it, the costliest first.
  void evolve(std::size_t begin, std::size_t end) {
    runner_.parallel_for(end - begin, [&](std::size_t task) {
      auto& landscape = landscapes_[end - 1 - task];
      if (!landscape)
        landscape.emplace(ladder_.rungs[end - 1 - task], options_.lateral_gain, runner_);
    });
  }

  Evidence evidence(std::size_t rung, bool islands) const {
    return {*landscapes_[rung], least_mass_, islands ? background_level(rung) : 0,
            inheritance_.inner};
  }

  // The best partition on the rungs in [begin, end).
  Choice choose(std::size_t begin, std::size_t end, bool islands,
                double highest_saddle = Box::kFar) {
    evolve(begin, end);
    Choice best;
    for (std::size_t rung = begin; rung < end; ++rung) {
      const Evidence judge = evidence(rung, islands);
      Nodes nodes = judge.clusters(highest_saddle * ladder_.rungs[rung].kernel_volume());
      const double merit = judge.merit(nodes);
      if (merit > best.merit) best = {rung, std::move(nodes), merit, islands};
    }
    return best;
  }

  // What looks like a background is a sparse cluster, or several, if emptier valleys cut it up.
  Choice across_moats() {
    std::size_t end = 0;
    while (end <= finest() && background_level(end) >= kMoatLevel) ++end;
    return choose(end - std::min<std::size_t>(end, 3), end, false, kMoatDepth * background_);
  }

  Choice significant_split() {
    if (background_ == 0) return choose(0, finest() + 1, false);
    // The likeliest rung is a compromise that would break the wider islands, so start above it.
    std::size_t first = likeliest_ - std::min<std::size_t>(likeliest_, std::lround(kIslandShift));
    while (first > 0 && background_level(first - 1) < 100 && background_level(first) > 10) --first;
    for (const std::size_t rung : {first, likeliest_}) {
      if (Choice choice = choose(rung, rung + 1, true); choice.divides()) return choice;
    }
    return choose(0, likeliest_ + 1, false);
  }

  Choice forced_split() {
    const std::size_t end = (background_ > 0 ? likeliest_ : finest()) + 1;
    evolve(0, end);
    Choice best;
    for (std::size_t rung = 0; rung < end; ++rung) {
      auto [claim, nodes] = evidence(rung, false).best_split();
      if (claim > best.merit) best = {rung, std::move(nodes), claim, false};
    }
    return best;
  }

  static Division grown(Landscape& landscape, const Nodes& nodes, const Evidence& judge) {
    Division division;
    division.seeds = seeds_of(landscape.tree, nodes);
    for (const std::int32_t node : nodes) {
      division.significance.push_back(static_cast<float>(judge.significance(node)));
    }
    division.joins = landscape.fill_gaps();
    division.parts = grow_from_seeds(landscape.tree.basin_count(), division.joins, division.seeds);
    division.is_noise.resize(division.parts.size());
    division.grid = landscape.rung->grid;
    division.bandwidth = kBandwidthCells;
    division.level = landscape.rung->level;
    division.basins = std::move(landscape.basins);
    division.peaks = landscape.tree.peaks();
    division.peak_cells = landscape.peak_cells;
    return division;
  }

  // Nearly everything lies in groups that are points at this scale: each needs grids of its own,
  // which the strays between them must not stretch.
  std::optional<Division> groups_far_apart(const Rung& rung) const {
    const double sharpest = (1 << rung.shape.dimensions()) - 1;
    const Extents& extent = rung.grid.extent;
    if (rung.sharpening < kTightSharpening * sharpest ||
        *std::max_element(extent.begin(), extent.end()) < kTightCells) {
      return std::nullopt;
    }
    Landscape landscape(rung, options_.lateral_gain, runner_);
    const MergeTree& tree = landscape.tree;
    const auto [region_of, regions] =
        regions_above(landscape, std::min(kIslandLevel, mass_ / 4) * rung.own);
    const auto is_group = [&](std::int32_t node) {
      return tree[node].mass >= std::max(stray_mass(), least_mass_);
    };
    Nodes groups;
    double loose = mass_;
    for (const std::int32_t node : regions) {
      if (is_group(node)) groups.push_back(node);
      if (is_group(node) && 2 * tree.peak_of(node).level > rung.own * tree[node].mass)
        loose -= tree[node].mass;
    }
    const bool gains = groups.size() > 1 || loose > 1e-6 * mass_ + 1e-3 || regions.size() > 1 ||
                       tree.basin_count() > 1;
    if (groups.empty() || !gains || loose > std::max(kStrayShare * mass_, 3.5)) return std::nullopt;

    Division division = grown(landscape, groups, Evidence(landscape, 0));
    bool any_noise = false;
    for (std::size_t basin = 0; basin < region_of.size(); ++basin) {
      division.is_noise[basin] = region_of[basin] == kNone || !is_group(regions[region_of[basin]]);
      any_noise |= division.is_noise[basin];
    }
    if (groups.size() == 1 && !any_noise) return std::nullopt;
    division.zoom = true;
    return division;
  }

  Division into_parts(const Choice& choice) {
    Division division =
        grown(*landscapes_[choice.rung], choice.nodes, evidence(choice.rung, choice.islands));
    division.background = background_;
    if (ladder_.unresolved && background_ == 0) gather_into_tiles(division);
    return division;
  }

  // Very many small parts are better looked at by the tile, in which a background can be seen.
  void gather_into_tiles(Division& division) const {
    const Box box = sites_.box();
    const double tiles = std::max(4.0, mass_ / kTileMass[varying_columns(box) - 1]);
    if (division.seeds.size() < 8 * tiles) return;
    double side = box.longest_side() / 1.999;
    const auto count_at = [&](int axis) { return std::ceil(std::max(box.side(axis) / side, 1.0)); };
    while (count_at(0) * count_at(1) * count_at(2) < tiles) side *= 0.95;

    std::map<Extents, std::int32_t> tile_at;
    std::vector<std::int32_t> tile_of, seeds;
    for (const std::int32_t seed : division.seeds) {
      const Point peak = division.grid.point(division.peak_cells[seed]);
      Extents at{};
      for (int axis = 0; axis < kMostColumns; ++axis) {
        if (box.side(axis) == 0) continue;
        at[axis] = static_cast<std::int32_t>(
            std::min((peak[axis] - box.low[axis]) / box.side(axis), 0.999) * count_at(axis));
      }
      const auto [tile, is_new] = tile_at.emplace(at, seeds.size());
      if (is_new) seeds.push_back(seed);
      tile_of.push_back(tile->second);
    }
    if (seeds.size() < 2) return;
    for (std::int32_t& part : division.parts) part = tile_of[part];
    division.seeds = seeds;
    division.significance.assign(seeds.size(), 0);
    division.zoom = true;
  }

  Division into_clusters(const Choice& choice) {
    Landscape& landscape = *landscapes_[choice.rung];
    const Rung& rung = *landscape.rung;
    const double level = background_level(choice.rung);
    Division division = grown(landscape, choice.nodes, evidence(choice.rung, true));
    division.is_final = true;
    division.unresolved = ladder_.unresolved;
    if (!choice.divides() && inheritance_.significance > 0)
      division.significance = {inheritance_.significance};
    division.floors.assign(division.seeds.size(), kEmptyLevel);
    if (level == 0) {
      division.is_noise = strays(landscape);
      return division;
    }

    std::vector<Join> links;
    for (const Join& join : division.joins) {
      if (join.level > kLinkA * level + kLinkB) links.push_back(join);
    }
    const auto linked = grow_from_seeds(landscape.tree.basin_count(), links, division.seeds);
    for (std::size_t basin = 0; basin < linked.size(); ++basin)
      division.is_noise[basin] = linked[basin] == kNone;
    for (std::size_t part = 0; part < division.seeds.size(); ++part) {
      const double peak = division.peaks[division.seeds[part]].level;
      division.floors[part] = static_cast<float>(rung.own + kFloorA * level + kFloorB +
                                                 std::min(kFloorPeak * peak, level + 1));
    }
    return division;
  }

  // The basins of a few sites that nothing else comes near.
  std::vector<bool> strays(const Landscape& landscape) const {
    const auto [region_of, regions] = regions_above(landscape, 0);
    const double least = std::min(stray_mass(), mass_ / 4);
    std::vector<bool> is_stray;
    for (const std::int32_t region : region_of)
      is_stray.push_back(landscape.tree[regions[region]].mass < least);
    return is_stray;
  }

  Division as_one_cluster() {
    const Choice next = forced_split();
    const auto whole = [&](std::size_t rung) {
      return Choice{rung, {landscapes_[rung]->tree.root()}};
    };
    // Its shape and its strays are best seen on the first rung that resolves it.
    std::size_t natural = 0;
    while (natural < finest() && ladder_.rungs[natural].sharpening > kResolvedSharpening &&
           ladder_.rungs[natural + 1].median > kNaturalCount) {
      ++natural;
    }
    Division cluster = into_clusters(whole(background_ > 0 ? likeliest_ : natural));
    cluster.claim_to_split = may_divide() ? next.merit : -Box::kFar;
    if (background_ > 0 || !next.divides() || next.rung <= natural) return cluster;

    // Finer basins let later cuts divide it where it is most nearly divided.
    Division finer = into_clusters(whole(next.rung));
    const Rung& smooth = ladder_.rungs[natural];
    for (std::size_t cell = 0; cell < finer.level.size(); ++cell) {
      finer.level[cell] = smooth.level_at(finer.grid.point(cell));
    }
    for (std::size_t basin = 0; basin < finer.peaks.size(); ++basin) {
      const Point peak = finer.grid.point(finer.peak_cells[basin]);
      finer.peaks[basin].level = finer.level[finer.peak_cells[basin]];
      finer.is_noise[basin] = cluster.is_noise[cluster.basins[smooth.grid.nearest(peak.data())]];
    }
    finer.bandwidth *= std::pow(2, 0.5 * static_cast<double>(next.rung - natural));
    finer.claim_to_split = cluster.claim_to_split;
    return finer;
  }

  const Sites& sites_;
  const Inheritance& inheritance_;
  const GridOptions& options_;
  const Runner& runner_;
  const double mass_, least_mass_;
  double background_;
  Ladder ladder_;
  std::vector<std::optional<Landscape>> landscapes_;
  std::size_t likeliest_ = 0;
};

}  // namespace

Division divide(const Sites& sites, const Inheritance& inheritance, const GridOptions& options,
                bool must_split, const Runner& runner) {
  return Divider(sites, inheritance, options, runner).run(must_split);
}

}  // namespace dynaclust
