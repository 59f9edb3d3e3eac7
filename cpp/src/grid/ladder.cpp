#include "grid/ladder.hpp"

#include <cmath>
#include <cstring>

#include "dynaclust/field/binning.hpp"
#include "dynaclust/field/convolution.hpp"
#include "dynaclust/grid/atlas.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

constexpr double kRootTwo = 1.4142135623730951;
// Linear binning widens the blur by a variance of 1/6, and interpolation by the same again.
constexpr double kVariance = kBandwidthCells * kBandwidthCells + 1.0 / 6;

double power(double base, int exponent) {
  double product = 1;
  while (exponent-- > 0) product *= base;
  return product;
}

double half_octaves(int steps) {
  return std::ldexp(steps & 1 ? kRootTwo : 1, (steps - (steps & 1)) / 2);
}

GridShape shape_of(const Lattice& grid) {
  std::vector<std::size_t> extents;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (grid.scale[axis] > 0) extents.push_back(grid.extent[axis]);
  }
  return GridShape(extents.empty() ? std::vector<std::size_t>{1} : extents);
}

// The levels below which given shares of the weight lie, to within a sixteenth of an octave.
class LevelHistogram {
 public:
  void add(float level, float weight) {
    std::int32_t bits;
    std::memcpy(&bits, &level, sizeof bits);
    weights_[std::clamp((bits >> kShift) - kFirstBin, 0, kBins - 1)] += weight;
  }
  float level_at(double weight_below) const {
    std::int32_t bin = 0;
    while (bin < kBins - 1 && (weight_below -= weights_[bin]) > 0) ++bin;
    const std::int32_t bits = (bin + kFirstBin) << kShift | 1 << (kShift - 1);
    float level;
    std::memcpy(&level, &bits, sizeof level);
    return level;
  }

 private:
  static constexpr std::int32_t kShift = 20, kFirstBin = 123 * 8, kBins = 44 * 8;
  double weights_[kBins] = {};
};

struct Counts {
  Lattice grid;
  std::vector<float> weights, squares;
};

Counts count_sites(const Sites& sites, const Lattice& grid, const Runner& runner) {
  const GridFrame frame{shape_of(grid), {0, 0, 0}, {1, 1, 1}};
  const auto binned = [&](auto weight_of) {
    std::vector<std::int64_t> sums(grid.size());
    std::vector<float> positions;
    std::vector<double> weights;
    for (std::size_t begin = 0; begin < sites.all.size(); begin += 4096) {
      positions.clear();
      weights.clear();
      for (std::size_t i = begin; i < std::min(begin + 4096, sites.all.size()); ++i) {
        for (int axis = 0; axis < kMostColumns; ++axis) {
          if (grid.scale[axis] == 0) continue;
          positions.push_back(static_cast<float>(grid.position(axis, sites.all[i].point[axis])));
        }
        weights.push_back(weight_of(sites.all[i].weight));
      }
      if (positions.empty()) positions.resize(weights.size());
      add_points<float>(positions, weights, frame, sums, runner);
    }
    std::vector<float> counts(sums.size());
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      counts[cell] = static_cast<float>(sums[cell]) / kUnitCount;
    }
    return counts;
  };
  Counts counts{grid, binned([](double weight) { return weight; }), {}};
  if (const double lump = sites.sampling.largest_lump; lump > 0) {
    counts.squares = binned([&](double weight) { return weight * std::min(weight, lump); });
  }
  return counts;
}

// Linear binning on every second node along an axis, from that on every node.
std::vector<float> halved(const std::vector<float>& fine, const Extents& extent, int axis,
                          std::size_t coarse_extent) {
  std::size_t inner = 1;
  for (int later = axis + 1; later < kMostColumns; ++later) inner *= extent[later];
  const std::size_t length = extent[axis], outer = fine.size() / (length * inner);
  std::vector<float> coarse(outer * coarse_extent * inner);
  for (std::size_t block = 0; block < outer; ++block) {
    for (std::size_t node = 0; node < length; ++node) {
      const float* from = &fine[(block * length + node) * inner];
      float* below = &coarse[(block * coarse_extent + node / 2) * inner];
      float* above =
          &coarse[(block * coarse_extent + std::min((node + 1) / 2, coarse_extent - 1)) * inner];
      for (std::size_t i = 0; i < inner; ++i) below[i] += 0.5f * from[i];
      for (std::size_t i = 0; i < inner; ++i) above[i] += 0.5f * from[i];
    }
  }
  return coarse;
}

