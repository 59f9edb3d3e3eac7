// The tree around the chosen clusters: merges above them, and the judge's next best regions below.
#pragma once

#include "grid/stages.hpp"

namespace dynaclust {

struct Leaf {
  float significance, confidence;
  int scale;             // Its cluster's bandwidth.
  std::int32_t cluster;  // The leaf that it was first part of.
  float resolution;      // At which it would be split off, were it the first.
};

// A time here is minus a log density, so that dense places come first.
struct Tree {
  std::vector<Leaf> leaves;  // The clusters, and then a part for each split, best first.
  std::int32_t clusters = 0;
  std::vector<double> masses;  // Of the clusters.
  double usual_mass = 0;       // Of the cluster of a typical row.
  std::vector<Join> joins;     // In order of time.
  std::vector<std::int32_t> ranking;
  std::vector<float> resolutions;
};

// Drops the clusters that are too light. Afterwards a membership's cluster and rival are leaves.
Tree grow_tree(const Proposed& proposed, Settled& settled, const GridOptions& options,
               const Runner& runner);

// Appends leaves, and returns the join that undoes each split, in the order of the splits.
std::vector<Join> split_leaves(const Proposed& proposed, const GridOptions& options, Tree& tree,
                               Memberships& memberships, const Runner& runner);

}  // namespace dynaclust
