// Linking the neurons of a new grid.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

// `fine` holds the children of `coarse`, in cells of which there are `per_unit` to a unit.
void link(const Grid& coarse, double per_unit, Grid& fine, const Runner& runner);

}  // namespace dynaclust