Counts coarsened(const Counts& fine, const Lattice& grid) {
  Counts coarse{fine.grid, {}, {}};
  const Counts* from = &fine;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (grid.scale[axis] == fine.grid.scale[axis]) continue;
    coarse.weights = halved(from->weights, coarse.grid.extent, axis, grid.extent[axis]);
    coarse.squares = halved(from->squares, coarse.grid.extent, axis, grid.extent[axis]);
    coarse.grid.extent[axis] = grid.extent[axis];
    from = &coarse;
  }
  coarse.grid = grid;
  return from == &fine ? fine : coarse;
}

// The grids of the rungs. Cells of a rounded column are a power of the square root of 2 times its
// step, as any other size would beat against the step, and stop shrinking near the step itself.
class Grids {
 public:
  Grids(const Sites& sites, double bandwidth) : box_(sites.box()), step_(sites.sampling.step) {
    const double widest = box_.longest_side() / kCoarsestCells;
    least_power_ = sites.sampling.rounded_by_us() ? 0 : -2;
    first_cell_ = widest;
    if (bandwidth > 0) {
      step_ = {};
      while (bandwidth / kBandwidthCells * half_octaves(last_ + 1) < widest) ++last_;
      first_cell_ = bandwidth / kBandwidthCells * half_octaves(last_);
      while (last_ > 0 && sites.sampling.rounded_by_us() &&
             1.4 * sites.sampling.step[0] > first_cell_ / half_octaves(last_)) {
        --last_;
        cut_short_ = true;
      }
      return;
    }
    for (int axis = 0; axis < kMostColumns; ++axis) {
      if (box_.side(axis) == 0) continue;
      int& first = first_power_[axis] = least_power_;
      while (step_[axis] > 0 && step_[axis] * half_octaves(first) * 1.19 < widest) ++first;
      last_ = std::max(last_, step_[axis] > 0 ? first - least_power_ : kMostRungs);
    }
  }

  int last() const { return last_; }
  bool cut_short() const { return cut_short_; }

  Lattice operator[](int rung) const {
    Point cell;
    for (int axis = 0; axis < kMostColumns; ++axis) {
      int exponent = first_power_[axis] - rung;
      while (exponent < least_power_) exponent += 2;
      cell[axis] = step_[axis] > 0 ? step_[axis] * half_octaves(exponent)
                                   : first_cell_ * half_octaves(-rung);
    }
    return lattice_over(box_, cell);
  }

  // The last rung of at most this many cells, or the first.
  int last_within(double cells) const {
    int rung = 0;
    while (rung < last_ && (*this)[rung + 1].size() <= cells) ++rung;
    return rung;
  }

 private:
  Box box_;
  Point step_;
  double first_cell_;
  std::array<int, kMostColumns> first_power_{};
  int least_power_, last_ = 0;
  bool cut_short_ = false;
};

bool hides_structure(const std::vector<Rung>& rungs) {
  const Rung& last = rungs.back();
  if (last.sharpening > kResolvedSharpening) return true;
  // Smooth structure fades from one rung to the next; small clumps do not.
  return rungs.size() > 1 && last.area > kClumpingArea && last.clumping > 1 &&
         2 * last.clumping > rungs[rungs.size() - 2].clumping;
}

}  // namespace

