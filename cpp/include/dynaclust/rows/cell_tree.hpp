// Cubes that halve, from one that holds every stray down to wherever the data is dense. Each leaf
// that is in use has a small lattice of cells.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "dynaclust/rows/frame.hpp"

namespace dynaclust {

// At depth 0 the unit cube is one, and the side at depth d is 2^-d.
struct Cube {
  Point low{};
  int depth = 0;

  double side() const { return std::ldexp(1.0, -depth); }
  Cube doubled(int dimensions) const;
  // The least that holds the box and the unit cube.
  static Cube around(const Box& box, int dimensions);
};

class CellTree {
 public:
  static constexpr int kCellBits = 6, kCells = 1 << kCellBits;  // In a leaf.
  static constexpr std::int32_t kUnused = -1;

  struct Node {
    Cube cube;
    Point middle;
    double cells_per_unit;
    std::int32_t first_child = 0;  // 0 for a leaf.
    std::int32_t slot = kUnused;   // Whatever the tree's owner keeps for the leaf.
  };

  CellTree(const Cube& root, int dimensions);

  // The halvings from a leaf to its cells.
  int cell_depth() const { return kCellBits / dimensions_; }
  const Node& operator[](std::int32_t node) const { return nodes_[node]; }
  std::int32_t& slot(std::int32_t node) { return nodes_[node].slot; }
  std::int32_t size() const { return static_cast<std::int32_t>(nodes_.size()); }

  // The node at this depth that holds the point. Splits leaves on the way.
  std::int32_t grow_to(const Point& point, int depth);
  void split(std::int32_t leaf);
  int child_towards(const Node& node, const Point& point) const {
    return (point[0] >= node.middle[0]) | (point[1] >= node.middle[1]) << 1 |
           (point[2] >= node.middle[2]) << 2;
  }
  // Call after the last change and before `locate`.
  void index();

  // Rows that are taken together, so that their waits for memory and mispredicted branches overlap.
  struct Batch {
    static constexpr std::size_t kMost = 256;
    std::size_t size;
    Point points[kMost];        // As placed.
    bool finite[kMost];         // The others' points are arbitrary.
    std::int32_t slots[kMost];  // Of their leaves.
    std::int32_t cells[kMost];  // Within them, or -1 for a point outside the root.
  };
  // Places as many rows from `first` on as a batch holds, up to `end`, and finds their cells.
  template <typename Coordinate>
  void locate(const Frame& frame, const Rows<Coordinate>& rows, std::size_t first, std::size_t end,
              Batch& batch) const;
  int cell_at(const Node& leaf, const Point& point) const;
  Point centre_of(const Node& leaf, int cell) const;

  void write(std::vector<double>& numbers) const;
  static CellTree read(Span<const double>& numbers, int dimensions);

 private:
  Node node_for(const Cube& cube) const;

  template <int kAxes, typename Coordinate>
  void locate_in(const Frame& frame, const Coordinate* rows, int columns, Batch& batch) const;
  void fill_shortcuts(std::int32_t node);

  // What `locate` needs of a node: the bits of a place from `shift` up give its child or cell. A
  // negative shift means that they cannot.
  struct Step {
    std::int32_t first_child, slot, shift;
  };

  int dimensions_, shortcut_depth_ = 0;
  std::vector<Step> steps_;
  std::vector<Node> nodes_;
  std::vector<std::int32_t> splits_;     // The nodes that were split, in order.
  std::vector<std::int32_t> shortcuts_;  // Where to start, for each part of the unit cube.
};

}  // namespace dynaclust
