#include "grid/landscape.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/simd/dispatch.hpp"
#include "base/simd/grid_kernels.hpp"
#include "dynaclust/field/ignition.hpp"
#include "grid/heuristics.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

constexpr float kNever = std::numeric_limits<float>::infinity();
// After the last step come the cells that it left unlit, by falling input, and then empty cells.
constexpr float kLastStep = kSteps * kTimeStep, kLastUnlit = (kLastStep + kEndTime) / 2;

std::vector<float> evolve(const Rung& rung, double lateral_gain, const Runner& runner) {
  std::vector<float> input(rung.level.size());
  const float gain = 1 / rung.dense;
  for (std::size_t cell = 0; cell < input.size(); ++cell) input[cell] = rung.level[cell] * gain;
  const Kernel kernel{{{kExcitationCells, lateral_gain * kExcitation, kLateralReach},
                       {kInhibitionCells, -lateral_gain * kInhibition, kLateralReach}}};
  std::vector<float> times = ignition_times(
      input, rung.shape, {kernel, kRestingLevel, 1, kTimeStep}, kInitialState, kSteps, runner);
  for (std::size_t cell = 0; cell < times.size(); ++cell) {
    const float unlit = kLastStep + (kLastUnlit - kLastStep) / (1 + 1000 * input[cell]);
    const float time = times[cell] < kNever ? times[cell] : unlit;
    times[cell] = rung.level[cell] > kEmptyLevel ? time : kNever;
  }
  return times;
}

// Each cell's basin, by steepest descent of the ignition time. Returns the peaks' cells.
std::vector<std::int32_t> find_basins(const std::vector<float>& times, const GridShape& shape,
                                      std::vector<std::int32_t>& basins) {
  // A border of cells that never ignite lets every cell look in all directions.
  const int dimensions = shape.dimensions();
  const auto columns = static_cast<std::int32_t>(shape.columns());
  const auto rows = static_cast<std::int32_t>(shape.rows());
  const auto planes = static_cast<std::int32_t>(shape.planes());
  const std::int32_t row_step = columns + 1, plane_step = (rows + 1) * row_step;
  const std::int32_t first = 1 + (dimensions > 1) * row_step + (dimensions > 2) * plane_step;
  const auto start = [&](std::int32_t line) {
    return first + line / rows * plane_step + line % rows * row_step;
  };
  const std::int32_t end = start(planes * rows - 1) + columns;
  std::vector<float> bordered(end + first + 16, kNever);
  for (std::int32_t line = 0; line < planes * rows; ++line) {
    std::copy_n(&times[std::size_t(line) * columns], columns, &bordered[start(line)]);
  }

  std::vector<std::int32_t> offsets;
  std::vector<float> inverse_lengths;
  for (int i = -(dimensions > 2); i <= (dimensions > 2); ++i) {
    for (int j = -(dimensions > 1); j <= (dimensions > 1); ++j) {
      for (int k = -1; k <= 1; ++k) {
        if (!i && !j && !k) continue;
        offsets.push_back(i * plane_step + j * row_step + k);
        inverse_lengths.push_back(1 / std::sqrt(static_cast<float>(i * i + j * j + k * k)));
      }
    }
  }
  std::vector<std::int32_t> uphill(bordered.size(), kNone);
  simd::kernels<simd::GridKernels>().steepest_descent(bordered.data(), offsets.data(),
                                                      inverse_lengths.data(), offsets.size(), first,
                                                      end, uphill.data());
  std::vector<std::int32_t> peaks = climb(uphill);

  basins.resize(times.size());
  for (std::int32_t line = 0; line < planes * rows; ++line) {
    std::copy_n(&uphill[start(line)], columns, &basins[std::size_t(line) * columns]);
  }
  for (std::int32_t& peak : peaks) {
    const std::int32_t at = peak - first;
    peak = (at / plane_step * rows + at % plane_step / row_step) * columns + at % row_step;
  }
  return peaks;
}

// Calls visit(begin, end, stride) for runs of cells that each have a next neighbour `stride` on.
template <typename Visit>
void for_each_run(const GridShape& shape, const Visit& visit) {
  std::size_t stride = 1;
  for (const std::size_t extent : {shape.columns(), shape.rows(), shape.planes()}) {
    const std::size_t block = stride * extent;
    for (std::size_t begin = 0; extent > 1 && begin < shape.cells(); begin += block) {
      visit(begin, begin + block - stride, stride);
    }
    stride = block;
  }
}

