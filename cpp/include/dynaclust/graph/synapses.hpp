// The field's excitatory connections on a neighbour graph, and groups of its neurons.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dynaclust/graph/neighbour_graph.hpp"
#include "dynaclust/runner.hpp"
#include "dynaclust/span.hpp"

namespace dynaclust::graph {

using Indices = std::vector<std::int32_t>;

// The data, as the field sees it: a neuron for each site.
struct Sites {
  NeighbourLists lists;
  Span<const float> distances;  // One for each entry of the lists.
  Span<const double> masses;
  Span<const float> chart;  // A row of coordinates for each, in which distances are roughly right.

  Span<const float> at(std::size_t site) const {
    const std::size_t columns = chart.size() / lists.sites;
    return {chart.data() + site * columns, columns};
  }
};

// Symmetric weights. Neuron i has the links [offsets[i], offsets[i + 1]).
struct Synapses {
  struct Link {
    std::int32_t target;
    float weight;
  };

  std::vector<std::size_t> offsets{0};
  std::vector<Link> links;
  std::vector<float> totals;  // All the weight onto each neuron, or onto all that it stands for.

  std::size_t size() const { return totals.size(); }
  Span<const Link> of(std::size_t neuron) const {
    return {links.data() + offsets[neuron], offsets[neuron + 1] - offsets[neuron]};
  }
  // The weighted sum of `values` over a neuron's links.
  float gather(std::size_t neuron, const std::vector<float>& values) const {
    float sum = 0;
    for (const Link& link : of(neuron)) sum += link.weight * values[link.target];
    return sum;
  }
};

// A partition of neurons into the regions 0..count-1, none of them empty.
struct Regions {
  Indices of;
  std::int32_t count = 0;

  // Closes the gaps that emptied regions leave, keeping the order of the rest.
  void renumber();
  // The neurons of each region, ascending.
  std::vector<Indices> members() const;
};

// A link's weight always falls with its length. Sharp weights also fall with its rank, and rise
// with the neighbours that its ends share.
enum class Weights { kSharp, kBroad };

// The mean total is 1, so a sum of weights reads as a number of neurons. A positive `bandwidth`
// replaces each neuron's own length scale.
Synapses wire(const Sites& sites, Weights weights, float bandwidth, const Runner& runner);

// The links among `members` alone. `place[neuron]` is a member's position among them, and anything
// for other neurons.
Synapses among(const Synapses& synapses, const Indices& members, const Indices& place,
               const Runner& runner);

// A neuron for each region, with the links between regions added up.
Synapses between(const Synapses& synapses, const Regions& regions, const Runner& runner);

}  // namespace dynaclust::graph
