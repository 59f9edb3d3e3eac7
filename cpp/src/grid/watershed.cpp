#include "grid/watershed.hpp"

#include <numeric>

#include "base/simd/field_kernels.hpp"
#include "dynaclust/union_find.hpp"

namespace dynaclust {
namespace {

using namespace constants;
using Indices = std::vector<std::int32_t>;
using Node = Watershed::Node;

struct Edge {
  std::int32_t first, second;  // Basins.
  float height;                // The state at their saddle.
  Border border;
};

std::vector<float> inputs(const Grid& grid, int band) {
  std::vector<float> input(grid.neurons.size());
  for (std::size_t index = 0; index < input.size(); ++index) {
    input[index] = grid.neurons[index].input[band];
  }
  return input;
}

// Each neuron's way up. Near neighbours are preferred, and level ground is crossed in one
// direction.
Indices steepest_ways(const Grid& grid, int band, const std::vector<float>& state) {
  float ease[256];
  for (int length = 0; length < 256; ++length) {
    ease[length] = kKernel.weight[band][length] > kClimbedLink ? kKernel.weight[band][length] : 0;
  }
  Indices uphill(state.size());
  for (std::int32_t index = 0; index < static_cast<std::int32_t>(state.size()); ++index) {
    float steepest = 0;
    std::int32_t best = index;
    for (std::size_t link = grid.first_link[index]; link < grid.first_link[index + 1]; ++link) {
      const std::int32_t other = grid.linked[link];
      const float slope = (state[other] - state[index]) * ease[grid.length[link]];
      best = slope > steepest ? other : best;
      steepest = std::max(slope, steepest);
    }
    for (auto link = grid.first_link[index]; steepest == 0 && link < grid.first_link[index + 1];
         ++link) {
      const std::int32_t other = grid.linked[link];
      if (state[other] == state[index] && ease[grid.length[link]] > 0) best = std::min(best, other);
    }
    uphill[index] = best;
  }
  return uphill;
}

// Sorts 0..size-1 by group, and returns where each group starts.
template <typename GroupOf>
Indices group_by(std::size_t size, std::size_t groups, const GroupOf& group_of, Indices& sorted) {
  Indices first(groups + 2);
  for (std::size_t index = 0; index < size; ++index) ++first[group_of(index) + 2];
  std::partial_sum(first.begin(), first.end(), first.begin());
  sorted.resize(size);
  for (std::size_t index = 0; index < size; ++index) {
    sorted[first[group_of(index) + 1]++] = static_cast<std::int32_t>(index);
  }
  first.pop_back();
  return first;
}

std::vector<Edge> find_edges(const Grid& grid, int band, const std::vector<float>& state,
                             const Indices& basin_of, std::size_t basins) {
  Indices by_basin, edge_to(basins, kNone);
  group_by(state.size(), basins, [&](std::size_t index) { return basin_of[index]; }, by_basin);
  std::vector<Edge> edges;
  std::vector<std::size_t> crossing;
  for (const std::int32_t index : by_basin) {
    const std::int32_t basin = basin_of[index];
    const std::size_t first = grid.first_link[index], last = grid.first_link[index + 1];
    if (crossing.size() < last - first) crossing.resize(last - first);
    // A list of the links spares a branch that cannot be predicted.
    std::size_t count = 0;
    for (std::size_t link = first; link < last; ++link) {
      crossing[count] = link;
      count += (basin_of[grid.linked[link]] > basin) & (grid.length[link] < 256 >> band);
    }
    const Neuron& here = grid.neurons[index];
    for (std::size_t at = 0; at < count; ++at) {
      const std::int32_t other = grid.linked[crossing[at]];
      const Neuron& there = grid.neurons[other];
      const float weight = kKernel.weight[band][grid.length[crossing[at]]];
      const float lower = std::min(here.input[band], there.input[band]);
      const float saddle = lower * std::min(weight * (1 / kFullLink), 1.0f);
      const float height = std::min(state[index], state[other]) - (lower - saddle);
      std::int32_t& slot = edge_to[basin_of[other]];
      if (slot == kNone || edges[slot].first != basin) {
        slot = static_cast<std::int32_t>(edges.size());
        edges.push_back({basin, basin_of[other], height, {}});
      }
      Edge& edge = edges[slot];
      const double flow = double{weight} * here.mass * there.mass;
      edge.height = std::max(edge.height, height);
      edge.border.flow += flow;
      edge.border.input += flow * (here.input[band] + there.input[band]) / 2;
      edge.border.saddle = std::max(edge.border.saddle, saddle);
    }
  }
  return edges;
}

using Ranked = std::vector<std::pair<float, std::int32_t>>;

// The edges at which basins first touch as the level falls, by the prominence of the lower peak.
Ranked rank_merges(const Grid& grid, int band, const std::vector<float>& state,
                   const std::vector<Edge>& edges, Indices peaks) {
  Ranked by_height(edges.size()), merges;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    by_height[edge] = {-edges[edge].height, edge};
  }
  std::sort(by_height.begin(), by_height.end());
  UnionFind regions(peaks.size());
  for (const auto& [depth, index] : by_height) {
    const std::int32_t first = regions.find(edges[index].first),
                       second = regions.find(edges[index].second);
    if (first == second) continue;
    std::int32_t high = peaks[first], low = peaks[second];
    if (state[high] < state[low]) std::swap(high, low);
    const float lump = grid.neurons[low].lump[band];
    const float variance =
        lump * (grid.neurons[low].input[band] + edges[index].border.saddle + lump);
    merges.push_back({std::max(state[low] + depth, 0.0f) / std::sqrt(variance), index});
    peaks[regions.join(first, second)] = high;
  }
  std::sort(merges.begin(), merges.end());
  return merges;
}

// Builds the tree, and gives each node its share of every edge.
void merge(const Ranked& merges, const std::vector<Edge>& edges, const std::vector<float>& state,
           Watershed& shed) {
  std::vector<Node>& nodes = shed.nodes;
  const auto basins = static_cast<std::int32_t>(nodes.size());
  nodes.reserve(basins + merges.size());
  // Sets joined by size and never flattened, so that each pointer tells when it was made.
  constexpr std::int32_t kNever = std::numeric_limits<std::int32_t>::max();
  Indices above(basins, kNone), made_by(basins, kNever), size(basins, 1), node_of(basins);
  std::iota(node_of.begin(), node_of.end(), 0);
  const auto set_of = [&](std::int32_t basin) {
    while (above[basin] != kNone) basin = above[basin];
    return basin;
  };
  const auto claim = [&](std::int32_t split) {
    return split == kNone
               ? -1
               : square(nodes[split].inner_prominence) * shed.lesser_side(nodes[split]).mass;
  };
  for (const auto& [prominence, edge] : merges) {
    std::int32_t large = set_of(edges[edge].first), small = set_of(edges[edge].second);
    if (size[large] < size[small]) std::swap(large, small);
    const auto index = static_cast<std::int32_t>(nodes.size());
    Node& node = nodes.emplace_back();
    node.left = node_of[large], node.right = node_of[small];
    node.inner_prominence = prominence;
    node.peak = nodes[node.left].peak;
    for (Node* side : {&nodes[node.left], &nodes[node.right]}) {
      side->parent = index, side->prominence = prominence;
      side->outer.saddle = edges[edge].border.saddle;
      node.mass += side->mass, node.variance += side->variance, node.rows += side->rows;
      node.at_frontier = std::max(node.at_frontier, side->at_frontier);
      if (state[side->peak] > state[node.peak]) node.peak = side->peak;
    }
    node.main_split = index;
    for (const std::int32_t side : {node.left, node.right}) {
      if (claim(nodes[side].main_split) > claim(node.main_split)) {
        node.main_split = nodes[side].main_split;
      }
    }
    above[small] = large, made_by[small] = node_of[large] = index;
    size[large] += size[small];
  }

  for (const Edge& edge : edges) {
    std::int32_t meeting = kNone;
    for (std::int32_t a = edge.first, b = edge.second; a != b; a = above[a]) {
      if (made_by[b] < made_by[a]) std::swap(a, b);
      meeting = made_by[a];
    }
    for (Border* border :
         {&nodes[edge.first].outer, &nodes[edge.second].outer, &nodes[meeting].inner}) {
      border->flow += edge.border.flow;
      border->input += edge.border.input;
    }
    nodes[meeting].inner.saddle = std::max(nodes[meeting].inner.saddle, edge.border.saddle);
  }
  for (auto node = nodes.begin() + basins; node != nodes.end(); ++node) {
    if (node->parent == kNone) continue;
    const Border &left = nodes[node->left].outer, &right = nodes[node->right].outer;
    node->outer.flow = std::max(left.flow + right.flow - 2 * node->inner.flow, 0.0);
    node->outer.input = std::max(left.input + right.input - 2 * node->inner.input, 0.0);
  }
}

void arrange(const Indices& basin_of, std::size_t basins, Watershed& shed) {
  std::vector<Node>& nodes = shed.nodes;
  Indices size(nodes.size(), 1);
  for (std::size_t index = basins; index < nodes.size(); ++index) {
    size[index] = size[nodes[index].left] + size[nodes[index].right];
  }
  shed.basins.resize(basins);
  for (std::int32_t index = static_cast<std::int32_t>(nodes.size()) - 1, used = 0; index >= 0;
       --index) {
    Node& node = nodes[index];
    if (node.parent == kNone) node.first_basin = std::exchange(used, used + size[index]);
    node.last_basin = node.first_basin + size[index];
    if (node.left == kNone) {
      shed.basins[node.first_basin] = index;
    } else {
      nodes[node.left].first_basin = node.first_basin;
      nodes[node.right].first_basin = node.first_basin + size[node.left];
    }
  }
  shed.first_neuron = group_by(
      basin_of.size(), basins,
      [&](std::size_t index) { return nodes[basin_of[index]].first_basin; }, shed.neurons);
}

}  // namespace