Borders find_borders(const Landscape& landscape) {
  Borders borders;
  std::vector<Join>& joins = borders.joins;
  std::vector<BorderSums>& sums = borders.sums;
  const Rung& rung = *landscape.rung;
  const std::int32_t* basins = landscape.basins.data();
  const float* times = landscape.times.data();
  // A basin has few neighbours with later numbers, so a list for each is quick to search.
  std::vector<std::int32_t> head(landscape.peak_cells.size(), kNone), next, crossings;
  for_each_run(rung.shape, [&](std::size_t begin, std::size_t end, std::size_t stride) {
    crossings.resize(std::max(crossings.size(), end - begin + 1));
    std::size_t found = 0;
    for (std::size_t cell = begin; cell < end; ++cell) {
      crossings[found] = static_cast<std::int32_t>(cell);
      found +=
          (basins[cell] != basins[cell + stride]) & ((basins[cell] | basins[cell + stride]) >= 0);
    }
    for (std::size_t crossing = 0; crossing < found; ++crossing) {
      const std::size_t cell = crossings[crossing], other = cell + stride;
      const std::int32_t low = std::min(basins[cell], basins[other]);
      const std::int32_t high = std::max(basins[cell], basins[other]);
      std::int32_t border = head[low];
      while (border != kNone && joins[border].second != high) border = next[border];
      if (border == kNone) {
        border = static_cast<std::int32_t>(joins.size());
        next.push_back(std::exchange(head[low], border));
        joins.push_back({low, high, kNever, 0});
        sums.emplace_back();
      }
      Join& join = joins[border];
      join.time = std::min(join.time, std::max(times[cell], times[other]));
      join.level = std::max(join.level, std::min(rung.level[cell], rung.level[other]));
      sums[border].level += std::min(rung.level[cell], rung.level[other]);
      sums[border].wide += (rung.wide_level[cell] + rung.wide_level[other]) / 2;
    }
  });
  return borders;
}

// For each node, the level at which a part of it first holds half of its excited weight.
void measure_bodies(const MergeTree& tree, std::vector<Relief>& reliefs) {
  std::vector<std::int32_t> holders(reliefs.size());
  for (std::int32_t node = 0; node <= tree.root(); ++node) {
    const std::int32_t left = tree[node].left, right = tree[node].right;
    std::int32_t& holder = holders[node] =
        left == kNone ? node : holders[tree[left].excited >= tree[right].excited ? left : right];
    while (2 * tree[holder].excited < tree[node].excited) holder = tree[holder].parent;

    const auto& held = tree[holder];
    const double at_birth =
        held.left == kNone ? 0 : tree[held.left].excited + tree[held.right].excited;
    const double wanting = tree[node].excited / 2 - at_birth;
    const double into_life = wanting > 0 ? wanting / (held.excited - at_birth) : 0;
    const float born = tree.birth_level(holder);
    reliefs[node].body = static_cast<float>(born + into_life * (tree.death_level(holder) - born));
  }
}

struct Pass {
  Join join;
  std::int32_t meeting;  // The first node to hold both of its sides.
};

// For each node, the highest pass out of it. Inhibition can hold that shut until after a lower one
// has opened, but it is no valley in the data for that.
void measure_saddles(const MergeTree& tree, std::vector<Pass> passes,
                     std::vector<Relief>& reliefs) {
  std::sort(passes.begin(), passes.end(),
            [](const Pass& a, const Pass& b) { return a.join.level > b.join.level; });
  std::vector<std::int32_t> next_open(reliefs.size());  // An ancestor, once a node has its saddle.
  std::iota(next_open.begin(), next_open.end(), 0);
  for (const auto& [join, meeting] : passes) {
    for (std::int32_t node : {join.first, join.second}) {
      while (node < meeting) {
        if (next_open[node] == node) {
          reliefs[node].saddle = join.level;
          next_open[node] = tree[node].parent;
        }
        node = next_open[node] = next_open[next_open[node]];
      }
    }
  }
}

