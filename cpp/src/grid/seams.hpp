// Where chosen clusters touch. A long cluster is often chosen in pieces, so a network looks at each
// seam and says whether its two sides are one.
#pragma once

#include "grid/clusters.hpp"
#include "grid/owners.hpp"

namespace dynaclust {

struct Seam {
  static constexpr float kOpen = -14;

  std::int32_t sides[2];    // Clusters, the lighter first.
  std::int32_t neurons[2];  // Where the two touch at the greatest density.
  int grid;
  float density;       // Its log there.
  double flow;         // The sum over the links across it, of both masses times the kernel.
  float odds = kOpen;  // That the sides are one cluster, in bits.
};

// Clusters touch on grids no finer than their own. The seams come from the finest grid first, and
// then densest first, and they stop at the grid on which all clusters are connected.
std::vector<Seam> find_seams(const ScaleSpace& space, const std::vector<Cluster>& clusters,
                             const NeuronOwners& owners, const Runner& runner);

constexpr int kSeamNumbers = 2 * (Cluster::kNumbers + 9) + 2 * 9 + 11;
void describe_seam(const ScaleSpace& space, const std::vector<Cluster>& clusters,
                   const NeuronOwners& owners, const Seam& seam, float* numbers);

// Unites the clusters whose seams say so, each group under its heaviest. Returns each old cluster's
// new number, and leaves the seams between the new ones.
std::vector<std::int32_t> close_seams(std::vector<Cluster>& clusters, std::vector<Seam>& seams);

}  // namespace dynaclust
