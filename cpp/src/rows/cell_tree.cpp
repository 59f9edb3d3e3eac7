#include "dynaclust/rows/cell_tree.hpp"

#include "rows/columns.hpp"

namespace dynaclust {
namespace {

constexpr int kShortcutBits = 18;

template <int kAxes>
int cell_of(const CellTree::Node& leaf, const Point& point) {
  constexpr int kAcross = 1 << CellTree::kCellBits / kAxes;
  int cell = 0, outside = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const double position = (point[axis] - leaf.cube.low[axis]) * leaf.cells_per_unit;
    outside |= (position < 0) | (position > kAcross);
    cell = cell * kAcross + static_cast<int>(std::min(std::max(position, 0.0), kAcross - 1.0));
  }
  return cell | -outside;
}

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
  // The last is for points outside the unit cube.
  shortcuts_.assign((std::size_t{1} << shortcut_depth_ * dimensions_) + 1, 0);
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
  for (std::size_t row = 0; row < size; ++row, rows += columns) {
    Coordinate zero = 0;
    for (int column = 0; column < (kAxes == kMostColumns ? kAxes : columns); ++column)
      zero += rows[column] - rows[column];
    batch.finite[row] = zero == 0;
    Point point{};
    for (int axis = 0; axis < kAxes && zero == 0; ++axis)
      point[axis] = frame.placed(axis, rows[frame.column[axis]]);
    batch.points[row] = point;
  }
  if (frame.has_ties()) {
    for (std::size_t row = 0; row < size; ++row)
      batch.points[row] = frame.untied(batch.points[row]);
  }

  std::int32_t nodes[Batch::kMost];
  std::uint32_t moving[Batch::kMost];
  std::size_t count = 0;
  const double across = 1 << shortcut_depth_;
  const int depth = shortcut_depth_;
  const std::size_t elsewhere = shortcuts_.size() - 1;
  for (std::uint32_t row = 0; row < size; ++row) {
    std::uint64_t shortcut = 0, steps = 0;
    for (int axis = kAxes - 1; axis >= 0; --axis) {
      const double position = batch.points[row][axis];
      const auto step = static_cast<std::uint64_t>(
          position < 0 ? -1 : static_cast<std::int64_t>(std::min(position, 1.0) * across));
      steps |= step, shortcut = shortcut << depth | step;
    }
    nodes[row] = shortcuts_[steps >> depth ? elsewhere : shortcut];
    moving[count] = row;
    count += nodes_[nodes[row]].first_child != 0;
  }
  while (count > 0) {
    for (std::size_t at = 0, total = std::exchange(count, 0); at < total; ++at) {
      const std::uint32_t row = moving[count] = moving[at];
      const Node& node = nodes_[nodes[row]];
      nodes[row] = node.first_child + child_towards(node, batch.points[row]);
      count += nodes_[nodes[row]].first_child != 0;
    }
  }
  for (std::size_t row = 0; row < size; ++row) {
    const Node& leaf = nodes_[nodes[row]];
    batch.slots[row] = leaf.slot;
    batch.cells[row] = cell_of<kAxes>(leaf, batch.points[row]);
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
  int cell = 0;
  with_columns(dimensions_, [&](auto axes) { cell = cell_of<axes>(leaf, point); });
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