std::vector<Relief> measure_reliefs(const Landscape& landscape) {
  const Borders& borders = landscape.borders;
  const Rung& rung = *landscape.rung;
  const MergeTree& tree = landscape.tree;
  struct Sums {
    double level = 0, wide = 0, squares = 0;
    BorderSums between_children;
  };
  std::vector<Sums> sums(tree.root() + 1);
  for (const std::int32_t cell : rung.occupied) {
    if (landscape.basins[cell] == kNone) continue;
    Sums& of_basin = sums[landscape.basins[cell]];
    of_basin.level += rung.counts[cell] * rung.level[cell];
    of_basin.wide += rung.counts[cell] * rung.wide_level[cell];
    if (!rung.squares.empty()) of_basin.squares += rung.squares[cell];
  }
  std::vector<Pass> passes;
  for (std::size_t border = 0; border < borders.joins.size(); ++border) {
    const Join& join = borders.joins[border];
    const std::int32_t meeting = tree.meeting(join.first, join.second);
    BorderSums& between = sums[meeting].between_children;
    between.level += borders.sums[border].level;
    between.wide += borders.sums[border].wide;
    if (join.level >= tree.birth_level(meeting)) passes.push_back({join, meeting});
  }

  std::vector<Relief> reliefs(sums.size());
  measure_bodies(tree, reliefs);
  measure_saddles(tree, std::move(passes), reliefs);
  for (std::int32_t node = 0; node <= tree.root(); ++node) {
    const Sums& own = sums[node];
    Relief& relief = reliefs[node];
    if (own.wide == 0) continue;
    relief.thinness = static_cast<float>(own.level / own.wide);
    if (own.squares > 0) relief.lump = static_cast<float>(own.squares / tree[node].mass);
    if (node == tree.root()) continue;

    Sums& parent = sums[tree[node].parent];
    relief.wide = static_cast<float>(own.wide / tree[node].mass);
    relief.face(parent.between_children, rung);
    parent.level += own.level;
    parent.wide += own.wide;
    parent.squares += own.squares;
  }
  return reliefs;
}

}  // namespace

void Relief::face(const BorderSums& border, const Rung& rung) {
  // A border is valley where data flanks it, but only as far as it comes near the saddle's level:
  // one gap in a spiral is not made wider by the empty space between its turns.
  const double cells =
      std::min<double>(border.wide / wide, kNearSaddle * border.level / (saddle + 1e-9));
  valley = static_cast<float>(cells * rung.kernel_width / rung.kernel_cells);
}

Landscape::Landscape(const Rung& source, double lateral_gain, const Runner& runner)
    : rung(&source), times(evolve(source, lateral_gain, runner)) {
  peak_cells = find_basins(times, source.shape, basins);
  runner.poll();
  std::vector<Peak> peaks;
  for (const std::int32_t cell : peak_cells) peaks.push_back({times[cell], source.level[cell]});
  borders = find_borders(*this);
  runner.poll();
  tree = MergeTree(std::move(peaks), borders.joins, kEndTime);
  tree.weigh(basins, times, source.counts, source.occupied);
  reliefs = measure_reliefs(*this);
}

std::vector<Join> Landscape::fill_gaps() {
  if (std::find(basins.begin(), basins.end(), kNone) == basins.end()) return tree.joins();
  const GridShape& shape = rung->shape;
  const float step =
      (kEndTime - kLastUnlit) / static_cast<float>(shape.planes() + shape.rows() + shape.columns());
  // A sweep each way along each axis finds the city-block distance exactly.
  const auto reach = [&](std::size_t from, std::size_t to) {
    const float time = std::max(times[from], kLastUnlit) + step;
    if (time >= times[to]) return;
    times[to] = time;
    basins[to] = basins[from];
  };
  for_each_run(shape, [&](std::size_t begin, std::size_t end, std::size_t stride) {
    for (std::size_t cell = begin; cell < end; ++cell) reach(cell, cell + stride);
    for (std::size_t cell = end; cell-- > begin;) reach(cell + stride, cell);
  });
  return MergeTree(tree.peaks(), find_borders(*this).joins, kEndTime).joins();
}

}  // namespace dynaclust
