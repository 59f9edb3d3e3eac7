#include "grid/landscape.hpp"

#include <cmath>
#include <limits>

#include "dynaclust/field/ignition.hpp"
#include "grid/heuristics.hpp"
#include "simd/dispatch.hpp"
#include "simd/grid_kernels.hpp"

namespace dynaclust {
namespace {

using namespace heuristics;

constexpr float kNever = std::numeric_limits<float>::infinity();
// After the last step come the cells that it left unlit, by falling input, and then empty cells.
constexpr float kLastStep = kSteps * kTimeStep, kLastUnlit = (kLastStep + kEndTime) / 2;

std::vector<float> evolve(const Rung& rung, double lateral_gain, const Runner& runner) {
  std::vector<float> input(rung.level.size());
  const float gain = 1 / rung.reference;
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

// Every pair of basins that touch: their earliest join, and the wide level summed along the border.
struct Borders {
  std::vector<Join> joins;
  std::vector<float> sums;

  explicit Borders(const Landscape& landscape) {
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
          sums.push_back(0);
        }
        Join& join = joins[border];
        join.time = std::min(join.time, std::max(times[cell], times[other]));
        join.level = std::max(join.level, std::min(rung.level[cell], rung.level[other]));
        sums[border] += (rung.wide_level[cell] + rung.wide_level[other]) / 2;
      }
    });
  }
};

std::vector<Relief> measure_reliefs(const Landscape& landscape, const Borders& borders) {
  const Rung& rung = *landscape.rung;
  const MergeTree& tree = landscape.tree;
  std::vector<double> wide(tree.root() + 1), squares(wide.size()), border_sums(wide.size());
  for (const std::int32_t cell : rung.occupied) {
    const std::int32_t basin = landscape.basins[cell];
    if (basin == kNone) continue;
    wide[basin] += rung.counts[cell] * rung.wide_level[cell];
    if (!rung.squares.empty()) squares[basin] += rung.squares[cell];
  }
  for (std::size_t border = 0; border < borders.joins.size(); ++border) {
    const Join& join = borders.joins[border];
    border_sums[tree.meeting(join.first, join.second)] += borders.sums[border];
  }

  const auto born_at = [&](std::int32_t node) {
    return node < tree.basin_count() ? tree.peaks()[node].level : tree.join_of(node).level;
  };
  const auto dies_at = [&](std::int32_t node) {
    return node < tree.root() ? born_at(tree[node].parent) : 0;
  };
  const int dimensions = rung.shape.dimensions();
  const double across = rung.kernel_cells / kKernelWidth;
  std::vector<Relief> reliefs(wide.size());
  std::vector<std::int32_t> half(wide.size());  // The first descendant to hold half of each node.
  for (std::int32_t node = 0; node <= tree.root(); ++node) {
    const auto [left, right] = std::pair(tree[node].left, tree[node].right);
    std::int32_t& holder = half[node] = node;
    if (left != kNone) {
      wide[node] = wide[left] + wide[right];
      squares[node] = squares[left] + squares[right];
      holder = half[tree[left].excited >= tree[right].excited ? left : right];
    }
    while (2 * tree[holder].excited < tree[node].excited) holder = tree[holder].parent;
    if (tree[node].excited <= 0) continue;

    const auto& held = tree[holder];
    const double at_birth =
        held.left == kNone ? 0 : tree[held.left].excited + tree[held.right].excited;
    const double wanting = tree[node].excited / 2 - at_birth;
    const double into_life = wanting > 0 ? wanting / (held.excited - at_birth) : 0;
    Relief& relief = reliefs[node];
    relief.body =
        static_cast<float>(born_at(holder) + into_life * (dies_at(holder) - born_at(holder)));
    relief.saddle = dies_at(node);
    if (squares[node] > 0) relief.lump = static_cast<float>(squares[node] / tree[node].mass);
    if (node == tree.root()) continue;
    const double flanked = border_sums[tree[node].parent] / (wide[node] / tree[node].mass);
    relief.valley = static_cast<float>(dimensions > 1 ? flanked / across : flanked);
  }
  return reliefs;
}

}  // namespace

Landscape::Landscape(const Rung& source, double lateral_gain, const Runner& runner)
    : rung(&source), times(evolve(source, lateral_gain, runner)) {
  peak_cells = find_basins(times, source.shape, basins);
  runner.poll();
  std::vector<Peak> peaks;
  for (const std::int32_t cell : peak_cells) peaks.push_back({times[cell], source.level[cell]});
  const Borders borders(*this);
  runner.poll();
  tree = MergeTree(std::move(peaks), borders.joins, kEndTime);
  tree.weigh(basins, times, source.counts, source.occupied);
  reliefs = measure_reliefs(*this, borders);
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
  return MergeTree(tree.peaks(), Borders(*this).joins, kEndTime).joins();
}

}  // namespace dynaclust
