// From the clusters of sites to those of neurons.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

// For each grid and neuron, the owner of most of its sites that have one.
using NeuronOwners = std::vector<std::vector<std::int32_t>>;
NeuronOwners owners_of_neurons(const Sites& sites, const ScaleSpace& space,
                               const std::vector<std::int32_t>& owner_of_site,
                               const Runner& runner);

}  // namespace dynaclust
