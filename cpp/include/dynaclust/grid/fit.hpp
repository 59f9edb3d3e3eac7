// The automatic method for one to three columns.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "dynaclust/predict/site_map.hpp"
#include "dynaclust/rows/survey.hpp"
#include "dynaclust/tree/merge_tree.hpp"

namespace dynaclust {

struct GridOptions {
  std::int32_t clusters = 0;  // Make the tree fine enough for this many.
  double bandwidth = 0;       // 0 lets the data decide.
  double least_weight = 0;    // Of a cluster.
  bool noise = true;
  // For training and measuring the method.
  bool inhibition = true;          // Whether the inhibited fields' regions may be chosen.
  Span<const float> weights = {};  // Of the networks, in place of those built in.
};

struct GridBasin {
  Peak peak;
  float significance, confidence;
  double mass;
  Point centre;
  double scatter;  // The weighted sum of squared distances from the centre.
  double volume;
};

struct GridModel {
  std::shared_ptr<SiteMap> map;
  std::vector<GridBasin> basins;
  std::vector<Join> joins;            // A spanning tree, in order of time.
  std::vector<std::int32_t> ranking;  // The first k seed the cut into k clusters.
  std::vector<float> resolutions;     // At which each of those enters.
  std::int32_t clusters = 0;          // How many the data supports.
  float end_time = 0;
};

// `read_rows` adds every row to the survey that it is given. It is called once for up to 32,768
// distinct rows, and otherwise two to five times or so.
GridModel fit_grid(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
                   const Runner& runner);

// Fits rows in memory and labels them, in the order of the ranking. Noise is kNone.
std::vector<std::int32_t> cluster_on_grid(const Rows<double>& rows, const GridOptions& options,
                                          const Runner& runner);

}  // namespace dynaclust
