// What the boundary test needs to know of each assembly's shape.
#pragma once

#include "dynaclust/spiking/network.hpp"

namespace dynaclust::spiking {

// Moves each neuron in turn to the assembly that excites it most, which straightens the ragged
// edge at which an avalanche stopped. Then numbers the assemblies from 0, and returns their count.
std::size_t polish(const SparseNetwork& graph, std::vector<std::int32_t>& assemblies, int sweeps,
                   const Runner& runner);

// The weight of the links between the halves of each assembly. Noise that diffuses within an
// assembly lasts longest along its length, so its median marks a cut across the waist.
std::vector<double> girths(const SparseNetwork& graph, const std::vector<std::int32_t>& assemblies,
                           std::size_t count, int steps, const Runner& runner);

}  // namespace dynaclust::spiking
