// The automatic method for one to three columns.
#pragma once

#include <functional>
#include <vector>

#include "dynaclust/rows/survey.hpp"

namespace dynaclust {

struct GridOptions {
  std::int32_t clusters = 0;  // Look for at least this many, significant or not.
  double bandwidth = 0;       // 0 lets the data decide.
  double least_weight = 0;    // Of a cluster.
  bool noise = true;
  double lateral_gain = 1;  // 0 turns the lateral interaction off, to measure what it does.
};

struct GridBasin {
  Peak peak;
  float significance;
  double mass;
  Point centre;
  double scatter;  // The weighted sum of squared distances from the centre.
  double volume;
};

struct GridModel {
  Atlas atlas;
  std::vector<GridBasin> basins;
  std::vector<Join> joins;            // A spanning tree, in order of time.
  std::vector<std::int32_t> ranking;  // The first k seed the cut into k clusters.
  std::int32_t clusters = 0;          // How many the data supports.
  float end_time = 0;
};

// `read_rows` adds every row to the survey that it is given. It is called once for up to 32,768
// distinct rows and twice for more, and as often again whenever parts need a closer look.
GridModel fit_grid(const std::function<void(Survey&)>& read_rows, const GridOptions& options,
                   const Runner& runner);

// Fits rows in memory and labels them, in the order of the ranking. Noise is kNone.
std::vector<std::int32_t> cluster_on_grid(const Rows<double>& rows, const GridOptions& options,
                                          const Runner& runner);

}  // namespace dynaclust
