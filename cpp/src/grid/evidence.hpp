// Whether an excited region is a cluster or an accident of sampling.
#pragma once

#include "dynaclust/hierarchy/selection.hpp"
#include "grid/landscape.hpp"

namespace dynaclust {

class Evidence {
 public:
  // With a positive background level, a region may also stand out as an island above that.
  Evidence(const Landscape& landscape, double least_mass, double background_level = 0,
           bool inner = false);

  // How far the node stands above its surroundings, in standard deviations.
  double significance(std::int32_t node) const;
  // That, less what chance can give. Positive for a cluster.
  double margin(std::int32_t node) const;

  // The clusters below every significant split whose saddle is below `highest_saddle`.
  Nodes clusters(double highest_saddle = Box::kFar) const;

  // How much a partition says that is worth believing, for comparing rungs.
  double merit(const Nodes& nodes) const;

  // The split to make if one must be made, and how strong a claim it has; or no nodes.
  std::pair<double, Nodes> best_split() const;

 private:
  double valley_significance(std::int32_t node) const;
  double island_significance(std::int32_t node) const;
  double height(std::int32_t node) const;

  const Landscape& landscape_;
  const MergeTree& tree_;
  double least_mass_, background_, log_area_;
  bool inner_;
};

}  // namespace dynaclust
