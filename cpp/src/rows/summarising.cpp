#include "rows/summarising.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "rows/constants.hpp"

namespace dynaclust {
namespace {

using namespace constants;
constexpr int kCells = CellTree::kCells;
constexpr int kDeepestLeaf = 36;  // Cells below this would have no digits left.

using Points = std::vector<Point>::iterator;

// Returns the sum of the points' depths.
double split_by_sample(CellTree& tree, std::int32_t node, Points begin, Points end,
                       int dimensions) {
  const int depth = tree[node].cube.depth;
  if (std::size_t(end - begin) <= kSampledPerLeaf || depth == kDeepestLeaf)
    return double(end - begin) * depth;
  tree.split(node);
  double depths = 0;
  for (int child = 0; child < 1 << dimensions; ++child) {
    const Points next = std::partition(begin, end, [&](const Point& point) {
      return tree.child_towards(tree[node], point) == child;
    });
    depths += split_by_sample(tree, tree[node].first_child + child, begin, next, dimensions);
    begin = next;
  }
  return depths;
}

// The counts of every leaf that any pass has counted.
class Lattices {
 public:
  Lattices(const CellTree& tree, int dimensions, double lump)
      : tree_(tree), dimensions_(dimensions), across_(1 << tree.cell_depth()), lump_(lump) {
    // One of each two opposite ways to a cell's neighbours: in base 3, the numbers above 111.
    const int neighbours = dimensions == 1 ? 3 : dimensions == 2 ? 9 : 27;
    for (int code = 14; code <= 13 + neighbours / 2; ++code) {
      ways_.push_back({code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1});
    }
  }

  void add(std::int32_t leaf, const double* counts) {
    place_.resize(tree_.size(), kNone);
    place_[leaf] = static_cast<std::int32_t>(counts_.size());
    std::transform(counts, counts + kCells, counts_.emplace_back().begin(),
                   [&](double count) { return static_cast<float>(std::min(count / lump_, 1e18)); });
  }

  // Whether a leaf's counts hide what its cells are too coarse to show: a few small groups as
  // peaks, many as a typical roughness, or narrow gaps. Slopes, edges and lone curves show as none
  // of these.
  bool is_clumpy(std::int32_t leaf) const {
    const Counts& counts = counts_[place_[leaf]];
    int rough = 0, tested = 0;
    float gaps = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      if (is_peak(leaf, cell)) return true;
      for (int axis = dimensions_ - 1, stride = 1; axis >= 0; --axis, stride *= across_) {
        gaps += depth_of_gap(leaf, cell, axis);
        const int step = cell / stride % across_;
        if (step == 0 || step == across_ - 1) continue;
        const float below = counts[cell - stride], above = counts[cell + stride];
        const float mean = (counts[cell] + below + above) / 3;
        // A straight slope and an exponential one are both smooth.
        const float bend =
            std::max(counts[cell] - (below + above) / 2, std::sqrt(below * above) - counts[cell]) -
            kSmoothShare * mean;
        ++tested, rough += bend > std::sqrt(1.5f * mean);
      }
    }
    // By chance under a third pass one standard deviation.
    return 2 * rough > tested || gaps > kPlainGaps;
  }

 private:
  static constexpr std::int32_t kNone = -1;
  using Counts = std::array<float, kCells>;
  using Step = std::array<int, kMostColumns>;

  // Whether no slope or ridge through the cell accounts for its count.
  bool is_peak(std::int32_t leaf, int cell) const {
    const float count = counts_[place_[leaf]][cell];
    const auto is_explained_by = [&](float usual) {
      return count <= kPeakRatio * usual + 3 * std::sqrt(usual + 1);
    };
    if (is_explained_by(1)) return false;
    for (const Step& way : ways_) {
      const float before = beside(leaf, cell, way, -1), after = beside(leaf, cell, way, 1);
      if (is_explained_by(std::sqrt((before + 1) * (after + 1)))) return false;
    }
    // Among fewer, chance can look like a curve.
    for (int axis = 0; axis < dimensions_ && count > kCells / 2; ++axis) {
      const float before = thread(leaf, cell, axis, -1), after = thread(leaf, cell, axis, 1);
      if (count <= kPeakRatio * std::sqrt(before * after)) return false;
    }
    return true;
  }

  // A curve that is thinner than a cell is shared unevenly among a few cells of the next layer.
  // Returns their sum, or 0 if the layer has more such cells than a curve would touch.
  float thread(std::int32_t leaf, int cell, int axis, int side) const {
    float sum = 0;
    int touched = 0;
    for (const Step& way : ways_) {
      if (way[axis] == 0) continue;
      const float count = beside(leaf, cell, way, side * way[axis]);
      if (8 * count > counts_[place_[leaf]][cell]) sum += count, ++touched;
    }
    return touched <= 1 << (dimensions_ - 1) ? sum : 0;
  }

