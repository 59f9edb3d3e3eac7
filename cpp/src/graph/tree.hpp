// The merge tree of the basins, in which every cluster and every piece of one is a node.
#pragma once

#include "clusters.hpp"

namespace dynaclust::graph {

// Fills in the basins, births, joins, ranking and clusters, given the reach and the horizon.
void build_tree(const Scene& scene, const Division& division, Field& field);

}  // namespace dynaclust::graph
