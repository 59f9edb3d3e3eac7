// Data too spread out for one ladder: tight groups far apart, strays, and very many small clusters.
#pragma once

#include <optional>

#include "dynaclust/grid/fit.hpp"
#include "grid/division.hpp"

namespace dynaclust {

// If nearly everything lies in groups that are mere points on this rung, makes a part of each, to
// be fitted as if it were alone. The strays between them are noise.
std::optional<Division> groups_far_apart(const Rung& rung, double mass, double least_mass,
                                         const Inheritance& inheritance, double lateral_gain,
                                         const Runner& runner);

// The box of the densest sites, if they are many and it is a small part of the rung.
std::optional<Box> small_core(const Rung& rung, const Sites& sites);

// If a lone cluster's cells above `level` are few, makes them a part, to be seen on finer grids.
bool narrow_to_cluster(double level, const Background& background, Division& cluster);

// Which basins hold a few sites that nothing else comes near.
std::vector<bool> find_strays(const Landscape& landscape, double mass);

bool has_parts_for_tiles(const Box& box, double mass, std::size_t parts);

// Gathers very many small parts by the tile, in which a background can be seen. No part is cut.
void gather_into_tiles(const Box& box, double mass, Division& division);

}  // namespace dynaclust
