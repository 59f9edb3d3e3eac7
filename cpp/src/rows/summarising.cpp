#include "rows/summarising.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "rows/constants.hpp"

namespace dynaclust {
namespace {

using namespace constants;
constexpr int kCells = CellTree::kCells;
constexpr int kDeepestLeaf = 36;  // Cells below this would have no digits left.

using Points = std::vector<Point>::iterator;

void split_by_sample(CellTree& tree, std::int32_t node, Points begin, Points end, int dimensions) {
  if (std::size_t(end - begin) <= kSampledPerLeaf || tree[node].cube.depth == kDeepestLeaf) return;
  tree.split(node);
  for (int child = 0; child < 1 << dimensions; ++child) {
    const Points next = std::partition(begin, end, [&](const Point& point) {
      return tree.child_towards(tree[node], point) == child;
    });
    split_by_sample(tree, tree[node].first_child + child, begin, next, dimensions);
    begin = next;
  }
}

// Whether a leaf's counts hide groups smaller than its cells. A few show as peaks, and many as a
// typical roughness. Slopes, edges and curves show as neither, and cells describe them well.
bool is_clumpy(const double* counts, double lump, int dimensions) {
  const int bits = CellTree::kCellBits / dimensions, across = 1 << bits;
  const auto step_of = [&](int cell, int axis) { return cell >> bits * axis & (across - 1); };
  int rough = 0, very_rough = 0, tested = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    double most = 0;
    for (int way = 0; way < (dimensions == 1 ? 3 : dimensions == 2 ? 9 : 27); ++way) {
      int other = 0;
      for (int axis = 0, rest = way; axis < dimensions; ++axis, rest /= 3) {
        other |= std::clamp(step_of(cell, axis) + rest % 3 - 1, 0, across - 1) << bits * axis;
      }
      if (other != cell) most = std::max(most, counts[other]);
    }
    if (counts[cell] > kPeakRatio * most + 3 * std::sqrt(lump * (most + lump))) return true;

    for (int axis = 0; axis < dimensions; ++axis) {
      if (step_of(cell, axis) == 0 || step_of(cell, axis) == across - 1) continue;
      const double beside =
          (counts[cell - (1 << bits * axis)] + counts[cell + (1 << bits * axis)]) / 2;
      const double mean = (counts[cell] + 2 * beside) / 3;
      ++tested;
      const double bend = std::abs(counts[cell] - beside) - kSmoothShare * mean;
      const double deviations = mean > 0 ? bend / std::sqrt(1.5 * lump * mean) : 0;
      rough += deviations > 1, very_rough += deviations > 3 && mean < kCells * lump;
    }
  }
  // By chance under a third pass one standard deviation, and next to none three. Edges and curves
  // pass that too, but they leave cells empty. At high counts, so does any bend in the density.
  return 2 * rough > tested ||
         (very_rough > 1 && 8 * std::count(counts, counts + kCells, 0.0) < 3 * kCells);
}

}  // namespace

void summarise(const std::function<void(Survey&)>& read_rows, std::vector<Point> sample,
               Sites& sites) {
  const int dimensions = sites.frame.dimensions;
  const double lump = sites.unit, enough = kFewestPerCell * kCells * lump;
  CellTree tree(sites.root, dimensions);
  split_by_sample(tree, 0, sample.begin(), sample.end(), dimensions);
  std::vector<std::int32_t> counted, kept;
  for (std::int32_t node = 0; node < tree.size(); ++node) {
    if (!tree[node].first_child) counted.push_back(node);
  }

  while (!counted.empty() || !kept.empty()) {
    for (std::int32_t node = 0; node < tree.size(); ++node) tree.slot(node) = CellTree::kUnused;
    for (const std::int32_t leaf : kept) tree.slot(leaf) = Survey::kKeepRows;
    for (std::size_t slot = 0; slot < counted.size(); ++slot) {
      tree.slot(counted[slot]) = static_cast<std::int32_t>(slot);
    }
    tree.index();
    Survey survey(sites.frame, tree);
    read_rows(survey);
    sites.all.reserve(sites.all.size() + survey.kept().size() + counted.size() * kCells);
    for (const Site& site : survey.kept()) sites.all.push_back({site.point, site.weight});

    kept.clear();
    for (const std::int32_t leaf : std::exchange(counted, {})) {
      const CellTree::Node node = tree[leaf];
      const double* const counts = survey.counts(node.slot);
      const double total = std::accumulate(counts, counts + kCells, 0.0);
      const int depth = node.cube.depth + tree.cell_depth();
      if (total == 0) continue;
      if (total >= enough && depth >= sites.asked_depth.value_or(depth) &&
          !is_clumpy(counts, lump, dimensions)) {
        for (int cell = 0; cell < kCells; ++cell) {
          if (counts[cell] == 0) continue;
          sites.all.push_back({tree.centre_of(node, cell), counts[cell], 0, 0, 0,
                               static_cast<std::int16_t>(depth)});
        }
        continue;
      }
      // A closer look, in parts that are as small as can still fill their cells.
      const int halvings =
          std::min(std::ilogb(total / enough) / dimensions, std::max(tree.cell_depth() - 1, 1));
      if (halvings < 1 || depth > kDeepestLeaf) {
        kept.push_back(leaf);
        continue;
      }
      std::map<std::int32_t, std::pair<double, double>>
          parts;  // The weight, and the most in a cell.
      for (int cell = 0; cell < kCells; ++cell) {
        if (counts[cell] == 0) continue;
        auto& [weight, most] =
            parts[tree.grow_to(tree.centre_of(node, cell), node.cube.depth + halvings)];
        weight += counts[cell], most = std::max(most, counts[cell]);
      }
      for (const auto& [part, found] : parts) {
        // A cell with most of the weight is likely a repeated row, which no lattice would resolve.
        (found.first >= enough && 2 * found.second < total ? counted : kept).push_back(part);
      }
    }
  }
}

}  // namespace dynaclust