Rung::Rung(const Lattice& lattice, std::vector<float> cell_counts, std::vector<float> cell_squares,
           const Runner& runner)
    : grid(lattice),
      shape(shape_of(lattice)),
      counts(std::move(cell_counts)),
      squares(std::move(cell_squares)) {
  const int dimensions = shape.dimensions();
  kernel_cells = power(std::sqrt(4 * M_PI * kVariance), dimensions);
  const auto own_level = [&](double variance) {
    return kernel_cells / power(std::sqrt(2 * M_PI * (variance + 1.0 / 3)), dimensions);
  };
  own = own_level(kBandwidthCells * kBandwidthCells);
  const double wide_own = own_level(4 * kBandwidthCells * kBandwidthCells);
  level = blur(counts, shape, {kBandwidthCells, kernel_cells, 4}, runner);
  wide_level = blur(counts, shape, {2 * kBandwidthCells, kernel_cells, 3}, runner);

  occupied.resize(counts.size() + 1);
  std::size_t found = 0;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    occupied[found] = static_cast<std::int32_t>(cell);
    found += counts[cell] > 0;
  }
  occupied.resize(found);

  LevelHistogram histogram;
  double mass = 0, gain = 0, chance = 0;
  for (const std::int32_t cell : occupied) {
    const float count = counts[cell], per_wide = 1 / wide_level[cell];
    histogram.add(level[cell], count);
    mass += count;
    area += count / level[cell];
    gain += count * (level[cell] * per_wide - 1);
    chance += (squares.empty() ? count : squares[cell]) * per_wide;
  }
  chance *= own - wide_own;
  median = histogram.level_at(0.5 * mass);
  reference = histogram.level_at(0.9 * mass);
  sharpening = (gain - chance) / mass;
  clumping = (gain - chance) / chance;
}

double Rung::kernel_volume() const {
  double volume = kernel_cells;
  for (const double scale : grid.scale) volume /= scale > 0 ? scale : 1;
  return volume;
}

float Rung::level_at(const Point& point) const {
  Point position;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    position[axis] = grid.clamped(axis, grid.position(axis, point[axis]));
  }
  return interpolate(grid, level.data(), position.data());
}

double Rung::level_without(const Site& site) const {
  static const std::vector<double> taps = Gaussian{kBandwidthCells}.axis_weights();
  double own_level = site.weight * kernel_cells;
  for (int axis = 0; axis < kMostColumns; ++axis) {
    if (grid.scale[axis] == 0) continue;
    const double position = grid.clamped(axis, grid.position(axis, site.point[axis]));
    const double share = position - static_cast<std::int32_t>(position);
    own_level *= taps[0] - 2 * share * (1 - share) * (taps[0] - taps[1]);
  }
  // Of a count of observations, one is left out.
  if (squares.empty() && site.weight > 1) own_level /= site.weight;
  return std::max(level_at(site.point) - own_level, 0.0);
}

Ladder build_ladder(const Sites& sites, double work_share, double bandwidth,
                    const std::function<bool(const Rung&)>& enough, const Runner& runner) {
  const Grids grids(sites, bandwidth);
  const int dimensions = shape_of(grids[0]).dimensions();
  const int last = grids.last_within(kMostCells[dimensions - 1]);
  const int last_cheap = grids.last_within(cheap_cells(sites.all.size(), dimensions, work_share));

  // The two finest of the cheap rungs are binned, and the rest follow from them.
  std::vector<Counts> cheap(last_cheap + 1);
  runner.parallel_for(std::min(2, last_cheap + 1), [&](std::size_t chain) {
    int rung = last_cheap - static_cast<int>(chain);
    cheap[rung] = count_sites(sites, grids[rung], runner);
    for (; rung >= 2; rung -= 2) cheap[rung - 2] = coarsened(cheap[rung], grids[rung - 2]);
  });

  Ladder ladder;
  for (int rung = 0;; ++rung) {
    Counts counts =
        rung <= last_cheap ? std::move(cheap[rung]) : count_sites(sites, grids[rung], runner);
    const Rung& added = ladder.rungs.emplace_back(counts.grid, std::move(counts.weights),
                                                  std::move(counts.squares), runner);
    const bool hides = hides_structure(ladder.rungs);
    if (bandwidth > 0) {
      ladder.unresolved = rung < grids.last() || grids.cut_short();
    } else {
      ladder.unresolved = hides;
      if (added.reference < added.own + kFewestNeighbours) break;
      if (!hides && (rung >= last_cheap || added.median < kFewestInKernel * added.own)) break;
    }
    const bool bandwidth_in_reach = bandwidth > 0 && last == grids.last() && !grids.cut_short();
    if (rung == last || (!bandwidth_in_reach && enough(added))) break;
  }
  return ladder;
}

}  // namespace dynaclust
