// The field on one grid, its basins, and the tree in which they merge, least prominent first.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

// The state u of equation 2.6. With no inhibition it comes to rest at the input.
std::vector<float> field_state(const Grid& grid, int band, bool inhibited);

// What lies across a border: sums over the links that cross it.
struct Border {
  double flow = 0;   // The two masses times the kernel.
  double input = 0;  // That times the input there.
  float saddle = 0;  // The greatest input at which the two sides touch.
};

struct Watershed {
  struct Node {
    std::int32_t left = kNone, right = kNone, parent = kNone;
    std::int32_t begin = 0, size = 0;  // Its run of `neurons`.
    std::int32_t peak = kNone;         // A neuron.
    std::int32_t main_split = kNone;  // The node within it whose two sides most look like clusters.
    float mass = 0, variance = 0, rows = 0;
    float at_frontier = 0;  // The greatest input where this grid gives way to even cells.
    // In standard deviations: of the merge that made it, and of the one that ends it.
    float inner_prominence = 0, prominence = 0;
    Border outer, inner;
  };

  // The basins, then the merges in order. Some may never meet. A peak that is hardly prominent at
  // all has no basin of its own.
  std::vector<Node> nodes;
  std::vector<std::int32_t> basin_of;  // For each neuron.
  std::vector<std::int32_t> neurons;   // So arranged that each node is a run.

  const Node& lesser_side(const Node& node) const {
    return nodes[nodes[node.left].mass < nodes[node.right].mass ? node.left : node.right];
  }
};

Watershed watershed(const Grid& grid, int band, const std::vector<float>& state);

}  // namespace dynaclust
