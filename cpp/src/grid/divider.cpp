#include "grid/divider.hpp"

#include <cmath>
#include <utility>

#include "grid/heuristics.hpp"
#include "grid/wide_field.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

class Divider {
 public:
  Divider(const Sites& sites, const Box& window, const Inheritance& inheritance,
          const GridOptions& options, const Runner& runner)
      : sites_(sites),
        inheritance_(inheritance),
        options_(options),
        runner_(runner),
        mass_(sites.mass()),
        box_(window),
        standard_{options.least_weight / sites.sampling.unit, inheritance.background, false,
                  inheritance.isolated} {}

  Division run(bool must_split) {
    if (std::optional<Division> far_apart = climb_ladder()) return std::move(*far_apart);
    const bool at_given_bandwidth = options_.bandwidth > 0 && !ladder_.unresolved;

    if (std::optional<Division> tiled = into_tiles()) return std::move(*tiled);
    if (!background() && inheritance_.seeks_background) {
      standard_.background = find_background(ladder_, sites_);
      if (const Choice moated = across_moats(); moated.divides()) {
        standard_.background = {};
        if (!at_given_bandwidth && may_divide()) return into_parts(moated, true);
      }
    }
    if (background()) {
      likeliest_ =
          at_given_bandwidth ? finest() : likeliest_rung(ladder_, sites_, standard_.background);
      if (standard_.background.usual_kernel == 0) calibrate_background();
    }
    if (at_given_bandwidth) return into_clusters(choose(finest(), finest() + 1, as_islands()));

    if (!may_divide()) return as_one_cluster();
    const Choice choice = must_split ? forced_split() : significant_split();
    if (!choice.divides()) {
      std::optional<Division> of_core = divided_core();
      return of_core ? std::move(*of_core) : as_one_cluster();
    }
    if (inheritance_.in_vast_field && standard_.background.heavy &&
        choice.nodes.size() > kManyIslands) {
      return into_clusters(choose(likeliest_, likeliest_ + 1, as_islands()));
    }
    Division division = into_parts(choice, ladder_.unresolved && sites_.sampling.rounded_by_us());
    if (!background() && ladder_.rungs[choice.rung].is_curves) mend_curves(choice, division);
    return division;
  }

 private:
  struct Choice {
    std::size_t rung = 0;
    Nodes nodes = {};
    double merit = -Box::kFar;

    bool divides() const { return nodes.size() > 1; }
  };

  bool background() const { return standard_.background.density > 0; }
  double background_level(std::size_t rung) const {
    return standard_.background.level_on(ladder_.rungs[rung]);
  }
  bool may_divide() const { return inheritance_.depth < kDeepest && !inheritance_.has_holes; }
  std::size_t finest() const { return ladder_.telling - 1; }
  Standard as_islands() const {
    Standard standard = standard_;
    standard.islands = true;
    return standard;
  }

  std::optional<Division> climb_ladder() {
    std::optional<Division> far_apart;
    const auto enough = [&](const Rung& rung) {
      // A cluster that is resolved has no use for rungs much finer than suit the others.
      if (rung.kernel_volume() < standard_.background.usual_kernel / kUsualRange &&
          standard_.background.heavy && rung.sharpening < kCurveSharpening)
        return true;
      if (!may_divide()) return false;
      far_apart = groups_far_apart(rung, mass_, standard_.least_mass, inheritance_,
                                   options_.lateral_gain, runner_);
      return far_apart.has_value();
    };
    ladder_ = build_ladder(sites_,
                           {inheritance_.work_share, options_.bandwidth,
                            inheritance_.seeks_background || background(), box_},
                           enough, runner_);
    landscapes_.resize(ladder_.rungs.size());
    return far_apart;
  }

  std::size_t first_worth_evolving(std::size_t begin, std::size_t end) const {
    while (begin + 1 < end && ladder_.rungs[begin].area < kFewestKernels) ++begin;
    return begin;
  }

  // Runs the field on the rungs in [begin, end) that have not had it, the costliest first.
  void evolve(std::size_t begin, std::size_t end) {
    runner_.parallel_for(end - begin, [&](std::size_t task) {
      const std::size_t rung = end - 1 - task;
      if (!landscapes_[rung])
        landscapes_[rung].emplace(ladder_.rungs[rung], options_.lateral_gain, runner_);
    });
  }

  // The best partition on the rungs in [begin, end), or none unless some split is beyond doubt.
  Choice choose(std::size_t begin, std::size_t end, const Standard& standard) {
    begin = first_worth_evolving(begin, end);
    evolve(begin, end);
    Choice best;
    bool certain = false;
    for (std::size_t rung = begin; rung < end; ++rung) {
      const Evidence evidence(*landscapes_[rung], standard);
      Choice choice{rung, evidence.clusters()};
      certain = certain || (choice.divides() && evidence.clusters(kFirstSplitSpare).size() > 1);
      choice.merit = evidence.merit(choice.nodes);
      if (choice.merit > best.merit) best = std::move(choice);
    }
    return certain || begin == end ? best : whole(best.rung);
  }

