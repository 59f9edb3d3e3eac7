#include "grid/background.hpp"

#include <cmath>
#include <utility>

#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

// The lanes are independent, so the compiler makes vectors of them and the sum is the same for any.
template <typename Term>
double sum_of(Span<const float> levels, const Term& term) {
  constexpr std::size_t kLanes = 16, kBlock = 64 * kLanes;
  double sum = 0;
  std::size_t cell = 0;
  while (cell + kLanes <= levels.size()) {
    float lanes[kLanes] = {};
    for (const std::size_t end = std::min(cell + kBlock, levels.size()); cell + kLanes <= end;
         cell += kLanes) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += term(levels[cell + lane]);
    }
    for (const float lane : lanes) sum += lane;
  }
  for (; cell < levels.size(); ++cell) sum += term(levels[cell]);
  return sum;
}

// The sites and the cells whose level, from other sites, lies in a band.
struct Band {
  float low, high, offset;
  double sites = 0, site_logs = 0, cells = 0, cell_roots = 0;

  void add_site(float level, double weight) {
    if (level < low || level >= high) return;
    sites += weight;
    site_logs += weight * std::log(level + offset);
  }

  void add_cells(Span<const float> levels) {
    const auto in_band = [&](float level) {
      return static_cast<float>((level >= low) & (level < high));
    };
    cells += sum_of(levels, in_band);
    cell_roots +=
        sum_of(levels, [&](float level) { return in_band(level) * std::sqrt(level + offset); });
  }

  // In a background, a site is as likely where it has no neighbours as where it has a few. In a
  // tail, its chance grows about as the root of their level. This is the log likelihood ratio.
  double evenness() const {
    return cells > 0 ? sites * std::log(cell_roots / cells) - site_logs / 2 : 0;
  }
};

// What the sites with few neighbours say of a background, on one rung.
struct Sparseness {
  double level = 0;
  double box_evenness = 0;
  double part_evenness = 0;  // Leaves out the space that the data does not reach.
  double surplus = 0;        // Of lonely sites over what a tail would have, in standard deviations.

  Sparseness(const Rung& rung, const Sites& sites) {
    const auto few = static_cast<float>(kFewNeighbours);
    Band everywhere{0, few, 0.01f}, near_data{0.05f, few, 0}, lonely{0.05f, 1, 0};
    for (const Site& site : sites.all) {
      if (rung.level[rung.grid.nearest(site.point.data())] > 3 * few + rung.own * site.weight)
        continue;
      const auto from_others = static_cast<float>(rung.level_without(site));
      for (Band* band : {&everywhere, &near_data, &lonely})
        band->add_site(from_others, site.weight);
    }
    if (everywhere.sites < kFewestInBackground) return;

    // The last node of each axis lies outside the data's box.
    const GridShape& shape = rung.shape;
    const auto inside = [](std::size_t extent) { return std::max<std::size_t>(extent - 1, 1); };
    std::vector<float> levels;
    levels.reserve(rung.level.size());
    for (std::size_t plane = 0; plane < inside(shape.planes()); ++plane) {
      for (std::size_t row = 0; row < inside(shape.rows()); ++row) {
        const float* line = &rung.level[(plane * shape.rows() + row) * shape.columns()];
        levels.insert(levels.end(), line, line + inside(shape.columns()));
      }
    }
    for (Band* band : {&everywhere, &near_data, &lonely}) band->add_cells(levels);
    if (near_data.cells == 0) return;
    level = near_data.sites * rung.kernel_cells / near_data.cells;
    box_evenness = everywhere.evenness();
    // Rows spaced evenly along a curve look even too, but leave the space empty.
    if (near_data.cells > kLeastCover * levels.size()) part_evenness = near_data.evenness();
    const double in_tail =
        kLonelyInTail[shape.dimensions() - 1] * lonely.cell_roots / rung.kernel_cells;
    surplus = 2 * (std::sqrt(lonely.sites) - std::sqrt(in_tail + 1));
  }
};

// Where even the finest rung counts many sites in a kernel, a background is the lowest plateau: an
// octave of levels that covers far more cells than the octave on either side.
double plateau_level(const Rung& rung) {
  LevelHistogram cells;
  for (const float level : rung.level) cells.add(level, 1);
  const auto octave_from = [&](int bin) {
    return cells.weight_in(bin, bin + LevelHistogram::kOctave);
  };
  for (int bin = LevelHistogram::bin_of(static_cast<float>(kFewNeighbours));
       bin + 2 * LevelHistogram::kOctave < LevelHistogram::kBins; ++bin) {
    const double plateau = octave_from(bin);
    if (plateau < kPlateauKernels * rung.kernel_cells || plateau < octave_from(bin + 1)) continue;
    const double flank = std::max(octave_from(bin - LevelHistogram::kOctave),
                                  octave_from(bin + LevelHistogram::kOctave));
    if (plateau > kPlateauRatio * flank)
      return cells.level_at(cells.weight_in(0, bin) + plateau / 2);
  }
  return 0;
}

// A box hardly thicker than the kernel is filled evenly by anything.
bool has_room(const Rung& rung) {
  std::vector<std::size_t> extents = rung.shape.extents();
  std::sort(extents.begin(), extents.end());
  const std::size_t across = extents[extents.size() > 2];
  return extents[0] > kSlabKernels * rung.kernel_width && across > kRoomKernels * rung.kernel_width;
}

