#include "grid/ladder.hpp"

#include <cmath>

#include "dynaclust/field/binning.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

constexpr double kRootTwo = 1.4142135623730951;

double half_octaves(int steps) {
  return std::ldexp(steps & 1 ? kRootTwo : 1, (steps - (steps & 1)) / 2);
}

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
    coarse.counts = halved(from->counts, coarse.grid.extent, axis, grid.extent[axis]);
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
  Grids(const Sites& sites, const Box& box, double bandwidth)
      : box_(box), step_(sites.sampling.step) {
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

// Whether the sparsest sites, or clusters among them, have yet to be seen one by one.
bool background_needs_finer(const Rung& rung, int rungs_past_cheap) {
  if (rung.sparse > kAmpleBackground || rungs_past_cheap >= 4) return false;
  if (rung.sparse > 1.1 * rung.own && rungs_past_cheap < 2) return true;
  return rung.sparse < 2 * rung.own && rung.dense > 1.5 * rung.own &&
         2 * rung.sharpening > kResolvedSharpening;
}

}  // namespace

Ladder build_ladder(const Sites& sites, const LadderPlan& plan,
                    const std::function<bool(const Rung&)>& enough, const Runner& runner) {
  const Grids grids(sites, plan.window, plan.bandwidth);
  const int dimensions = shape_of(grids[0]).dimensions();
  const int last = grids.last_within(kMostCells[dimensions - 1]);
  const int last_cheap =
      grids.last_within(cheap_cells(sites.all.size(), dimensions, plan.work_share));
  const bool bandwidth_in_reach = plan.bandwidth > 0 && last == grids.last() && !grids.cut_short();

  // The two finest of the cheap rungs are binned, and the rest follow from them.
  std::vector<Counts> cheap(last_cheap + 1);
  runner.parallel_for(std::min(2, last_cheap + 1), [&](std::size_t chain) {
    int rung = last_cheap - static_cast<int>(chain);
    cheap[rung] = count_sites(sites, grids[rung], runner);
    for (; rung >= 2; rung -= 2) cheap[rung - 2] = coarsened(cheap[rung], grids[rung - 2]);
  });

  Ladder ladder;
  bool telling = true;
  for (int index = 0; index <= last; ++index) {
    const Rung& rung = ladder.rungs.emplace_back(
        index <= last_cheap ? std::move(cheap[index]) : count_sites(sites, grids[index], runner),
        runner);
    if (telling) {
      ladder.telling = ladder.rungs.size();
      ladder.unresolved = plan.bandwidth > 0 ? !bandwidth_in_reach : hides_structure(ladder.rungs);
      const float level = ladder.unresolved ? rung.dense : rung.median;
      telling = bandwidth_in_reach ||
                (level > kFewestInKernel * rung.own && (ladder.unresolved || index < last_cheap));
    }
    if (!bandwidth_in_reach && enough(rung)) break;
    if (!telling && !(plan.for_background && background_needs_finer(rung, index - last_cheap)))
      break;
  }
  double dispersion = 1;
  for (const Rung& rung : ladder.rungs) {
    dispersion = std::min(dispersion, 1 + rung.clumping + kDispersionDoubt / std::sqrt(rung.area));
  }
  for (std::size_t index = 0; index < ladder.rungs.size(); ++index) {
    Rung& rung = ladder.rungs[index];
    rung.dispersion = std::max(dispersion, kLeastDispersion);
    const std::size_t finer = std::min(index + kCurveRungs, ladder.rungs.size() - 1);
    rung.is_curves = finer > index && ladder.rungs[finer].sharpening > kCurveSharpening &&
                     rung.sharpening > kCurveSharpening;
  }
  return ladder;
}

}  // namespace dynaclust
