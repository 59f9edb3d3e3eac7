// Whether an excited region is a cluster or an accident of sampling.
#pragma once

#include "dynaclust/tree/selection.hpp"
#include "grid/background.hpp"
#include "grid/landscape.hpp"

namespace dynaclust {

// What a region is held to.
struct Standard {
  double least_mass = 0;
  Background background = {};
  bool islands = false;   // Standing above a heavy background is enough, without a deep valley.
  bool isolated = false;  // The whole group has already shown itself as one cluster.
  double highest_saddle = Box::kFar;  // As weight in a unit of volume.
};

class Evidence {
 public:
  Evidence(const Landscape& landscape, const Standard& standard);

  // How far the node stands above its surroundings, in standard deviations.
  double significance(std::int32_t node) const;

  // The clusters below every split whose two sides beat chance by more than `spare`.
  Nodes clusters(double spare = 0) const;

  // The significance that islands on this rung need, so that few of those found are chance.
  double island_bar() const;

  // The broader region on whose flank this one is a spike, or kNone.
  std::int32_t host_of(std::int32_t node) const;

  // For each node, the first of those that are pieces of one curve with it. The tree joins close
  // curves side by side before it mends a gap in either, so each pair is tested on its own border.
  std::vector<std::int32_t> mend_curves(const Nodes& nodes,
                                        Span<const std::int32_t> node_of_basin) const;

  // How much a partition says that is worth believing, for comparing rungs.
  double merit(const Nodes& nodes) const;

  // The split to make if one must be made, and how strong a claim it has; or no nodes.
  std::pair<double, Nodes> best_split() const;

 private:
  double height(std::int32_t node) const;
  double contrast(std::int32_t node) const;
  double thinness(std::int32_t node) const;
  double valley_significance(std::int32_t node, const Relief& relief) const;
  double island_significance(std::int32_t node) const;
  double bar(std::int32_t node) const;
  double plateau_credit(std::int32_t node) const;
  double valley_margin(std::int32_t node) const;

  const Landscape& landscape_;
  const MergeTree& tree_;
  Standard standard_;
  double background_level_, log_area_;
};

}  // namespace dynaclust