std::vector<float> field_state(const Grid& grid, int band, bool inhibited) {
  const std::vector<float> input = inputs(grid, band);
  if (!inhibited) return input;
  std::vector<float> state = input, firing(input.size()), lateral(input.size());
  for (int step = 0; step < kFieldSteps; ++step) {
    // A neuron stands for as many as it has mass, and fires in proportion to its state above zero.
    for (std::size_t index = 0; index < state.size(); ++index) {
      firing[index] = grid.neurons[index].mass * std::max(state[index], 0.0f);
    }
    for (std::size_t index = 0; index < state.size(); ++index) {
      float sum = firing[index];
      for (std::size_t link = grid.first_link[index]; link < grid.first_link[index + 1]; ++link) {
        sum += kKernel.weight[0][grid.length[link]] * firing[grid.linked[link]];
      }
      const Neuron& neuron = grid.neurons[index];
      sum += neuron.borrowed * std::max(state[index], 0.0f);
      lateral[index] = -kInhibition * sum / neuron.input[0];
    }
    simd::kernels<simd::FieldKernels>().euler_step(state.data(), lateral.data(), input.data(),
                                                   state.size(), 0, 1 / (1 + kInhibition));
  }
  // Back to about the input's scale of noise.
  for (float& value : state) value *= std::sqrt(1 + kInhibition) / kFieldSteps;
  return state;
}

Watershed watershed(const Grid& grid, int band, const std::vector<float>& state) {
  Indices basin_of = steepest_ways(grid, band, state);
  const Indices peaks = climb(basin_of);
  Watershed shed;
  shed.nodes.resize(peaks.size());
  for (std::size_t index = 0; index < basin_of.size(); ++index) {
    Node& basin = shed.nodes[basin_of[index]];
    const Neuron& neuron = grid.neurons[index];
    basin.peak = peaks[basin_of[index]];
    basin.mass += neuron.mass, basin.variance += neuron.variance, basin.rows += neuron.rows;
    if (neuron.borrowed > 0) basin.at_frontier = std::max(basin.at_frontier, neuron.input[band]);
  }
  const std::vector<Edge> edges = find_edges(grid, band, state, basin_of, peaks.size());
  merge(rank_merges(grid, band, state, edges, peaks), edges, state, shed);
  for (Node& node : shed.nodes) {
    if (node.parent != kNone) continue;
    const Neuron& peak = grid.neurons[node.peak];
    node.prominence = std::sqrt(peak.input[band] / peak.lump[band]);
  }
  arrange(basin_of, peaks.size(), shed);
  return shed;
}

}  // namespace dynaclust