double even_density(const Ladder& ladder, const Sites& sites) {
  double surplus_before = 0;
  for (const Rung& rung : ladder.rungs) {
    if (!has_room(rung) || rung.mass_with_few_neighbours < kFewestInBackground / 2) continue;
    const Sparseness found(rung, sites);
    // A surplus shows best one rung before evenness does.
    const double surplus = std::max(found.surplus, std::exchange(surplus_before, found.surplus));
    const bool is_even = found.box_evenness > kEvenness ||
                         (found.part_evenness > kPartEvenness && surplus > kSurplus);
    if (is_even && found.level > kLeastTestableLevel) return found.level / rung.kernel_volume();
  }
  // A plateau stands out only on a rung where its level is steady.
  for (std::size_t rung = ladder.rungs.size(), tries = 0; rung-- > 0 && tries < kPlateauRungs;
       ++tries) {
    const double level = has_room(ladder.rungs[rung]) ? plateau_level(ladder.rungs[rung]) : 0;
    if (level > 0) return level / ladder.rungs[rung].kernel_volume();
  }
  return 0;
}

enum class Above { nothing, a_peak, much };

// An even cloud is a background only to something much denser.
Above what_stands_above(const Ladder& ladder, const Background& background, double mass) {
  Above above = Above::nothing;
  for (const Rung& rung : ladder.rungs) {
    const double doubled = kAboveBackground * background.level_on(rung);
    double dense = 0, highest = 0;
    for (const std::int32_t cell : rung.occupied) {
      if (rung.level[cell] < doubled + rung.own) continue;
      const double lump = rung.squares.empty() ? 1 : rung.squares[cell] / rung.counts[cell];
      const double height = above_background(rung, rung.level[cell], std::max(lump, 1.0), doubled);
      dense += height > kDenseHeight ? rung.counts[cell] : 0;
      highest = std::max(highest, height);
    }
    if (dense > std::max(kDenseShare * mass, kFewestInBackground)) return Above::much;
    if (highest > 1 + std::sqrt(2 * std::log(1 + rung.area))) above = Above::a_peak;
  }
  return above;
}

}  // namespace

double above_background(const Rung& rung, double peak, double lump, double background_level) {
  return 2 *
         (std::sqrt(std::max(peak / lump - rung.own, 0.0)) - std::sqrt(background_level / lump));
}

Background find_background(const Ladder& ladder, const Sites& sites) {
  Background background{even_density(ladder, sites)};
  const double mass = sites.mass();
  const Above above =
      background.density > 0 ? what_stands_above(ladder, background, mass) : Above::nothing;
  if (above == Above::nothing) return {};
  background.nearly_all = above == Above::a_peak;
  // On a finer rung than this, clusters would be as sparse as the background.
  std::size_t index = ladder.rungs.size() - 1;
  while (index > 0 && background.level_on(ladder.rungs[index]) < kHeavyLevel) --index;
  const Rung& rung = ladder.rungs[index];
  const double highest = kAboveBackground * background.level_on(rung) + rung.own + 1;
  double in_background = 0;
  for (const std::int32_t cell : rung.occupied) {
    in_background += rung.level[cell] < highest ? rung.counts[cell] : 0;
  }
  // Half as much will do among clumps no wider than the kernel, which islands cannot break.
  const bool small_clumps = rung.sharpening > kClumpSharpening && !rung.is_curves;
  background.heavy = (1 + small_clumps) * in_background > kHeavyShare * mass;
  return background;
}

std::size_t likeliest_rung(const Ladder& ladder, const Sites& sites, const Background& background) {
  // Every so much weight picks a site, so that a heavy one is never passed over.
  const double step = sites.all.size() > kLikelihoodSites ? sites.mass() / kLikelihoodSites : 0;
  std::vector<std::pair<const Site*, double>> sample;
  double unspent = 0;
  for (const Site& site : sites.all) {
    if ((unspent += site.weight) >= step) sample.emplace_back(&site, std::exchange(unspent, 0));
  }
  // Of a Poisson process whose rate is the level, or a floor set by the background if that is more.
  const auto likelihood = [&](const Rung& rung) {
    const auto floor = static_cast<float>(kLikelihoodFloor * background.level_on(rung));
    double logs = 0;
    for (const auto& [site, weight] : sample) {
      const auto ratio = static_cast<float>(rung.level_without(*site)) / floor;
      if (ratio > 1) logs += weight * std::log(ratio);
    }
    const double expected =
        sum_of(rung.level, [&](float level) { return std::max(level - floor, 0.0f); });
    // A small cluster says little about its own width, and borrows from the others.
    const double from_usual =
        background.usual_kernel > 0 ? std::log(rung.kernel_volume() / background.usual_kernel) : 0;
    return logs - (background.nearly_all ? 1 : kOverfitPenalty) * expected / rung.kernel_cells -
           kUsualPull * from_usual * from_usual;
  };
  std::pair<double, std::size_t> best{-Box::kFar, 0};
  // It has one maximum, give or take some noise, which is usually near the fine end.
  for (std::size_t rung = ladder.rungs.size();
       rung-- > 0 && rung + kLikelihoodPatience >= best.second;) {
    best = std::max(best, {likelihood(ladder.rungs[rung]), rung});
  }
  return best.second;
}

}  // namespace dynaclust
