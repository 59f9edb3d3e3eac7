#include "grid/background.hpp"

#include <cmath>

#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

// Sums over the sites, or the cells, whose level lies in a band.
struct Band {
  double low, high, offset;
  double weight = 0, logs = 0, roots = 0;

  void add_site(double level, double site_weight) {
    if (level < low || level >= high) return;
    weight += site_weight;
    logs += site_weight * std::log(level + offset);
  }
  void add_cell(float level) {
    const bool inside = level >= low && level < high;
    weight += inside;
    roots += inside * std::sqrt(level + static_cast<float>(offset));
  }
};

struct Bands {
  Band everywhere{0, kFewNeighbours, 0.01};
  Band near_data{0.05, kFewNeighbours, 0};  // Leaves out the space that the data does not reach.
  Band lonely{0.05, 1, 0};
};

// In a background, a site is as likely where it has no neighbours as where it has a few. In a tail,
// its chance grows about as the root of their level. This is the log of the likelihood ratio.
double evenness(const Band& sites, const Band& cells) {
  if (cells.weight == 0) return 0;
  return sites.weight * std::log(cells.roots / cells.weight) - sites.logs / 2;
}

// The background's level, judged by the sites that have few neighbours on this rung, or 0.
double sparse_background(const Rung& rung, const Sites& sites) {
  Bands of_sites, of_cells;
  for (const Site& site : sites.all) {
    if (rung.level[rung.grid.nearest(site.point.data())] >
        3 * kFewNeighbours + rung.own * site.weight)
      continue;
    const double level = rung.level_without(site);
    for (auto band : {&Bands::everywhere, &Bands::near_data, &Bands::lonely}) {
      (of_sites.*band).add_site(level, site.weight);
    }
  }
  if (of_sites.everywhere.weight < kFewestInBackground) return 0;

  // The last node of each axis lies outside the data's box.
  const auto inside = [&](int axis) { return std::max(rung.grid.extent[axis] - 1, 1); };
  for (std::int32_t i = 0; i < inside(0); ++i) {
    for (std::int32_t j = 0; j < inside(1); ++j) {
      const float* line =
          &rung.level[(std::size_t(i) * rung.grid.extent[1] + j) * rung.grid.extent[2]];
      for (std::int32_t k = 0; k < inside(2); ++k) {
        if (line[k] >= kFewNeighbours) continue;
        for (auto band : {&Bands::everywhere, &Bands::near_data, &Bands::lonely}) {
          (of_cells.*band).add_cell(line[k]);
        }
      }
    }
  }
  if (of_cells.near_data.weight == 0) return 0;
  const double level = of_sites.near_data.weight * rung.kernel_cells / of_cells.near_data.weight;
  if (level < kLeastTestableLevel) return 0;

  const bool fills_box = evenness(of_sites.everywhere, of_cells.everywhere) > kBoxEvenness;
  const double lonely_in_tail = kLonelyInTail * of_cells.lonely.roots / rung.kernel_cells;
  const double surplus = 2 * (std::sqrt(of_sites.lonely.weight) - std::sqrt(lonely_in_tail + 1));
  const bool fills_part =
      evenness(of_sites.near_data, of_cells.near_data) > kPartEvenness && surplus > kPartSurplus;
  return fills_box || fills_part ? level : 0;
}

// Where even the finest rung counts many sites in a kernel, a background is the lowest plateau: an
// octave of levels that covers far more cells than the octave on either side.
double dense_background(const Rung& rung) {
  constexpr int kPerOctave = 4, kBins = 40 * kPerOctave;
  double cells[kBins] = {}, sums[kBins] = {};
  for (const float level : rung.level) {
    if (level < 1) continue;
    int octave;
    const float fraction = std::frexp(level, &octave);
    const int bin =
        std::min((octave - 1) * kPerOctave + int((2 * fraction - 1) * kPerOctave), kBins - 1);
    ++cells[bin];
    sums[bin] += level;
  }
  const auto octave_from = [](const double* bins, int first) {
    return bins[first] + bins[first + 1] + bins[first + 2] + bins[first + 3];
  };
  for (int bin = 3 * kPerOctave / 2; bin + 2 * kPerOctave < kBins; ++bin) {
    const double plateau = octave_from(cells, bin);
    const double flank =
        std::max(octave_from(cells, bin - kPerOctave), octave_from(cells, bin + kPerOctave));
    if (plateau > kPlateauKernels * rung.kernel_cells && plateau > kPlateauRatio * flank &&
        plateau >= octave_from(cells, bin + 1)) {
      return octave_from(sums, bin) / plateau;
    }
  }
  return 0;
}

// An even cloud is a background only to something much denser.
bool anything_stands_above(const Ladder& ladder, double background) {
  for (const Rung& rung : ladder.rungs) {
    const double doubled = 2 * background * rung.kernel_volume();
    double mass = 0, dense = 0, highest = 0;
    for (const std::int32_t cell : rung.occupied) {
      const double lump = rung.squares.empty() ? 1 : rung.squares[cell] / rung.counts[cell];
      const double height = above_background(rung, rung.level[cell], std::max(lump, 1.0), doubled);
      mass += rung.counts[cell];
      dense += height > kDenseHeight ? rung.counts[cell] : 0;
      highest = std::max(highest, height);
    }
    if (dense > kDenseShare * mass && dense > 2 * kFewestInBackground) return true;
    if (highest > 1 + std::sqrt(2 * std::log(1 + rung.area))) return true;
  }
  return false;
}

}  // namespace

double above_background(const Rung& rung, double peak, double lump, double background_level) {
  return 2 *
         (std::sqrt(std::max(peak / lump - rung.own, 0.0)) - std::sqrt(background_level / lump));
}

double find_background(const Ladder& ladder, const Sites& sites) {
  const Rung& finest = ladder.rungs.back();
  double background = dense_background(finest) / finest.kernel_volume();
  for (const Rung& rung : ladder.rungs) {
    if (background > 0 && background * rung.kernel_volume() < 2 * kFewNeighbours) break;
    if (const double level = sparse_background(rung, sites); level > 0) {
      background = level / rung.kernel_volume();
      break;
    }
  }
  return background > 0 && anything_stands_above(ladder, background) ? background : 0;
}

std::size_t likeliest_rung(const Ladder& ladder, const Sites& sites, double background) {
  const auto likelihood = [&](const Rung& rung) {
    const double volume = rung.kernel_volume(), floor = kBackgroundFloor * background * volume;
    double sum = 0, mass = 0;
    const std::size_t stride = 1 + sites.all.size() / kSampledSites;
    for (std::size_t index = 0; index < sites.all.size(); index += stride) {
      const Site& site = sites.all[index];
      sum += site.weight * std::log(std::max(rung.level_without(site), floor));
      mass += site.weight;
    }
    return sum / mass - (1 - kCoarseFavour) * std::log(volume);
  };
  std::pair<double, std::size_t> best{-Box::kFar, 0};
  for (std::size_t rung = 0; rung < ladder.rungs.size(); ++rung) {
    best = std::max(best, {likelihood(ladder.rungs[rung]), rung});
  }
  return best.second;
}

}  // namespace dynaclust
