// Inhibition cuts even a structureless cloud into assemblies. This keeps only the cuts that the
// data supports: those at a neck of the graph or in a valley of the density.
#pragma once

#include <cstdint>
#include <vector>

#include "dynaclust/spiking/network.hpp"

namespace dynaclust::spiking {

// A boundary stands if it has a neck or a valley, each beyond what chance offers:
//
//   log(girth / weight across) + contrast * log(mean link within / mean link across)
//                               >=  neck_margin + neck_noise / sqrt(girth) + neck_per_thinness * t
//   log(peak / saddle density)  >=  valley_margin + valley_per_thinness * t
//
// A girth is the weight of the links that one must cut to halve an assembly. Girth and peak are
// the lesser of the pair's. The thinness t is how far their mean link is above `flat_weight`.
struct BoundaryTest {
  double neck_margin = 0, neck_noise = 0, contrast = 0, neck_per_thinness = 0;
  double valley_margin = 0, valley_per_thinness = 0;
  double flat_weight = 0;
  int polishing_sweeps = 0;
  int diffusion_steps = 0;
};

// Joins assemblies across every boundary that fails the test. With `clusters` above 0 it instead
// joins until that many are left, or no two are linked. The links of `graph` must be symmetric.
// Assemblies are named by numbers below the number of neurons, before and after.
std::vector<std::int32_t> join_assemblies(const SparseNetwork& graph,
                                          Span<const double> log_densities,
                                          Span<const std::int32_t> assemblies,
                                          const BoundaryTest& test, std::size_t clusters,
                                          const Runner& runner);

// The same for many solutions, which share out the threads.
std::vector<std::vector<std::int32_t>> join_in_each(
    const SparseNetwork& graph, Span<const double> log_densities,
    const std::vector<Span<const std::int32_t>>& solutions, const BoundaryTest& test,
    std::size_t clusters, const Runner& runner);

}  // namespace dynaclust::spiking