  Choice whole(std::size_t rung) {
    evolve(rung, rung + 1);
    return {rung, {landscapes_[rung]->tree.root()}};
  }

  // What looks like a background is one or more sparse clusters, if emptier valleys cut it up.
  Choice across_moats() {
    std::size_t end = 0;
    while (end < ladder_.rungs.size() && background_level(end) >= kMoatLevel) ++end;
    if (end == 0 || background_level(end - 1) > 2 * kAmpleBackground) return {};
    std::size_t steady = end - 1;
    while (steady > 0 && background_level(steady) < kAmpleBackground) --steady;
    const std::vector<float>& level = ladder_.rungs[steady].level;
    const double far_below = background_level(steady) / 4;
    const auto empty =
        std::count_if(level.begin(), level.end(), [&](float at) { return at < far_below; });
    if (empty < kStrayShare * level.size()) return {};  // It fills its box.
    Standard standard{std::max(standard_.least_mass, kStrayShare * mass_)};
    standard.highest_saddle = kMoatDepth * standard_.background.density;
    return choose(end - std::min<std::size_t>(end, 3), end, standard);
  }

  // What the whole field of view can tell each of its parts.
  void calibrate_background() {
    Background& found = standard_.background;
    found.usual_kernel = ladder_.rungs[likeliest_].kernel_volume();
    found.island_bar = Box::kFar;
    if (!found.heavy || background_level(likeliest_) > kIslandLevel) return;
    evolve(likeliest_, likeliest_ + 1);
    found.island_bar = Evidence(*landscapes_[likeliest_], as_islands()).island_bar();
  }

  Choice significant_split() {
    if (!background()) return choose(0, finest() + 1, standard_);
    // The likeliest rung is a compromise that would break the wider islands, so start above it.
    std::size_t first =
        likeliest_ - (likeliest_ > 0 && background_level(likeliest_) < kAmpleBackground);
    while (first > 0 && background_level(first) > kAmpleBackground &&
           !ladder_.rungs[first - 1].shows_points())
      --first;
    for (const std::size_t rung : {first, likeliest_}) {
      if (Choice choice = choose(rung, rung + 1, as_islands()); choice.divides()) return choice;
      if (first == likeliest_) break;
    }
    return choose(0, likeliest_ + 1, standard_);
  }

  // Long tails can leave the grids too coarse for the core. If that divides, the tails follow it.
  std::optional<Division> divided_core() const {
    if (background()) return std::nullopt;
    const std::optional<Box> core = small_core(ladder_.rungs[finest()], sites_);
    if (!core) return std::nullopt;
    Divider closer(sites_, *core, inheritance_, options_, runner_);
    closer.ladder_ = build_ladder(
        sites_, {inheritance_.work_share, 0, false, *core}, [](const Rung&) { return false; },
        runner_);
    closer.landscapes_.resize(closer.ladder_.rungs.size());
    const Choice choice = closer.significant_split();
    if (!choice.divides()) return std::nullopt;
    return closer.into_parts(choice, false);
  }

  Choice forced_split() {
    const std::size_t end = (background() ? likeliest_ : finest()) + 1;
    const std::size_t begin = first_worth_evolving(0, end);
    evolve(begin, end);
    Choice best;
    for (std::size_t rung = begin; rung < end; ++rung) {
      auto [claim, nodes] = Evidence(*landscapes_[rung], standard_).best_split();
      if (claim > best.merit) best = {rung, std::move(nodes), claim};
    }
    return best;
  }

  Division into_parts(const Choice& choice, bool parts_seek_background) {
    Inheritance of_each{standard_.background, parts_seek_background, inheritance_.isolated, false};
    return {*landscapes_[choice.rung], choice.nodes, as_islands(), of_each};
  }

  void mend_curves(const Choice& choice, Division& division) const {
    std::vector<std::int32_t> into =
        Evidence(*landscapes_[choice.rung], standard_).mend_curves(choice.nodes, division.part_of);
    std::vector<Part> mended;
    for (std::size_t part = 0; part < into.size(); ++part) {
      const bool is_first = into[part] == static_cast<std::int32_t>(part);
      into[part] = is_first ? static_cast<std::int32_t>(mended.size()) : into[into[part]];
      if (is_first) mended.push_back(division.parts[part]);
      if (!is_first) mended[into[part]].inheritance.isolated = true;
    }
    division.merge_parts(into, std::move(mended));
  }

