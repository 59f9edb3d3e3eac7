// Which sites are noise.
#pragma once

#include <vector>

#include "clusters.hpp"

namespace dynaclust::graph {

// A heavy site far from all others is many equal rows: a cluster by itself, and a dense one.
void set_spikes_apart(Scene& scene, Division& division, std::vector<float>& horizon);

// For each site, the greatest reach that is not noise in its cluster; 0 if that is too small.
std::vector<float> horizons(const Scene& scene, const Regions& clusters);

}  // namespace dynaclust::graph
