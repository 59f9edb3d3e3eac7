#include "grid/assembly.hpp"

#include <numeric>
#include <utility>

#include "dynaclust/tree/selection.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using heuristics::kEndTime;

// Appends a group's grid to the atlas. `targets` has an entry for each of its basins.
void add_patch(const Group& group, const std::vector<std::int32_t>& targets, Atlas& atlas) {
  const Division& division = group.division;
  atlas.patches.push_back(
      {division.grid, group.sites.sampling.rounding, division.bandwidth, atlas.targets.size()});
  for (const std::int32_t basin : division.basins) atlas.targets.push_back(targets[basin]);
  atlas.levels.insert(atlas.levels.end(), division.level.begin(), division.level.end());
}

// The joins that remain when each basin gives way to its owner.
template <typename Keep>
void for_each_join_between(const std::vector<Join>& joins, const std::vector<std::int32_t>& owners,
                           const Keep& keep) {
  for (const Join& join : joins) {
    if (owners[join.first] != owners[join.second])
      keep(join, owners[join.first], owners[join.second]);
  }
}

class Assembler {
 public:
  Assembler(Groups groups, const GridOptions& options, const Runner& runner)
      : groups_(std::move(groups)), options_(options), runner_(runner) {}

  GridModel run() {
    set_clocks();
    list_basins();
    join_parts();
    tally();
    drop_empty_basins();
    rank();
    model_.end_time = kEndTime;
    return std::move(model_);
  }

