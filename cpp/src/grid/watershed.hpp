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
    std::int32_t first_basin = 0, last_basin = 0;  // Its run of `basins`, one past the end.
    std::int32_t peak;                             // A neuron.
    std::int32_t main_split = kNone;  // The node within it whose two sides most look like clusters.
    float mass = 0, variance = 0, rows = 0;
    float at_frontier = 0;  // The greatest input where this grid gives way to even cells.
    // In standard deviations: of the merge that made it, and of the one that ends it.
    float inner_prominence = 0, prominence = 0;
    Border outer, inner;
  };

  std::vector<Node> nodes;            // The basins, then the merges in order. Some may never meet.
  std::vector<std::int32_t> basins;   // So arranged that each node is a run.
  std::vector<std::int32_t> neurons;  // By basin, in that order.
  std::vector<std::int32_t> first_neuron;  // For each place in `basins`, and one more.

  const Node& lesser_side(const Node& node) const {
    return nodes[nodes[node.left].mass < nodes[node.right].mass ? node.left : node.right];
  }
};

Watershed watershed(const Grid& grid, int band, const std::vector<float>& state);

}  // namespace dynaclust
