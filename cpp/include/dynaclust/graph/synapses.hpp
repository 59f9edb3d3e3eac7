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

  // The mean distance to its first `count` neighbours. Vast if it has none.
  float mean_distance(std::size_t site, std::size_t count) const;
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
  std::vector<float> totals;  // All the weight onto each neuron.
  // For each entry of the lists, the share of neighbours that its ends have in common; negated if
  // only one lists the other.
  std::vector<float> overlaps;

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

// A link's weight falls with its length and its rank, and rises with the neighbours that its ends
// share. The mean total is 1, so a sum of weights reads as a number of neurons. A site's own
// neighbours come first among its links, in the order of its list.
Synapses wire(const Sites& sites, const Runner& runner);

// The links that are at least as strong as the mean at either end. They carry most of the weight,
// at a third of the cost.
Synapses strong_links(const Synapses& all, const Runner& runner);

}  // namespace dynaclust::graph