 private:
  // A part's own field runs within the span of its life in the whole, so the tree stays nested.
  void set_clocks() {
    std::vector<std::pair<float, float>> spans(groups_.size(), {kEndTime, kEndTime});
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      Division& division = groups_[index].division;
      float first = kEndTime;
      for (const Peak& peak : division.peaks) first = std::min(first, peak.time);
      const auto [born, dies] = index ? spans[index] : std::pair(first, kEndTime);
      const float rate = std::max(dies - born, 0.0f) / (kEndTime - first);
      const auto reset = [&, start = born](float& time) {
        time = std::min(start + (time - first) * rate, kEndTime);
      };
      for (Peak& peak : division.peaks) reset(peak.time);
      for (Join& join : division.joins) reset(join.time);
      if (division.is_final) continue;

      auto* const of_parts = &spans[groups_[index].first_part];
      for (std::size_t basin = 0; basin < division.peaks.size(); ++basin) {
        float& time = of_parts[division.part_of[basin]].first;
        time = std::min(time, division.peaks[basin].time);
      }
      for_each_join_between(division.joins, division.part_of,
                            [&](const Join& join, auto a, auto b) {
                              for (const auto part : {a, b})
                                of_parts[part].second = std::min(of_parts[part].second, join.time);
                            });
    }
  }

  void list_basins() {
    std::size_t cells = 0;
    for (const Group& group : groups_) cells += group.division.basins.size();
    model_.atlas.targets.reserve(cells);
    model_.atlas.levels.reserve(cells);
    seeds_below_.resize(groups_.size());
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      Division& division = groups_[index].division;
      const auto first = static_cast<std::int32_t>(model_.basins.size());
      std::vector<std::int32_t> targets;
      for (std::size_t basin = 0; basin < division.part_of.size(); ++basin) {
        const std::int32_t part = division.part_of[basin];
        const std::int32_t target = division.is_final
                                        ? first + static_cast<std::int32_t>(basin)
                                        : patch_target(groups_[index].first_part + part);
        targets.push_back(options_.noise && division.is_noise[basin] ? kNone : target);
        if (!division.is_final) continue;
        const Point peak = division.peak_of(basin);
        model_.basins.push_back({division.peaks[basin], 0, 0, peak, 0, 0});
        model_.atlas.floors.push_back(options_.noise ? division.parts[part].floor : -1);
      }
      add_patch(groups_[index], targets, model_.atlas);
      if (division.is_final) list_clusters(index, first);
      division.basins = std::vector<std::int32_t>();  // The atlas has them now.
      division.level = std::vector<float>();
    }
  }

  void list_clusters(std::size_t index, std::int32_t first) {
    const Division& division = groups_[index].division;
    for (std::size_t part = 0; part < division.parts.size(); ++part) {
      seeds_below_[index].push_back(first + division.parts[part].seed);
      model_.basins[first + division.parts[part].seed].significance =
          division.parts[part].inheritance.significance;
    }
    for (const Join& join : division.joins) {
      model_.joins.push_back({first + join.first, first + join.second, join.time, join.level});
    }

    // A cluster covers the cells in which it is at least a tenth as dense as at its peak.
    double cell_volume = 1;
    for (const double scale : division.grid.scale) cell_volume /= scale > 0 ? scale : 1;
    if (division.grid.size() == 1) return;
    for (std::size_t cell = 0; cell < division.basins.size(); ++cell) {
      const std::int32_t basin = division.basins[cell], part = division.part_of[basin];
      const float edge = std::max(division.parts[part].floor,
                                  division.peaks[division.parts[part].seed].level / 10);
      if (division.level[cell] > edge) model_.basins[first + basin].volume += cell_volume;
    }
  }

  // Parts join through their clusters that lie nearest to where they met.
  void join_parts() {
    for (std::size_t index = groups_.size(); index-- > 0;) {
      const Division& division = groups_[index].division;
      if (division.is_final) continue;
      auto* const of_parts = &seeds_below_[groups_[index].first_part];
      const auto nearest = [&](std::int32_t part, std::int32_t across) {
        const Point target = division.peak_of(across);
        return *std::min_element(of_parts[part].begin(), of_parts[part].end(), [&](auto a, auto b) {
          return squared_distance(model_.basins[a].centre, target) <
                 squared_distance(model_.basins[b].centre, target);
        });
      };
      const auto owners = grow_from_seeds(static_cast<std::int32_t>(division.part_of.size()),
                                          division.joins, division.seeds());
      for_each_join_between(division.joins, owners, [&](const Join& join, auto a, auto b) {
        model_.joins.push_back(
            {nearest(a, join.second), nearest(b, join.first), join.time, join.level});
      });
      bool has_plain_tile = false;
      for (std::size_t part = 0; part < division.parts.size(); ++part) {
        // Tiles in which nothing was found are one cluster between them.
        if (division.is_arbitrary && of_parts[part].size() == 1 &&
            std::exchange(has_plain_tile, true))
          continue;
        seeds_below_[index].insert(seeds_below_[index].end(), of_parts[part].begin(),
                                   of_parts[part].end());
      }
    }
    seeds_ = seeds_below_[0];
    std::stable_sort(model_.joins.begin(), model_.joins.end(),
                     [](const Join& a, const Join& b) { return a.time < b.time; });
  }

  // Moments are taken about each basin's peak, which keeps them exact under large offsets.
  void tally() {
    std::vector<Point> sums(model_.basins.size());
    const auto add_sites = [&](std::size_t index, const std::vector<Site>& some) {
      const Sites& sites = groups_[index].sites;
      for (const Site& site : some) {
        const std::int32_t found = model_.atlas.basin_at(site.point, index);
        if (found == kNone) continue;
        GridBasin& basin = model_.basins[found];
        const double weight = site.weight * sites.sampling.unit;
        basin.mass += weight;
        basin.scatter += weight * squared_distance(site.point, basin.centre);
        for (int axis = 0; axis < kMostColumns; ++axis)
          sums[found][axis] += weight * (site.point[axis] - basin.centre[axis]);
      }
    };
    // Only the final groups have basins to themselves.
    runner_.parallel_for(groups_.size(), [&](std::size_t index) {
      if (groups_[index].division.is_final) add_sites(index, groups_[index].sites.all);
    });
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      if (!groups_[index].division.is_final) add_sites(index, groups_[index].sites.all);
      add_sites(index, groups_[index].sites.unheard);
    }
    for (std::size_t index = 0; index < sums.size(); ++index) {
      GridBasin& basin = model_.basins[index];
      if (basin.mass == 0) continue;
      basin.scatter = std::max(basin.scatter - squared_distance(sums[index], {}) / basin.mass, 0.0);
      for (int axis = 0; axis < kMostColumns; ++axis)
        basin.centre[axis] += sums[index][axis] / basin.mass;
    }
  }

  // Drops clusters that are too light, and basins that hold no rows, so that no cut is empty.
  void drop_empty_basins() {
    const auto count = static_cast<std::int32_t>(model_.basins.size());
    const auto cluster_of = grow_from_seeds(count, model_.joins, seeds_);
    std::vector<double> masses(seeds_.size());
    std::vector<std::int32_t> fullest = seeds_;
    for (std::int32_t basin = 0; basin < count; ++basin) {
      const double mass = model_.basins[basin].mass;
      masses[cluster_of[basin]] += mass;
      if (mass > model_.basins[fullest[cluster_of[basin]]].mass) fullest[cluster_of[basin]] = basin;
    }
    double least = std::max(options_.least_weight * (1 - 1e-9), 1e-300);
    if (!options_.noise) least = std::min(least, *std::max_element(masses.begin(), masses.end()));
    const auto is_noise = [&](std::int32_t basin) {
      return options_.noise && masses[cluster_of[basin]] < least;
    };

    std::vector<std::int32_t> kept;
    for (std::int32_t basin = 0; basin < count; ++basin) {
      if (model_.basins[basin].mass > 0 && !is_noise(basin)) kept.push_back(basin);
    }
    const auto owners = grow_from_seeds(count, model_.joins, kept);
    std::vector<GridBasin> basins;
    std::vector<float> floors;
    for (const std::int32_t basin : kept) {
      basins.push_back(model_.basins[basin]);
      floors.push_back(model_.atlas.floors[basin]);
    }
    std::vector<std::int32_t> seeds;
    for (std::size_t cluster = 0; cluster < seeds_.size(); ++cluster) {
      if (masses[cluster] < least) continue;
      const GridBasin& seed = model_.basins[seeds_[cluster]];
      seeds.push_back(owners[seed.mass > 0 ? seeds_[cluster] : fullest[cluster]]);
      basins[seeds.back()].significance = seed.significance;
    }
    std::vector<Join> joins;
    for_each_join_between(model_.joins, owners, [&](const Join& join, auto a, auto b) {
      joins.push_back(
          {a, b, std::max({join.time, basins[a].peak.time, basins[b].peak.time}), join.level});
    });
    for (std::int32_t& target : model_.atlas.targets) {
      if (target >= 0) target = is_noise(target) ? kNone : owners[target];
    }
    model_.basins = std::move(basins);
    model_.atlas.floors = std::move(floors);
    model_.joins = std::move(joins);
    seeds_ = std::move(seeds);
  }

  void rank() {
    std::vector<Peak> peaks;
    std::vector<float> times, weights;
    std::vector<double> masses;
    for (const GridBasin& basin : model_.basins) {
      peaks.push_back(basin.peak);
      times.push_back(basin.peak.time);
      weights.push_back(static_cast<float>(basin.mass));
      masses.push_back(basin.mass);
    }
    std::vector<std::int32_t> each(peaks.size());
    std::iota(each.begin(), each.end(), 0);
    MergeTree tree(std::move(peaks), model_.joins, kEndTime);
    tree.weigh(each, times, weights);
    model_.joins = tree.joins();
    model_.ranking = rank_basins(tree, seeds_, masses);
    model_.clusters = static_cast<std::int32_t>(seeds_.size());
  }

  Groups groups_;
  const GridOptions& options_;
  const Runner& runner_;
  GridModel model_;
  std::vector<std::vector<std::int32_t>> seeds_below_;  // For each group, its clusters' seeds.
  std::vector<std::int32_t> seeds_;
};

}  // namespace

Atlas routes_to(const Groups& groups, const std::vector<std::int32_t>& wanted) {
  std::vector<std::int32_t> target_of(groups.size(), kNone);
  for (std::size_t slot = 0; slot < wanted.size(); ++slot)
    target_of[wanted[slot]] = static_cast<std::int32_t>(slot);
  Atlas atlas;
  if (target_of[0] != kNone) return atlas;
  std::vector<const Group*> divided;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (groups[index].first_part == kNone) continue;
    target_of[index] = patch_target(static_cast<std::int32_t>(divided.size()));
    divided.push_back(&groups[index]);
  }
  for (const Group* group : divided) {
    std::vector<std::int32_t> targets;
    for (std::size_t basin = 0; basin < group->division.part_of.size(); ++basin) {
      const std::int32_t part = group->first_part + group->division.part_of[basin];
      targets.push_back(group->division.is_noise[basin] ? kNone : target_of[part]);
    }
    add_patch(*group, targets, atlas);
  }
  atlas.floors.assign(wanted.size(), -1);
  return atlas;
}

GridModel assemble(Groups groups, const GridOptions& options, const Runner& runner) {
  return Assembler(std::move(groups), options, runner).run();
}

}  // namespace dynaclust
