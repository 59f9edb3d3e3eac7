// Clustering by the neural field on a neighbour graph, from neighbour lists to a merge tree:
// propose regions, describe their boundaries, choose among them, and order them all.
#pragma once

#include <vector>

#include "dynaclust/graph/synapses.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust::graph {

struct Settings {
  double least_mass = 0;     // Of a cluster. With none, a few sites are enough.
  double rows_per_mass = 1;  // The rows that a site of mass 1 stands for.
  float bandwidth = 0;       // With none, each neuron has a length scale of its own.
  std::size_t clusters = 0;  // The tree must offer this many, if there are as many sites.
  // The smallest regions, as any number for each site. With none, the field's.
  Span<const std::int32_t> regions;
  // For training: networks in place of those built in, and that the field keep what they read.
  Span<const float> weights;
  bool keep_lessons = false;
  int only_tree = -1;  // Of those that are proposed. With none, the best is kept.
};

// Rows of the numbers that each network read.
struct Lessons {
  Indices merges;                 // Pairs of nodes: the basins, and then one for each merge.
  std::vector<float> boundaries;  // For each merge.
  std::vector<float> sites;
  std::vector<float> seeds;  // For each of the ranking.
};

struct Field {
  // For each site.
  Indices basins;
  std::vector<float> reach;  // The mean distance to its nearest neighbours.
  std::vector<float>
      horizon;  // A row that is farther from it is noise. Zero if it is noise itself.
  // For each basin.
  std::vector<float> significance;  // Of the neck of its cluster.
  std::vector<float> confidence;    // In the cluster that it seeds.

  std::vector<Join> joins;          // A spanning tree of the basins, by rising height.
  Indices ranking;                  // The first k of these basins seed the cut into k clusters.
  std::vector<double> resolutions;  // The least at which each of them does.
  Lessons lessons;
};

Field evolve(const Sites& sites, const Settings& settings, const Runner& runner);

// The tree that a field would have above clusters that no link joins. It needs no neighbours. In
// each join the second cluster is named for the last time.
std::vector<Join> join_by_distance(const Sites& sites, const Regions& clusters,
                                   const Runner& runner);

// Ward's linkage of weighted points, from the matrix of their squared distances.
std::vector<Join> ward(Span<const double> squares, Span<const double> masses, const Runner& runner);

}  // namespace dynaclust::graph
