// What the distances say about each site, and which sites take no part in the graph.
#pragma once

#include <vector>

#include "dynaclust/graph/field.hpp"

namespace dynaclust::graph {

// Logarithms are to base 2. Vectors have an entry for each site.
struct Landscape {
  std::vector<float> reach;       // The mean distance to its neighbours, for a unit of mass.
  std::vector<float> log_reach;   // Of that.
  std::vector<float> log_near;    // Of the mean distance to the very nearest.
  std::vector<float> log_around;  // The median over its neighbours of their `log_reach`.
  std::vector<float> thinness;    // One over the number of dimensions that its neighbours fill.
  std::vector<float> log_listed;  // Of the sites that have it as a near neighbour.
  std::vector<char> stray;        // Far from all others, or alone at the user's bandwidth.
  std::vector<char> heap;         // Many equal rows that lie apart: a cluster by itself.
  float longest_link = 0;
  bool few_kinds = false;  // The sites are few, and most of them are many equal rows.
  float dimension = 0;     // Of the data as a whole.
};

Landscape survey(const Sites& sites, const Settings& settings, const Runner& runner);

// The sites with no link to a heap, and none that is too long.
class Linked {
 public:
  Linked(const Sites& all, const Landscape& land);
  Linked(const Linked&) = delete;

  Sites sites;

 private:
  Indices indices_;
  std::vector<float> distances_;
};

// Each neuron's mean over its links, taken `steps` times.
std::vector<float> diffused(std::vector<float> values, const Synapses& synapses, int steps,
                            const Runner& runner);

}  // namespace dynaclust::graph
