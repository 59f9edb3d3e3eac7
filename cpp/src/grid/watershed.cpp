#include "grid/watershed.hpp"

#include <numeric>

#include "base/simd/field_kernels.hpp"
#include "base/sorting.hpp"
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

// What the search for edges reads of a neuron, close together.
struct Spot {
  float state, input, mass;
  std::int32_t basin;
};

std::int32_t bits_of(float value) {
  std::int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// The kernel, but for the links that are too long to climb.
struct ClimbingKernel : KernelTable {
  constexpr ClimbingKernel() {
    for (auto& band : weight) {
      for (float& ease : band) ease = ease > kClimbedLink ? ease : 0;
    }
  }
};
constexpr ClimbingKernel kEase;

// Each neuron's way up. Near neighbours are preferred.
Indices steepest_ways(const Grid& grid, int band, const std::vector<float>& state) {
  Indices uphill(state.size());
  const float* const ease = kEase.weight[band];
  for (std::int32_t index = 0; index < grid.size(); ++index) {
    const Links links = grid.links[index];
    // Positive floats are ordered as their bits are, and the neuron rides along below them.
    const auto way = [&](int link) {
      const std::int32_t other = links.to[link];
      const float slope = (state[other] - state[index]) * ease[links.lengths()[link]];
      return bits_of(slope) * (std::int64_t{1} << 32) + other;
    };
    std::int64_t best = (std::int64_t{1} << 32) + index;
    for (int link = 0; link < links.count[band]; link += 4) {
      best = std::max({best, std::max(way(link), way(link + 1)), way(link + 2), way(link + 3)});
    }
    uphill[index] = static_cast<std::int32_t>(best & 0x7fffffff);
  }
  return uphill;
}

// The neurons, by basin. `next` comes with the place at which each basin starts.
Indices by_basin(const Indices& basin_of, Indices next) {
  Indices sorted(basin_of.size());
  for (std::size_t index = 0; index < sorted.size(); ++index) {
    sorted[next[basin_of[index]]++] = static_cast<std::int32_t>(index);
  }
  return sorted;
}

// Sums the links that cross between each two basins. Flat lists spare branches that cannot be
// predicted.
std::vector<Edge> find_edges(const Grid& grid, int band, const std::vector<float>& state,
                             const Indices& basin_of, std::size_t basins) {
  Buffer<Spot> spots(state.size());
  Indices first(basins + 1);
  for (std::int32_t index = 0; index < grid.size(); ++index) {
    const Neuron& neuron = grid.neurons[index];
    spots[index] = {state[index], neuron.input[band], neuron.mass, basin_of[index]};
    ++first[basin_of[index] + 1];
  }
  std::partial_sum(first.begin(), first.end(), first.begin());

  constexpr int kAtOnce = 512;
  struct Crossing {
    std::int32_t here, there, length;
  } crossings[2 * kAtOnce];
  std::vector<Edge> edges;
  edges.reserve(3 * basins + 2 * kAtOnce);
  Indices edge_to(basins, kNone);
  std::int32_t used = 0, basin = kNone, first_edge = 0;
  const auto add_up = [&](int count) {
    edges.resize(std::max<std::size_t>(edges.size(), used + count),
                 {kNone, kNone, -std::numeric_limits<float>::infinity(), {}});
    for (int at = 0; at < count; ++at) {
      const Spot here = spots[crossings[at].here], there = spots[crossings[at].there];
      const float weight = kKernel.weight[band][crossings[at].length];
      const float lower = std::min(here.input, there.input);
      const float saddle = lower * std::min(weight * (1 / kFullLink), 1.0f);
      first_edge += (used - first_edge) * (here.basin != std::exchange(basin, here.basin));
      std::int32_t& slot = edge_to[there.basin];
      const std::int32_t is_new = slot < first_edge;
      slot += (used - slot) * is_new, used += is_new;
      Edge& edge = edges[slot];
      edge.first = basin, edge.second = there.basin;
      const double flow = double{weight} * here.mass * there.mass;
      edge.height = std::max(edge.height, std::min(here.state, there.state) - (lower - saddle));
      edge.border.flow += flow;
      edge.border.input += flow * ((here.input + there.input) / 2);
      edge.border.saddle = std::max(edge.border.saddle, saddle);
    }
  };
  int count = 0;
  for (const std::int32_t index : by_basin(basin_of, std::move(first))) {
    const Links links = grid.links[index];
    const std::int32_t own = basin_of[index];
    for (int four = 0; four < links.count[band]; four += 4) {
      for (int link = four; link < four + 4; ++link) {
        const std::int32_t other = links.to[link];
        crossings[count] = {index, other, links.lengths()[link]};
        count += basin_of[other] > own;
      }
    }
    if (count >= kAtOnce) add_up(std::exchange(count, 0));
  }
  add_up(count);
  edges.resize(used);
  return edges;
}

struct Merge {
  float prominence;
  std::int32_t edge;
};

// The edges at which basins first touch as the level falls, by the prominence of the lower peak.
// The least prominent are joined in `slight` instead.
std::vector<Merge> rank_merges(const Grid& grid, int band, const std::vector<float>& state,
                               const std::vector<Edge>& edges, const Indices& peaks,
                               UnionFind& slight) {
  struct Summit {
    float state, input, lump;
  };
  std::vector<Summit> summits;
  summits.reserve(peaks.size());
  for (const std::int32_t peak : peaks) {
    summits.push_back({state[peak], grid.neurons[peak].input[band], grid.neurons[peak].lump[band]});
  }
  std::vector<Merge> merges;
  UnionFind regions(peaks.size());
  for (const Keyed& next :
       order_by(edges.size(), [&](auto at) { return ~key_of(edges[at].height); })) {
    const Edge& edge = edges[next.index];
    const std::int32_t first = regions.find(edge.first), second = regions.find(edge.second);
    if (first == second) continue;
    const bool rises = summits[first].state < summits[second].state;
    const Summit low = summits[rises ? first : second];
    const float variance = low.lump * (low.input + edge.border.saddle + low.lump);
    const float prominence = (low.state - edge.height) / std::sqrt(variance);
    summits[regions.join(first, second)] = summits[rises ? second : first];
    if (prominence >= kLeastProminence) {
      merges.push_back({prominence, next.index});
    } else {
      slight.join(edge.first, edge.second);
    }
  }
  sort_by(merges, [](Merge merge) { return key_of(merge.prominence); });
  return merges;
}

// Builds the tree, and gives each node its share of every edge.
void merge(const std::vector<Merge>& merges, const std::vector<Edge>& edges,
           const std::vector<float>& state, Watershed& shed) {
  std::vector<Node>& nodes = shed.nodes;
  const auto basins = static_cast<std::int32_t>(nodes.size());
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
      node.size += side->size;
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
    if (edge.first == edge.second) continue;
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

void arrange(std::size_t basins, Watershed& shed) {
  std::int32_t used = 0;
  for (auto node = shed.nodes.rbegin(); node != shed.nodes.rend(); ++node) {
    if (node->parent == kNone) node->begin = std::exchange(used, used + node->size);
    if (node->left == kNone) continue;
    shed.nodes[node->left].begin = node->begin;
    shed.nodes[node->right].begin = node->begin + shed.nodes[node->left].size;
  }
  Indices first(basins);
  for (std::size_t basin = 0; basin < basins; ++basin) first[basin] = shed.nodes[basin].begin;
  shed.neurons = by_basin(shed.basin_of, std::move(first));
}

}  // namespace

std::vector<float> field_state(const Grid& grid, int band, bool inhibited) {
  std::vector<float> input(grid.size());
  for (std::int32_t index = 0; index < grid.size(); ++index) {
    input[index] = grid.neurons[index].input[band];
  }
  if (!inhibited) return input;
  std::vector<float> state = input;
  Buffer<float> firing(input.size()), lateral(input.size());
  for (int step = 0; step < kFieldSteps; ++step) {
    // A neuron stands for as many as it has mass, and fires in proportion to its state above zero.
    for (std::int32_t index = 0; index < grid.size(); ++index) {
      firing[index] = grid.neurons[index].mass * std::max(state[index], 0.0f);
    }
    for (std::int32_t index = 0; index < grid.size(); ++index) {
      const Neuron& neuron = grid.neurons[index];
      const Links links = grid.links[index];
      const auto term = [&](int link) {
        return kKernel.weight[0][links.lengths()[link]] * firing[links.to[link]];
      };
      float sum = firing[index] + neuron.borrowed * std::max(state[index], 0.0f);
      for (int link = 0; link < links.count[0]; link += 4) {
        sum += (term(link) + term(link + 1)) + (term(link + 2) + term(link + 3));
      }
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
  Watershed shed{{}, steepest_ways(grid, band, state), {}};
  const Indices peaks = climb(shed.basin_of);
  std::vector<Edge> edges = find_edges(grid, band, state, shed.basin_of, peaks.size());
  UnionFind slight(peaks.size());
  const std::vector<Merge> merges = rank_merges(grid, band, state, edges, peaks, slight);

  Indices basin_of_peak(peaks.size());
  std::int32_t basins = 0;
  for (std::int32_t peak = 0; peak < static_cast<std::int32_t>(peaks.size()); ++peak) {
    basin_of_peak[peak] = basins;
    const std::int32_t first = slight.find(peak);
    basin_of_peak[peak] = basin_of_peak[first], basins += first == peak;
  }
  shed.nodes.reserve(basins + merges.size());
  shed.nodes.resize(basins);
  for (std::size_t peak = 0; peak < peaks.size(); ++peak) {
    std::int32_t& highest = shed.nodes[basin_of_peak[peak]].peak;
    if (highest == kNone || state[peaks[peak]] > state[highest]) highest = peaks[peak];
  }
  for (Edge& edge : edges) {
    edge.first = basin_of_peak[edge.first], edge.second = basin_of_peak[edge.second];
  }
  for (std::int32_t index = 0; index < grid.size(); ++index) {
    Node& basin = shed.nodes[shed.basin_of[index] = basin_of_peak[shed.basin_of[index]]];
    const Neuron& neuron = grid.neurons[index];
    ++basin.size;
    basin.mass += neuron.mass, basin.variance += neuron.variance, basin.rows += neuron.rows;
    basin.at_frontier = std::max(basin.at_frontier, neuron.input[band] * (neuron.borrowed > 0));
  }
  merge(merges, edges, state, shed);
  for (Node& node : shed.nodes) {
    if (node.parent != kNone) continue;
    const Neuron& peak = grid.neurons[node.peak];
    node.prominence = std::sqrt(peak.input[band] / peak.lump[band]);
  }
  arrange(basins, shed);
  return shed;
}

}  // namespace dynaclust
