#include "dynaclust/rows/cell_tree.hpp"

#include <cstring>

#include "rows/columns.hpp"

namespace dynaclust {
namespace {

constexpr int kShortcutBits = 18;

// Within the unit cube a place is a whole number along each axis, whose bits are its way down.
constexpr int kFixedBits = 62;
constexpr std::uint64_t kBitsOfOne = 0x3ff0000000000000;

}  // namespace

// Growing to each side in turn keeps the unit cube far from the edges of the large ones.
Cube Cube::doubled(int dimensions) const {
  Cube larger{low, depth - 1};
  for (int axis = 0; axis < dimensions; ++axis) larger.low[axis] -= depth % 2 ? side() : 0;
  return larger;
}

Cube Cube::around(const Box& box, int dimensions) {
  for (Cube cube;; cube = cube.doubled(dimensions)) {
    const double side = cube.side();
    bool holds = true;
    for (int axis = 0; axis < dimensions; ++axis) {
      holds &= box.low[axis] >= cube.low[axis] && box.high[axis] < cube.low[axis] + side;
    }
    if (holds) return cube;
  }
}

CellTree::CellTree(const Cube& root, int dimensions) : dimensions_(dimensions) {
  nodes_.push_back(node_for(root));
}

CellTree::Node CellTree::node_for(const Cube& cube) const {
  Node node{cube, {Box::kFar, Box::kFar, Box::kFar}, (1 << cell_depth()) / cube.side()};
  for (int axis = 0; axis < dimensions_; ++axis) {
    node.middle[axis] = cube.low[axis] + cube.side() / 2;
  }
  return node;
}

void CellTree::split(std::int32_t leaf) {
  const Node parent = nodes_[leaf];
  nodes_[leaf].first_child = size();
  nodes_[leaf].slot = kUnused;
  splits_.push_back(leaf);
  for (int child = 0; child < 1 << dimensions_; ++child) {
    Cube cube{parent.cube.low, parent.cube.depth + 1};
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (child >> axis & 1) cube.low[axis] = parent.middle[axis];
    }
    nodes_.push_back(node_for(cube));
  }
}

std::int32_t CellTree::grow_to(const Point& point, int depth) {
  std::int32_t node = 0;
  while (nodes_[node].cube.depth < depth) {
    if (!nodes_[node].first_child) split(node);
    node = nodes_[node].first_child + child_towards(nodes_[node], point);
  }
  return node;
}

void CellTree::index() {
  int deepest = 0;
  for (const Node& node : nodes_) deepest = std::max(deepest, node.cube.depth);
  shortcut_depth_ = std::min(deepest, kShortcutBits / dimensions_);
  shortcuts_.resize(std::size_t{1} << shortcut_depth_ * dimensions_);
  steps_.clear();
  for (const Node& node : nodes_) {
    const int below = node.first_child ? 1 : cell_depth();
    const bool is_fixed = node.cube.depth >= 0 && node.cube.depth + below <= kFixedBits;
    steps_.push_back({is_fixed ? node.first_child : 0, node.slot,
                      is_fixed ? kFixedBits - node.cube.depth - below : -1});
  }
  std::int32_t node = 0;
  while (nodes_[node].first_child && nodes_[node].cube.depth < 0) {
    node = nodes_[node].first_child + child_towards(nodes_[node], {});
  }
  fill_shortcuts(node);
}

void CellTree::fill_shortcuts(std::int32_t index) {
  const Node& node = nodes_[index];
  if (node.first_child && node.cube.depth < shortcut_depth_) {
    for (int child = 0; child < 1 << dimensions_; ++child) fill_shortcuts(node.first_child + child);
    return;
  }
  const int across = 1 << shortcut_depth_, span = across >> std::max(node.cube.depth, 0);
  int first[kMostColumns]{}, spans[kMostColumns]{1, 1, 1};
  for (int axis = 0; axis < dimensions_; ++axis) {
    first[axis] = static_cast<int>(std::max(node.cube.low[axis], 0.0) * across);
    spans[axis] = span;
  }
  for (int z = first[2]; z < first[2] + spans[2]; ++z) {
    for (int y = first[1]; y < first[1] + spans[1]; ++y) {
      std::fill_n(&shortcuts_[(z * across + y) * across + first[0]], span, index);
    }
  }
}

