// Which neurons lie within the kernel of each other.
#pragma once

#include "grid/scale_space.hpp"

namespace dynaclust {

// Links the neurons of the last grid, given the links of the one before.
void link_last_grid(ScaleSpace& space, const Runner& runner);

}  // namespace dynaclust