  // By how much more than three standard deviations a run of cells from this one on lies below both
  // its sides. The root of a count has a standard deviation of a half.
  float depth_of_gap(std::int32_t leaf, int cell, int axis) const {
    Step way{};
    way[axis] = 1;
    const float before = beside(leaf, cell, way, -1);
    float floor = counts_[place_[leaf]][cell], deepest = 0;
    const auto depth_below = [&](float side) {
      return 2 * (std::sqrt(side) - std::sqrt(kPeakRatio * floor)) - 3;
    };
    for (int width = 1; width <= kWidestGap && depth_below(before) > deepest; ++width) {
      const float after = beside(leaf, cell, way, width);
      deepest = std::max(deepest, depth_below(std::min(before, after)));
      floor = std::max(floor, after);
    }
    return deepest;
  }

  // The count some steps away. Beyond the leaf, it is what the finest lattice there implies.
  float beside(std::int32_t leaf, int cell, const Step& way, int steps) const {
    int other = 0;
    bool is_inside = true;
    for (int axis = dimensions_ - 1, stride = 1; axis >= 0; --axis, stride *= across_) {
      const int step = cell / stride % across_ + steps * way[axis];
      other += step * stride, is_inside &= step >= 0 && step < across_;
    }
    if (is_inside) return counts_[place_[leaf]][other];
    Point point = tree_.centre_of(tree_[leaf], cell);
    for (int axis = 0; axis < dimensions_; ++axis) {
      point[axis] += steps * way[axis] / tree_[leaf].cells_per_unit;
    }
    std::int32_t finest = kNone;
    for (std::int32_t node = 0;;
         node = tree_[node].first_child + tree_.child_towards(tree_[node], point)) {
      if (std::size_t(node) < place_.size() && place_[node] != kNone) finest = node;
      if (!tree_[node].first_child) break;
    }
    const int there = tree_.cell_at(tree_[finest], point);
    const int halvings = (tree_[finest].cube.depth - tree_[leaf].cube.depth) * dimensions_;
    return there < 0 ? 0
                     : static_cast<float>(
                           std::min(counts_[place_[finest]][there] * power_of_two(halvings), 1e18));
  }

  const CellTree& tree_;
  const int dimensions_, across_;
  const double lump_;
  std::vector<Step> ways_;
  std::vector<std::int32_t> place_;  // For each node, in `counts_`.
  std::vector<Counts> counts_;
};

}  // namespace

void summarise(const std::function<void(Survey&)>& read_rows, std::vector<Point> sample,
               Sites& sites) {
  const int dimensions = sites.frame.dimensions;
  const double lump = sites.unit, enough = kFewestPerCell * kCells * lump;
  CellTree tree(sites.root, dimensions);
  const double usual_depth =
      split_by_sample(tree, 0, sample.begin(), sample.end(), dimensions) / sample.size();
  std::vector<std::int32_t> counted, kept;
  for (std::int32_t node = 0; node < tree.size(); ++node) {
    if (!tree[node].first_child) counted.push_back(node);
  }

  Lattices lattices(tree, dimensions, lump);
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
    for (const std::int32_t leaf : counted) lattices.add(leaf, survey.counts(tree[leaf].slot));
    const auto total_of = [&](std::int32_t leaf) {
      const double* const counts = survey.counts(tree[leaf].slot);
      return std::accumulate(counts, counts + kCells, 0.0);
    };
    // In thinly filled cells a clump can go unseen. Where most such leaves show one, all may have.
    std::vector<bool> is_clumpy;
    int majority = 0;
    for (const std::int32_t leaf : counted) {
      const double total = total_of(leaf);
      is_clumpy.push_back(total < enough || lattices.is_clumpy(leaf));
      if (total >= enough && total < kThinlyFilled * enough) majority += is_clumpy.back() ? 1 : -1;
    }
    for (const std::int32_t leaf : std::exchange(counted, {})) {
      const CellTree::Node node = tree[leaf];
      const double* const counts = survey.counts(node.slot);
      const double total = total_of(leaf);
      const bool is_thin = total < kThinlyFilled * enough;
      const int depth = node.cube.depth + tree.cell_depth();
      if (total == 0) continue;
      // The sample sized the leaves by their rows, so one that they only graze is too wide. It
      // would keep all that it touches from being seen more finely.
      const auto occupied = kCells - std::count(counts, counts + kCells, 0.0);
      const bool is_too_wide =
          node.cube.depth < usual_depth + 0.5 && occupied << tree.cell_depth() <= kCells;
      if (!is_clumpy[node.slot] && !(is_thin && majority > 0) && !is_too_wide &&
          depth >= sites.asked_depth.value_or(depth)) {
        for (int cell = 0; cell < kCells; ++cell) {
          if (counts[cell] == 0) continue;
          sites.all.push_back({tree.centre_of(node, cell), counts[cell], 0, 0, 0,
                               static_cast<std::int16_t>(depth)});
        }
        continue;
      }
      // A closer look, in parts that are as small as can still fill their cells.
      const int halvings = std::clamp(std::ilogb(total / enough) / dimensions, 1,
                                      std::max(tree.cell_depth() - 1, 1));
      if (is_thin || depth > kDeepestLeaf) {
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
        // In a wide leaf it may also be the foot of a steep slope.
        const bool is_repeat = 2 * found.second >= total && node.cube.depth > usual_depth;
        (found.first >= enough && !is_repeat ? counted : kept).push_back(part);
      }
    }
  }
}

}  // namespace dynaclust