  // Very many clusters, still unresolved, would pass for a background with a few on top.
  std::optional<Division> into_tiles() {
    const Rung& rung = ladder_.rungs[finest()];
    const bool shows_single_sites = rung.sparse < rung.own + 1;
    if (!ladder_.unresolved || shows_single_sites || rung.area < kTiledArea) return std::nullopt;
    if (background() || !may_divide()) return std::nullopt;
    Choice choice = choose(finest(), finest() + 1, {standard_.least_mass});
    const bool blindly = !has_parts_for_tiles(box_, mass_, choice.nodes.size());
    if (blindly) {
      if (rung.sharpening > kResolvedSharpening || !sites_.sampling.rounded_by_us())
        return std::nullopt;
      // The clusters are too small even to show, so any valley will do as a tile's edge.
      const MergeTree& tree = landscapes_[finest()]->tree;
      choice.nodes.clear();
      for (std::int32_t basin = 0; basin < tree.basin_count(); ++basin) {
        if (tree[basin].mass > 0) choice.nodes.push_back(basin);
      }
      if (!has_parts_for_tiles(box_, 0, choice.nodes.size())) return std::nullopt;
    }
    Division division = into_parts(choice, true);
    gather_into_tiles(box_, mass_, division);
    division.is_arbitrary = blindly;
    for (Part& tile : division.parts) tile.inheritance.in_vast_field |= inheritance_.in_vast_field;
    return division;
  }

  Division into_clusters(const Choice& choice) {
    Landscape& landscape = *landscapes_[choice.rung];
    Division division(landscape, choice.nodes, as_islands(), inheritance_);
    division.is_final = true;
    division.unresolved = ladder_.unresolved;
    if (!background()) {
      division.is_noise = find_strays(landscape, mass_);
      // Far outskirts that are sparser than the valley to the next cluster belong to neither.
      for (Part& part : division.parts) {
        const float peak = std::min(division.peaks[part.seed].level, landscape.rung->dense);
        part.floor = std::max(
            part.floor,
            static_cast<float>(std::min(kOutskirts * peak,
                                        inheritance_.saddle * landscape.rung->kernel_volume())));
      }
      return division;
    }

    // A cluster is its peak's basin and those linked to it well above the background.
    const double level = background_level(choice.rung);
    std::vector<Join> links;
    for (const Join& join : division.joins) {
      if (join.level > kLinkLevels * level + kLinkCounts) links.push_back(join);
    }
    const auto linked = grow_from_seeds(landscape.tree.basin_count(), links, division.seeds());
    for (std::size_t basin = 0; basin < linked.size(); ++basin)
      division.is_noise[basin] = linked[basin] == kNone;
    for (Part& part : division.parts) {
      const double spill = std::min(kSpillOfPeak * division.peaks[part.seed].level, level + 1);
      const double floor = landscape.rung->own + kFloorLevels * level + spill;
      part.floor =
          static_cast<float>(std::min(floor, kHighestFloor * division.peaks[part.seed].level));
    }
    return division;
  }

  Division as_one_cluster() {
    const Choice next = forced_split();
    // Its shape and its strays are best seen on the first rung that resolves it.
    std::size_t natural = 0;
    while (natural < finest() && ladder_.rungs[natural].sharpening > kResolvedSharpening &&
           ladder_.rungs[natural + 1].median > kSmoothLevel) {
      ++natural;
    }
    Division cluster = into_clusters(whole(background() ? likeliest_ : natural));
    cluster.claim_to_split = may_divide() ? next.merit : -Box::kFar;
    if (background() && ladder_.rungs[likeliest_].shows_points() && likeliest_ >= finest() &&
        may_divide()) {
      narrow_to_cluster(cluster.parts[0].floor, standard_.background, cluster);
    }
    if (background() || !next.divides() || next.rung <= natural) return cluster;

    // Finer basins let later cuts divide it where it is most nearly divided.
    Division finer = into_clusters(whole(next.rung));
    const Rung& smooth = ladder_.rungs[natural];
    finer.level = smooth.level_on(finer.grid);
    for (std::int32_t basin = 0; basin < static_cast<std::int32_t>(finer.peaks.size()); ++basin) {
      finer.peaks[basin].level = finer.level[finer.peak_cells[basin]];
      finer.is_noise[basin] =
          cluster.is_noise[cluster.basins[smooth.grid.nearest(finer.peak_of(basin).data())]];
    }
    finer.bandwidth *= std::pow(2, 0.5 * static_cast<double>(next.rung - natural));
    finer.parts[0].floor = cluster.parts[0].floor;
    finer.claim_to_split = cluster.claim_to_split;
    return finer;
  }

  const Sites& sites_;
  const Inheritance& inheritance_;
  const GridOptions& options_;
  const Runner& runner_;
  const double mass_;
  const Box box_;
  Standard standard_;
  Ladder ladder_;
  std::vector<std::optional<Landscape>> landscapes_;
  std::size_t likeliest_ = 0;
};

}  // namespace

Division divide(const Sites& sites, const Inheritance& inheritance, const GridOptions& options,
                bool must_split, const Runner& runner) {
  return Divider(sites, sites.box(), inheritance, options, runner).run(must_split);
}

}  // namespace dynaclust