template <int kAxes, typename Coordinate>
void CellTree::locate_in(const Frame& frame, const Coordinate* rows, int columns,
                         Batch& batch) const {
  const std::size_t size = batch.size;
  const std::size_t ahead = 2 * Batch::kMost * columns * sizeof(Coordinate);
  Frame::Axis axes[kAxes];
  for (int axis = 0; axis < kAxes; ++axis) axes[axis] = frame.axis(axis);
  for (std::size_t row = 0; row < size; ++row, rows += columns) {
    // The later stages leave the memory idle, so the next batch is asked for now.
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(rows) + ahead));
    Coordinate zero = 0;
    for (int axis = 0; axis < kMostColumns; ++axis) {
      batch.points[row][axis] = axis < kAxes ? axes[axis].placed(rows[axes[axis].column]) : 0;
      const Coordinate value = rows[kAxes == kMostColumns ? axis : std::min(axis, columns - 1)];
      zero += value - value;
    }
    batch.finite[row] = zero == 0;
    if (zero != 0) batch.points[row] = {};
  }
  if (frame.has_ties()) {
    for (std::size_t row = 0; row < size; ++row)
      batch.points[row] = frame.untied(batch.points[row]);
  }

  // Each stage is a loop of its own, in which no branch depends on where a row lies.
  std::uint64_t places[Batch::kMost][kAxes];
  const Step* steps[Batch::kMost];
  std::uint32_t moving[Batch::kMost];
  std::size_t count = 0;
  const Step *const first_step = steps_.data(), outside{0, kUnused, -1};
  const std::int32_t* const shortcuts = shortcuts_.data();
  const int depth = shortcut_depth_;
  for (std::uint32_t row = 0; row < size; ++row) {
    const Point& point = batch.points[row];
    std::uint64_t shortcut = 0, bits[kAxes];
    std::memcpy(bits, point.data(), sizeof bits);
    // Floats from 0 up are ordered as their bits are, and those below have the highest bit set.
    if (*std::max_element(bits, bits + kAxes) >= kBitsOfOne) {
      steps[row] = &outside;
      continue;
    }
    for (int axis = kAxes - 1; axis >= 0; --axis) {
      places[row][axis] = static_cast<std::int64_t>(point[axis] * (std::int64_t{1} << kFixedBits));
      shortcut = shortcut << depth | places[row][axis] >> (kFixedBits - depth);
    }
    steps[row] = first_step + shortcuts[shortcut];
    moving[count] = row;
    count += steps[row]->first_child != 0;
  }
  while (count > 0) {
    for (std::size_t at = 0, total = std::exchange(count, 0); at < total; ++at) {
      const std::uint32_t row = moving[count] = moving[at];
      const Step* next = first_step + steps[row]->first_child;
      for (int axis = 0; axis < kAxes; ++axis)
        next += (places[row][axis] >> steps[row]->shift & 1) << axis;
      steps[row] = next;
      count += next->first_child != 0;
    }
  }
  constexpr int kBits = kCellBits / kAxes;
  for (std::size_t row = 0; row < size; ++row) {
    const Step step = *steps[row];
    if (step.shift < 0) {
      const Node* leaf = nodes_.data();
      while (leaf->first_child)
        leaf = &nodes_[leaf->first_child + child_towards(*leaf, batch.points[row])];
      batch.slots[row] = leaf->slot, batch.cells[row] = cell_at(*leaf, batch.points[row]);
      continue;
    }
    std::int32_t cell = 0;
    for (int axis = 0; axis < kAxes; ++axis)
      cell = cell << kBits | (places[row][axis] >> step.shift & ((1 << kBits) - 1));
    batch.slots[row] = step.slot, batch.cells[row] = cell;
  }
}

template <typename Coordinate>
void CellTree::locate(const Frame& frame, const Rows<Coordinate>& rows, std::size_t first,
                      std::size_t end, Batch& batch) const {
  const int* const used = frame.column.data();
  require(*std::max_element(used, used + frame.dimensions) < rows.columns,
          "the rows lack a column");
  batch.size = std::min(Batch::kMost, end - first);
  with_columns(dimensions_, [&](auto axes) {
    locate_in<axes>(frame, &rows.values[first * rows.columns], rows.columns, batch);
  });
}

template void CellTree::locate(const Frame&, const Rows<float>&, std::size_t, std::size_t,
                               Batch&) const;
template void CellTree::locate(const Frame&, const Rows<double>&, std::size_t, std::size_t,
                               Batch&) const;

int CellTree::cell_at(const Node& leaf, const Point& point) const {
  const int across = 1 << cell_depth();
  int cell = 0;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const double position = (point[axis] - leaf.cube.low[axis]) * leaf.cells_per_unit;
    if (position < 0 || position > across) return -1;
    cell = cell * across + std::min(static_cast<int>(position), across - 1);
  }
  return cell;
}

Point CellTree::centre_of(const Node& leaf, int cell) const {
  const int across = 1 << cell_depth();
  Point centre{};
  for (int axis = dimensions_ - 1; axis >= 0; --axis, cell /= across) {
    centre[axis] = leaf.cube.low[axis] + (cell % across + 0.5) / leaf.cells_per_unit;
  }
  return centre;
}

void CellTree::write(std::vector<double>& numbers) const {
  const Cube& root = nodes_[0].cube;
  numbers.insert(numbers.end(), root.low.begin(), root.low.end());
  numbers.insert(numbers.end(), {double(root.depth), double(splits_.size())});
  numbers.insert(numbers.end(), splits_.begin(), splits_.end());
  for (const Node& node : nodes_) numbers.push_back(node.slot);
}

CellTree CellTree::read(Span<const double>& numbers, int dimensions) {
  const Cube root{{take_number(numbers), take_number(numbers), take_number(numbers)},
                  take_whole(numbers, -64, 0)};
  CellTree tree(root, dimensions);
  for (int splits = take_whole(numbers, 0, double(numbers.size())); splits > 0; --splits) {
    tree.split(take_whole(numbers, 0, tree.size() - 1));
  }
  for (Node& node : tree.nodes_) node.slot = take_whole(numbers, -2, tree.size());
  tree.index();
  return tree;
}

}  // namespace dynaclust
